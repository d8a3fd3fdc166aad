"""Contrasts of cell means: t tests with intervals, effect sizes and Bayes factors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from penup.analysis.statistics.anova import NO_VARIANCE
from penup.protocols.protocol import COMPLETE

PRIOR_SCALE = 0.5**0.5
"""The Cauchy prior on dz that BayesFactor and JASP use by default."""


def simple_effect(cells: pd.DataFrame, level: str, task: str, baseline: str) -> pd.Series:
    """Each participant's `task` less `baseline` at one difficulty."""
    return cells[level, task] - cells[level, baseline]


def interaction(cells: pd.DataFrame, level: str, task: str, baseline: str) -> pd.Series:
    """Each participant's simple effect at `level`, less that at complete."""
    return simple_effect(cells, level, task, baseline) - simple_effect(
        cells, COMPLETE, task, baseline
    )


def t_interval(mean: float, se: float, df: float) -> dict[str, Any]:
    """A t test against zero, with its 95% interval. Without variance there is none."""
    if not se**2 > NO_VARIANCE:
        return {"mean": mean, "df": df} | dict.fromkeys(("t", "p", "ci95_low", "ci95_high"))
    margin = special.stdtrit(df, 0.975) * se
    return {
        "mean": mean,
        "t": mean / se,
        "df": df,
        "p": 2 * special.stdtr(df, -abs(mean / se)),
        "ci95_low": mean - margin,
        "ci95_high": mean + margin,
    }


def one_sample(differences: pd.Series) -> dict[str, Any]:
    """R's t.test and BayesFactor::ttestBF of one value for each participant."""
    n, mean, sd = len(differences), differences.mean(), differences.std()
    test = {"n": n, "sd": sd} | t_interval(mean, sd / max(n, 1) ** 0.5, max(n - 1, 0))
    if test["t"] is None:
        return test | dict.fromkeys(("dz", "rscale", "bf10", "log_bf10", "bf_error"))
    log_bf, error = log_bayes_factor(test["t"], n)
    bayes = {"bf10": np.exp(min(log_bf, 700)), "log_bf10": log_bf, "bf_error": error}
    return test | {"dz": mean / sd, "rscale": PRIOR_SCALE} | bayes


def two_samples(first: pd.Series, second: pd.Series) -> dict[str, Any]:
    """Welch's test of `second` less `first`: people and a model do not vary alike."""
    groups: Sequence[pd.Series] = (first, second)
    variance = sum(group.sem() ** 2 for group in groups)
    df = np.nan
    if variance > NO_VARIANCE:
        df = variance**2 / sum(group.sem() ** 4 / (len(group) - 1) for group in groups)
    difference = second.mean() - first.mean()
    return {"n": len(first) + len(second)} | t_interval(difference, variance**0.5, df)


def log_bayes_factor(t: float, n: int) -> tuple[float, float]:
    """The JZS Bayes factor for an effect (Rouder et al. 2009), and its proportional error.

    The integrand is smooth in log g, where the trapezoid rule converges very fast.
    """
    log_g, step = np.linspace(-15, 75, 1801, retstep=True)
    spread = 1 + n * np.exp(log_g)
    ratio = -np.log(spread) / 2 - n / 2 * (
        np.log1p(t**2 / (spread * (n - 1))) - np.log1p(t**2 / (n - 1))
    )
    terms = ratio + stats.invgamma.logpdf(np.exp(log_g), 0.5, scale=PRIOR_SCALE**2 / 2) + log_g
    fine, coarse = (special.logsumexp(terms[::k]) + np.log(k * step) for k in (1, 2))
    return float(fine), float(abs(fine - coarse))
