"""From the distance to each form to a posterior over letters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from penup.files.errors import UserError
from penup.model.aligned.distance import Shapes, distances, shapes_of
from penup.model.aligned.forms import learn_forms
from penup.model.aligned.landmarks import Singles, find_landmarks
from penup.protocols.model_settings import ModelSettings
from penup.stimuli.trajectory import Corpus, Floats

# All ours.
_REACH = 0.07  # the distance at which a form's likeness falls to 1/e
_RIDGE = 0.01
_SHARPNESS = 10.0
_BATCH = 512  # trajectories at a time, so that their arrays stay in the processor's cache


@dataclass(frozen=True, eq=False)
class AlignedObserver:
    """`votes` is forms x letters: what likeness to each form says for or against each letter."""

    settings: ModelSettings
    letters: tuple[str, ...]
    forms: Shapes
    votes: Singles

    def log_posterior(self, seen: Corpus, *, simulation: bool) -> Floats:
        support = self.support(seen, simulation)
        scores = _SHARPNESS * support
        scores -= scores.max(axis=1, keepdims=True)
        posterior: Floats = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
        return posterior

    def support(self, seen, simulation):
        support = np.empty((len(seen), len(self.letters)))
        for rows in _batches(len(seen)):
            landmarks = find_landmarks(seen.select(rows), self.settings, simulation=simulation)
            support[rows] = _likeness(shapes_of(landmarks), self.forms) @ self.votes
        return support


def train(corpus: Corpus, settings: ModelSettings) -> AlignedObserver:
    """Learn each letter's forms, and then their votes by ridge regression on the same samples."""
    if not corpus.letters:
        raise UserError("No training trace has a letter. Fill in the letter column.")
    labelled = corpus.select(corpus.letter != "")
    letters, letter = np.unique(labelled.letter, return_inverse=True)
    samples = shapes_of(find_landmarks(labelled, settings, simulation=True))
    forms = learn_forms(samples, letter)
    likeness = _likeness(samples, forms).astype(np.float64)
    overlap = likeness.T @ likeness
    overlap += _RIDGE * overlap.diagonal().mean() * np.eye(len(overlap))
    votes = np.linalg.solve(overlap, likeness.T @ np.eye(len(letters))[letter])
    return AlignedObserver(settings, tuple(letters), forms, votes.astype(np.float32))


def _likeness(seen: Shapes, forms: Shapes) -> Singles:
    likeness: Singles = np.exp(distances(seen, forms) / -_REACH)
    return likeness


def _batches(count: int) -> Iterator[slice]:
    return (slice(start, start + _BATCH) for start in range(0, count, _BATCH))
