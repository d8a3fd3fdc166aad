"""Settings of the analysis plan."""

from typing import Literal, Self

from pydantic import model_validator

from penup.protocols.settings.section import Name, Section, Several, ours


class AnalysisSettings(Section):
    """The test of the interaction."""

    alpha: float = ours(0.05, "The significance level.", gt=0, le=0.2)
    sides: Literal["two", "one"] = ours(
        "two", 'A "two"-sided test, or a "one"-sided test in the predicted direction.'
    )
    measure: Literal["accuracy", "rt"] = ours(
        "accuracy", 'What the verdict is about: "accuracy", or reaction time ("rt").'
    )
    between: Several[Name] = ours(
        (),
        'What sorts participants into groups: "group", or a question such as "cursive". The '
        "conditions are counterbalanced inside each group.",
        max_length=3,
    )
    covariates: Several[Name] = ours(
        (), 'Questions whose replies are numbers, such as "age".', max_length=5
    )
    contrast: dict[Name, Several[str]] = ours(
        {},
        "The interaction that the verdict tests. Give each factor two levels, the second being "
        'where the motor task should cost more, as in presentation = ["static", "dot"]. One '
        "level keeps only its trials, and [] means the factor's usual pair. Condition always "
        "takes part. Empty means difficulty by condition.",
    )
    smallest_effect_log_odds: float = ours(
        0.3, "The smallest interaction of interest, for equivalence and power.", gt=0, le=5
    )
    smallest_effect_rt_percent: float = ours(
        3.0,
        "The smallest interaction of interest in reaction time, as a percentage of slowing.",
        gt=0,
        le=100,
    )

    @property
    def tails(self) -> int:
        return 1 if self.sides == "one" else 2


class ExclusionSettings(Section):
    """What is left out of the analysis. The report counts all of it."""

    least_accuracy: float = ours(
        0.25,
        "Exclude a participant who reads less than this share of complete letters. "
        "It is judged on 20 such trials or more. 0 is no rule.",
        ge=0,
        le=1,
    )
    least_completion: float = ours(
        0.75,
        "Exclude a participant who did less than this share of the session's trials. 0 is no rule.",
        ge=0,
        le=1,
        replaces=0.0,
    )
    timeouts_in_a_row: int = ours(
        3,
        "This many timeouts in a row mean that nobody could answer. The session then waits for "
        "the experimenter, and those trials are excluded. 0 is no rule.",
        ge=0,
        le=100,
        replaces=0,
    )
    shortest_rt_s: float = ours(
        0.0,
        "Exclude faster answers. An easy letter is known before it ends, so they are not guesses.",
        ge=0,
        le=10,
    )
    longest_rt_s: float = ours(
        0.0, "Exclude slower answers. 0 leaves it to the deadline: a timeout is an error.", ge=0
    )
    most_dropped_frames: int = ours(
        2, "Exclude a trial that missed more refreshes, unless it ran with --windowed.", ge=0
    )
    compliant_trials_only: bool = ours(
        True, "Exclude a trial on which the concurrent task was measured, and not done."
    )
    least_compliance: float = ours(
        0.5,
        "Exclude a participant who did any one concurrent task on less than this share of its "
        "trials. It is judged on 10 measured trials or more. 0 is no rule.",
        ge=0,
        le=1,
    )

    @model_validator(mode="after")
    def _leaves_some_times(self) -> Self:
        if 0 < self.longest_rt_s <= self.shortest_rt_s:
            raise ValueError(
                f"exclusion.longest_rt_s = {self.longest_rt_s} would exclude every answer. "
                f"Make it longer than shortest_rt_s = {self.shortest_rt_s}, or 0."
            )
        return self
