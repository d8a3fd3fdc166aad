"""Keeping the traces that are shown, and their writers, out of the model's training."""

import hashlib
from dataclasses import dataclass

import numpy as np

from penup.stimuli.trajectory import Bools, Corpus, Labels


def fingerprints(corpus: Corpus) -> Labels:
    """A hash of each trace's visible shape. A new name, unit or origin does not change it."""
    return np.array([_fingerprint(trace.x, trace.y) for trace in corpus], dtype=object)


def _fingerprint(x: np.ndarray, y: np.ndarray) -> str:
    points = np.array([x, y])[:, ~np.isnan(x)]
    points -= points[:, :1]
    # An irrational grid, so that no tablet's whole numbers fall on the edge between two cells.
    cells = np.rint(points * (100 * np.pi / (np.abs(points).max() or 1))).astype(np.int16)
    return hashlib.blake2b(cells.tobytes(), digest_size=12).hexdigest()


@dataclass(frozen=True)
class Holdout:
    """Which training traces may be used, and whether the model will know the hand it reads."""

    usable: Bools
    known_writer: bool


def hold_out(training: Corpus, shown: Corpus) -> Holdout:
    """Leave out the shown traces, and all by their writers where other writers remain."""
    same_trace = among(fingerprints(training), fingerprints(shown))
    same_writer = among(
        training.writer, np.concatenate([shown.writer, training.writer[same_trace]])
    )
    if same_writer.all():
        return Holdout(~same_trace, known_writer=True)
    return Holdout(~same_writer, known_writer=False)


def among(labels: Labels, others: Labels) -> Bools:
    """Which labels occur in `others`, in any letter case."""
    present = {label.casefold() for label in others}
    return np.array([label.casefold() in present for label in labels], dtype=bool)
