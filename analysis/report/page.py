"""report.html: one file that needs nothing else, with all text escaped."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files

import jinja2
import pandas as pd

from penup.analysis.report.apa import number
from penup.analysis.report.section import Section, Table

_SYMBOLS = ("n", "M", "SD", "SE", "F", "t", "z", "p", "df", "dz", "b", "r")
"""Headings that APA style sets in italics."""

_NUMERIC = re.compile(r"[−—<>\[.\d][^a-zA-Z]*|")


@dataclass(frozen=True, eq=False)
class Report:
    """`summary` stands in a box at the top, coloured by its `outcome`."""

    title: str
    subtitle: str
    summary: Section
    sections: Sequence[Section]
    outcome: str = ""
    banner: str = ""
    cautions: Sequence[str] = ()


@dataclass(frozen=True)
class _Grid:
    headings: list[str]
    kinds: list[str]
    rows: list[list[str]]


def render(report: Report, svgs: Mapping[str, bytes]) -> str:
    """The page, given each figure's SVG by name."""
    source = files("penup.analysis.report").joinpath("page.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.from_string(source).render(
        report=report,
        images={name: base64.b64encode(svg).decode() for name, svg in svgs.items()},
        grid_of=_grid,
        symbols=_SYMBOLS,
        version=version("penup"),
    )


def _grid(table: Table) -> _Grid:
    shown = table.data if table.shown is None else table.shown
    text = shown.map(lambda cell: number(cell, 3) if _is_decimal(cell) else str(cell))
    kinds = ["number" if all(map(_NUMERIC.fullmatch, text[name])) else "text" for name in text]
    return _Grid(list(text.columns), kinds, text.to_numpy().tolist())


def _is_decimal(cell: object) -> bool:
    return isinstance(cell, float) or bool(pd.isna(cell))
