"""Where an analysis stands in the planned sample, and the significance level that follows."""

from dataclasses import dataclass, replace
from functools import cached_property

from scipy import special

from penup.analysis.manuscript.words import series
from penup.analysis.plan import Plan
from penup.files.errors import counted
from penup.protocols.protocol import Protocol, stored_protocol
from penup.protocols.records.lock import find_lock
from penup.protocols.settings.analysis import AnalysisSettings
from penup.protocols.settings.sample import SampleSettings
from penup.protocols.study import Study


@dataclass(frozen=True)
class Look:
    """One analysis of so many `participants`. `settings` has the level of the whole study."""

    sample: SampleSettings
    settings: AnalysisSettings
    participants: int

    @property
    def planned(self) -> bool:
        return self.participants in self.sample.analyses

    @cached_property
    def alpha(self) -> float:
        """An unplanned analysis counts as one more look, after the planned ones before it."""
        if not (self.sample.looks and self.participants):
            return self.settings.alpha
        from penup.analysis.sequential.spending import boundaries  # scipy.optimize is slow to load

        sizes = [*(n for n in self.sample.looks if n < self.participants), self.participants]
        tails = self.settings.tails
        shares = [size / self.sample.participants for size in sizes]
        bound = boundaries(shares, self.settings.alpha / tails, self.sample.spending)[-1]
        return tails * float(special.ndtr(-bound))

    def applied(self, plan: Plan) -> Plan:
        return replace(plan, settings=plan.settings.model_copy(update={"alpha": self.alpha}))

    @property
    def cautions(self) -> list[str]:
        return [self.sentence] if self.sample.analyses and not self.planned else []

    @property
    def notes(self) -> list[str]:
        """Which of several planned looks this is. A study's only analysis needs no word."""
        return [self.sentence] if self.sample.looks and self.planned else []

    @property
    def sentence(self) -> str:
        sizes, here = self.sample.analyses, counted(self.participants, "participant")
        if not sizes:
            return "No sample size was planned."
        level = (
            f" Its significance level is {level_text(self.alpha)}, in place of "
            f"{level_text(self.settings.alpha)} for the study as a whole."
        ) * bool(self.sample.looks)
        if not self.planned:
            return (
                f"This analysis of {here} is unplanned: the plan was to analyse "
                f"{series(map(str, sizes))}. Its error rate holds only if the decision to stop "
                f"here, or to go on, does not depend on the result.{level}"
            )
        if self.participants == sizes[-1]:
            return f"This is the planned final analysis, of {here}.{level}"
        following = sizes[sizes.index(self.participants) + 1]
        return (
            f"This is a planned interim look, at {self.participants} of {sizes[-1]} participants."
            f"{level} The study stops here unless the verdict is inconclusive, in which case it "
            f"goes on to {following}."
        )


def level_text(alpha: float) -> str:
    """A significance level, to three digits that count."""
    return f"{float(f'{alpha:.3g}'):.15f}".rstrip("0").removeprefix("0")


def planned_looks(protocol: Protocol) -> list[Look]:
    return [Look(protocol.sample, protocol.analysis, size) for size in protocol.sample.analyses]


def planned_sample(study: Study) -> SampleSettings:
    """That of the freeze, or else of the sessions. A plan that is changed later is no plan."""
    lock = find_lock(study)
    return (stored_protocol(lock.protocol) if lock else study.protocol).sample


def study_look(study: Study, participants: int) -> Look:
    return Look(planned_sample(study), study.protocol.analysis, participants)
