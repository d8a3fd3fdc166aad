"""The report's section on the task crossed with the letter's shape."""

from collections.abc import Iterator

from penup.analysis.report import apa
from penup.analysis.report.breakdown_section import effect_points
from penup.analysis.report.figures import Panel, effects_figure
from penup.analysis.report.section import Plot, Section
from penup.analysis.report.tables import Columns, Row, estimate_columns, source_column, worded_table
from penup.analysis.results.layout import Results
from penup.analysis.results.shapes import TaskByShape

_TITLE = "The task and the letter's shape"


def shape_section(results: Results) -> Section:
    """It is open where the hand drew both shapes, since the study was made to ask this."""
    found = {s: own.task_by_shape for s, own in results.by_source.items() if own.task_by_shape}
    if not found:
        return Section(_TITLE)
    measure, first = results.primary.measure, next(iter(found.values()))
    rows: dict[str, list[Row]] = {
        source: [
            {"source": source, "condition": task, "shape": shape, **test}
            for task, shapes in own.costs.items()
            for shape, test in shapes.items()
        ]
        for source, own in found.items()
    }
    panels = [
        Panel(
            apa.source_name(s),
            "Shape of the letter",
            effect_points(own, "shape", "condition", measure),
        )
        for s, own in rows.items()
    ]
    every = [row for own in rows.values() for row in own]
    columns: Columns = {
        **source_column(every),
        "Condition": ("condition", str),
        "Shape": ("shape", str),
        **estimate_columns(measure),
    }
    unit = apa.difference_unit(measure)
    title = (
        f"Each task's effect on {apa.UNITS[measure][2]} for curved and straight letters ({unit})"
    )
    note = f"Each task less {first.baseline}, averaged over the difficulties."
    figure = effects_figure(panels, f"Task's effect ({unit})", "Condition")
    return Section(
        _TITLE,
        list(_paragraphs(first, measure)),
        worded_table("task_by_shape", title, every, columns, note),
        [Plot("task_by_shape", title, figure, f"{note} Bars are 95% intervals.")],
        folded=first.matching is None,
    )


def _paragraphs(own: TaskByShape, measure: str) -> Iterator[str]:
    yield (
        "A movement may interfere most with letters of its own shape. The ANOVA tests whether the "
        "task's effect depends on the shape at all, as shape × condition."
    )
    if (test := own.matching) and test["t"] is not None:
        curves, lines = own.drawings
        yield (
            f"The drawing matches the letter when {curves} meet curved letters and {lines} meet "
            f"straight ones. If a match interferes, it should "
            f"{'lower accuracy' if measure == 'accuracy' else 'slow the answers'}. Against the "
            f"other two pairings, it made a difference of {apa.estimate(test, measure)}, "
            f"{apa.t_is(test)}."
        )
