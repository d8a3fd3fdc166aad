"""One person under two IDs, two under one, and trials that stand twice.

These tables are indexed by file and line.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from penup.analysis.tables.options import Notes
from penup.files.arrays import Bools, Floats
from penup.files.columns import cell_error
from penup.files.errors import UserError, counted, listed
from penup.protocols.records.participants import id_key

Hashes = NDArray[np.integer]

_WHO = ["participant", "source"]
_TOO_MANY = 1.5
"""Ours: this many times the usual number of trials is more than one session."""

_STRETCH = 8
"""Ours: so many trials in a row do not recur by chance with the same reaction times."""

_ROUNDING_S = 0.0501
"""Ours: the most that a time moves when it is rounded to a tenth of a second."""


def refuse_rows(cells: pd.Series, bad: "pd.Series[bool]", problem: str) -> None:
    if bad.any():
        row = int(np.argmax(bad.to_numpy()))
        path, line = cells.index[row]
        value = cells.iloc[row]
        shown = f"{value:g}" if isinstance(value, float) else value
        raise cell_error(Path(path), line, cells.name, shown, problem)


def with_one_id_each(name: Path, trials: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """01, 1 and 1.0, or p7 and P07, are one person, unless each has a session's trials."""
    spellings = defaultdict(list)
    for participant in trials["participant"].unique():
        spellings[id_key(participant.removesuffix(".0").replace(" ", ""))].append(participant)
    people = trials[trials["source"] != "model"]
    counts = people["participant"].value_counts()
    usual = counts.reindex([own[0] for own in spellings.values() if len(own) == 1]).median()
    merged: dict[str, str] = {}
    for own in (own for own in spellings.values() if len(own) > 1):
        rows = people[people["participant"].isin(own)]
        if len(rows) > _TOO_MANY * usual or (np.isnan(usual) and _overlap(rows)):
            raise UserError(
                f"{name}: the participants {listed(sorted(own))} differ only in letter case or in "
                "zeros, and have too many trials for one person. Spell one person's ID one way, "
                "and give different people IDs that differ by more."
            )
        merged |= dict.fromkeys(own, max(own, key=lambda one: len(one.removesuffix(".0"))))
    if pairs := [f"{other} for {one}" for other, one in merged.items() if other != one]:
        notes.cautions.append(f"IDs were taken to be misspelled: {listed(pairs)}.")
        return trials.assign(participant=trials["participant"].replace(merged))
    return trials


def _overlap(rows: pd.DataFrame) -> bool:
    keys = [name for name in ("trial", "difficulty", "condition") if name in rows]
    return bool((rows.groupby(keys)["participant"].nunique() > 1).any())


def check_files(name: Path, trials: pd.DataFrame) -> None:
    """Refuse two people's files under one ID, and one person's file under two."""
    people = trials[trials["source"] != "model"]
    files = pd.Series(people.index.get_level_values("file"), people.index)
    own = files.groupby(people["participant"]).unique()
    cells = files.groupby([people[key] for key in (*_WHO, "difficulty", "condition")]).nunique()
    most = cells.groupby("participant").max()
    usual = most.mode().min() if len(most) > 1 else 2
    for participant in most.index[most > usual]:
        raise UserError(
            f"{name}: participant '{participant}' has trials of one kind in "
            f"{listed(Path(path).name for path in own[participant])}. If these are different "
            "people, add --column participant=file. Move a copy or a false start away."
        )
    if "rt" in people:
        timed = people[people.groupby("participant")["rt"].transform("nunique") >= _STRETCH]
        rows = pd.util.hash_pandas_object(
            timed[["difficulty", "condition", "correct", "rt"]], index=False
        )
        sums = rows.groupby(timed["participant"]).sum()
        if len(copies := sums.index[sums.duplicated(keep=False)]) and len(copies) < max(
            3, len(sums)
        ):
            raise UserError(
                f"{name}: the participants {listed(copies)} have the very same trials and reaction "
                "times as one another, so one is a copy. Remove it."
            )


