"""What each column of the BIDS data set means. Only a column that is described here leaves."""

from collections.abc import Mapping, Sequence
from typing import Any

from penup.analysis.dataset import GAIN
from penup.analysis.manuscript.procedure import task_words
from penup.analysis.manuscript.stimuli import level_words
from penup.protocols.protocol import Protocol
from penup.protocols.records.columns import COLUMNS, trial_columns
from penup.protocols.records.session import REPLIES

Dictionary = dict[str, dict[str, Any]]
Factors = Mapping[str, Sequence[str]]

OLDEST = 89
"""BIDS caps ages here, since few people are older."""

TWINS = {
    "response": "The model twin's answer to the same frames. It is not a person's.",
    "correct": "Whether the model twin's answer was the expected one: 1 or 0.",
    "posterior": "The model twin's probability for its own answer.",
    "posterior_expected": "The model twin's probability for the expected answer.",
}
"""These columns of the twin's row stand beside the participant's, and end in _model."""

_ELSEWHERE = ("participant", "order", "rt", "onset_s", "shown_s")
_OWN = {
    "onset": "The first frame, from the start of the session. Interruptions are left out. "
    "Simulated trials are laid end to end.",
    "duration": COLUMNS["shown_s"],
    "trial_type": "The difficulty and the condition.",
    "response_time": f"{COLUMNS['rt']} Add the duration to count from the onset.",
}
_ADDED = {
    "included": "Whether the trial passes the protocol's exclusion rules: 1 or 0.",
    GAIN: "How much motor simulation raises the model's chance of reading this item, from -1 to 1.",
    **{f"{name}_model": meaning for name, meaning in TWINS.items()},
}
_TAKEN = (*_OWN, *_ADDED, "stim_file", "channel", "participant_id", "stopped", "planned_trials")


def column_of(name: str) -> str:
    """The column of a factor or a question, which gives way where its name is taken."""
    return f"{name}_level" if name in _TAKEN else name


def events_dictionary(protocol: Protocol, factors: Factors) -> Dictionary:
    """The columns of an events file, in order."""
    trial = {
        column_of(name): COLUMNS.get(name, f"The item's level of the factor {name}.")
        for name in trial_columns(factors)
        if name not in _ELSEWHERE
    }
    columns: Dictionary = {
        name: {"Description": own} for name, own in (_OWN | trial | _ADDED).items()
    }
    for name in ("onset", "duration", "response_time", "duration_s"):
        columns[name]["Units"] = "s"
    if top := protocol.session.confidence_levels:
        columns["confidence"]["Description"] += f" The highest is {top}."
    columns["condition"]["Levels"] = {
        name: f"Read {task_words(task, protocol.session)}."
        for name, task in protocol.conditions.items()
    }
    columns["difficulty"]["Levels"] = {
        level.name: (f"{level.rule.fraction:.0%} hidden" if level.rule else "Nothing hidden")
        + (", played backwards." if level.backwards else ".")
        for level in protocol.difficulties
    } | {"catch": "A catch trial, which shows its own answer and so measures lapses."}
    for name, levels in factors.items():
        meanings = {level: f"The {name}: {level_words(name, level)}." for level in levels}
        if name == "presentation":
            meanings["labelled"] = "A catch trial: a dot that leaves ink, under the printed letter."
        columns[column_of(name)]["Levels"] = meanings
    return columns


def facts_dictionary(protocol: Protocol) -> Dictionary:
    """What is shared of each participant's replies. Of the lab's own questions, which may single
    a person out, only those go that the analysis needs."""
    meanings = {
        "handedness": "The writing hand. Answers were given with the other.",
        "vision": "Vision, as the participant reports it.",
        "cursive": "Whether the participant learned cursive writing at school.",
    }
    columns: Dictionary = {"age": {"Description": f"Age, capped at {OLDEST}.", "Units": "year"}}
    columns |= {name: _described(meanings[name], replies) for name, replies in REPLIES.items()}
    if protocol.design.groups:
        columns["group"] = _described("The participant's group.", protocol.design.groups)
    needed = (*protocol.analysis.between, *protocol.analysis.covariates)
    return columns | {
        name: _described(f"The reply to: {question.text}", question.options)
        for name, question in protocol.questions.items()
        if name in needed
    }


def participants_dictionary(protocol: Protocol) -> Dictionary:
    """The columns of participants.tsv after the label. A declined question is n/a."""
    columns: Dictionary = {
        "source": {
            "Description": "Who answered.",
            "Levels": {"human": "A person.", "simulated": "A simulated participant, not a person."},
        },
        "order": {"Description": COLUMNS["order"]},
        "planned_trials": {"Description": "The test and catch trials of a whole session."},
        "stopped": {"Description": "Whether the session ended before its last trial: 1 or 0."},
    }
    return columns | {column_of(name): own for name, own in facts_dictionary(protocol).items()}


def _described(meaning: str, levels: Sequence[str]) -> dict[str, Any]:
    return {"Description": meaning} | ({"Levels": {one: one for one in levels}} if levels else {})
