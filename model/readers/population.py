"""Readers who differ as people do: in what they learned from, and in what they see."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.random import Generator

from penup.files.arrays import Floats
from penup.model.readers.viewer import Viewer
from penup.protocols.design.titration import LEVELS
from penup.protocols.model_settings import ModelSettings
from penup.stimuli.motion.distortion import distorted
from penup.stimuli.trajectory import Corpus

RIVALS = ("bridge", "missing")
"""The observers that cannot simulate."""

_LOOKS = 400  # ours: at each level of noise, which gives the accuracy to about 1.5 points


@dataclass(frozen=True)
class Population:
    """Readers of one kind. Each learns from their own share of the training traces."""

    training: Corpus
    settings: ModelSettings
    learning_share: float
    folder: Path | None = None
    """Where a user's own observer is."""

    def of_kind(self, observer: str) -> Self:
        """Another observer's readers, who learn from the same traces."""
        return replace(self, settings=self.settings.model_copy(update={"observer": observer}))

    def reader(self, rng: Generator) -> Viewer:
        return Viewer(
            learning_sample(self.training, self.learning_share, rng), self.settings, self.folder
        )

    def accuracy(
        self, frames: Corpus, rows: pd.DataFrame, noise: float, readers: int, rng: Generator
    ) -> Floats:
        """The mean posterior of each item's right answer, in one row without simulation and one
        with it. Each of so many new readers sees the items once."""
        total = np.zeros((2, len(frames)))
        for _ in range(readers):
            reader, seen = self.reader(rng), distorted(frames, noise, rng)
            total += [_right(reader, seen, rows, simulation) for simulation in (False, True)]
        return total / readers

    def noise_for(
        self, frames: Corpus, rows: pd.DataFrame, accuracy: float, rng: Generator
    ) -> float:
        """The noise at which a reader who simulates reads this share of the items, roughly."""
        some = rng.integers(len(frames), size=(len(LEVELS), _LOOKS)).ravel()
        seen = distorted(frames.select(some), np.repeat(LEVELS, _LOOKS), rng)
        read = _right(self.reader(rng), seen, rows.iloc[some], True).reshape(len(LEVELS), -1)
        return float(np.interp(-accuracy, np.sort(-read.mean(axis=1)), LEVELS))


def _right(reader: Viewer, seen: Corpus, rows: pd.DataFrame, simulation: bool) -> Floats:
    right = np.arange(len(seen)), list(map(reader.choices.index, seen.letter))
    return np.exp(reader.log_posterior(seen, rows, simulation)[right])


def learning_sample(training: Corpus, share: float, rng: Generator) -> Corpus:
    """A random share of each letter's traces, and at least one."""
    codes = pd.factorize(training.letter)[0]
    counts = np.bincount(codes)
    order = np.lexsort((rng.random(len(codes)), codes))
    rank = np.arange(len(codes)) - np.repeat(np.cumsum(counts) - counts, counts)
    return training.select(np.sort(order[rank < np.ceil(share * counts)[codes[order]]]))
