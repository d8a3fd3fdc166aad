"""The report's account of the observer fits, or of why there are none."""

import numpy as np
import pandas as pd

from penup.analysis.comparison.fitting.fits import ObserverFits
from penup.analysis.comparison.fitting.ranking import FOLDS
from penup.analysis.comparison.fitting.study_fits import (
    FEWEST_PARTICIPANTS,
    MOST_ITEMS,
    StudyFits,
)
from penup.analysis.comparison.results import Fits, Parameters, Rank, Suppression, rows
from penup.analysis.manuscript.words import capital
from penup.analysis.report import apa
from penup.analysis.report.comparison.figures import fit_figure
from penup.analysis.report.comparison.wording import (
    OBSERVERS,
    Account,
    interval,
    observer_label,
    observer_name,
)
from penup.analysis.report.section import Plot, Table
from penup.files.errors import counted

_REASONS = {
    "no_study": "the fits need a study folder, with its stimuli and training traces",
    "not_asked": "the fits were left out to save time. Run penup analyze to add them",
    "columns": "the fits need each trial's item and response",
    "no_dot": "the observers differ only in how they read a moving dot, and every trial showed ink",
    "no_trials": "no trial has a response to one of this study's items as they now stand",
    "participants": f"holding participants out needs {FEWEST_PARTICIPANTS} or more of them",
    "items": f"the fits take at most {MOST_ITEMS:,} items, which participants should share",
    "no_errors": "every response was correct, and observers differ only in their errors",
}


def fit_account(found: StudyFits | str) -> Account:
    if isinstance(found, str):
        return Account([f"No observer was fitted: {_REASONS[found]}."], {"observer_fits": None})
    fits = found.fits
    results = Fits(
        participants=found.participants,
        trials=found.trials,
        left_out=found.inked + found.unusable,
        readers=found.readers,
        labels=found.labels,
        best=fits.best,
        tied=fits.tied,
        poor_fit=fits.poor,
        parameters=rows(fits.parameters, Parameters),
        suppression=rows(fits.suppression, Suppression),
        ranking=rows(fits.ranking, Rank),
    )
    figure = fit_figure(fits.ranking, fits.suppression)
    return Account(
        [_observers(), _rank(fits), _suppression(fits), _method(found)],
        {"observer_fits": results},
        [table for table in _tables(fits, found.distorted) if len(table.data)],
        [Plot("observer_fits", "The observers' fits", figure, "Lines are 95% intervals.")],
    )


def _observers() -> str:
    each = (f"{capital(name)} {does}." for name, does in OBSERVERS.values())
    return (
        f"An observer is a program that reads the same letters. {' '.join(each)} Only the first "
        "two use motor simulation."
    )


def _rank(fits: ObserverFits) -> str:
    best = observer_name(fits.best)
    text = f"{capital(best)} best predicts the responses of participants left out of its fit. "
    if fits.tied:
        others = " or ".join(map(observer_name, fits.tied))
        text += f"With these items and participants, the design cannot tell it from {others}."
    else:
        text += "It is reliably ahead of each of the others."
    if fits.best in fits.poor:
        text += (
            " Even so, it fits poorly: a yardstick with no model of reading predicts these "
            "responses reliably better. Coming first does not make it a good account of them."
        )
    return text


def _suppression(fits: ObserverFits) -> str:
    if fits.suppression.empty:
        return "The suppression share needs responses with and without the motor task."
    observer, baseline, condition, share, low, high, poor_fit = fits.suppression.iloc[0]
    subject = (
        "The suppression share is the part of motor simulation that the motor task takes away. "
        f"For {observer_name(observer)}, with {condition} against {baseline}, it"
    )
    if np.isnan(share) or (low, high) == (0, 1):
        return (
            f"{subject} cannot be estimated: these data hold too little evidence of motor "
            "simulation for its loss to be measured."
        )
    if poor_fit:
        reading = "That observer fits poorly, so its parameters are no facts about people."
    elif observer not in (fits.best, *fits.tied):
        reading = f"It counts for little, since {observer_name(fits.best)} predicts better."
    elif low > 0:
        reading = "The motor task changed the responses in a way that noise and lapses do not."
    else:
        reading = "Noise and lapses can account for all that the motor task did."
    return (
        f"{subject} is {apa.percent(share)}%, with a 95% interval of {apa.percent(low)}% to "
        f"{apa.percent(high)}%. {reading}"
    )


def _method(found: StudyFits) -> str:
    text = (
        f"Each observer was fitted by maximum likelihood to {found.trials:,} responses of "
        f"{found.participants} participants, with its own noise and lapse rate in each condition. "
    )
    if found.inked:
        text += (
            f"The {counted(found.inked, 'trial')} with ink are left out, because the observers "
            "differ only in how they read a moving dot. "
        )
    if found.unusable:
        text += f"Left out for a timeout or an unknown response or item: {found.unusable:,}. "
    return text + (
        f"Its predictions are the mean of many simulated readers ({'; '.join(found.labels)}). "
        "Intervals allow for differences between participants and between those readers. "
        "The verdict does not rest on these fits."
    )


def _named(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    shown = table[["observer", *columns]].assign(observer=table["observer"].map(observer_label))
    return shown.rename(columns=str.capitalize)


def _fit_column(table: pd.DataFrame) -> dict[str, list[str]]:
    poor = table["poor_fit"]
    return {"Fit": ["poor" if one else "" for one in poor]} if poor.any() else {}


def _tables(fits: ObserverFits, distorted: bool) -> list[Table]:
    ranking, shares, fitted = fits.ranking, fits.suppression, fits.parameters
    ranked = {
        "Observer or yardstick": list(map(observer_label, ranking["observer"])),
        "Log-likelihood": [apa.number(value, 3) for value in ranking["log_likelihood"]],
        "Against the best": ["best", *interval(ranking[1:], "difference", 3)],
    }
    suppressed = {"Share (%)": interval(shares, "share", 1, 100)} | _fit_column(shares)
    parameters = {"Noise (% of letter size)": list(map(apa.percent, fitted["noise"]))}
    for name, title in (("lapse", "Lapses (%)"), ("simulating", "With motor simulation (%)")):
        bounds = fitted.rename(columns={f"{name}_low": "low", f"{name}_high": "high"})
        parameters[title] = interval(bounds, name, 1, 100)
    return [
        Table(
            "observer_ranking",
            "How well each observer predicts other participants",
            ranking,
            f"Natural logarithms per trial, with participants held out in up to {FOLDS} folds; "
            "higher is better. The last two rows are yardsticks: each cell's accuracy with errors "
            "spread evenly, and the other participants' responses to the same item. A fit is poor "
            "if it is reliably worse than either.",
            pd.DataFrame(ranked | _fit_column(ranking)),
        ),
        Table(
            "suppression",
            "The suppression share",
            shares,
            "The share of the baseline's motor simulation that is lost, with its 95% interval.",
            _named(shares, "condition", "baseline").assign(**suppressed),
        ),
        Table(
            "observer_parameters",
            "Fitted parameters",
            fitted,
            "Means over participants. Noise is the error in the seen position of the dot"
            + ", and includes the distortion that titration set" * distorted
            + ". The others are shares of the trials, with 95% intervals.",
            _named(fitted, "condition").assign(**parameters),
        ),
    ]
