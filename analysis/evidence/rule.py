"""What the verdict's rules for accuracy and for reaction time have in common."""

from abc import ABC, abstractmethod
from functools import cached_property

import pandas as pd

from penup.analysis.evidence.contrast_trials import ContrastTrials
from penup.analysis.evidence.results import Outcome
from penup.analysis.plan import Plan


class Rule(ABC):
    def __init__(
        self,
        trials: pd.DataFrame,
        plan: Plan | None = None,
        gains: "pd.Series[float] | None" = None,
    ) -> None:
        self.data = ContrastTrials(trials, plan, gains)
        self.plan = self.data.plan
        self.alpha = self.plan.settings.alpha
        self.tails = self.plan.settings.tails

    @cached_property
    def outcome(self) -> Outcome:
        return "supported" if self.supported else "against" if self.against else "inconclusive"

    @property
    @abstractmethod
    def supported(self) -> bool: ...

    @property
    @abstractmethod
    def against(self) -> bool: ...
