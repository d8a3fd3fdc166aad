"""A table's plan: its further factors, its groups and covariates, and the contrast to test."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import pandas as pd

from penup.analysis.plan import ATTENTION, MOTOR, Plan, is_catch, roles_plan
from penup.analysis.tables.levels import MOST_LEVELS, gap_levels, roles_in_words, spelling
from penup.analysis.tables.options import Notes, TableOptions
from penup.analysis.tables.repeats import refuse_rows
from penup.analysis.tables.titles import blank, header
from penup.files.cells import is_number
from penup.files.errors import UserError, listed
from penup.files.headers import column_name
from penup.files.records import Record
from penup.protocols.protocol import COMPLETE, CONTROL
from penup.protocols.settings.analysis import AnalysisSettings

SAVED = "included_trials"
"""The table that a report holds. Its plan stands beside it, in a .json file of that name."""

_OWN_FACTORS = {
    "presentation": ("dot", "ink", "static"),
    "kinematics": ("natural", "constant", "inverted"),
    "form": ("letter", "pseudo"),
}
_TAKEN = ("participant", "source", "difficulty", "condition", "correct", "rt", "trial", "role")
_NAME = re.compile(r"[a-z][a-z0-9_]{0,30}")
_GROUP = re.compile(r"(groupe?|gruppe?|grupp?o|grupa|groep|grp)(_?(id|nr|no|name))?")
_MOST_CELLS = 600  # ours: above the 24 by 24 that two factors may have


class _SavedPlan(Record):
    REMEDY: ClassVar[str] = "Delete it, or analyse the study again."

    plan: Plan


def save_plan(plan: Plan, path: Path) -> None:
    _SavedPlan(plan=plan).write(path)


def saved_plan(path: Path) -> Plan | None:
    beside = path.with_name(f"{SAVED}.json")
    return _SavedPlan.read(beside).plan if path.stem == SAVED and beside.is_file() else None


def with_plan(
    name: Path,
    trials: pd.DataFrame,
    options: TableOptions,
    changes: Mapping[str, object],
    saved: Plan | None,
    notes: Notes,
) -> tuple[pd.DataFrame, Plan]:
    """Also tidies the factors, groups and covariates. `changes` are to the settings."""
    settings = (saved.settings if saved else AnalysisSettings()).model_copy(update=changes)
    between, covariates = (
        tuple(_column(name, trials, title, option) for title in titles)
        for titles, option in (
            (settings.between, "--between"),
            (settings.covariates, "--covariate"),
        )
    )
    contrast = {column_name(f): tuple(map(str.lower, v)) for f, v in settings.contrast.items()}
    within = [*(saved.factors if saved else ()), *options.within]
    within += [factor for factor in contrast if factor not in ("difficulty", "condition")]
    within = list(dict.fromkeys(_column(name, trials, title, "--within") for title in within))
    if twice := [
        c for c in (*between, *covariates) if [*between, *covariates, *within].count(c) > 1
    ]:
        raise UserError(f"{twice[0]} is named twice among the groups, covariates and factors.")
    if "between" not in changes and not saved:
        free = sorted(set(filter(_GROUP.fullmatch, trials.columns)) - {*covariates, *within})
        between = next(((c,) for c in free if _sorts_people(trials, c, notes)), ())
    trials = trials.assign(
        **{column: _groups(name, trials, column) for column in between},
        **{column: _covariate(name, trials, column) for column in covariates},
        **{column: _tidy(trials[column]) for column in within if not saved},
    )
    if settings.measure == "rt" and trials.reindex(columns=["rt"])["rt"].isna().all():
        raise UserError(f"{name} has no reaction times to test. Name them with --column rt=TITLE.")
    update = {"between": between, "covariates": covariates, "contrast": contrast}
    settings = settings.model_copy(update=update)
    if saved:
        notes.remarks.append("The roles of the levels, and the test, are those saved beside it.")
        plan = replace(saved, settings=settings)
    else:
        plan = _plan(name, trials, within, settings, options, notes)
    named = {"Further factors": plan.factors, "Groups": between, "Covariates": covariates}
    notes.remarks += [f"{kind}: {listed(columns)}." for kind, columns in named.items() if columns]
    return trials, plan


def _plan(
    name: Path,
    trials: pd.DataFrame,
    within: Sequence[str],
    settings: AnalysisSettings,
    options: TableOptions,
    notes: Notes,
) -> Plan:
    tests = trials[~is_catch(trials)]
    gaps, conditions = gap_levels(name, tests), set(tests["condition"].unique())
    notes.remarks.insert(0, roles_in_words(tests, gaps, options.levels))
    factors = {
        factor: [level for level in levels if level in found]
        for factor, levels in _OWN_FACTORS.items()
        if factor in tests
        and factor not in (*settings.between, *settings.covariates)
        and len(found := set(tests[factor].unique())) > 1
        and found <= set(levels)
    }
    factors |= {factor: _factor(name, tests, factor) for factor in within if factor not in factors}
    known = {f: sorted(tests[f].unique()) for f in ("difficulty", "condition")} | factors
    if math.prod(map(len, known.values())) > _MOST_CELLS:
        raise UserError(
            f"{name}: {listed(known)} make over {_MOST_CELLS} cells. Name fewer factors."
        )
    for factor, levels in settings.contrast.items():
        _check_contrast(factor, levels, known[factor])
    plan = roles_plan(
        trials,
        complete=COMPLETE,
        gaps=gaps,
        rest=CONTROL if CONTROL in conditions else None,
        attention=ATTENTION if ATTENTION in conditions else None,
        motor=MOTOR if MOTOR in conditions else None,
        factors=factors,
        settings=settings,
    )
    if not plan.crossed:
        raise UserError("--contrast needs a factor with two levels beside condition. Name one.")
    return plan


def _check_contrast(factor: str, levels: Sequence[str], known: Sequence[str]) -> None:
    asked = f"--contrast {factor}={','.join(levels)}"
    if not set(levels) <= set(known):
        raise UserError(f"{asked} names a level that is not there. The levels are {listed(known)}.")
    if len(levels) > 2 or len(set(levels)) < len(levels):
        raise UserError(f"{asked} needs two levels: the reference, then the one compared with it.")
    if factor == "condition" and levels and (len(levels) < 2 or levels[-1] != MOTOR):
        raise UserError(f"{asked} needs the baseline and then the motor task, as in control,motor.")


def _column(name: Path, trials: pd.DataFrame, title: str, option: str) -> str:
    column = column_name(title)
    if column not in trials:
        raise UserError(
            f"{name} has no column '{title}', which {option} names. It has {header(trials)}."
        )
    if column in _TAKEN or not _NAME.fullmatch(column):
        raise UserError(
            f"{option} cannot name '{title}'. Give the column a plain name that penup does not "
            f"use, as in --column trait={title} {option} trait."
        )
    return column


def _tidy(cells: pd.Series) -> pd.Series:
    """One spelling for each level, and NaN for none."""
    text = cells.astype("str").fillna("")
    words = {word: spelling(word) for word in text[~blank(text) | (text == "none")].unique()}
    return text.map(words).astype("str")


def _factor(name: Path, tests: pd.DataFrame, factor: str) -> list[str]:
    cells = tests[factor]
    refuse_rows(cells.fillna(""), cells.isna(), "is empty. Every trial needs a level of a factor.")
    levels = sorted(cells.unique(), key=lambda word: re.sub(r"\d+", lambda n: n[0].zfill(9), word))
    if not 2 <= len(levels) <= MOST_LEVELS:
        raise UserError(
            f"{name}: {factor} has the levels {listed(levels, 5)}, and a factor needs 2 to "
            f"{MOST_LEVELS}."
        )
    if cells.groupby(tests["participant"]).nunique().max() < 2:
        raise UserError(f"{name}: each participant has one {factor}. Use --between {factor}.")
    return levels


def _of_each_participant(trials: pd.DataFrame, values: pd.Series, remedy: str) -> pd.Series:
    """A value that is written once holds for all of a participant's rows."""
    own = values.groupby(trials["participant"]).transform("first")
    problem = f"differs from this participant's earlier value, and each can have only one. {remedy}"
    refuse_rows(values, values.notna() & (values != own), problem)
    return own


