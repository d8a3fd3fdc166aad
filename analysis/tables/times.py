"""Reaction times in seconds, whatever unit each participant's are in, and without codes."""

import re

import numpy as np
import pandas as pd

from penup.analysis.tables.options import Notes, Unit
from penup.analysis.tables.repeats import refuse_rows
from penup.files.errors import counted, listed

_SLOWEST_S, _FASTEST_MS = 20.0, 50.0
"""Ours: a participant's median is under the first in seconds, and over the second in ms."""

_NO_TIME_S = 100.0
"""Ours: among seconds, a value this large is no reaction time."""

_FEWEST_AT_DEADLINE = 3
"""Ours: two errors may share the longest time by chance."""

_CODES = (99, 999, 9999, 99999, 999999)
_UNIT_NAMES = {"s": "seconds", "ms": "milliseconds"}


def in_seconds(trials: pd.DataFrame, unit: Unit | None, notes: Notes) -> pd.DataFrame:
    """Each participant's unit is judged apart in each file. A code marks a timeout, if an error."""
    if "rt" not in trials or trials["rt"].isna().all():
        if "rt" not in trials:
            notes.remarks.append(
                "No column of reaction times was found. Name one with --column rt=TITLE."
            )
        return trials
    rt = trials["rt"]
    owners = [
        trials["participant"],
        trials["source"],
        pd.Series(rt.index.get_level_values("file"), rt.index),
    ]
    plausible = rt.where((rt > 0) & ~rt.isin(_CODES))
    ms = _in_milliseconds(trials, plausible.groupby(owners).transform("median"), unit, notes)
    coded = _codes(trials, ms)
    coded |= _at_the_deadline(trials, rt.mask(ms, rt / 1000).mask(coded))
    if coded.any():
        values = listed(f"{value:g}" for value in sorted(rt[coded].unique()))
        notes.cautions.append(
            f"A reaction time of {values} was taken for a code for no answer, not for a time, "
            f"on {counted(int(coded.sum()), 'trial')}."
        )
    rt = rt.mask(coded)
    refuse_rows(rt, rt < 0, "is negative. Leave the cell empty where there was no answer.")
    _check_strays(rt, ms, owners, unit, notes)
    _tell_units(trials["participant"][rt.notna()], ms[rt.notna()], notes)
    trials = trials.assign(rt=rt.mask(ms, rt / 1000))
    if "timeout" not in trials and (silent := coded & (trials["correct"] == 0)).any():
        trials["timeout"] = silent.astype(float)
    return trials


def _in_milliseconds(
    trials: pd.DataFrame, median: "pd.Series[float]", unit: Unit | None, notes: Notes
) -> "pd.Series[bool]":
    slow, fast = median > _SLOWEST_S, median < _FASTEST_MS
    problem = "is too long even for milliseconds. Give the times in seconds or milliseconds."
    refuse_rows(trials["rt"], (median > 1000 * _NO_TIME_S) & trials["rt"].notna(), problem)
    titles = " ".join(notes.titles["rt"])
    if unit is None and re.search(r"[^a-z]ms(ec)?[^a-z]", titles) and not (fast & ~slow).any():
        unit = "ms"
    if unit is None:
        problem = "could be in seconds or in milliseconds. Add --rt-unit s or --rt-unit ms."
        refuse_rows(trials["rt"], slow & fast & trials["rt"].notna(), problem)
        return slow | (median.isna() & bool(slow.any() and not fast.any()))
    other = median > _NO_TIME_S if unit == "s" else median < _SLOWEST_S / 4
    problem = (
        f"is not in {_UNIT_NAMES[unit]}, to judge by this participant's other times. Without "
        "--rt-unit, each participant's unit is judged from their times."
    )
    refuse_rows(trials["rt"], other & (trials["rt"] > 0) & ~trials["rt"].isin(_CODES), problem)
    return pd.Series(unit == "ms", trials.index)


