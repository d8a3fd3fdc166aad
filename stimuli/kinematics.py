"""Natural timing for a path that has none."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from penup.stimuli.trajectory import Floats

# All ours. Lengths are in units of the letter's size.
_GRID = 200
_SMOOTHING = 0.03  # curvature is read at this scale, above a tablet's jitter
_MIN_CURVATURE = 0.5  # the power law would cross a straight line in no time
_RAMP = 0.25  # the pen gathers speed, and loses it, over this length
_GAIN = 7.5  # gives letters about 0.6 s, as in the UCI Character Trajectories
_PEN_UP_S = 0.15


def natural_times(x: Floats, y: Floats) -> Floats:
    """Rising times in seconds for these points, from the two-thirds power law.

    Speed goes with curvature to the power -1/3, and is smooth from and to rest in each stroke.
    """
    down = ~np.isnan(x)
    steps = np.zeros(len(x))
    size = max(np.ptp(x[down]), np.ptp(y[down])) if down.any() else 0.0
    edges = [0, *(np.flatnonzero(np.diff(down)) + 1), len(x)]
    for start, stop in zip(edges, edges[1:], strict=False):
        if down[start]:
            times = _stroke_times(x[start:stop] / (size or 1), y[start:stop] / (size or 1))
            steps[start + 1 : stop] = np.diff(times)
        else:
            steps[start : stop + 1] = _PEN_UP_S / (stop + 1 - start)
    steps = np.maximum(steps, 1e-4)  # a repeated point
    return np.cumsum(steps) - steps[0]


def _stroke_times(x: Floats, y: Floats) -> Floats:
    along = np.concatenate([[0], np.cumsum(np.hypot(np.diff(x), np.diff(y)))])
    if along[-1] == 0:
        return np.linspace(0, _PEN_UP_S / 3, len(x))
    grid, spacing = np.linspace(0, along[-1], _GRID + 1, retstep=True)
    chords = np.diff(np.interp(grid, along, x + 1j * y))
    width = min(_SMOOTHING / spacing, _GRID)
    turns = np.angle(chords[1:] * chords[:-1].conj())
    # A cusp turns left or right by chance, so it is counted apart from the signed turns.
    cusps = np.where(np.abs(turns) > np.pi / 2, np.abs(turns), 0)
    bends = np.abs(gaussian_filter1d(np.where(cusps > 0, 0, turns), width))
    bends += 4 * gaussian_filter1d(cusps, width / 2)
    middles = (grid[1:] + grid[:-1]) / 2
    curvature = np.interp(middles, grid[1:-1], bends / spacing) + _MIN_CURVATURE
    ramp = np.sqrt(np.tanh(middles / _RAMP) * np.tanh((along[-1] - middles) / _RAMP))
    speed = _GAIN * curvature ** (-1 / 3) * ramp
    times: Floats = np.interp(along, grid, np.concatenate([[0], np.cumsum(spacing / speed)]))
    return times
