"""Whether the motor task costs more where letters have a gap: supported, against or inconclusive.

This file holds the rule. docs/verdict.md explains it, and analysis/evidence/ has what it rests on.
"""

from functools import cached_property

from scipy import special

from penup.analysis.evidence.contrast_trials import FEWEST_PARTICIPANTS as FEWEST_PARTICIPANTS
from penup.analysis.evidence.design import LAPSE_TERMS, Design
from penup.analysis.evidence.item_gains import GainModel, gain_model
from penup.analysis.evidence.moderators import moderation
from penup.analysis.evidence.reaction_times import TimeVerdict
from penup.analysis.evidence.rule import Rule
from penup.analysis.statistics.fitting import Fit, fit, fit_with_lapses, release, restrict
from penup.analysis.statistics.laplace import Model
from penup.analysis.statistics.likelihood_ratio import RatioTest

LEAST_READ = 0.75
"""Ours: harder letters shrink the effect in log-odds. Where less than this share of complete
letters is read in the baseline, a large loss of motor simulation can pass for none."""


class Verdict(Rule):
    """The test of a trial table's primary contrast. Each model is fitted when first needed.

    `trials` may hold catch trials beside the test trials. `gains`, or a column `simulation_gain`,
    gives each item's gain from motor simulation under the model. The last step uses it, and the
    outcome does not. The estimates exist unless there is an `obstacle`.
    """

    @property
    def smallest(self) -> float:
        return self.plan.settings.smallest_effect_log_odds

    @cached_property
    def _timed(self) -> TimeVerdict | None:
        """Where the plan's measure is reaction time, that test gives the outcome and estimate."""
        if self.plan.settings.measure == "rt":
            return TimeVerdict(self.data.people, self.plan)
        return None

    @cached_property
    def supported(self) -> bool:
        """The interaction is there in percent correct, in log-odds, and with lapses allowed for."""
        if self._timed:
            return self._timed.supported
        return self.in_percent and self.beyond_scale and self.beyond_lapses

    @property
    def in_percent(self) -> bool:
        return not self.data.obstacle and self.data.p_predicted < self.alpha / self.tails

    @cached_property
    def beyond_scale(self) -> bool:
        return (
            not self.obstacle
            and self.estimate < 0
            and self.p_cost < self.alpha
            and self.zero.holds(self.alpha / self.tails)
        )

    @cached_property
    def beyond_lapses(self) -> bool:
        return not self.obstacle and self.lapse_zero.holds(self.alpha / self.lapse_tails)

    @property
    def lapse_tails(self) -> int:
        """The step only asks whether lapses explain away an effect already found, so one side is
        enough. Where they were not measured, that lets too much through when they are frequent."""
        return 1 if self.design.measures_lapses else 2

    @cached_property
    def against(self) -> bool:
        """A predicted effect of the smallest size of interest is rejected, and could have shown."""
        if self._timed:
            return self._timed.against
        return (
            not self.data.obstacle
            and self.readable
            and not self.obstacle
            and self.estimate > -self.smallest
            and not self.could_hide
            and not self.groups_differ
            and self.least.holds(self.alpha)
            and self.lapse_least.holds(self.alpha)
        )

    @property
    def readable(self) -> bool:
        return self.data.reference_accuracy >= LEAST_READ

    @property
    def could_hide(self) -> bool:
        """Whether the task's whole cost on letters with a gap leaves room for the effect.

        The interaction takes the cost on complete letters off that cost. But a plain cost need not
        be the same in log-odds for both, so a large one on complete letters can hide the effect.
        """
        return self._p_cost_above(-self.smallest) >= self.alpha

    @property
    def groups_differ(self) -> bool:
        """Whether a group or a covariate changes the interaction, so that its average misleads."""
        return any(p < self.alpha for p in moderation(self.design, self.logistic).values())

    @cached_property
    def obstacle(self) -> str | None:
        """Why no test can be run, if none can."""
        if self._timed:
            return self._timed.obstacle
        if self.data.obstacle:
            return self.data.obstacle
        return None if self.logistic.converged else "the mixed model did not converge"

    @cached_property
    def design(self) -> Design:
        return Design(self.data.attended, self.plan)

    @cached_property
    def logistic(self) -> Fit:
        return fit(self.design.logistic())

    @property
    def estimate(self) -> float:
        """The interaction in log-odds. The prediction is that it is negative."""
        return self._timed.estimate if self._timed else self.logistic.fixed[self.plan.term]

    @property
    def p(self) -> float:
        """Of the logistic model's interaction, with as many sides as the protocol says."""
        return self._timed.p if self._timed else self.zero.p_with(self.tails)

    @cached_property
    def cost_weights(self) -> dict[str, float]:
        """They give the motor task's effect on letters with a gap."""
        motor, baseline = self.design.cell(0.5), self.design.cell(-0.5)
        return {term: motor[term] - baseline[term] for term in motor}

    @property
    def p_cost(self) -> float:
        """One-sided, for the motor task making letters with a gap harder to read."""
        return 1 - self._p_cost_above(0.0)

    def _p_cost_above(self, value: float) -> float:
        cost, se = self.logistic.combined(self.cost_weights)
        return float(special.ndtr((value - cost) / se))

    @cached_property
    def zero(self) -> RatioTest:
        """For an interaction below zero."""
        return self.logistic_test(0.0, side=-1)

    @cached_property
    def least(self) -> RatioTest:
        """Against a predicted effect of the smallest size of interest or more."""
        return self.logistic_test(-self.smallest, side=1)

    def logistic_test(self, value: float, side: int) -> RatioTest:
        null = restrict(self.logistic, {self.plan.term: value})
        owners = self.design.counts["participant"].to_numpy()[: self.design.tests]
        return RatioTest(null, [self.logistic], self.plan.term, side, owners)

    @cached_property
    def lapse_zero(self) -> RatioTest:
        return self._lapse_test(0.0, side=-1)

    @cached_property
    def lapse_least(self) -> RatioTest:
        return self._lapse_test(-self.smallest, side=1)

    @cached_property
    def _lapse_model(self) -> Model:
        return self.design.lapsing()

    def _lapse_test(self, value: float, side: int) -> RatioTest:
        start = self.logistic.fixed | self.logistic.variances | {self.plan.term: value}
        start |= self.design.likely_lapses()
        null = fit_with_lapses(self._lapse_model, start, held=[self.plan.term])
        owners = self.design.counts["participant"].to_numpy()
        return RatioTest(null, release(null), self.plan.term, side, owners)

    @cached_property
    def by_gain(self) -> GainModel | str:
        """The last step's model, or why there is none."""
        return gain_model(self.design)

    @property
    def lapsing(self) -> Fit:
        return self.lapse_zero.full

    @property
    def lapses(self) -> list[float]:
        """The typical participant's lapse rates, in the baseline and with the motor task."""
        return [float(special.expit(self.lapsing.fixed[term])) for term in LAPSE_TERMS]
