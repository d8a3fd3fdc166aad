"""Figures in one style, saved whole or not at all."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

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
    return text.replace("$", r"\$")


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
