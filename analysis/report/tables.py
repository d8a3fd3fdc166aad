"""Rows of results as APA tables."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from penup.analysis.manuscript.words import capital
from penup.analysis.report import apa
from penup.analysis.report.section import Table

Row = Mapping[Any, Any]

Columns = Mapping[str, tuple[str, Callable[[Any], str]] | Callable[[Row], str]]
"""Each heading, with the key that it shows and its format, or with a function of the row."""


def worded_table(
    name: str, title: str, rows: Sequence[Row], columns: Columns, note: str = ""
) -> list[Table]:
    """One table, or none if there are no rows. A column of dashes is not shown."""
    if not rows:
        return []
    shown = pd.DataFrame(
        {
            heading: [how(row) if callable(how) else how[1](row.get(how[0])) for row in rows]
            for heading, how in columns.items()
        }
    )
    data = pd.DataFrame(map(dict, rows)).dropna(axis=1, how="all")
    return [Table(name, title, data, note, shown.loc[:, (shown != apa.DASH).any()])]


def scaled(measure: str) -> Callable[[float | None], str]:
    return lambda value: apa.number(None if value is None else apa.UNITS[measure][0] * value, 1)


def estimate_columns(measure: str) -> Columns:
    return {
        "n": ("n", apa.whole),
        "M": ("mean", scaled(measure)),
        "SD": ("sd", scaled(measure)),
        "95% CI": lambda row: apa.interval(row, apa.UNITS[measure][0], 1),
        "t": ("t", apa.number),
        "df": lambda row: apa.degrees_of_freedom(None if row.get("t") is None else row["df"]),
        "p": ("p", apa.p_value),
        "dz": ("dz", apa.number),
        "BF₁₀": ("bf10", apa.bayes_factor),
    }


def source_column(rows: Sequence[Row]) -> Columns:
    """None where every row is the participants'."""
    sources = {row["source"] for row in rows}
    return {} if sources in ({"human"}, {"simulated"}) else {"Source": ("source", apa.source_name)}


def level_columns(factors: Sequence[str]) -> Columns:
    """For rows that hold each factor's level under the key that `level_keys` gives it."""
    return {capital(name): (_key(name), str) for name in factors}


def level_keys(levels: Mapping[str, str]) -> dict[str, str]:
    return {_key(name): level for name, level in levels.items()}


def _key(factor: str) -> str:
    """A user's factor may have the name of a statistic, such as mean."""
    return factor if factor in ("difficulty", "condition") else f"{factor}_level"
