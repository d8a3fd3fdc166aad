"""Each participant's mean in each cell of the design."""

from collections.abc import Mapping, Sequence
from typing import Literal

import pandas as pd

Measure = Literal["accuracy", "rt"]
MEASURES: tuple[Measure, ...] = ("accuracy", "rt")


def scores(trials: pd.DataFrame, measure: Measure) -> pd.Series:
    """Each trial's score. Only a correct answer has a reaction time."""
    if measure == "accuracy":
        return trials["correct"].astype(float)
    return trials.reindex(columns=["rt"])["rt"].where(trials["correct"] == 1)


def cell_means(
    trials: pd.DataFrame, measure: Measure, levels: Mapping[str, Sequence[object]]
) -> pd.DataFrame:
    """A row for each participant and a column for each cell, NaN where they have no score."""
    keys = [trials[name] for name in ("participant", *levels)]
    means = scores(trials, measure).groupby(keys).mean().unstack(list(levels))
    return means.reindex(columns=pd.MultiIndex.from_product(levels.values(), names=list(levels)))
