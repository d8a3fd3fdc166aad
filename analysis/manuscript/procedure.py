"""Methods: the design, and the course of a session."""

from collections.abc import Iterator

from penup.analysis.manuscript.account import Materials
from penup.analysis.manuscript.words import (
    Tense,
    factors_with_levels,
    level_name,
    paragraph,
    series,
    share,
)
from penup.files.errors import counted
from penup.protocols.protocol import Protocol
from penup.protocols.settings.session import (
    ATTENTION_TASKS,
    DRAWING_TASKS,
    WRITING_HAND_TASKS,
    SessionSettings,
    Task,
)

_TASKS = {
    "rest": "at rest",
    "squeeze": "while squeezing a ball with the writing hand",
    "paced_squeeze": "while squeezing a ball with the writing hand, to a metronome at {pace:g} Hz",
    "tap": "while tapping a key with the writing hand",
    "draw_loops": "while drawing loops, unseen, with the writing hand",
    "draw_zigzags": "while drawing zigzags, unseen, with the writing hand",
    "foot": "while tapping a foot",
    "other_hand": "while tapping a key with the other hand",
}


def task_words(task: Task, settings: SessionSettings) -> str:
    return _TASKS[task].format(pace=settings.pace_hz)


def design_paragraph(
    protocol: Protocol, materials: Materials, tense: Tense, *, simulated: bool = False
) -> str:
    return paragraph(
        [
            *_factors(protocol, materials, tense),
            _stand_ins(protocol) if simulated else _conditions(protocol, tense),
            *_trials(protocol, materials, tense),
        ]
    )


def _factors(protocol: Protocol, materials: Materials, tense: Tense) -> Iterator[str]:
    levels = {
        **materials.factors,
        "difficulty": [level.name for level in protocol.difficulties],
        "condition": list(protocol.conditions),
    }
    yield (
        f"The design follows Gilet et al. (n.d.). Its within-participant factors {tense.were} "
        f"{factors_with_levels(levels)}."
    )
    if groups := [_fact(protocol, name) for name in protocol.analysis.between]:
        yield f"Participants {tense.were} compared by {series(groups)}."
    if covariates := [_fact(protocol, name) for name in protocol.analysis.covariates]:
        yield f"The analysis {tense.was} adjusted for {series(covariates)}."


def _fact(protocol: Protocol, name: str) -> str:
    if question := protocol.questions.get(name):
        return f"{level_name(name)} (their reply to “{question.text}”)"
    meanings = {"group": "; ".join(protocol.design.groups), "cursive": "learned at school or not"}
    return f"{name} ({level_name(meanings[name])})" if name in meanings else name


def _conditions(protocol: Protocol, tense: Tense) -> str:
    tasks = (
        f"{task_words(task, protocol.session)} (the {level_name(name)} condition)"
        for name, task in protocol.conditions.items()
    )
    return f"Letters {tense.were} read {series(tasks)}."


def _stand_ins(protocol: Protocol) -> str:
    kinds = {"rest": "rest"} | dict.fromkeys(WRITING_HAND_TASKS, "a task of the writing hand")
    kinds |= dict.fromkeys(ATTENTION_TASKS, "a task that leaves the writing hand free")
    roles = (f"{level_name(name)} for {kinds[task]}" for name, task in protocol.conditions.items())
    return f"No task was really done. Each condition stood for one: {series(roles)}."


def _trials(protocol: Protocol, materials: Materials, tense: Tense) -> Iterator[str]:
    design, count = protocol.design, len(protocol.conditions)
    inside = " inside each group" * bool(design.groups or protocol.analysis.between)
    rounds = ", and reversed in every second round of blocks" * (design.blocks_per_condition > 1)
    tests = counted(materials.trials_per_condition, "test trial")
    blocks = counted(design.blocks_per_condition, "block")
    yield f"Each condition {tense('had', 'have')} {tests}, in {blocks}."
    if materials.trials_per_condition < materials.items:
        yield (
            f"A participant {tense('saw', 'see')} only some of the {materials.items} items, and "
            "the same ones in every condition."
        )
    yield f"The order of conditions {tense.was} counterbalanced over participants{inside}{rounds}."
    if design.catch_trials:
        yield (
            f"Mixed in with the test trials {tense.were} {design.catch_trials} catch trials in "
            f"each condition, on which the dot {tense('left', 'leave')} ink under the printed "
            "letter. Since such a trial shows its own answer, an error on it is a lapse: an answer "
            "given without regard to the letter."
        )
    total = (materials.trials_per_condition + design.catch_trials) * count
    yield f"In all, a session {tense('had', 'have')} {counted(total, 'trial')}."


