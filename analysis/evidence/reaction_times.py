"""The verdict's rule where reaction time is the measure. docs/analysis.md explains it.

The prediction is a positive interaction: the motor task slows letters with a gap the most. A plain
cost may add a fixed time or a fixed share, and each makes a false interaction on the other's scale.
So a conclusion must hold both in seconds and in their logarithm.
"""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from penup.analysis.evidence.contrast_trials import FEWEST_PARTICIPANTS
from penup.analysis.evidence.item_gains import GAIN
from penup.analysis.evidence.rule import Rule
from penup.analysis.results.primary import TradeOff, trade_off
from penup.analysis.statistics.contrasts import TTest
from penup.analysis.statistics.linear_models import (
    LinearModel,
    LinearTerm,
    time_model,
    timed_trials,
)

_SIDES = ("False", "True")


class TimeVerdict(Rule):
    """The test of the primary contrast on correct answers' times, with `Verdict`'s arguments."""

    @property
    def smallest(self) -> float:
        return float(np.log1p(self.plan.settings.smallest_effect_rt_percent / 100))

    @cached_property
    def trials(self) -> pd.DataFrame:
        people = self.data.people
        return self.plan.primary(people[~people["participant"].isin(self.data.unsorted)])

    @property
    def supported(self) -> bool:
        return self.in_seconds and self.beyond_scale and not self.bought_accuracy

    @property
    def against(self) -> bool:
        """The smallest effect of interest is rejected on both scales, and did not go elsewhere."""
        return (
            not self.obstacle
            and self.ruled_out_in_seconds
            and self.p_smallest < self.alpha
            and not self.went_into_errors
            and not self.groups_differ
        )

    @cached_property
    def obstacle(self) -> str | None:
        """Why no test can be run, if none can."""
        if self.plan.motor is None or self.data.people.empty:
            return self.data.obstacle
        if timed_trials(self.data.people).empty:
            simulated = "simulated" in set(self.trials.get("source", ()))
            why = " (simulated participants get times only where the protocol's measure is time)"
            return "no correct answer has a reaction time" + simulated * why
        if self.seconds["n"] < FEWEST_PARTICIPANTS:
            return (
                f"it takes at least {FEWEST_PARTICIPANTS} participants with a correct answer in "
                "every cell of the primary contrast"
            )
        if self.seconds["t"] is None:
            return "the participants are too few or too alike to show how people vary"
        if self.model.failed:
            reason = self.model.notes[0].rstrip(".")
            return reason[0].lower() + reason[1:]
        return None

    @cached_property
    def both_measures(self) -> TradeOff:
        return trade_off(self.trials, self.plan)

    @property
    def seconds(self) -> TTest:
        """The ANOVA's interaction."""
        return self.both_measures.interaction.rt

    @property
    def p_seconds(self) -> float:
        return self.sided(self.seconds["t"] or 0, self.seconds["df"])

    @property
    def in_seconds(self) -> bool:
        return not self.obstacle and self.seconds["mean"] > 0 and self.p_seconds < self.alpha

    @property
    def slows(self) -> bool:
        """Whether the motor task reliably slows the letters on which it should cost most."""
        return _p_above(self.both_measures.cost.rt) < self.alpha

    @property
    def ruled_out_in_seconds(self) -> bool:
        """The smallest effect is a share of the baseline's time for letters with a gap."""
        timed = timed_trials(self.trials)
        usual = timed["rt"][timed["gapped"] & ~timed["busy"]].mean()
        return 1 - _p_above(self.seconds, np.expm1(self.smallest) * usual) < self.alpha

    @cached_property
    def model(self) -> LinearModel:
        crossed = {f: self.trials[f].isin(sides[1]) for f, sides in self.plan.crossed.items()}
        marks = crossed | {"condition": self.trials["busy"]}
        trials = self.trials.assign(**{name: mark.astype(str) for name, mark in marks.items()})
        levels = dict.fromkeys(marks, _SIDES)
        return time_model(trials, levels, self.plan.between, self.plan.covariates, strict=True)

    @property
    def term(self) -> LinearTerm:
        return self.model.fixed[self.plan.term]

    @property
    def estimate(self) -> float:
        """The interaction in log time. The prediction is that it is positive."""
        return self.term.estimate

    @property
    def p(self) -> float:
        return self.sided(self.term.t, self.term.df)

    @property
    def p_smallest(self) -> float:
        """One-sided, against a predicted effect of the smallest size of interest or more."""
        return float(special.stdtr(self.term.df, (self.estimate - self.smallest) / self.term.se))

    @property
    def beyond_scale(self) -> bool:
        return not self.obstacle and self.estimate > 0 and self.p < self.alpha and self.slows

    @property
    def bought_accuracy(self) -> bool:
        """Whether accuracy reliably rose where the task should cost most."""
        both = self.both_measures
        return any(_p_above(e.accuracy) < self.alpha / 2 for e in (both.interaction, both.cost))

    @property
    def went_into_errors(self) -> bool:
        """Whether accuracy has the predicted interaction, or was given up for speed."""
        both = self.both_measures
        hurried = both.cost.traded and both.cost.rt["mean"] < 0
        return hurried or 1 - _p_above(both.interaction.accuracy) < self.alpha / 2

    @property
    def moderation_p(self) -> dict[str, float]:
        """For each group and covariate that varies, the test that it changes the interaction."""
        traits = (*self.plan.between, *self.plan.covariates)
        tests = {name: self.model.effects.get(f"{name}:{self.plan.term}") for name in traits}
        return {name: test.p for name, test in tests.items() if test}

    @property
    def groups_differ(self) -> bool:
        return any(p < self.alpha for p in self.moderation_p.values())

    @cached_property
    def by_gain(self) -> LinearTerm | None:
        """How the task's cost in log time grows with an item's gain from motor simulation."""
        if GAIN not in self.data.tests:
            return None
        gains, busy = self.data.tests[GAIN].to_numpy(float), self.trials["busy"].astype(str)
        trials = self.trials.assign(gain=gains, condition=busy)
        for factor, (_, levels) in self.plan.crossed.items():
            trials = trials[trials[factor].isin(levels)]
        trials = trials.dropna(subset="gain")
        if trials["gain"].nunique() < 2:
            return None
        model = time_model(trials, {"gain": (), "condition": _SIDES}, strict=True)
        return model.fixed.get("gain:condition")

    def sided(self, t: float, df: float) -> float:
        """The p value for a positive effect, with as many sides as the protocol says."""
        return float(special.stdtr(df, -t) if self.tails == 1 else 2 * special.stdtr(df, -abs(t)))


def _p_above(test: TTest, value: float = 0.0) -> float:
    """One-sided, for a mean above the value. Where nothing varies, it favours neither side."""
    if test["ci95_high"] is None:
        return 0.5
    se = (test["ci95_high"] - test["mean"]) / float(special.stdtrit(test["df"], 0.975))
    return float(special.stdtr(test["df"], (value - test["mean"]) / se))
