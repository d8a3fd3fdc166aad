"""The report's figures of the interaction. Markers differ as well as colours."""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from penup.analysis.report.apa import source_name
from penup.analysis.statistics.contrasts import t_interval
from penup.files.figures import COLOURS, literal, new_figure

MARKERS = "os^DvP"
_DODGE = 0.16
_CHARACTERS_PER_INCH = 10


def interaction_figure(cells: Mapping[str, pd.DataFrame], label: str, top: float | None) -> Figure:
    """A panel of `cell_means` for each source, all with the same cells. No score exceeds `top`."""
    first = next(iter(cells.values()))
    levels, conditions = (list(first.columns.unique(name)) for name in first.columns.names)
    panel_width_in = min(2.2 + 0.6 * len(levels), 12)
    figure = new_figure(panel_width_in * len(cells) + 1.6, 3.7)
    crowded = len(levels) * max(map(len, levels)) > _CHARACTERS_PER_INCH * panel_width_in
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if crowded else {}
    panels = figure.subplots(1, len(cells), sharey=True, squeeze=False)[0]
    for axes, (source, means) in zip(panels, cells.items(), strict=True):
        _individuals(axes, means, conditions)
        _means(axes, means, conditions, top)
        axes.set(
            title=f"{source_name(source)} (n = {len(means)})", xlabel="Difficulty", ylabel=label
        )
        axes.set_xticks(range(len(levels)), map(literal, levels), **slant)
        handles = axes.get_legend_handles_labels()[0]
        axes.get_legend().remove()
        sns.despine(ax=axes)
    figure.legend(
        handles,
        map(literal, conditions),
        title="Condition",
        loc="outside right center",
        frameon=False,
    )
    return figure


def _individuals(axes: Axes, means: pd.DataFrame, conditions: list[str]) -> None:
    shifts = np.linspace(-_DODGE / 2, _DODGE / 2, len(conditions)) * (len(conditions) > 1)
    opacity = float(np.clip(1.2 / len(means) ** 0.5, 0.05, 0.35))
    for condition, shift, colour in zip(conditions, shifts, cycle(COLOURS), strict=False):
        y = means.xs(condition, axis=1, level="condition").to_numpy()
        x = np.broadcast_to(np.arange(y.shape[1]) + shift, y.shape)
        lines = LineCollection(
            list(np.dstack([x, y])), colors=colour, linewidths=0.7, alpha=opacity
        )
        axes.add_collection(lines)


def _means(axes: Axes, means: pd.DataFrame, conditions: list[str], top: float | None) -> None:
    def ci95(values: pd.Series) -> Any:
        test = t_interval(values.mean(), values.sem(), len(values) - 1)
        return np.array([test["ci95_low"], test["ci95_high"]], dtype=float).clip(0, top)

    sns.pointplot(
        means.melt(),
        x="difficulty",
        y="value",
        hue="condition",
        hue_order=conditions,
        palette=list(islice(cycle(COLOURS), len(conditions))),
        markers=list(islice(cycle(MARKERS), len(conditions))),
        errorbar=ci95,
        dodge=_DODGE if len(conditions) > 1 else False,
        capsize=0.05,
        linewidth=2,
        markersize=6,
        ax=axes,
    )


def breakdown_figure(panels: Mapping[str, pd.DataFrame], sources: Sequence[str]) -> Figure:
    """The interaction by order and by exposure. Each table has the column that its key names."""
    figure = new_figure(3.6 * len(panels) + 1.2, 3.6)
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (key, table) in zip(row, panels.items(), strict=True):
        groups = pd.Index(table[key].unique())
        axes.axhline(0, color=COLOURS[-1], linewidth=0.8)
        for place, source in enumerate(sources):
            own = table[table["source"] == source]
            mean, high = (100 * own[name].to_numpy(float) for name in ("mean", "ci95_high"))
            x = groups.get_indexer(own[key]) + _DODGE * (place - (len(sources) - 1) / 2)
            colour = COLOURS[2] if source == "model" else COLOURS[6 + place]
            style: dict[str, Any] = {"fmt": MARKERS[place], "color": colour, "capsize": 3}
            axes.errorbar(x, mean, high - mean, label=source_name(source), **style)
        labels = [literal(group).replace("-", "\n") for group in groups]
        axes.set_xticks(range(len(groups)), labels, fontsize=10 if len(groups) < 5 else 7)
        title = "Order of conditions" if key == "order" else "Showing of the trace"
        axes.set(xlim=(-0.6, len(groups) - 0.4), xlabel=title)
        sns.despine(ax=axes)
    row[0].set_ylabel("Interaction (percentage points)")
    figure.legend(
        *row[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False
    )
    return figure
