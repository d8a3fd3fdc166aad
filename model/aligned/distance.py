"""How far a seen sequence of landmarks is from each learned form."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from penup.model.aligned.landmarks import LANDMARKS, Landmarks, Singles

# All ours. Costs are squared distances, where a letter is 1 across.
_HEADING_WEIGHT = 0.25
_TIME_WEIGHT = 0.7
_BAND = 5  # landmarks by which an alignment may lead or lag
_SKIP_COST = 0.005  # for a landmark that one sequence has and the other lacks
_WORST_COST = 0.2  # one flourish must not outweigh the rest of the letter
_LAYOUT_WEIGHT = 0.07
_LAYOUT_GRID = np.linspace(-0.45, 0.45, 5, dtype=np.float32)
_LAYOUT_BLUR = 0.13  # over half a cell, so that the layout changes smoothly

_LANES = 64  # forms aligned side by side, few enough to stay in the processor's nearest cache
_UNREACHED = 1e9


@dataclass(frozen=True, eq=False)
class Shapes:
    """Trajectories, or forms, in the terms in which they are compared.

    `sequence` is shapes x landmarks x (x, y, heading x, heading y, time), and `weight` is what
    each landmark counts for. `layout` says where strokes of each slope lie, in whatever order.
    """

    sequence: Singles
    weight: Singles
    layout: Singles


def shapes_of(landmarks: Landmarks) -> Shapes:
    position, heading = landmarks.position, _HEADING_WEIGHT * landmarks.heading
    columns = (
        position.real,
        position.imag,
        heading.real,
        heading.imag,
        _TIME_WEIGHT * landmarks.time,
    )
    weight = landmarks.trust / landmarks.trust.mean(axis=1, keepdims=True)
    return Shapes(np.stack(columns, axis=-1), weight, _layout(landmarks))


def _layout(landmarks: Landmarks) -> Singles:
    """Length of stroke near each cell of a grid, at four slopes. It knows an unusual order."""
    length = np.abs(np.gradient(landmarks.position, axis=1)) * landmarks.trust
    slope = landmarks.heading**2 * length  # squaring makes opposite headings alike
    slopes = np.maximum(np.array([slope.real, slope.imag, -slope.real, -slope.imag]), 0)
    near_x, near_y = (
        np.exp(-0.5 / _LAYOUT_BLUR**2 * (axis - _LAYOUT_GRID[:, None, None]) ** 2)
        for axis in (landmarks.position.real.copy(), landmarks.position.imag.copy())
    )
    columns = (near_x[:, None] * slopes).reshape(-1, *length.shape)
    cells = (columns.transpose(1, 0, 2) @ near_y.transpose(1, 2, 0)).reshape(len(length), -1)
    layout: Singles = np.sqrt(cells / (cells.sum(axis=1, keepdims=True) + 1e-6))
    return layout


def distances(seen: Shapes, forms: Shapes) -> Singles:
    """One row for each seen shape and one column for each form."""
    count = len(forms.sequence)
    padded = np.pad(forms.sequence, ((0, -count % _LANES), (0, 0), (0, 0)))
    blocks = padded.reshape(-1, _LANES, *padded.shape[1:]).transpose(0, 2, 3, 1).copy()
    costs = np.empty((len(seen.sequence), len(padded)), dtype=np.float32)
    _align(seen.sequence, seen.weight, blocks, costs)
    unlike = seen.layout @ (-2 * _LAYOUT_WEIGHT * forms.layout.T)
    unlike += _LAYOUT_WEIGHT * (1 + (forms.layout**2).sum(axis=1))
    total: Singles = costs[:, :count] + unlike
    return total


@njit(cache=True, nogil=True, fastmath=True)  # type: ignore[untyped-decorator]
def _align(seen: Singles, weight: Singles, blocks: Singles, costs: Singles) -> None:
    """Fill `costs` with the mean cost of the best alignment, by dynamic programming.

    `blocks` is blocks x landmarks x features x lanes. The innermost loop runs over the lanes,
    which do not depend on each other, so that it compiles to vector instructions.
    """
    lanes = blocks.shape[3]
    skip, worst = np.float32(_SKIP_COST), np.float32(_WORST_COST)
    above = np.empty((LANDMARKS + 1, lanes), dtype=np.float32)
    row = np.empty((LANDMARKS + 1, lanes), dtype=np.float32)
    for block in range(len(blocks)):
        form = blocks[block]
        for shape in range(len(seen)):
            above[: _BAND + 2], above[0] = _UNREACHED, 0
            for i in range(LANDMARKS):
                first, end = max(0, i - _BAND), min(LANDMARKS, i + _BAND + 1)
                row[first], row[min(end + 1, LANDMARKS)] = _UNREACHED, _UNREACHED
                x, y, heading_x, heading_y, time = seen[shape, i]
                trust = weight[shape, i]
                for j in range(first, end):
                    for lane in range(lanes):
                        cost = (form[j, 0, lane] - x) ** 2 + (form[j, 1, lane] - y) ** 2
                        cost += (form[j, 2, lane] - heading_x) ** 2
                        cost += (form[j, 3, lane] - heading_y) ** 2
                        cost += (form[j, 4, lane] - time) ** 2
                        skipping = min(above[j + 1, lane], row[j, lane]) + skip
                        row[j + 1, lane] = trust * min(cost, worst) + min(above[j, lane], skipping)
                above, row = row, above
            for lane in range(lanes):
                costs[shape, block * lanes + lane] = above[LANDMARKS, lane] / LANDMARKS