def _codes(trials: pd.DataFrame, ms: "pd.Series[bool]") -> "pd.Series[bool]":
    """999 ms is a fair time, so there it is a code only if it is far commoner than its like."""
    rt = trials["rt"]
    coded = (rt.isin([*_CODES, 9.999, 99.9, 99.99, 999.9]) & ~ms) | (rt.isin(_CODES) & (rt > 999))
    counts = rt[ms & rt.between(850, 1150)].value_counts()
    if counts.get(999, 0) > 1 + 2 * np.max(counts.drop(999, errors="ignore").to_numpy(), initial=0):
        coded |= rt == 999
    if "response" in trials and (trials["response"] != "").any():  # E-Prime's is 0
        coded |= rt.isin([0, *_CODES]) & (trials["response"] == "") & (trials["correct"] == 0)
    return coded | rt.isin([-1, -9, *(-code for code in _CODES)])


def _at_the_deadline(trials: pd.DataFrame, rt_s: "pd.Series[float]") -> "pd.Series[bool]":
    """Some programs store the time allowed where nobody answered.

    It is then the longest time of all, recurs exactly, and belongs to errors alone.
    """
    wrong, longest = trials["correct"] == 0, rt_s == rt_s.max()
    silent = wrong & (trials["response"] == "") if "response" in trials else wrong
    others = rt_s[wrong & ~longest].value_counts()
    stands_out = len(others) > 0 and longest.sum() >= max(_FEWEST_AT_DEADLINE, others.median() + 1)
    return longest & bool(stands_out and silent[longest].all())


def _check_strays(
    rt: "pd.Series[float]",
    ms: "pd.Series[bool]",
    owners: list[pd.Series],
    unit: Unit | None,
    notes: Notes,
) -> None:
    """One odd time may be a long wait or a slip of the finger, but several are in another unit."""
    remedy = "Give each participant's times one unit, and leave the cell empty for no answer."
    small, large = ms & (rt > 0) & (rt < 10) & (rt % 1 > 0), ~ms & (rt > _NO_TIME_S)
    several_small, several_large = (
        odd & (odd.groupby(owners).transform("sum") > 2) for odd in (small, large)
    )
    if unit is None:
        problem = f"seems to be in seconds, among ms. {remedy} If it is right, add --rt-unit ms."
        refuse_rows(rt, several_small, problem)
        problem = "seems to be in milliseconds or a code, among seconds."
        wrong = several_large | (large & (rt % 1 == 0))
        refuse_rows(rt, wrong, f"{problem} {remedy} If it is right, add --rt-unit s.")
    if large.any():
        notes.cautions.append(
            f"Reaction times of over {_NO_TIME_S:g} s were kept, on "
            f"{counted(int(large.sum()), 'trial')}. The first is line {rt.index[large][0][1]}."
        )


def _tell_units(who: pd.Series, ms: "pd.Series[bool]", notes: Notes) -> None:
    if ms.all() or not ms.any():
        notes.remarks.append(f"Reaction times are in {_UNIT_NAMES['ms' if ms.any() else 's']}.")
    else:
        notes.cautions.append(
            f"Reaction times were taken to be in milliseconds for {listed(who[ms].unique())}, and "
            f"in seconds for {listed(who[~ms].unique())}."
        )


def with_timeouts(trials: pd.DataFrame, marked: bool, notes: Notes) -> pd.DataFrame:
    """Unless a column has `marked` them, an error with no response is a timeout."""
    if marked or "response" not in trials:
        return trials
    silent = (trials["response"] == "") & (trials["correct"] == 0)
    wrong = (trials["response"] != "") & (trials["correct"] == 0)
    silent &= wrong.groupby(trials["source"]).transform("any") | (
        trials["rt"].isna() if "rt" in trials else False
    )
    silent &= (trials["response"] != "").groupby(trials["participant"]).transform("any")
    if not silent.any():
        return trials
    notes.took("timeout", "an error with no response")
    earlier = trials["timeout"] == 1 if "timeout" in trials else False
    return trials.assign(timeout=(silent | earlier).astype(float))
