"""Natural timing for a path that has none."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from penup.stimuli.trajectory import Floats, Ints

# All ours. Lengths are in units of the letter's size.
_GRID = 600
_SCALE = 0.03  # turns are read at this scale, above a tablet's jitter
_CUSP_RAD = 1.4  # a little under a right angle, so that every square corner is a stop
_MIN_CURVATURE = 0.4  # the power law would cross a straight line in no time
_INERTIA_S = 0.01  # a hand cannot follow a sudden change of curvature at once
_RAMP = 0.25  # the pen gathers speed, and loses it, over this length
_GAIN = 7.5  # gives letters about 0.6 s, as in the UCI Character Trajectories
_PEN_UP_S = 0.15


def natural_times(x: Floats, y: Floats) -> Floats:
    """Rising times in seconds for these points, from the two-thirds power law.

    Speed goes with curvature to the power -1/3, and is smooth from and to rest at each end of a
    stroke and at each cusp.
    """
    down = ~np.isnan(x)
    steps = np.zeros(len(x))
    size = max(np.ptp(x[down]), np.ptp(y[down])) if down.any() else 0.0
    edges = [0, *(np.flatnonzero(np.diff(down)) + 1), len(x)]
    for start, stop in pairwise(edges):
        if down[start]:
            times = _stroke_times(x[start:stop] / (size or 1), y[start:stop] / (size or 1))
            steps[start + 1 : stop] = np.diff(times)
        else:
            steps[start : stop + 1] = _PEN_UP_S / (stop + 1 - start)
    steps = np.maximum(steps, 1e-4)  # a repeated point
    rising: Floats = np.cumsum(steps) - steps[0]
    return rising


def _stroke_times(x: Floats, y: Floats) -> Floats:
    along = np.concatenate([[0], np.cumsum(np.hypot(np.diff(x), np.diff(y)))])
    if along[-1] == 0:
        return np.linspace(0, _PEN_UP_S / 3, len(x))
    grid, spacing = np.linspace(0, along[-1], _GRID + 1, retstep=True)
    middles = grid[1:] - spacing / 2
    behind, here, ahead = (np.interp(middles + d, along, x + 1j * y) for d in (-_SCALE, 0, _SCALE))
    turns = np.angle((ahead - here) * (here - behind).conj())
    stops = np.concatenate([[0], grid[_cusps(turns)] + spacing / 2, along[-1:]])
    to_stop = np.maximum(np.abs(middles - stops[:, None]).min(axis=0), spacing / 4)
    # Jitter turns left and right in turn, so it cancels in a mean of signed turns.
    bends = gaussian_filter1d(np.where(to_stop < _SCALE, 0, turns), min(_SCALE / spacing, _GRID))
    speed = _GAIN * np.hypot(bends / _SCALE, _MIN_CURVATURE) ** (-1 / 3)
    speed = _with_inertia(speed, spacing) * np.sqrt(np.tanh(to_stop / _RAMP))
    times: Floats = np.interp(along, grid, np.concatenate([[0], np.cumsum(spacing / speed)]))
    return times


def _cusps(turns: Floats) -> Ints:
    """Where the pen turns back: the middle of each run of sharp turns."""
    edges = np.flatnonzero(np.diff(np.abs(turns) > _CUSP_RAD, prepend=False, append=False))
    return (edges[::2] + edges[1::2] - 1) // 2


def _with_inertia(speed: Floats, spacing: float) -> Floats:
    """Smooth over time a speed that is given at even steps along the path."""
    clock = np.cumsum(spacing / speed)
    ticks, tick_s = np.linspace(clock[0], clock[-1], _GRID, retstep=True)
    width = min(_INERTIA_S / tick_s, _GRID)
    smoothed: Floats = np.interp(
        clock, ticks, gaussian_filter1d(np.interp(ticks, clock, speed), width)
    )
    return smoothed
