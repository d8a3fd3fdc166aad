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
from penup.analysis.statistics.designs import binomial_model, coded, interactions, pooled_counts
from penup.analysis.statistics.fitting import Fit, fit, restrict
from penup.analysis.statistics.laplace import Model
from penup.protocols.protocol import COMPLETE

Outcome = Literal["supported", "against", "inconclusive"]
INTERACTION = "difficulty:condition"

FEWEST_PARTICIPANTS = 5
"""Ours: with fewer, how much people differ cannot be estimated, and the test is too lenient."""

FEWEST_TRIALS_PER_ITEM = 3
"""Ours: where the average item has fewer, its effects cannot be told from a trial's own luck."""

_LAPSE_STARTS = (0.01, 0.08)
"""Errors near ceiling can be misreadings or lapses, and each account can be a local maximum."""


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
        if self.plan.motor is None:
            return "no condition can be told to be the motor task (name it motor)"
        if len(cells) < 4:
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
        if self.participants < FEWEST_PARTICIPANTS:
            return f"it takes at least {FEWEST_PARTICIPANTS} participants to show how people vary"
        return None if self.logistic.converged else "the mixed model did not converge"

    @cached_property
    def has_items(self) -> bool:
        if "item" not in self.trials or (self.trials["item"] == "").all():
            return False
        return bool(self.trials["item"].value_counts().mean() >= FEWEST_TRIALS_PER_ITEM)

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
    def _model(self) -> Model:
        counts = self._counts
        difficulty = coded(counts["difficulty"], [COMPLETE, *self._gaps])
        condition = {"condition": counts["busy"].to_numpy() - 0.5}
        gapped = {"difficulty": counts["gapped"].to_numpy() - 0.5}  # one interaction for all gaps
        fixed = difficulty | condition | interactions(gapped, condition)
        slopes = {"participant": fixed, "letter": difficulty, "item": condition}
        return binomial_model(counts, fixed, slopes)

    @property
    def _gaps(self) -> list[str]:
        return [level for level in self.plan.gaps if (self._counts["difficulty"] == level).any()]

    @cached_property
    def logistic(self) -> Fit:
        return fit(self._model)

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
        place = self._model.terms.index(INTERACTION)
        return float(np.sqrt(self.logistic.covariance[place, place]))

    @cached_property
    def _null(self) -> Fit:
        return restrict(self.logistic, {INTERACTION: 0.0})

    @property
    def chisq(self) -> float:
        return _likelihood_ratio(self.logistic, self._null)

    @property
    def p(self) -> float:
        return float(special.chdtrc(1, self.chisq))

    @cached_property
    def _at_smallest(self) -> Fit:
        return restrict(self.logistic, {INTERACTION: -self._smallest})

    @property
    def p_smallest(self) -> float:
        """One-sided, against a predicted effect of the smallest size of interest or more."""
        return _p_above(self.logistic, self._at_smallest)

    @cached_property
    def p_smallest_opposite(self) -> float:
        """The other half of the equivalence test."""
        return 1 - _p_above(self.logistic, restrict(self.logistic, {INTERACTION: self._smallest}))

    def _with_lapses(self, logistic: Fit) -> Fit:
        busy = self._counts["busy"].to_numpy(float)
        lapsing = np.column_stack([1 - busy, busy])
        model = replace(self._model, guess=1 / self.plan.letters, lapsing=lapsing)
        return max((fit(model, logistic, lapse) for lapse in _LAPSE_STARTS), key=lambda f: f.loglik)

    @cached_property
    def lapsing(self) -> Fit:
        """The model with guesses and lapses. Its `lapses` are the baseline's and the motor task's."""
        return self._with_lapses(self.logistic)

    @property
    def lapse_estimate(self) -> float:
        return self.lapsing.fixed[INTERACTION]

    @cached_property
    def lapse_p(self) -> float:
        return float(
            special.chdtrc(1, _likelihood_ratio(self.lapsing, self._with_lapses(self._null)))
        )

    @cached_property
    def lapse_p_smallest(self) -> float:
        return _p_above(self.lapsing, self._with_lapses(self._at_smallest))


def _likelihood_ratio(full: Fit, restricted: Fit) -> float:
    """A restricted fit that stopped short would overstate the evidence, so it gives none."""
    return max(0.0, 2 * (full.loglik - restricted.loglik)) if restricted.converged else 0.0


def _p_above(full: Fit, restricted: Fit) -> float:
    """One-sided, for an interaction above the restricted one, by the signed root of the ratio."""
    sign = np.sign(full.fixed[INTERACTION] - restricted.fixed[INTERACTION])
    return float(special.ndtr(-sign * np.sqrt(_likelihood_ratio(full, restricted))))
