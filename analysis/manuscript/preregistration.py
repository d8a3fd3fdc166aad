"""What a preregistration says. Its Methods are the manuscript's, in the future tense."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from penup.analysis.manuscript import analysis_plan, procedure
from penup.analysis.manuscript.account import Materials
from penup.analysis.manuscript.document import Document, Part, Picture
from penup.analysis.manuscript.observers import observer_words, plain_cost, twin_paragraph
from penup.analysis.manuscript.stimuli import stimuli_paragraphs
from penup.analysis.manuscript.words import FUTURE, capital, level_name, paragraph, series, share
from penup.analysis.plan import Plan
from penup.analysis.report import apa
from penup.analysis.report.section import Table
from penup.analysis.report.time_words import TIME_QUESTIONS
from penup.analysis.report.verdict_steps import QUESTIONS
from penup.analysis.results.exclusions import (
    FEWEST_BUSY_TRIALS,
    FEWEST_TRIALS_TO_JUDGE,
    apply_rules,
)
from penup.analysis.sequential.chances import OUTCOMES
from penup.analysis.sequential.looks import level_text, planned_looks
from penup.files.errors import counted
from penup.files.version import __version__
from penup.model.predictions import predicted_interaction
from penup.protocols.protocol import Protocol
from penup.protocols.records.freeze import Freeze

_MEANINGS = {
    "interaction": (
        "The pattern that the theory predicts is there, though an equal cost near ceiling could "
        "also make it.",
        "The verdict cannot be “supported”.",
    ),
    "scale": (
        "The interaction does not come only from the scale of measurement, or from a few items.",
        "Any interaction in Step 1 may be an effect of scale, and gives the theory no support.",
    ),
    "lapses": (
        "The interaction lies in reading, and not in answers given without regard to the letter.",
        "Inattention during the motor task could explain the interaction.",
    ),
    "trade_off": (
        "The slowing is a true cost.",
        "Participants may only have become more careful, or more hasty.",
    ),
    "hand": (
        "The effect needs the writing hand, as the theory says.",
        "Any second task might have the same effect.",
    ),
    "items": (
        "The model predicts not only that there is a cost, but where it falls.",
        "Any cost is not shown to have the model's mechanism.",
    ),
}


@dataclass(frozen=True, eq=False)
class Proposal:
    """All that a preregistration rests on.

    `predicted` is the model's accuracy, and `endings` is from `replicates` simulated studies a row,
    made of a `cohort` of so many simulated participants. `sessions` have been run already.
    """

    protocol: Protocol
    plan: Plan
    materials: Materials
    minutes: float
    predicted: pd.DataFrame
    endings: pd.DataFrame
    replicates: int
    cohort: int
    sheets: list[Picture]
    freeze: Freeze | None
    sessions: int
    pilots: int


def preregistration(proposal: Proposal) -> Document:
    protocol, plan, materials = proposal.protocol, proposal.plan, proposal.materials
    sample = analysis_plan.sample_sentences(protocol.sample, protocol.analysis, FUTURE)
    parts = [
        Part("Status", [paragraph(_status(proposal))]),
        Part("Hypotheses", list(_hypotheses(plan)), [_design_table(proposal)]),
        Part("Methods"),
        Part("Sample and Stopping Rule", [paragraph([*sample, _UNPLANNED])], level=2),
        Part("Stimuli", stimuli_paragraphs(protocol, materials, FUTURE), level=2),
        Part("Design", [procedure.design_paragraph(protocol, materials, FUTURE)], level=2),
        Part("Procedure", list(_procedure(proposal)), level=2),
        Part("Exclusions", [paragraph(_exclusions(protocol))], level=2),
        Part("Analysis", _analysis(plan, protocol), [_steps_table(plan)]),
        Part("The Model's Predictions", list(_predictions(proposal)), [_predicted_table(proposal)]),
        Part("Power", list(_power(proposal)), [power_table(proposal)]),
        Part("The Items", pictures=proposal.sheets),
    ]
    banner = "" if proposal.freeze else "DRAFT: the study is not frozen, and can still change."
    return Document("Do People Use Their Motor System to Read? A Preregistration", parts, banner)


_UNPLANNED = "An analysis at any other sample size will be reported as unplanned."


def _status(proposal: Proposal) -> Iterator[str]:
    if freeze := proposal.freeze:
        yield (
            "The design, the stimuli, the model's predictions, the planned sample and the analysis "
            f"plan were frozen on {freeze.date[:10]}, before the first session, under the SHA-256 "
            f"checksum {freeze.checksum}. The report and the shared data will carry that checksum, "
            "and will list any departure."
        )
    yield (
        f"This document was written after {counted(proposal.sessions, 'session')} had been run."
        if proposal.sessions
        else "No session has been run."
    )
    if proposal.pilots:
        yield f"The pilots ({counted(proposal.pilots, 'session')}) will not enter the analysis."
    yield f"The study will be run and analysed with penup {__version__}."


def _hypotheses(plan: Plan) -> Iterator[str]:
    yield (
        "In the Bayesian Action–Perception model (Gilet et al., 2011), a reader recognises a "
        "letter partly by writing it internally. This motor simulation helps most where the letter "
        "is hard to see. If people read in that way, then a task that occupies the writing hand "
        "should take that help away (Gilet et al., n.d.)."
    )
    yield (
        f"The hypothesis is that {analysis_plan.hypothesis(plan)}. The null hypothesis is that "
        "there is no such interaction, beyond what any plain cost of a second task would give. The "
        f"smallest effect of interest is {analysis_plan.smallest_effect(plan.settings)}. Table 1 "
        "sums up the plan."
    )


def _design_table(proposal: Proposal) -> Table:
    plan, sample = proposal.plan, proposal.protocol.sample
    power = (
        f"{row['supported']:.0%} if it does so on {row['suppression']:.0%} of trials"
        for row in proposal.endings.to_dict("records")
        if row["suppression"]
    )
    looks = (
        f", or fewer if a look at {series(map(str, sample.looks), 'or')} gives a verdict"
        if sample.looks
        else ""
    )
    rows = {
        "Question": "Do people use their motor system to read?",
        "Hypothesis": f"{capital(analysis_plan.hypothesis(plan))}.",
        "Sampling plan": f"{sample.participants} participants{looks}.",
        "Analysis plan": f"The steps of Table 2, with {plan.settings.sides}-sided tests and an "
        f"overall α of {level_text(plan.settings.alpha)}.",
        "Sensitivity": "The motor task is meant to suppress motor simulation. The power is "
        f"{series(power)} (Table 4).",
        "If “supported”": "The prediction holds. "
        + (
            "The baseline is an attention control, so the effect is particular to the writing hand."
            if plan.has_attention_control
            else "The baseline is no attention control, so another task might do the same."
        ),
        "If “against”": "The predicted effect is absent, or smaller than matters. "
        + _chance_against(proposal.endings),
        "If “inconclusive”": "The data neither show the effect nor rule it out.",
        "What could be shown wrong": "That reading these letters relies on motor simulation, which "
        "this task of the writing hand suppresses.",
    }
    return Table("design", "The design table", pd.DataFrame(rows.items(), columns=["Item", "Plan"]))


def _chance_against(endings: pd.DataFrame) -> str:
    chance = endings["against"][endings["suppression"] == 0].item()
    words = f"If there is no effect, the chance of this verdict is {chance:.0%} (Table 4)."
    if chance >= 0.5:
        return words
    return f"{words} So this study is more likely to leave a false theory open than to rule it out."


def _procedure(proposal: Proposal) -> Iterator[str]:
    protocol = proposal.protocol
    yield paragraph(
        [
            "Sessions will be run through PsychoPy (Peirce et al., 2019), and will take about "
            f"{proposal.minutes:.0f} minutes.",
            *procedure.practice_sentences(protocol, FUTURE),
            *procedure.titration_sentences(protocol, FUTURE),
        ]
    )
    measures = {
        level_name(name): procedure.planned_measure(protocol, task)
        for name, task in protocol.conditions.items()
        if task != "rest"
    }
    tasks = (
        f"Nothing will measure whether the task of the {name} condition is done."
        if measure == "none"
        else f"The task of the {name} condition will be judged on every trial from "
        f"{procedure.measure_words(protocol, measure)}."
        for name, measure in measures.items()
    )
    yield paragraph([*procedure.trial_sentences(protocol, proposal.materials, FUTURE), *tasks])


def _exclusions(protocol: Protocol) -> Iterator[str]:
    nobody = pd.DataFrame(columns=["participant", "difficulty", "condition"], dtype=str)
    rules = apply_rules(nobody, protocol.exclusion)[1]
    yield f"We will exclude these, in this order: {series(rule.description for rule in rules)}."
    if protocol.exclusion.least_accuracy or protocol.exclusion.least_compliance:
        yield (
            f"A participant's accuracy is judged only on {FEWEST_TRIALS_TO_JUDGE} trials or more, "
            f"and their doing a task only on {FEWEST_BUSY_TRIALS} measured trials or more."
        )
    if facts := [*protocol.analysis.between, *protocol.analysis.covariates]:
        yield f"So will be anyone whose {series(map(level_name, facts), 'or')} is not known."
    yield "Anyone whom the experimenter sets aside, as after a withdrawal, will be counted."


def _analysis(plan: Plan, protocol: Protocol) -> list[str]:
    levels = " At each look, its own level takes the place of α." * bool(protocol.sample.looks)
    steps, rule = analysis_plan.analysis_paragraphs(plan, FUTURE)
    return [f"{steps}{levels} Table 2 says what each answer would mean.", rule]


def _steps_table(plan: Plan) -> Table:
    questions = QUESTIONS | (TIME_QUESTIONS if plan.settings.measure == "rt" else {})
    rows = [
        (f"{analysis_plan.STEPS[key]}. {questions[key]}", *_MEANINGS[key])
        for key in analysis_plan.step_tests(plan, FUTURE)
    ]
    note = "Step 4 would need an attention control." * (len(rows) < len(QUESTIONS))
    table = pd.DataFrame(rows, columns=["Step", "If yes", "If not"])
    return Table("steps", "What each step of the verdict would mean", table, note)


def _predictions(proposal: Proposal) -> Iterator[str]:
    protocol = proposal.protocol
    yield twin_paragraph(protocol, proposal.materials, FUTURE)
    yield (
        "Table 3 gives its accuracy on the items of this study. Its interaction is "
        f"{apa.number(predicted_interaction(proposal.predicted, protocol), 1)} percentage points. "
        "That is for a reader with no noise or lapses, who loses all motor simulation during the "
        "motor task"
        + ", and who sees the letters undistorted" * bool(protocol.titration.trials)
        + "."
    )


def _predicted_table(proposal: Proposal) -> Table:
    table = proposal.predicted.map(apa.percent).reset_index().map(level_name)
    table.columns = pd.Index([level_name(name).capitalize() for name in table.columns])
    return Table("predicted", "The model's predicted accuracy (%)", table)


def _power(proposal: Proposal) -> Iterator[str]:
    protocol, settings = proposal.protocol, proposal.protocol.simulation
    yield paragraph(
        [
            f"Each row of Table 4 is from {proposal.replicates:,} simulated studies of the design, "
            "which went through the exclusion rules, the verdict and the stopping rule above.",
            f"They were drawn from {counted(proposal.cohort, 'simulated participant')}, each of "
            f"whom was {observer_words(protocol.model.observer)}, with an average error of "
            f"{share(settings.noise)} of the letter's size in seeing, and random answers on "
            f"{share(settings.lapse)} of trials.",
            plain_cost(protocol),
            "The size of the effect is the suppression: the share of motor trials on which motor "
            "simulation is lost. With none, “supported” is a false positive.",
            "The model predicts no reaction times, so these were made by a rule, and their power "
            "is only a rough guide." * (protocol.analysis.measure == "rt"),
        ]
    )


def power_table(proposal: Proposal) -> Table:
    endings = proposal.endings
    columns = {"Suppression": endings["suppression"].map("{:.0%}".format)}
    columns |= {outcome.capitalize(): endings[outcome].map("{:.0%}".format) for outcome in OUTCOMES}
    if len(planned_looks(proposal.protocol)) > 1:
        columns["Mean sample"] = endings["participants"].map(lambda n: apa.number(n, 1))
    error = 50 / proposal.replicates**0.5
    note = f"Each chance has a standard error of at most {error:.1f} percentage points."
    title = "The chance of each verdict, in simulated studies"
    return Table("power", title, pd.DataFrame(columns), note)
