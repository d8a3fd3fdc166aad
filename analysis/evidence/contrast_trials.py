"""The trials of the primary contrast: whether they allow a test, and what they show unmodelled."""

from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from scipy import special

from penup.analysis.evidence.design import numbered
from penup.analysis.evidence.item_gains import GAIN
from penup.analysis.evidence.stretches import Stretch, lost_stretches
from penup.analysis.plan import Plan, is_catch, table_plan
from penup.analysis.results.primary import primary_test
from penup.analysis.statistics.contrasts import TTest, t_interval
from penup.files.arrays import Floats, Ints
from penup.files.errors import UserError
from penup.protocols.design.contrast import interaction

FEWEST_PARTICIPANTS = 5
"""Ours: with fewer, how much people differ cannot be estimated, and the test is too lenient."""

_NEEDED = ("participant", "difficulty", "condition", "correct")
_USED = ("role", "trial", "letter", "item", GAIN)


class ContrastTrials:
    """People's rows or, where there are none, simulated participants'. Never the model's.

    `tests` and `catch` are the trials of the contrast's two conditions. Those `unsorted` are left
    out, because their group or a covariate is not known.
    """

    def __init__(
        self, trials: pd.DataFrame, plan: Plan | None, gains: "pd.Series[float] | None"
    ) -> None:
        plan = plan or trials.attrs.get("plan")
        if "source" in trials:
            human = trials["source"] == "human"
            wanted = human if human.any() else trials["source"] == "simulated"
            trials = trials if wanted.all() else trials[wanted]
        _require(trials, _NEEDED)
        self.plan = plan = plan or table_plan(trials)
        traits = [*plan.between, *plan.covariates]
        _require(trials, (*plan.contrast, *traits))
        names = dict.fromkeys([*_NEEDED, *_USED, *plan.contrast, *plan.factors, *traits])
        rows = pd.DataFrame({name: _plain(trials[name], name) for name in names if name in trials})
        if gains is not None and "item" in rows:
            rows[GAIN] = gains.reindex(rows["item"].to_numpy()).to_numpy()
        self.unsorted: list[str] = []
        if traits:
            rows = rows.assign(
                **{n: pd.to_numeric(rows[n], errors="coerce") for n in plan.covariates}
            )
            unknown = (rows[traits].isna() | (rows[traits] == "")).any(axis=1)
            self.unsorted = [str(name) for name in rows["participant"][unknown].unique()]
            rows = rows[~unknown]
        self.people, self.tests = trials, plan.primary(rows)
        paired = rows["condition"].isin([plan.baseline, plan.motor])
        catch = rows[is_catch(rows) & paired]
        catch = catch[catch["participant"].isin(self.tests["participant"].unique())]
        self.catch = catch.assign(gapped=False, busy=catch["condition"] == plan.motor)

    @cached_property
    def _cells(self) -> Ints:
        return self.plan.cells_of(self.tests)

    @cached_property
    def _totals(self) -> tuple[Floats, Floats]:
        """Right answers and trials, as participant × cell."""
        people, names = self.tests["participant"].factorize()
        shape = (len(names), 2 ** (len(self.plan.crossed) + 1))
        places, size = people * shape[1] + self._cells, shape[0] * shape[1]
        correct, trials = (
            np.bincount(places, weights, size).reshape(shape).astype(float)
            for weights in (self.tests["correct"].to_numpy(float), None)
        )
        return correct, trials

    @property
    def participants(self) -> int:
        return len(self._totals[0])

    @property
    def accuracy(self) -> Floats:
        """Of each cell, over all its trials."""
        correct, trials = self._totals
        return np.asarray(correct.sum(axis=0) / trials.sum(axis=0))

    @property
    def reference_accuracy(self) -> float:
        """Of complete letters in the baseline, or the like in another contrast."""
        return float(self.accuracy[0])

    @property
    def has_every_cell(self) -> bool:
        return bool(self._totals[1].sum(axis=0).all()) and self._all_levels_paired()

    @cached_property
    def anova(self) -> TTest:
        """The ANOVA's test of the interaction in proportion correct."""
        return primary_test(self.tests, self.plan, "accuracy")

    @property
    def p_predicted(self) -> float:
        """The same, one-sided in the predicted direction."""
        if self._is_simple:  # planning a study asks thousands of times, and this is far quicker
            correct, trials = (totals[self._totals[1].all(axis=1)] for totals in self._totals)
            values = interaction(correct / trials)
            se = values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else 0.0
            test = t_interval(values.mean() if len(values) else 0.0, se, len(values) - 1)
        else:
            test = self.anova
        if test["t"] is None:  # everyone has the same interaction, or too few have every cell
            return 0.0 if test["df"] > 0 and test["mean"] < -1e-9 else 1.0
        return float(special.stdtr(test["df"], test["t"]))

    @property
    def _is_simple(self) -> bool:
        plan = self.plan
        return not (plan.factors or plan.between or plan.covariates or len(plan.gaps) > 1)

    @cached_property
    def obstacle(self) -> str | None:
        """Why no test can be run, if the trials alone show it."""
        if self.people.empty:
            return "there are no participants' trials"
        if self.plan.motor is None and set(self.plan.conditions) - {
            self.plan.rest,
            *self.plan.attention,
        }:
            return (
                "it is not known which condition is the motor task and which an attention control "
                "(name them motor and attention)"
            )
        if not self.has_every_cell:
            return "a cell of the primary contrast has no trials"
        if self.participants == 1:
            return "one participant cannot show how people vary"
        pairs = self.accuracy.reshape(-1, 2)
        if (pairs == 1).all():
            return "every answer is correct, so accuracy is at ceiling"
        if (pairs == 1).all(axis=1).any():
            return (
                "one kind of letter is at ceiling, with no errors in either condition, so an "
                "interaction in percent correct may be only an effect of scale"
            )
        if (pairs == 0).all(axis=1).any():
            return "one kind of letter is at floor, with no correct answer in either condition"
        if self._totals[1].all(axis=1).sum() < FEWEST_PARTICIPANTS:
            return f"it takes at least {FEWEST_PARTICIPANTS} participants who did both conditions"
        return None

    def _all_levels_paired(self) -> bool:
        levels = numbered(*(self.tests[factor] for factor in self.plan.contrast))
        return bool(numbered(levels, self.tests["busy"]).max() == 2 * levels.max() + 1)

    @cached_property
    def _rows(self) -> pd.DataFrame:
        tests = self.tests.assign(catch=False)
        return pd.concat([tests, self.catch.assign(catch=True)]) if len(self.catch) else tests

    @cached_property
    def stretches(self) -> list[Stretch]:
        rows = self._rows
        cells = np.concatenate([self._cells + 1, np.zeros(len(self.catch), int)])
        items = numbered(cells, *(rows[name] for name in ("letter", "item") if name in rows))
        return lost_stretches(rows, cells, items, 1 / self.plan.letters)

    @cached_property
    def attended(self) -> pd.DataFrame:
        """What the mixed models take: test and then catch trials, less the lost stretches."""
        kept = np.ones(len(self._rows), bool)
        for stretch in self.stretches:
            kept[stretch.rows] = False
        if self.plan.between or self.plan.covariates:  # their terms need every cell of everyone
            people = self.tests["participant"].unique()[self._totals[1].all(axis=1)]
            kept &= self._rows["participant"].isin(people).to_numpy()
        return self._rows if kept.all() else self._rows[kept]


def _plain(column: "pd.Series[str]", name: str) -> ExtensionArray:
    """Without its index, and with a factor's levels as numbers, which are quicker to compare."""
    return pd.Categorical(column) if name in ("difficulty", "condition", "role") else column.array


def _require(trials: pd.DataFrame, columns: tuple[str, ...]) -> None:
    if missing := [name for name in columns if name not in trials]:
        raise UserError(f"The verdict needs a column named {missing[0]}, and the trials have none.")
