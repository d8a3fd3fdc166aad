"""The report's section on the interaction by order and by exposure."""

import pandas as pd

from penup.analysis.dataset import Dataset
from penup.analysis.report import apa, tables
from penup.analysis.report.figures import breakdown_figure
from penup.analysis.report.section import Plot, Section, Table
from penup.analysis.report.tables import Columns, Row, Scopes, worded_table

_TITLE = "Order and exposure"
_NEEDS = {"order": "order, block or trial", "exposure": "exposure, or item and trial"}


def breakdown_section(dataset: Dataset, by_source: Scopes) -> Section:
    found, missing = {}, []
    for key, columns in _NEEDS.items():
        rows = [{"source": s} | row for s, own in by_source.items() for row in own[f"by_{key}"]]
        if any(pd.notna(row["mean"]) for row in rows):
            found[key] = rows
        elif rows:
            missing.append(f"No {key} has trials in all four cells of the primary contrast.")
        elif dataset.study is None:
            missing.append(f"To show the interaction by {key}, the table needs {columns}.")
    if not found:
        return Section(_TITLE, missing)
    introduction = (
        f"The primary interaction ({dataset.plan.motor} against {dataset.plan.baseline}), by the "
        "order in which conditions came and by how often the trace had been shown. An effect that "
        "appears in one order only, or fades with exposure, points to practice or to memory."
    )
    figure = breakdown_figure({k: pd.DataFrame(rows) for k, rows in found.items()}, dataset.sources)
    title = f"The interaction by {' and by '.join(found)}"
    plot = Plot("order_and_exposure", title, figure, "Bars are 95% intervals over participants.")
    shown = [table for key, rows in found.items() for table in _table(key, rows)]
    return Section(_TITLE, [introduction, *missing], shown, [plot])


def _table(key: str, rows: list[Row]) -> list[Table]:
    columns: Columns = {
        "Source": ("source", str),
        key.capitalize(): (key, str),
        "Trials": ("trials", apa.whole),
        **tables.estimate_columns("accuracy"),
    }
    return worded_table(f"by_{key}", f"The interaction by {key} (%)", rows, columns)
