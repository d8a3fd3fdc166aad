"""report.html: one file that needs nothing else, with all text escaped."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from penup.analysis.evidence.results import Step
from penup.analysis.report.apa import DASH, number
from penup.analysis.report.section import Section, Table
from penup.files.version import __version__

_SYMBOLS = "(?:n|M|SD|SE|F|t|z|p|df|b|r)"
_SYMBOL = re.compile(rf"\b{_SYMBOLS}(?=\(\d| [=(]| &[lg]t;)|^{_SYMBOLS}$|\bd(?=z\b)")
"""What APA style sets in italics: a symbol before its value, or alone in a heading."""

_SPANNERS = (["Source"], ["Model"])
"""A first column that only repeats these becomes headings across the table."""

_LONGEST_WORD = 24
"""Ours: a table's cell may break inside a longer one."""

_NUMERIC = re.compile(r"[−—<>\[.\d][^a-zA-Z]*|")


@dataclass(frozen=True, eq=False)
class Report:
    """`summary` stands in a box at the top with the `steps`, coloured by its `outcome`."""

    title: str
    subtitle: str
    summary: Section
    sections: Sequence[Section]
    outcome: str = ""
    steps: Sequence[Step] = ()
    banner: str = ""
    cautions: Sequence[str] = ()


@dataclass(frozen=True)
class Grid:
    """`parts` are runs of rows, each under its heading if it has one. `width` is the fewest
    characters in which a row fits, from which the printed size follows."""

    headings: list[str]
    kinds: list[str]
    parts: list[tuple[str, list[list[str]]]]
    width: int


def render(report: Report, svgs: Mapping[str, bytes]) -> str:
    """The page, given each figure's SVG by name."""
    images = {name: base64.b64encode(svg).decode() for name, svg in svgs.items()}
    # A cell may be a letter, such as n or p, which is no symbol.
    return filled(
        "report/page.html", report=report, images=images, typeset=typeset, typeset_cell=str
    )


def filled(template: str, **values: object) -> str:
    """A template of the analysis folder, with all that is put into it escaped."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("penup.analysis", ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template(template).render(values, grid_of=grid_of, version=__version__)


def grid_of(table: Table) -> Grid:
    shown = table.data if table.shown is None else table.shown
    rows = [[_text(cell) for cell in row] for row in shown.astype(object).to_numpy()]
    headings, kinds, width = [str(name) for name in shown.columns], [], 0
    parts = [("", rows)]
    if headings[:1] in _SPANNERS and len({row[0] for row in rows}) <= len(rows) / 2:
        parts = [(name, [row[1:] for row in own]) for name, own in groupby(rows, itemgetter(0))]
        headings, rows = headings[1:], [row[1:] for row in rows]
    for place, heading in enumerate(headings):
        cells = [row[place] for row in rows]
        numeric = all(map(_NUMERIC.fullmatch, cells))
        unbroken = heading.split() + (cells if numeric else " ".join(cells).split())
        longest = max(map(len, unbroken), default=0)
        kinds.append("long" if longest > _LONGEST_WORD else "number" if numeric else "text")
        width += min(longest, _LONGEST_WORD) + 2
    return Grid(headings, kinds, parts, width)


def _text(cell: object) -> str:
    if cell is None or cell is pd.NA:
        return DASH
    return number(cell, 3) if isinstance(cell, float) else str(cell)


def typeset(text: str) -> Markup:
    """Escaped text, with the symbols of statistics in italics and their subscripts lowered."""
    marked = _SYMBOL.sub(r"<i>\g<0></i>", str(escape(text)))
    marked = re.sub(r"(?<=η²)[pG]\b|(?<=<i>d</i>)z", r"<sub>\g<0></sub>", marked)
    return Markup(re.sub(r"<i>p</i> (=|&[lg]t;) \.\d+", r'<span class="p">\g<0></span>', marked))