def practice_sentences(protocol: Protocol, tense: Tense) -> Iterator[str]:
    settings = protocol.session
    yield (
        f"Participants {tense('gave', 'give')} their consent on the screen, and "
        f"{tense.were} asked their age, writing hand, vision, and whether they had learned cursive "
        "writing."
    )
    if settings.show_forms:
        yield f"First they {tense('watched', 'watch')} how each form is written, with ink."
    if settings.practice_cap:
        feedback = "feedback" + " and a replay in ink" * settings.replay_feedback
        yield (
            f"They {tense('practised', 'practise')} at rest, with {feedback}, until "
            f"{settings.practice_correct} of the last {settings.practice_out_of} answers were "
            f"right, or for at most {counted(settings.practice_cap, 'trial')}."
        )
    if settings.task_practice:
        trials = counted(settings.task_practice, "trial")
        yield f"Each concurrent task {tense.was} practised for {trials}."
    if not (settings.practice_cap or settings.task_practice):
        yield f"There {tense.was} no practice."


def titration_sentences(protocol: Protocol, tense: Tense) -> Iterator[str]:
    if count := protocol.titration.trials:
        yield (
            f"To keep everyone off ceiling, {counted(count, 'trial')} of QUEST+ (Watson, "
            f"2017), at rest and without feedback, {tense('found', 'find')} how far the path must "
            f"be bent for each participant to read {share(protocol.titration.target)} of "
            "truncated letters. That amount of smooth, random distortion "
            f"{tense.was} applied to all their test trials, and an item {tense.was} bent in "
            "the same way in every condition."
        )


def trial_sentences(protocol: Protocol, materials: Materials, tense: Tense) -> Iterator[str]:
    settings = protocol.session
    how = (
        "by pressing its key"
        if settings.response == "keys"
        else f"from a grid of {materials.choices} choices on the screen, by mouse or touch"
    )
    cross = f"a fixation cross for {settings.fixation_s:g} s, then " * bool(settings.fixation_s)
    yield (
        f"A trial {tense('showed', 'show')} {cross}the letter, and then a question mark. "
        f"Participants {tense('had', 'have')} {settings.deadline_s:g} s to name the letter {how}, "
        "with the hand that they do not write with, in every condition. Reaction time "
        f"{tense('ran', 'run')} from the end of the letter to the answer. A lone timeout "
        f"{tense('counted', 'count')} as an error."
    )
    if top := settings.confidence_levels:
        yield f"After each answer they {tense('rated', 'rate')} their confidence, from 1 to {top}."
    yield (
        f"The test trials {tense('gave', 'give')} no feedback, and a break {tense.was} offered "
        f"between blocks and at least every {counted(settings.break_every, 'trial')}."
    )


def planned_measure(protocol: Protocol, task: Task) -> str:
    """What will tell whether a task is done, by the names of a trial's `compliance_measure`."""
    settings = protocol.session
    if task in DRAWING_TASKS:
        return "pointer"
    if task in ("tap", "other_hand") or (task == "foot" and settings.foot_key != "none"):
        return "keys"
    return "grip" if settings.grip_sensor and task in ("squeeze", "paced_squeeze") else "none"


def measure_words(protocol: Protocol, measure: str) -> str:
    settings = protocol.session
    return {
        "keys": f"the key presses (at least {settings.least_taps_hz:g} a second)",
        "grip": f"a grip sensor (at least {share(settings.grip_threshold)} of the hardest squeeze)",
        "pointer": "the recorded movement of the mouse or pen",
    }[measure]
