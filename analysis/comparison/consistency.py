"""Error consistency: Cohen's κ on being right or wrong (Geirhos, Meding and Wichmann 2020)."""

import numpy as np
import pandas as pd

from penup.analysis.comparison.scopes import has, mean_interval, scopes, split_sources

_TRIAL = ["participant", "trial"]
_SAME_VIEW = ["item", "difficulty", "condition"]


def error_consistency(trials: pd.DataFrame) -> pd.DataFrame:
    """The participants' mean κ with the model, and with one another as a yardstick."""
    people, model = split_sources(trials)
    paired = people.assign(model=_model_correct(people, model), others=_others_correct(people))
    rows = []
    for scope, these in scopes(paired):
        kappa, low, high = mean_interval(_kappas(these, "model"), lowest=-1)
        among = _kappas(these, "others").mean()
        rows.append(scope | {"kappa": kappa, "low": low, "high": high, "among_participants": among})
    return pd.DataFrame(rows)


def are_twins(people: pd.DataFrame, model: pd.DataFrame) -> bool:
    """Whether the model answered the participants' own trials, and each can be told which."""
    if not (has(people, "trial") and has(model, "trial")):
        return False
    both = people.merge(model, on=_TRIAL, suffixes=("", "_model"))
    shown = [name for name in ("letter", *_SAME_VIEW) if has(people, name) and has(model, name)]
    return len(both) > 0 and all(both[name].equals(both[f"{name}_model"]) for name in shown)


def _model_correct(people: pd.DataFrame, model: pd.DataFrame) -> pd.Series:
    """The twin's answer to each trial, or else the model's accuracy on that item and condition."""
    twins = are_twins(people, model)
    if not twins and not has(model, "item"):
        return pd.Series(np.nan, people.index)
    keys = _TRIAL if twins else _SAME_VIEW
    return people[keys].join(model.groupby(keys)["correct"].mean(), on=keys)["correct"]


def _others_correct(people: pd.DataFrame) -> pd.Series:
    """The other participants' accuracy on each trial's item and condition."""
    if not has(people, "item"):
        return pd.Series(np.nan, people.index)
    everyone, own = (
        people.groupby(keys)["correct"] for keys in (_SAME_VIEW, [*_SAME_VIEW, "participant"])
    )
    right, seen = (everyone.transform(how) - own.transform(how) for how in ("sum", "count"))
    return right / seen.where(seen > 0)


def _kappas(trials: pd.DataFrame, other: str) -> pd.Series:
    """Each participant's κ with `other`, a chance of being right. NaN if neither ever errs."""
    known = trials.dropna(subset=other)
    own, theirs = known["correct"], known[other]
    pairs = pd.DataFrame({"own": own, "theirs": theirs, "both": own * theirs})
    mean = pairs.groupby(known["participant"]).mean()
    by_chance = mean["own"] * mean["theirs"]
    disagreement = mean["own"] + mean["theirs"] - 2 * by_chance
    return 2 * (mean["both"] - by_chance) / disagreement.where(disagreement > 0)
