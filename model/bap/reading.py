"""Reading letters without motor simulation (Eq. 22) and with it (Eq. 34)."""

from dataclasses import dataclass

import numpy as np

from penup.model.bap.bins import Bins
from penup.model.bap.switches import READING, READING_WITH_SIMULATION, evidence
from penup.model.bap.tables import Tables, cells_used
from penup.protocols.model_settings import ModelSettings
from penup.stimuli.trajectory import Corpus, Floats, Ints


@dataclass(frozen=True, eq=False)
class Bap:
    settings: ModelSettings
    letters: tuple[str, ...]
    bins: Bins
    letter: Ints
    writer: Ints

    def log_posterior(self, seen: Corpus, *, simulation: bool) -> Floats:
        terms = evidence(seen, READING_WITH_SIMULATION if simulation else READING, self.settings)
        writers, letters = self.writer.max() + 1, len(self.letters)
        hand = self.writer * letters + self.letter
        cells = cells_used(terms, self.settings)
        tables = Tables.count(self.bins, hand, writers * letters, cells, self.settings)
        joint = sum(tables.log_likelihood(term) for term in terms)
        summed = np.logaddexp.reduce(joint.reshape(len(seen), writers, letters), axis=1)
        return summed - np.logaddexp.reduce(summed, axis=1, keepdims=True)


def train(corpus: Corpus, settings: ModelSettings) -> Bap:
    letters, letter = np.unique(corpus.letter, return_inverse=True)
    writer = np.unique(corpus.writer, return_inverse=True)[1] * (not settings.pool_writers)
    return Bap(settings, tuple(letters), evidence(corpus, READING, settings)[0], letter, writer)
