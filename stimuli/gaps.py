"""Gaps: runs of points hidden as a pen-up, with the timing left as it was."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import Generator

from penup.stimuli.trajectory import Corpus, Trajectory

Placement = Literal["halves", "first", "second", "anywhere"]


@dataclass(frozen=True)
class Gap:
    """Where a gap starts and ends, in fractions of the duration."""

    start: float
    end: float


@dataclass(frozen=True)
class GapRule:
    """The defaults are the paper's: 25% of the points, in one half, sparing 5% at each end."""

    fraction: float = 0.25
    placement: Placement = "halves"
    protected: float = 0.05

    @property
    def largest_fraction(self) -> float:
        if self.placement == "anywhere":
            return round(1 - 2 * self.protected, 9)
        return round(0.5 - self.protected, 9)

    def start_range(self, turn: int) -> tuple[float, float]:
        """The earliest and latest start. Under "halves", even turns take the first half."""
        where = ("first", "second")[turn % 2] if self.placement == "halves" else self.placement
        first = 0.5 if where == "second" else self.protected
        last = (0.5 if where == "first" else 1 - self.protected) - self.fraction
        return first, max(first, last)

    def allows(self, start: float) -> bool:
        ranges = (self.start_range(turn) for turn in (0, 1))
        return any(first - 1e-9 <= start <= last + 1e-9 for first, last in ranges)


def draw_gap(rule: GapRule, turn: int, rng: Generator) -> Gap:
    """Place a gap at random. Successive turns alternate halves, which balances them."""
    start = float(rng.uniform(*rule.start_range(turn)))
    return Gap(start, start + rule.fraction)


def hide(trajectory: Trajectory, gap: Gap) -> Trajectory:
    """Lift the pen for the gap. Each point stands for an equal share of an evenly timed trace."""
    count = len(trajectory.t)
    elapsed = (trajectory.t - trajectory.t[0]) / (trajectory.duration_s or 1)
    middle = (elapsed * (count - 1) + 0.5) / count
    hidden = (middle >= gap.start) & (middle < gap.end)
    hidden[[0, -1]] = False
    x, y = (np.where(hidden, np.nan, v) for v in (trajectory.x, trajectory.y))
    return replace(trajectory, x=x, y=y)


def truncate(corpus: Corpus, rule: GapRule, rng: Generator) -> Corpus:
    """Give every trajectory one random gap."""
    return Corpus.of(hide(one, draw_gap(rule, turn, rng)) for turn, one in enumerate(corpus))
