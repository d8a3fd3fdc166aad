"""The standard recognisers that the `aligned` observer is measured against.

Both see 32 points evenly spaced along the path, as position and 0.3 x heading. They join a gap
with a straight line, and train on complete letters.
"""

import numpy as np
from dtaidistance import dtw_ndim
from sklearn.svm import SVC

POINTS = 32
HEADING_WEIGHT = 0.3
BAND = 6
SVM_COST = 10


def features(corpus):
    """An array of trajectories x points x (x, y, heading x, heading y)."""
    return np.array([_along_path(trajectory) for trajectory in corpus])


def _along_path(trajectory):
    path = (trajectory.x + 1j * trajectory.y)[trajectory.pen_down]
    centre = complex(path.real.min() + path.real.max(), path.imag.min() + path.imag.max()) / 2
    path = (path - centre) / (trajectory.size or 1)
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(path)))])
    points = np.interp(np.linspace(0, along[-1], POINTS), along, path)
    heading = HEADING_WEIGHT * np.exp(1j * np.angle(np.gradient(points)))
    return np.column_stack([points.real, points.imag, heading.real, heading.imag])


def warping_distances(seen, learned):
    """Time-warping distances on one core, with one row for each seen trajectory."""
    both = np.concatenate([seen, learned])
    block = ((0, len(seen)), (len(seen), len(both)))
    distances = dtw_ndim.distance_matrix_fast(
        both, window=BAND, block=block, compact=True, parallel=False
    )
    return np.asarray(distances).reshape(len(seen), len(learned))


def time_warping_answers(training, test):
    """The letter of each test trajectory's nearest neighbour."""
    return training.letter[warping_distances(features(test), features(training)).argmin(axis=1)]


def svm_answers(training, test):
    """The answers of a support vector machine with a radial basis kernel."""
    learned, seen = (features(corpus).reshape(len(corpus), -1) for corpus in (training, test))
    return SVC(C=SVM_COST).fit(learned, training.letter).predict(seen)


PEERS = {"time warping": time_warping_answers, "SVM": svm_answers}