def numbered_through(trials: pd.DataFrame, notes: Notes) -> tuple[pd.DataFrame, bool]:
    """With trial numbers that do not start again, and whether they had been different already."""
    if "trial" not in trials:
        return trials, False
    keys = trials[[*_WHO, "trial"]]
    if not _repeated(keys).any():
        return trials, bool(keys["trial"].notna().all())
    numbers = keys.groupby(_WHO)["trial"]
    restarts = (numbers.diff() <= 0).groupby([keys[key] for key in _WHO]).cumsum()
    files = pd.Series(trials.index.get_level_values("file"), trials.index)
    most = _repeated(keys).groupby(keys["participant"]).any().mean() > 0.5
    parts = [files, *(trials[key] for key in ("session", "block") if key in trials)]
    again = _repeated(keys.assign(**{f"part{n}": part for n, part in enumerate(parts)}))
    if again.any() and not (most and restarts.max() < 0.5 * numbers.size().max()):
        row = int(np.argmax(again.to_numpy()))
        first = keys.index[(keys == keys.iloc[row]).all(axis=1)][0][1]
        refuse_rows(
            keys["trial"],
            again,
            f"of participant '{keys['participant'].iloc[row]}' repeats line {first}. Delete one. "
            "If the numbers start again in each block, name the blocks with --column block=TITLE.",
        )
    said = "Trial numbers start again, so the trials were numbered by their rows."
    if again.any():
        notes.cautions.append(f"{said} No block explains it: check that no two people share an ID.")
    else:
        notes.remarks.append(said)
    return trials.assign(trial=numbers.cumcount() + 1.0), False


def _repeated(keys: pd.DataFrame) -> "pd.Series[bool]":
    return keys.duplicated() & keys["trial"].notna()


def without_pasted_rows(trials: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """For a table with no trial numbers of its own to tell a repeat by."""
    untimed = trials.drop(columns=["trial", "rt"], errors="ignore")
    rows = pd.util.hash_pandas_object(untimed, index=False)
    marks, rt = rows.to_numpy(), trials.reindex(columns=["rt"])["rt"].to_numpy(float)
    people = (trials["source"] != "model").to_numpy()
    places = [np.asarray(own) for own in trials.groupby(_WHO).indices.values() if people[own[0]]]
    usual = np.median([len(own) for own in places] or 0)
    pasted = np.zeros(len(trials), bool)
    if len(places) > 1 and _is_doubled(marks, rt):
        pasted[len(marks) // 2 :] = True
    else:
        for own in places:
            pasted[own] = _pasted(marks[own], rt[own], len(own) / usual)
    if pasted.any():
        notes.cautions.append(
            f"Left out: {counted(int(pasted.sum()), 'row')} that repeat earlier ones, as "
            f"if pasted twice, of {listed(trials['participant'][pasted].unique())}. The first is "
            f"line {trials.index[pasted][0][1]}."
        )
    counts = trials["participant"][people & ~pasted].value_counts()
    if len(many := counts.index[counts > _TOO_MANY * counts.median()]):
        notes.cautions.append(
            f"{listed(many)} had far more trials than the usual {counts.median():g}. Check that no "
            "rows stand twice, and that no two people share an ID."
        )
    return trials[~pasted]


def _is_doubled(marks: Hashes, rt: Floats) -> bool:
    """Whether the second half repeats the first. A spreadsheet may have rounded its times."""
    half = len(marks) // 2
    return np.array_equal(marks[:half], marks[half:]) and np.allclose(
        rt[:half], rt[half:], rtol=0, atol=_ROUNDING_S, equal_nan=True
    )


def _pasted(marks: Hashes, rt: Floats, size: float) -> Bools:
    """`marks` stand for the rows less their times. `size` is their number, over the usual one."""
    pasted = np.zeros(len(marks), bool)
    if size > _TOO_MANY and _is_doubled(marks, rt):
        pasted[len(marks) // 2 :] = True
    if pasted.any() or len(np.unique(rt[~np.isnan(rt)])) < _STRETCH:
        return pasted
    marks = marks ^ pd.util.hash_array(rt)
    rows = pd.Series(marks).groupby(marks)
    sizes = rows.transform("size").to_numpy()
    if not (sizes % 2).any():  # pasted, and perhaps sorted since
        return np.asarray(rows.cumcount() >= sizes // 2)
    if size > 1:
        varied = (np.diff(np.sort(sliding_window_view(rt, _STRETCH))) > 0).sum(axis=1) > 3
        starts = varied & pd.DataFrame(sliding_window_view(marks, _STRETCH)).duplicated()
        pasted |= np.convolve(starts, np.ones(_STRETCH)) > 0
    return pasted
