"""The Methods of the report and of the manuscript: what really ran, under its headings."""

from collections.abc import Iterator

from penup.analysis.dataset import Dataset, participants_rows
from penup.analysis.manuscript import conduct, procedure
from penup.analysis.manuscript.account import Account, study_account
from penup.analysis.manuscript.analysis_plan import analysis_paragraphs, sample_sentences
from penup.analysis.manuscript.observers import simulated_sentences, twin_paragraph
from penup.analysis.manuscript.stimuli import stimuli_paragraphs
from penup.analysis.manuscript.words import PAST, factors_with_levels, level_name, paragraph, series
from penup.analysis.results.layout import Results
from penup.analysis.sharing.deposit import Deposited
from penup.files.errors import counted
from penup.protocols.protocol import Protocol

Headed = dict[str, list[str]]
"""Paragraphs under each heading."""


def account_of(dataset: Dataset) -> Account | None:
    """A table has none."""
    if isinstance(dataset, Deposited):
        return dataset.contents.account
    return study_account(dataset, dataset.study) if dataset.study else None


def methods(dataset: Dataset, results: Results) -> Headed:
    account, protocol = account_of(dataset), dataset.protocol
    parts = (
        _of_a_study(dataset, protocol, account) if account and protocol else _of_a_table(dataset)
    )
    parts["Analysis"] = list(_analysis(dataset, results))
    if account:
        parts["Registration"] = [paragraph(conduct.registration_sentences(dataset))]
    return {title: kept for title, own in parts.items() if (kept := list(filter(None, own)))}


def _of_a_study(dataset: Dataset, protocol: Protocol, account: Account) -> Headed:
    materials, maker = account.materials, account.maker
    look = account.look(participants_rows(dataset.trials)["participant"].nunique())
    sample = [*sample_sentences(account.sample, account.settings, PAST), look.sentence]
    titration = [
        *procedure.titration_sentences(protocol, PAST),
        *conduct.distortion_outcome(dataset),
    ]
    if maker:
        who = counted(account.began, "simulated participant")
        opening = f"No person took part. The data are from {who}."
        people = [opening, *simulated_sentences(protocol, maker), *_made_up(dataset)]
        course = {"Procedure": [paragraph(titration)]}
    else:
        people = list(conduct.participants_sentences(dataset, account))
        practice = [
            *procedure.practice_sentences(protocol, PAST),
            *conduct.practice_outcome(account),
        ]
        trials = [
            *procedure.trial_sentences(protocol, materials, PAST),
            *conduct.task_sentences(dataset, protocol),
            *conduct.session_sentences(account),
        ]
        course = {
            "Apparatus": [paragraph(conduct.apparatus_sentences(account))],
            "Procedure": [paragraph([*practice, *titration]), paragraph(trials)],
        }
    return {
        "Simulated Participants" if maker else "Participants": [
            paragraph([*people, *conduct.group_sentences(dataset)]),
            paragraph(sample),
        ],
        "Stimuli": stimuli_paragraphs(protocol, materials, PAST),
        "Design": [procedure.design_paragraph(protocol, materials, PAST, simulated=bool(maker))],
        **course,
        "Model": [twin_paragraph(protocol, materials, PAST)],
        "Exclusions": [paragraph(conduct.exclusion_sentences(dataset, account))],
    }


def _made_up(dataset: Dataset) -> Iterator[str]:
    """What simulated participants have only so that the analysis can be tried."""
    if dataset.recorded["rt"].count():
        yield (
            "The model predicts no reaction times, so these were made by a rule: an answer took "
            "longer, the more doubt was left."
        )
    if facts := [*dataset.plan.between, *dataset.plan.covariates]:
        yield f"Their {series(map(level_name, facts))} had no effect on their reading."


def _of_a_table(dataset: Dataset) -> Headed:
    plan, recorded = dataset.plan, dataset.recorded
    named = factors_with_levels(plan.levels(dataset.trials))
    crossed = (recorded.groupby("participant")["condition"].nunique() > 1).any()
    who = "simulated participant" if dataset.simulated else "participant"
    sentences = [
        "No person took part, and the table does not say which model made the data."
        * dataset.simulated,
        f"The data are a table of trials from {counted(recorded['participant'].nunique(), who)}.",
        f"The design crossed {named}{' within participants' * bool(crossed)}.",
        *conduct.group_sentences(dataset),
        "The table does not tell how the trials were run, so the authors must add that.",
    ]
    return {
        "Participants and Design": [paragraph(sentences)],
        "Exclusions": [paragraph(conduct.exclusion_sentences(dataset, None))],
    }


def _analysis(dataset: Dataset, results: Results) -> Iterator[str]:
    if reason := results.primary.not_tested:
        yield f"The planned test could not be run, because {reason}."
    else:
        yield from analysis_paragraphs(dataset.plan, PAST, results)
    general = (
        "The ANOVAs of the whole design used type III sums of squares and two-sided tests, with "
        "the Greenhouse–Geisser correction where a factor had more than two levels. Bayes factors "
        "used a Cauchy prior with scale 0.707 (Rouder et al., 2009), and error bars are "
        "within-participant intervals (Morey, 2008)."
    )
    several = any(own.n_participants > 1 for own in results.by_source.values())
    yield paragraph([general * several, f"Analyses used penup {results.penup}."])
