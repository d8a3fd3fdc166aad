"""The report's section on confidence ratings and the twins' probabilities."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from penup.analysis.report import apa
from penup.analysis.report.figures import Panel, means_figure
from penup.analysis.report.section import Plot, Section
from penup.analysis.report.tables import Columns, level_columns, level_keys, worded_table
from penup.analysis.results.confidence import Confidence

_TITLE = "Confidence"
_SHARES = {
    "correct": "Participants correct",
    "posterior": "Twin's confidence",
    "posterior_expected": "Twin's chance of the right answer",
}
_MOST_RATINGS = 12
"""Ours: a table's ratings may come from a slider, whose every value cannot have a row."""


def confidence_section(confidence: Confidence | None) -> Section:
    if confidence is None:
        return Section(_TITLE)
    shares: Columns = {f"{heading} (%)": (key, apa.percent) for key, heading in _SHARES.items()}
    cells = [
        level_keys(cell.levels) | cell.model_dump(exclude={"levels"}) for cell in confidence.by_cell
    ]
    cell_columns: Columns = {
        **level_columns(list(confidence.by_cell[0].levels)),
        "Mean rating": ("confidence", apa.number),
        **shares,
    }
    tables = worded_table("confidence_by_cell", "Confidence in each cell", cells, cell_columns)
    paragraphs = list(_paragraphs(confidence))
    if len(confidence.by_rating) > _MOST_RATINGS:
        return Section(_TITLE, paragraphs, tables)
    ratings = [rating.model_dump() for rating in confidence.by_rating]
    rating_columns: Columns = {
        "Rating": ("confidence", "{:g}".format),
        "Trials": ("trials", apa.whole),
        **shares,
    }
    title = "The trials that got each rating"
    tables += worded_table("confidence_by_rating", title, ratings, rating_columns)
    points = pd.DataFrame(
        {"x": f"{row['confidence']:g}", "series": name, "mean": 100 * row[key]}
        for key, name in _SHARES.items()
        for row in ratings
    )
    panel = Panel("", "Confidence rating", points.dropna().assign(low=np.nan, high=np.nan))
    plot = Plot("confidence", title, means_figure([panel], "Percent", ""))
    return Section(_TITLE, paragraphs, tables, [plot])


def _paragraphs(confidence: Confidence) -> Iterator[str]:
    if np.isnan([cell.posterior for cell in confidence.by_cell]).all():
        yield "Participants rated their confidence in each answer. No twin answered their trials."
        return
    yield (
        "Participants rated their confidence in each answer. Their twin, the model answering the "
        "same trial, gives every letter a probability (its posterior). The twin's confidence is "
        "the probability that it gave to its own answer."
    )
    if (test := confidence.agreement) and test["t"] is not None:
        yield (
            "Inside the cells of the design, a participant's ratings had a mean rank correlation "
            f"of {apa.bounded(test['mean'], 2)} with their twin's confidence, 95% CI "
            f"[{apa.bounded(test['ci95_low'], 2)}, {apa.bounded(test['ci95_high'], 2)}], "
            f"{apa.t_is(test)}. It is positive if both are unsure on the same trials."
        )
