"""Simulated studies, each judged by the real verdict."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.random import Generator
from scipy.special import logit

from penup.analysis.plan import Plan, protocol_plan
from penup.analysis.results.exclusions import kept
from penup.analysis.verdict import Verdict
from penup.files.arrays import Floats
from penup.model.simulated.cohort import Cohort
from penup.protocols.design.contrast import interaction
from penup.protocols.settings.analysis import ExclusionSettings

_NEAREST_TO_CERTAIN = 0.002  # ours: no study has the trials to tell anything nearer from it


def judge(rows: pd.DataFrame, plan: Plan, rules: ExclusionSettings) -> tuple[str, float]:
    """A study's verdict and its estimate, as `analyze` gives them. With no estimate it is NaN."""
    verdict = Verdict(rows[kept(rows, rules)], plan)
    return verdict.outcome, np.nan if verdict.obstacle else verdict.estimate


class Studies:
    """Those of one cohort. `table` has a row for each so far, with its `participants`,
    `suppression`, `outcome` and `estimate`, and its `luck`: how far its plain cell means put the
    interaction from where it is in the cohort.
    """

    def __init__(self, cohort: Cohort, rng: Generator) -> None:
        self.cohort, self._rng, stimuli = cohort, rng, cohort.lab.stimuli
        self.plan = protocol_plan(cohort.protocol, len(stimuli.choices), stimuli.factors)
        self.timed = self.plan.settings.measure == "rt"
        self._rows: list[dict[str, object]] = []

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self._rows)

    def add(self, points: Iterable[tuple[int, float]], cores: int = -1) -> Iterator[None]:
        """Run a study at each of these samples and suppression shares, and yield after each."""
        drawn: list[dict[str, object]] = []

        def tables() -> Iterator[pd.DataFrame]:
            for participants, share in points:
                rows = self.cohort.study(participants, self._rng, share)
                luck = self._luck(rows, share)
                drawn.append({"participants": participants, "suppression": share, "luck": luck})
                yield rows

        rules = self.cohort.protocol.exclusion
        work = (delayed(judge)(rows, self.plan, rules) for rows in tables())
        for place, (outcome, estimate) in enumerate(Parallel(cores, return_as="generator")(work)):
            self._rows.append(drawn[place] | {"outcome": outcome, "estimate": estimate})
            yield

    def cells(self, suppression: float | Floats) -> Floats:
        """The cohort's accuracy, or mean log time, in each cell of the primary contrast."""
        intact, suppressed = self._extremes
        return intact + np.multiply.outer(suppression, suppressed - intact)

    def plain_effect(self, suppression: float | Floats) -> Floats:
        """The interaction of those cells, signed so that the prediction is positive."""
        cells = self.cells(suppression)
        return interaction(cells) if self.timed else -interaction(logit(_bounded(cells)))

    def estimate(self, suppression: float | Floats) -> Floats:
        """What the verdict's mixed model estimates on average, read off the studies so far."""

        def terms(share: float | Floats, luck: float | Floats) -> Floats:
            effect = self.plain_effect(share)
            return np.stack(np.broadcast_arrays(1.0, effect, effect**2, luck), axis=-1)

        fitted = self.table.dropna(subset="estimate")
        if fitted.empty:
            return np.full(np.shape(suppression), np.nan)
        weight = np.sqrt(fitted["participants"].to_numpy(float))
        known = terms(fitted["suppression"].to_numpy(), fitted["luck"].to_numpy())
        line = np.linalg.lstsq(known * weight[:, None], fitted["estimate"].to_numpy() * weight)[0]
        return np.asarray(terms(suppression, 0.0) @ line)

    @cached_property
    def _extremes(self) -> tuple[Floats, Floats]:
        return self._means(self.cohort.expected(0.0)), self._means(self.cohort.expected(1.0))

    def _luck(self, rows: pd.DataFrame, suppression: float) -> float:
        """Linear in the cell means, so that its expectation is zero at any size of sample."""
        cells = self.cells(suppression)
        off = self._means(rows) - cells
        slope = 1.0 if self.timed else -1 / (_bounded(cells) * (1 - _bounded(cells)))
        return float(interaction(off * slope))

    def _means(self, rows: pd.DataFrame) -> Floats:
        wanted = dict.fromkeys(["role", "condition", *self.plan.contrast, "correct", "rt"])
        tests = self.plan.primary(rows[list(wanted)])
        cell, size = self.plan.cells_of(tests), 2 ** (len(self.plan.crossed) + 1)
        values = np.log(tests["rt"]) if self.timed else tests["correct"]
        counts = np.bincount(cell, minlength=size).clip(min=1)
        return np.asarray(np.bincount(cell, values, size) / counts)


def _bounded(accuracy: Floats) -> Floats:
    return accuracy.clip(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)