def _groups(name: Path, trials: pd.DataFrame, column: str) -> pd.Series:
    remedy = f"For a factor that changes from trial to trial, use --within {column}."
    groups = _of_each_participant(trials, _tidy(trials[column]), remedy)
    sizes = trials["participant"].groupby(groups).nunique()
    if not 2 <= len(sizes) <= MOST_LEVELS or sizes.max() < 2:
        raise UserError(
            f"{name}: {column} has the values {listed(sizes.index, 6) or 'none'}, but groups need "
            f"2 to {MOST_LEVELS} values that participants share. For a number such as age, use "
            f"--covariate {column}."
        )
    return groups


def _covariate(name: Path, trials: pd.DataFrame, column: str) -> pd.Series:
    text = _tidy(trials[column])
    numbers = [word for word in text.dropna().unique() if is_number(word)]
    problem = f"is not a number. Correct it, or for groups use --between {column}."
    refuse_rows(text, text.notna() & ~text.isin(numbers), problem)
    values = _of_each_participant(trials, text.astype(float), "Correct the cell.")
    if values.nunique() < 2:
        raise UserError(
            f"{name}: the participants do not differ in {column}, so it is no covariate."
        )
    return values


def _sorts_people(trials: pd.DataFrame, column: str, notes: Notes) -> bool:
    """Whether a column of groups can be used unasked, since opposite effects would average out."""
    people = trials[trials["source"] != "model"]
    own = _tidy(people[column]).groupby(people["participant"])
    sizes = own.first().value_counts()
    if len(sizes) < 2 and own.nunique().max() < 2:
        return False
    if (own.nunique() == 1).all() and len(sizes) <= MOST_LEVELS and sizes.min() > 1:
        return True
    stretches = own.agg(lambda cells: (cells.dropna() != cells.dropna().shift()).sum())
    if len(shared := stretches.index[(stretches > 1) & (stretches == own.nunique())]):
        raise UserError(
            f"The participants {listed(shared)} stand in more than one group. If each group "
            "numbers its people afresh, give everyone an ID of their own. If they are the same "
            f"people, add --within {column} or --between none."
        )
    notes.cautions.append(
        f"The column {column} was not used, because it does not put every participant in one group "
        f"of two or more. To use it, add --between {column} or --within {column}."
    )
    return False
