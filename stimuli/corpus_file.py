"""The trajectory format: `writer,letter,sample,t,x,y,pen_down`, one row a point."""

import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd

from penup.files.cells import refuse_cells, to_flags
from penup.files.errors import UserError
from penup.files.tables import read_table
from penup.files.write import write_table
from penup.stimuli.trajectory import Corpus, Floats, Ints, Labels

MAX_POINTS_PER_TRACE = 100_000
"""Over a minute and a half from a 1,000 Hz tablet."""

_CLOCK_FAULT_SHARE = 0.2  # more backward steps than this are a wrong order, not a clock's hiccup


def read_corpus(path: Path) -> Corpus:
    """Read a trajectory file. Traces with no timing get natural kinematics."""
    return corpus_from_points(read_table(path, ("sample", "x", "y"), ("t", "x", "y")), path)


def write_corpus(path: Path, corpus: Corpus) -> None:
    """Write a trajectory file, in which hidden points have no position."""
    write_table(path, points_of(corpus))


def points_of(corpus: Corpus) -> pd.DataFrame:
    """A corpus as a table in the trajectory format."""
    counts = np.diff(corpus.offsets)
    labels = {
        name: pd.Categorical(getattr(corpus, name)).repeat(counts)
        for name in ("writer", "letter", "sample")
    }
    points = {"t": corpus.t, "x": corpus.x, "y": corpus.y, "pen_down": ~np.isnan(corpus.x)}
    return pd.DataFrame(labels | points, copy=False)


def corpus_from_points(points: pd.DataFrame, path: Path) -> Corpus:
    """Check a table as `read_table` gives it, and turn it into a corpus. The table is used up."""
    if points.empty:
        raise UserError(f"{path} holds no points. It needs one row for each point of each trace.")
    unnamed = (points["sample"] == "").to_numpy()
    refuse_cells(path, points["sample"], unnamed, "is empty. Name the trace on every row.")
    points, offsets = _grouped(points)
    sample, letter, writer = (
        _labels(points, name, offsets, path) for name in ("sample", "letter", "writer")
    )
    too_long = np.diff(offsets) > MAX_POINTS_PER_TRACE
    problem = f"has over {MAX_POINTS_PER_TRACE:,} points. Give each letter its own sample name."
    refuse_cells(path, points["sample"].iloc[offsets[:-1]], too_long, problem)
    x, y = _visible_positions(points, offsets, path)
    t = _rising_times(points, x, y, offsets, path)
    return Corpus(sample, _spelled_alike(letter), writer, offsets, t, x, y)


def _grouped(points: pd.DataFrame) -> tuple[pd.DataFrame, Ints]:
    """Rows with each trace's together, and where each trace starts."""
    codes = points["sample"].cat.codes.to_numpy()
    starts = np.concatenate([[0], np.flatnonzero(codes[1:] != codes[:-1]) + 1])
    if len(np.unique(codes[starts])) < len(starts):
        return _grouped(points.iloc[np.argsort(pd.factorize(codes)[0], kind="stable")])
    return points, np.append(starts, len(codes)).astype(np.int64)


def _labels(points: pd.DataFrame, name: str, offsets: Ints, path: Path) -> Labels:
    if name not in points:
        return np.full(len(offsets) - 1, "", dtype=object)
    codes = points[name].cat.codes.to_numpy()
    changed = codes != np.repeat(codes[offsets[:-1]], np.diff(offsets))
    problem = "differs from the earlier rows of its sample. Give each trace its own sample name."
    refuse_cells(path, points[name], changed, problem)
    words: Labels = np.array(points[name].cat.categories, dtype=object)
    return words[codes[offsets[:-1]]]


def _spelled_alike(letter: Labels) -> Labels:
    """Compose accents, and take a capital for its small letter unless the file has both."""
    spelled = {word: unicodedata.normalize("NFC", word) for word in set(letter)}
    if len({word.lower() for word in spelled.values()}) == len(set(spelled.values())):
        spelled = {word: composed.lower() for word, composed in spelled.items()}
    return np.array([spelled[word] for word in letter], dtype=object)


def _visible_positions(points: pd.DataFrame, offsets: Ints, path: Path) -> tuple[Floats, Floats]:
    if "pen_down" in points:
        down = to_flags(path, points["pen_down"]) == 1
    else:
        down = (points["x"].notna() | points["y"].notna()).to_numpy()
    for name in "xy":
        missing = points[name].isna().to_numpy() & down
        problem = "is missing while the pen is down. Fill it in, or set pen_down to 0."
        refuse_cells(path, points[name], missing, problem)
    unseen = ~np.logical_or.reduceat(down, offsets[:-1])
    problem = "has no point with the pen down. Remove that trace."
    refuse_cells(path, points["sample"].iloc[offsets[:-1]], unseen, problem)
    x, y = (np.where(down, points.pop(name).to_numpy(), np.nan) for name in "xy")
    return x, y


def _rising_times(points: pd.DataFrame, x: Floats, y: Floats, offsets: Ints, path: Path) -> Floats:
    t: Floats = np.array(points.pop("t")) if "t" in points else np.full(len(x), np.nan)
    faulty = np.isnan(t)
    stalled = t[1:] <= t[:-1]
    stalled[offsets[1:-1] - 1] = False
    faulty[1:] |= stalled
    for index in np.flatnonzero(np.logical_or.reduceat(faulty, offsets[:-1])):
        rows = slice(offsets[index], offsets[index + 1])
        times = t[rows]
        if is_untimed(times):
            from penup.stimuli.kinematics import natural_times  # SciPy is slow to import

            t[rows] = natural_times(x[rows], y[rows])
        elif (backward := _backward_jump(times)) is not None:
            raise UserError(
                f"{path}, line {points.index[rows][backward]}: t goes back to {times[backward]:g} "
                f"within sample '{points['sample'].iloc[rows.start]}'. Keep each trace's rows in "
                "order of time, and give each trace its own sample name."
            )
        else:
            t[rows] = _mended(times)
    return t


def is_untimed(t: Floats) -> bool:
    """Whether a trace's clock is absent or never moves."""
    known = t[~np.isnan(t)]
    return len(known) == 0 or bool(known.min() == known.max())


def _backward_jump(t: Floats) -> int | None:
    """The first point at which time falls by more than a clock fault explains."""
    fall = np.fmax.accumulate(t) - t
    if np.mean(fall > 0) <= _CLOCK_FAULT_SHARE or np.nanmax(fall) < 0.1 * np.nanstd(t):
        return None
    return int(np.argmax(fall > 0))


def _mended(t: Floats) -> Floats:
    """Spread points whose time is missing, repeats or steps back between their sound neighbours."""
    latest = np.fmax.accumulate(np.concatenate([[-np.inf], t[:-1]]))
    sound = np.flatnonzero(t > latest)
    places = np.arange(len(t))
    pace = (np.nanmax(t) - np.nanmin(t)) / len(t)
    beyond = places - np.clip(places, sound[0], sound[-1])
    mended: Floats = np.interp(places, sound, t[sound]) + beyond * pace
    return mended
