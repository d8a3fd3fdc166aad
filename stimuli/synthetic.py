"""Synthetic writers, who each write the bundled alphabet in a hand of their own.

Every change to a letter is linear or slow. A linear map keeps the two-thirds power law exactly,
so the alphabet's timing stays natural.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from penup.stimuli.alphabet import POINTS, alphabet
from penup.stimuli.trajectory import SYNTHETIC, Corpus, Floats, Trajectory


@dataclass(frozen=True)
class Spread:
    """Standard deviations of the ways in which traces differ. Lengths are in small-letter heights."""

    slant: float
    """Shift to the right for each unit of height."""
    size: float
    """This and the next three are logarithms of factors."""
    width: float
    loops: float
    """The length of ascenders and descenders."""
    duration: float
    bend: float
    """A smooth distortion of the page, under which lines that meet still meet."""
    drift: float
    """The hand's wandering as it writes, which opens and closes retraced lines."""
    rhythm: float
    """Hurrying and lingering, in fractions of the duration."""


# All ours.
_WRITER = Spread(0.14, 0.15, 0.12, 0.14, 0.14, 0.0, 0.0, 0.0)
_HABIT = Spread(0.06, 0.07, 0.09, 0.08, 0.07, 0.06, 0.04, 0.012)
_TRIAL = Spread(0.05, 0.07, 0.07, 0.06, 0.07, 0.04, 0.03, 0.01)
_NEAT_TRIAL = Spread(0.04, 0.03, 0.05, 0.05, 0.04, 0.025, 0.012, 0.006)
_SCHOOL_SLANT = 0.14  # 8 degrees
_WAVES = 4  # half-cycles across one letter, the fastest of the slow changes
_DECIMALS = 4  # coarse enough to hide the last-digit differences between systems


@dataclass(frozen=True)
class _Hand:
    """Departures from the alphabet, named as in `Spread`, with a row for each trace."""

    slant: Floats
    size: Floats
    width: Floats
    loops: Floats
    duration: Floats
    bend: Floats
    drift: Floats
    rhythm: Floats

    def __add__(self, other: "_Hand") -> "_Hand":
        return _Hand(**{name: value + getattr(other, name) for name, value in vars(self).items()})


def teacher_corpus(samples: int, rng: Generator) -> Corpus:
    """Neat traces of each letter, no two the same, by the writer `synthetic-teacher`."""
    return Corpus.of(
        trace
        for letter in alphabet()
        for trace in _traces(letter, _draw_hand(_NEAT_TRIAL, samples, rng), f"{SYNTHETIC}-teacher")
    )


def writers_corpus(writers: int, samples: int, rng: Generator) -> Corpus:
    """`samples` traces of each letter by each of the writers `synthetic-01`, `synthetic-02`..."""
    traces: list[Trajectory] = []
    for number in range(1, writers + 1):
        style = _draw_hand(_WRITER, 1, rng)
        for letter in alphabet():
            hand = style + _draw_hand(_HABIT, 1, rng) + _draw_hand(_TRIAL, samples, rng)
            traces += _traces(letter, hand, f"{SYNTHETIC}-{number:02d}")
    return Corpus.of(traces)


def _draw_hand(spread: Spread, count: int, rng: Generator) -> _Hand:
    """Draws stop at two standard deviations, past which a letter may turn into another."""
    shapes = {"bend": (2, count, _WAVES), "drift": (2, count, _WAVES), "rhythm": (count, _WAVES)}
    return _Hand(
        **{
            name: deviation * rng.standard_normal(shapes.get(name, (count, 1))).clip(-2, 2)
            for name, deviation in vars(spread).items()
        }
    )


def _traces(letter: Trajectory, hand: _Hand, writer: str) -> Iterator[Trajectory]:
    x, y = (np.round(v, _DECIMALS) + 0.0 for v in _shaped(letter, hand))  # + 0.0 turns -0 to 0
    tick_s = np.round(letter.t[1] * np.exp(hand.duration), _DECIMALS)
    t = np.round(tick_s * np.arange(POINTS), _DECIMALS)
    for row in range(len(t)):
        sample = f"{writer}-{letter.letter}-{row + 1:02d}"
        yield Trajectory(t[row], x[row], y[row], sample, letter.letter, writer)


def _shaped(letter: Trajectory, hand: _Hand) -> tuple[Floats, Floats]:
    """The x and y of each trace, as (traces, points)."""
    from scipy.interpolate import CubicSpline

    phase = np.linspace(0, 1, POINTS)
    orders = np.arange(1, _WAVES + 1)[:, None]
    hurried = phase + hand.rhythm @ (np.sin(np.pi * orders * phase) / orders)
    x, y = CubicSpline(phase, [letter.x, letter.y], axis=1)(hurried)
    ripples = np.stack([np.sin(2 * x), np.cos(2 * x), np.sin(2 * y), np.cos(2 * y)], axis=-1)
    bend = np.einsum("ask,spk->asp", hand.bend, ripples)
    # Cosines are level at both ends, so the pen still starts and stops at rest.
    drift = hand.drift @ np.cos(np.pi * orders * phase)
    beyond = np.logaddexp(0, 6 * (y - 1.2)) / 6 - np.logaddexp(0, 6 * (-0.2 - y)) / 6
    x, y = np.array([x, y + np.expm1(hand.loops) * beyond]) + bend + drift
    x = x * np.exp(hand.width) + (_SCHOOL_SLANT + hand.slant) * y
    return x * np.exp(hand.size), y * np.exp(hand.size)
