"""The analysis plan: the levels of the design, and the one contrast that the verdict rests on."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from penup.files.arrays import Ints
from penup.protocols.protocol import COMPLETE, CONTROL, REVERSED, Protocol
from penup.protocols.settings.analysis import AnalysisSettings

ATTENTION = "attention"
MOTOR = "motor"
TRUNCATED = "truncated"
CATCH = "catch"
PAPER_LETTERS = 22

Levels = tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    """What is compared with what.

    `difficulties`, `conditions` and each of the further within `factors` start with their
    reference level. A condition is the one at `rest`, an `attention` control, one of the `motors`
    that occupy the writing hand, or none of these. A guess is one of `letters` answers.

    `contrast` gives each stimulus factor of the primary contrast its two sides: the reference, and
    the levels where the `motor` task should cost more than the `baseline`. A factor with one side
    is held at those levels. `motor` is None where no condition is known to be the motor task.
    """

    difficulties: Levels
    conditions: Levels
    contrast: Mapping[str, tuple[Levels, ...]]
    baseline: str
    motor: str | None
    letters: int
    settings: AnalysisSettings
    rest: str | None = CONTROL
    attention: Levels = ()
    motors: Levels = ()
    factors: Mapping[str, Levels] = field(default_factory=dict)

    @property
    def between(self) -> Levels:
        """The columns that sort participants into groups."""
        return self.settings.between

    @property
    def covariates(self) -> Levels:
        return self.settings.covariates

    @property
    def complete(self) -> str:
        return self.difficulties[0]

    @property
    def gaps(self) -> Levels:
        """The levels of difficulty that the primary contrast sets against complete letters."""
        sides = self.contrast.get("difficulty", (self.difficulties,))
        return tuple(level for level in sides[-1] if level != self.complete)

    @property
    def crossed(self) -> dict[str, tuple[Levels, ...]]:
        """The stimulus factors whose interaction with condition is tested."""
        return {factor: sides for factor, sides in self.contrast.items() if len(sides) == 2}

    @property
    def term(self) -> str:
        """The tested interaction's name, such as difficulty:condition."""
        return ":".join([*self.crossed, "condition"])

    @property
    def has_attention_control(self) -> bool:
        return self.baseline in self.attention

    def levels(self, trials: pd.DataFrame) -> dict[str, list[str]]:
        """The levels of each within factor that these trials have, in order. Condition is last."""
        further = {name: levels for name, levels in self.factors.items() if name in trials}
        planned = {**further, "difficulty": self.difficulties, "condition": self.conditions}
        found = {factor: set(trials[factor].unique()) for factor in planned}
        return {f: [level for level in planned[f] if level in found[f]] for f in planned}

    def primary(self, trials: pd.DataFrame) -> pd.DataFrame:
        """The primary contrast's test trials, with two more columns for its two sides.

        `busy` marks the motor task, and `gapped` the stimuli on which it should cost more. With
        several crossed factors, those are the cells that count positively in their interaction.
        """
        busy = trials["condition"] == self.motor
        wanted = (busy | (trials["condition"] == self.baseline)) & ~is_catch(trials)
        gapped = np.ones(len(trials), bool)
        for factor, sides in self.contrast.items():
            wanted &= trials[factor].isin([level for side in sides for level in side])
            if len(sides) == 2:
                gapped ^= trials[factor].isin(sides[0]).to_numpy()
        return trials.assign(gapped=gapped, busy=busy)[wanted]

    def cells_of(self, primary: pd.DataFrame) -> Ints:
        """The cell of each trial that `primary` gave, in the order that `interaction` takes."""
        sides = [primary[factor].isin(levels) for factor, (_, levels) in self.crossed.items()]
        marks = [mark.to_numpy(int) for mark in (*sides, primary["busy"])]
        return np.asarray(np.ravel_multi_index(marks, [2] * len(marks)))


def is_catch(trials: pd.DataFrame) -> "pd.Series[bool]":
    return trials["role" if "role" in trials else "difficulty"] == CATCH


