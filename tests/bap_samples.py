"""Small synthetic corpora for the tests of BAP."""

from functools import cache

import numpy as np

from penup.stimuli.synthetic import writers_corpus
from penup.stimuli.trajectory import Corpus, Trajectory


@cache
def small_corpus():
    """Three synthetic writers, six letters and ten samples of each."""
    corpus = writers_corpus(3, 10, np.random.default_rng(1))
    return corpus.select(np.isin(corpus.letter, list("aegmsz")))


def halves():
    """Training and test traces of the same writers."""
    return small_corpus().select(slice(0, None, 2)), small_corpus().select(slice(1, None, 2))


def trace(x, y, t=None, **labels):
    t = np.arange(len(x)) if t is None else t
    return Trajectory(*(np.array(v, dtype=float) for v in (t, x, y)), **labels)


def circle(turns=1, points=397):
    angle = np.linspace(0, 2 * np.pi * turns, points)
    return trace(np.cos(angle), np.sin(angle))


def awkward():
    """One point, two, a pen that never moves, dots, a hidden start and end, and a scribble."""
    nan = np.nan
    return Corpus.of(
        [
            trace([1], [1]),
            trace([0, 1], [0, 1]),
            trace([2, 2, 2], [3, 3, 3]),
            trace([0, nan, 1, nan, 2], [0, nan, 1, nan, 0]),
            trace([nan, 0, 0, 1, 1, nan], [nan, 0, 0, 2, 2, nan]),
            trace([0, 1, nan] * 300, [1, 0, nan] * 300),
            trace(*np.random.default_rng(0).normal(size=(2, 500))),
        ]
    )
