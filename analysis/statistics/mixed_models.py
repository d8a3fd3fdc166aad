"""The logistic mixed models `a` (intercepts) and `b` (uncorrelated slopes), as lme4 gives them."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from penup.analysis.statistics.designs import binomial_model, coded, interactions, pooled_counts
from penup.analysis.statistics.fitting import Fit, fit, restrict
from penup.analysis.statistics.laplace import Model

MOST_CELLS_FOR_SLOPES = 36
"""Ours: `b` has a variance for each cell, and no study's data could tell more of them apart."""

SINGULAR = "The fit is singular: a variance is estimated at zero."


def mixed_models(trials: pd.DataFrame, levels: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """Both models. With `source` among the `levels`, they are `a_source` and `b_source`."""
    names = ("a_source", "b_source") if "source" in levels else ("a", "b")
    counts = pooled_counts(trials, ["participant", "letter", *levels])
    cells = counts.groupby(list(levels))[["correct", "trials"]].sum()
    if reason := _why_unfit(counts, cells, levels):
        return {name: _failed(reason) for name in names}
    difficulty = coded(counts["difficulty"], levels["difficulty"])
    condition, *source = (coded(counts[f], levels[f], difficulty) for f in list(levels)[1:])
    within = difficulty | condition | interactions(difficulty, condition)
    fixed = within | (source[0] | interactions(within, *source) if source else {})
    highest = list(interactions(difficulty, condition, *source))
    notes = [
        f"The cell {', '.join(cell)} has no {'errors' if correct else 'correct answers'}, so its "
        "log-odds are infinite. Read the likelihood-ratio test, not the estimates."
        for cell, correct, total in cells.itertuples()
        if correct in (0, total)
    ]
    simple = binomial_model(counts, fixed, {"participant": {}, "letter": {}})
    slopes = _failed(f"The design has more than {MOST_CELLS_FOR_SLOPES} cells.")
    if len(within) < MOST_CELLS_FOR_SLOPES:
        model = binomial_model(counts, fixed, {"participant": within, "letter": difficulty})
        slopes = _described(model, highest, notes)
    return dict(zip(names, (_described(simple, highest, notes), slopes), strict=True))


def _why_unfit(
    counts: pd.DataFrame, cells: pd.DataFrame, levels: Mapping[str, Sequence[str]]
) -> str | None:
    sizes = [len(names) for names in levels.values()]
    if counts["participant"].nunique() < 2:
        return "A mixed model needs more than one participant."
    if min(sizes) < 2 or len(cells) < prod(sizes):
        return "A cell of the design has no trials."
    if ((cells["correct"] == 0) | (cells["correct"] == cells["trials"])).all():
        return "Accuracy does not vary within any cell."
    return None


def _failed(reason: str) -> dict[str, Any]:
    return {"failed": True, "notes": [reason]}


def _described(model: Model, tested: list[str], notes: list[str]) -> dict[str, Any]:
    full = fit(model)
    null = restrict(full, dict.fromkeys(tested, 0.0))
    if not (full.converged and null.converged):
        return _failed("The fit did not converge.")
    chisq = max(0.0, 2 * (full.loglik - null.loglik))
    return {
        "failed": False,
        "n_trials": int(model.trials.sum()),
        "fixed": fixed_effects(full),
        "random": {name: {"variance": v, "sd": v**0.5} for name, v in full.variances.items()},
        "loglik": full.loglik,
        "singular": full.singular,
        "lrt": {
            "dropped_terms": tested,
            "null_loglik": null.loglik,
            "chisq": chisq,
            "df": len(tested),
            "p": special.chdtrc(len(tested), chisq),
            "null_singular": null.singular,
        },
        "notes": [*notes, SINGULAR] if full.singular else notes,
    }


def fixed_effects(fitted: Fit) -> dict[str, dict[str, float]]:
    errors = np.sqrt([fitted.covariance.diagonal(), fitted.covariance_rx.diagonal()]).T
    return {
        term: {
            "estimate": estimate,
            "se": se,
            "z": estimate / se,
            "p": 2 * special.ndtr(-abs(estimate / se)),
            "se_rx": se_rx,
        }
        for (term, estimate), (se, se_rx) in zip(fitted.fixed.items(), errors, strict=True)
    }
