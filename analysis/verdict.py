"""Whether the motor task costs more where letters have a gap: supported, against or inconclusive.

A conclusion must hold in two mixed models of the participants' rows: the logistic model with
slopes, and the same with a guessing floor and a lapse rate for each condition.
"""

from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from penup.analysis.dataset import participants_rows
from penup.analysis.plan import Plan, table_plan
from penup.analysis.statistics.designs import (
    Terms,
    binomial_model,
    coded,
    interactions,
    lapse_model,
    pooled_counts,
)
from penup.analysis.statistics.fitting import SPARSE_VARIANCE, Fit, fit, fit_with_lapses, restrict
from penup.analysis.statistics.laplace import Model
from penup.protocols.protocol import COMPLETE, CONTROL

Outcome = Literal["supported", "against", "inconclusive"]
INTERACTION = "difficulty:condition"

FEWEST_PARTICIPANTS = 5
"""Ours: with fewer, how much people differ cannot be estimated, and the test is too lenient."""

FEWEST_TRIALS_PER_ITEM = 3
"""Ours: where the average item has fewer, its effects cannot be told from a trial's own luck."""

AMPLE_TRIALS_PER_ITEM = 20
"""Ours: with fewer, many items have no errors at all, and the variances need a limit."""


class Verdict:
    """The test of a trial table's primary contrast. Each model is fitted when first needed.

    `supported` alone is the quickest to get. The estimates exist unless there is an `obstacle`.
    """

    def __init__(self, trials: pd.DataFrame, plan: Plan | None = None) -> None:
        people = participants_rows(trials)
        self.plan = plan or table_plan(people)
        self.trials = self.plan.primary(people)
        self.participants = int(self.trials["participant"].nunique())
        self._no_people = people.empty
        self._alpha = self.plan.settings.alpha
        self._smallest = self.plan.settings.smallest_effect_log_odds

    @cached_property
    def outcome(self) -> Outcome:
        return "supported" if self.supported else "against" if self.against else "inconclusive"

    @cached_property
    def supported(self) -> bool:
        """The interaction is in the predicted direction, and is a cost to letters with a gap."""
        return (
            not self.obstacle
            and self.estimate < 0
            and self.gap_cost < 0
            and self.p < self._alpha
            and self.lapse_estimate < 0
            and self.lapse_p < self._alpha
        )

    @cached_property
    def against(self) -> bool:
        """A predicted effect as large as the smallest of interest is rejected, one-sided."""
        return (
            not self.obstacle
            and self.p_smallest < self._alpha
            and self.lapse_p_smallest < self._alpha
        )

    @cached_property
    def obstacle(self) -> str | None:
        """Why no test can be run, if none can."""
        cells = self.trials.groupby(["gapped", "busy"])["correct"].mean()
        if self._no_people:
            return "there are no participants' trials"
        if self.plan.motor is None and set(self.plan.conditions) - {CONTROL, self.plan.baseline}:
            return "no condition can be told to be the motor task (name it motor)"
        conditions = self.trials.groupby("difficulty")["busy"].nunique()
        if len(cells) < 4 or (conditions < 2).any():
            return "a cell of the primary contrast has no trials"
        if self.participants == 1:
            return "one participant cannot show how people vary"
        if (cells == 1).all():
            return "every answer is correct, so accuracy is at ceiling"
        if (cells[False] == 1).all() or (cells[True] == 1).all():
            return (
                "one difficulty is at ceiling, with no errors, so an interaction in percent "
                "correct may be only an effect of scale"
            )
        if (cells[False] == 0).all() or (cells[True] == 0).all():
            return "one difficulty is at floor, with no correct answer"
        if (self.trials.groupby("participant")["busy"].nunique() > 1).sum() < FEWEST_PARTICIPANTS:
            return f"it takes at least {FEWEST_PARTICIPANTS} participants who did both conditions"
        return None if self.logistic.converged else "the mixed model did not converge"

    @property
    def has_items(self) -> bool:
        return self._trials_per_item >= FEWEST_TRIALS_PER_ITEM

    @cached_property
    def _trials_per_item(self) -> float:
        if "item" not in self.trials or (self.trials["item"] == "").all():
            return 0
        return len(self.trials) / int(self.trials["item"].nunique())

    def _limited(self, model: Model) -> Model:
        sparse = self.has_items and self._trials_per_item < AMPLE_TRIALS_PER_ITEM
        return replace(model, largest_variance=SPARSE_VARIANCE) if sparse else model

    @cached_property
    def _counts(self) -> pd.DataFrame:
        keys = ["participant", "letter", "difficulty", "gapped", "busy"]
        if not self.has_items:
            return pooled_counts(self.trials, keys)
        counts = pooled_counts(self.trials, [*keys, "item"])
        # A table may give the whole and the truncated form of a trace one name.
        names = [name for name in ("letter", "difficulty", "item") if name in counts]
        return counts.assign(item=counts.groupby(names).ngroup())

    @cached_property
    def _terms(self) -> tuple[Terms, dict[str, Terms]]:
        counts = self._counts
        difficulty = coded(counts["difficulty"], [COMPLETE, *self._gaps])
        condition = {"condition": counts["busy"].to_numpy() - 0.5}
        # With several gap sizes, the tested term is their mean interaction, beside the deviations.
        first, *others = ((counts["difficulty"] == level).to_numpy(float) for level in self._gaps)
        deviations = {f"deviation {n}": other - first for n, other in enumerate(others, start=2)}
        gapped = {"difficulty": counts["gapped"].to_numpy() - 0.5}
        fixed = difficulty | condition | interactions(gapped | deviations, condition)
        return fixed, {"participant": fixed, "letter": difficulty, "item": condition}

    @property
    def _gaps(self) -> list[str]:
        return [level for level in self.plan.gaps if (self._counts["difficulty"] == level).any()]

    @cached_property
    def logistic(self) -> Fit:
        return fit(self._limited(binomial_model(self._counts, *self._terms)))

    @property
    def estimate(self) -> float:
        """The interaction in log-odds. The prediction is that it is negative."""
        return self.logistic.fixed[INTERACTION]

    @property
    def gap_cost(self) -> float:
        """The motor task's effect on letters with a gap, in log-odds."""
        return self.logistic.fixed["condition"] + self.estimate / 2

    @property
    def se(self) -> float:
        place = list(self.logistic.fixed).index(INTERACTION)
        return float(np.sqrt(self.logistic.covariance[place, place]))

    @cached_property
    def chisq(self) -> float:
        return _likelihood_ratio(self.logistic, 0.0)

    @property
    def p(self) -> float:
        return float(special.chdtrc(1, self.chisq))

    @cached_property
    def p_smallest(self) -> float:
        """One-sided, against a predicted effect of the smallest size of interest or more."""
        return _one_sided(self.logistic, -self._smallest, side=1)

    @cached_property
    def p_smallest_opposite(self) -> float:
        """The other half of the equivalence test."""
        return _one_sided(self.logistic, self._smallest, side=-1)

    @cached_property
    def lapsing(self) -> Fit:
        busy = self._counts["busy"].to_numpy(float)
        rates = {"baseline": 1 - busy, "motor": busy}
        model = lapse_model(self._counts, *self._terms, rates, guess=1 / self.plan.letters)
        return fit_with_lapses(self._limited(model), self.logistic)

    @property
    def lapses(self) -> list[float]:
        """The typical participant's lapse rates, in the baseline and with the motor task."""
        return [float(special.expit(value)) for value in list(self.lapsing.fixed.values())[-2:]]

    @property
    def lapse_estimate(self) -> float:
        return self.lapsing.fixed[INTERACTION]

    @cached_property
    def lapse_p(self) -> float:
        """Two-sided, because a one-sided test lets too much through when lapses are frequent."""
        return float(special.chdtrc(1, _likelihood_ratio(self.lapsing, 0.0)))

    @cached_property
    def lapse_p_smallest(self) -> float:
        return _one_sided(self.lapsing, -self._smallest, side=1)


def _likelihood_ratio(full: Fit, interaction: float) -> float:
    """A fit that stops short can only weaken the evidence.

    That happens near ceiling, where the likelihood jumps as an item's few errors pass from
    misreadings to lapses. The restricted fit is then credited with what it might still have gained.
    """
    restricted = restrict(full, {INTERACTION: interaction})
    return max(0.0, 2 * (full.loglik - restricted.loglik - restricted.headroom))


def _one_sided(full: Fit, interaction: float, side: int) -> float:
    """The p value for lying above (1) or below (-1) a value, by the ratio's signed root."""
    sign = side * np.sign(full.fixed[INTERACTION] - interaction)
    return float(special.ndtr(-sign * np.sqrt(_likelihood_ratio(full, interaction))))