def protocol_plan(
    protocol: Protocol, letters: int, factors: Mapping[str, Sequence[str]] | None = None
) -> Plan:
    """The plan that a protocol lays down, for a study with this many letters.

    Pass the stimulus set's `factors` where the corpus's own labels are among them.
    """
    baseline, motor = protocol.primary_conditions
    further = {
        name: tuple(levels)
        for name, levels in {**protocol.factors, **(factors or {})}.items()
        if name not in ("difficulty", "condition") and len(levels) > 1
    }
    return Plan(
        difficulties=tuple(level.name for level in protocol.difficulties),
        conditions=(CONTROL, *(name for name in protocol.conditions if name != CONTROL)),
        contrast={
            factor: tuple((level,) for level in levels or further.get(factor, ())[:2])
            for factor, levels in protocol.primary_contrast.items()
            if factor != "condition"
        },
        baseline=baseline,
        motor=motor,
        letters=letters,
        settings=protocol.analysis,
        attention=tuple(protocol.attention_conditions),
        motors=tuple(protocol.motor_conditions),
        factors=further,
    )


def roles_plan(
    trials: pd.DataFrame,
    *,
    complete: str,
    gaps: Sequence[str],
    rest: str | None,
    attention: str | None,
    motor: str | None,
    factors: Mapping[str, Sequence[str]] | None = None,
    settings: AnalysisSettings | None = None,
) -> Plan:
    """The plan for a table with no protocol, given the levels that play each role.

    Several `gaps` count together, so that none is picked for its result. `settings` carries the
    groups, the covariates, and any other contrast than difficulty by condition.
    """
    tests, settings = trials[~is_catch(trials)], settings or AnalysisSettings()
    further = {name: tuple(levels) for name, levels in (factors or {}).items()}
    usual = {name: ((v[0],), v[1:2]) for name, v in further.items()}
    usual["difficulty"] = ((complete,), tuple(gaps))
    named = {name: v for name, v in settings.contrast.items() if name != "condition"}
    if all(len(levels) == 1 for levels in named.values()):
        named = {"difficulty": ()} | named
    baseline, task = settings.contrast.get("condition") or (attention or rest or CONTROL, motor)
    columns = [name for name in ("letter", "response") if name in trials]
    letters = {a for name in columns for a in trials[name].dropna().unique()} - {""}
    return Plan(
        difficulties=_ordered([complete, *tests["difficulty"].unique()], [complete]),
        conditions=_ordered(tests["condition"].unique(), [rest, attention]),
        contrast={f: tuple((level,) for level in v) or usual[f] for f, v in named.items()},
        baseline=baseline or CONTROL,
        motor=task,
        letters=len(letters) if len(letters) > 1 else PAPER_LETTERS,
        settings=settings,
        rest=rest,
        attention=(attention,) if attention else (),
        motors=(motor,) if motor else (),
        factors=further,
    )


def table_plan(
    trials: pd.DataFrame, settings: AnalysisSettings | None = None, within: Sequence[str] = ()
) -> Plan:
    """The plan for a table whose levels have penup's own names.

    A condition of any other name might be the motor task or an attention control, and then the
    plan has no `motor`. `within` names the columns of any further factors.
    """
    tests = trials[~is_catch(trials)]
    levels, conditions = (set(tests[factor].unique()) for factor in ("difficulty", "condition"))
    forwards = levels - {COMPLETE} - {f"{REVERSED}_{level}" for level in levels}
    return roles_plan(
        trials,
        complete=COMPLETE,
        gaps=[TRUNCATED] if TRUNCATED in levels else _ordered(forwards, []),
        rest=CONTROL if CONTROL in conditions else None,
        attention=ATTENTION if ATTENTION in conditions else None,
        motor=MOTOR if conditions - {CONTROL, ATTENTION} == {MOTOR} else None,
        factors={name: _ordered(tests[name].unique(), []) for name in within},
        settings=settings,
    )


def _ordered(levels: Iterable[str], first: Sequence[str | None]) -> Levels:
    """Those of `first`, then the others by name, with gap5 before gap25."""
    found = set(levels)
    others = sorted(
        found - set(first), key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name)
    )
    return (*(level for level in first if level and level in found), *others)
