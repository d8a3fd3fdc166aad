"""Figures in one style, saved whole or not at all."""

from functools import cache
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font, get_font_names

from penup.files.atomic import atomic_file
from penup.files.errors import UserError

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""

_FORMATS = (".png", ".pdf", ".svg")


def new_figure(width_in: float, height_in: float) -> Figure:
    """A figure that needs no display and leaves pyplot's state alone."""
    return Figure(figsize=(width_in, height_in), layout="constrained")


def literal(text: str) -> str:
    """Users' text for a label, with no dollar sign taken for the start of a formula."""
    return "\n".join(drawable(line) for line in text.split("\n")).replace("$", r"\$")


def drawable(text: str, families: tuple[str, ...] = ("DejaVu Sans",)) -> str:
    """One line, in which a character that none of these fonts has is spelled as its code point."""
    known = _code_points(families)
    return "".join(c if ord(c) in known else f"U+{ord(c):04X}" for c in " ".join(text.split()))


@cache
def installed(families: tuple[str, ...]) -> list[str]:
    return [family for family in families if family in get_font_names()]


@cache
def _code_points(families: tuple[str, ...]) -> set[int]:
    fonts = (get_font(findfont(FontProperties(family=[name]))) for name in installed(families))
    return {code for font in fonts for code in font.get_charmap()}


def save_figure(figure: Figure, path: Path, dpi: int = 130) -> None:
    """Save as PNG, PDF or SVG, by the name's ending, with no date in the file."""
    kind = path.suffix.lower()
    if kind not in _FORMATS:
        raise UserError(f"{path}: a figure's name must end in {', '.join(_FORMATS)}.")
    undated = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}.get(kind)
    # Journals ask for embedded TrueType; the salt makes an SVG's bytes repeatable.
    with (
        atomic_file(path) as scratch,
        mpl.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "penup"}),
    ):
        figure.savefig(scratch, dpi=dpi, metadata=undated)
