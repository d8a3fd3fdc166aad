"""Findings, their numbers and the observers' names, as the report gives them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from penup.analysis.comparison.results import Comparison
from penup.analysis.manuscript.words import capital
from penup.analysis.report import apa
from penup.analysis.report.section import Plot, Table

OBSERVERS = {
    "bap": ("the BAP model", "reads a letter from the turning points of the movement"),
    "aligned": ("the aligning reader", "matches those points to each letter's, and can skip some"),
    "bridge": ("the gap-filling reader", "crosses the gap in a straight line"),
    "missing": ("the statistical reader", "compares the visible path with each letter's average"),
}
"""Each observer's name in the report, and what it does."""


@dataclass(frozen=True, eq=False)
class Account:
    """A finding in words, with what stands behind it."""

    paragraphs: Sequence[str]
    results: Comparison = field(default_factory=Comparison)
    tables: Sequence[Table] = ()
    figures: Sequence[Plot] = ()


def observer_name(key: str) -> str:
    """As it stands inside a sentence."""
    return OBSERVERS[key][0] if key in OBSERVERS else f"your own observer ({key})"


def observer_label(key: str) -> str:
    """As it stands in a table or on an axis. The name of a yardstick is in words already."""
    name = key if ":" not in key and key not in OBSERVERS else observer_name(key)
    return capital(name.removeprefix("the "))


def interval(table: pd.DataFrame, column: str, digits: int = 2, scale: float = 1) -> list[str]:
    """Each row's estimate, and its interval where there is one."""
    texts = []
    for value, low, high in table[[column, "low", "high"]].to_numpy(float):
        estimate = apa.number(scale * value, digits)
        ends = apa.interval({"ci95_low": low, "ci95_high": high}, scale, digits)
        texts.append(estimate if apa.DASH in (estimate, ends) else f"{estimate} {ends}")
    return texts


def worded(table: pd.DataFrame, columns: dict[str, Sequence[str]]) -> pd.DataFrame:
    """The table's difficulty and condition, then `columns`, less those that are all undefined."""
    scopes = {"Letters": table["difficulty"], "Condition": table["condition"]}
    shown = pd.DataFrame(scopes).assign(**columns)
    return shown.loc[:, (shown != apa.DASH).any()]
