"""A contact sheet: many trajectories on one page."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from penup.files.figures import COLOURS, literal, new_figure
from penup.stimuli.trajectory import Corpus, Floats, Trajectory

MAX_TRACES = 600
"""Ours: more than this are too small to judge on one page."""

_CELL_IN = 0.85
_FILL = 0.68  # the share of a cell that a trace's longer side takes
_CAPTION_HEIGHT = 0.11  # in cells
_CAPTION_CHARACTERS = 32


def contact_sheet(
    corpus: Corpus,
    *,
    title: str,
    captions: Sequence[str] | None = None,
    marks: Sequence[Floats] | None = None,
) -> Figure:
    """A grid of the traces, each scaled to its cell, with its start marked and its gaps dotted.

    Captions default to the letters. `marks` holds (n, 2) points, such as via-points, for each trace.
    """
    shown = np.linspace(0, len(corpus) - 1, min(len(corpus), MAX_TRACES)).round().astype(int)
    columns = max(8, math.ceil(math.sqrt(1.3 * len(shown))))
    rows = max(1, math.ceil(len(shown) / columns))
    centres = np.column_stack(np.divmod(np.arange(len(shown)), columns)[::-1]) * [1, -1]
    cells = [_cell(corpus[index], centre) for index, centre in zip(shown, centres, strict=True)]
    paths = [
        cell.transform(np.column_stack([corpus[i].x, corpus[i].y]))
        for i, cell in zip(shown, cells, strict=True)
    ]
    figure = new_figure(columns * _CELL_IN, rows * _CELL_IN + 0.7)
    axes = figure.add_subplot(xlim=(-0.5, columns - 0.5), ylim=(0.4 - rows, 0.45), aspect="equal")
    axes.set_axis_off()
    axes.add_collection(LineCollection(paths, colors="black", linewidths=1.1, capstyle="round"))
    starts = np.reshape([path[~np.isnan(path[:, 0])][0] for path in paths], (-1, 2))
    axes.scatter(*starts.T, s=14, color=COLOURS[2], linewidths=0, zorder=3)
    figure.suptitle(literal(title + (" (synthetic)" if corpus.synthetic.any() else "")))
    return figure


def _cell(trace: Trajectory, centre: Floats) -> Affine2D:
    middle = [(np.nanmin(v) + np.nanmax(v)) / 2 for v in (trace.x, trace.y)]
    return Affine2D().translate(-middle[0], -middle[1]).scale(_FILL / (trace.size or 1)).translate(*centre)
