"""What comes before anything is stored: the consent, penup's four questions, and the lab's own."""

import math
from collections.abc import Mapping

from penup.experiment.screen.dialogue import Dialogue
from penup.experiment.screen.pages import Page, Picture
from penup.protocols.records.session import REPLIES, Demographics, Reply
from penup.protocols.settings.session import Question

_AGES, _NUMBERS = (3, 120), (0, 999_999)


def read_out(
    dialogue: Dialogue, name: str, last_footer: str = "", picture: Picture | None = None
) -> None:
    """Show one of the long texts, on as many pages as it needs."""
    title, bodies = dialogue.texts.document(name, lines_per_page=9 if picture else 17)
    for number, body in enumerate(bodies, start=1):
        footer = last_footer if number == len(bodies) else ""
        count = f" ({number}/{len(bodies)})" if len(bodies) > 1 else ""
        dialogue.tell(Page(name + count, title + count, body, footer, picture=picture))


def welcome(
    dialogue: Dialogue, questions: Mapping[str, Question]
) -> tuple[Demographics, dict[str, Reply]]:
    """The replies to penup's questions and to the lab's, with None for each that was declined."""
    read_out(dialogue, "consent", dialogue.texts("keys.consent"))
    demographics = Demographics.model_validate(
        {
            "handedness": _usual(dialogue, "handedness"),
            "age": _age(dialogue),
            "vision": _usual(dialogue, "vision"),
            "cursive": _usual(dialogue, "cursive"),
        }
    )
    return demographics, {name: _own(dialogue, name, one) for name, one in questions.items()}


def _usual(dialogue: Dialogue, name: str) -> str | None:
    options = {reply: dialogue.texts(f"questions.{name}_{reply}") for reply in REPLIES[name]}
    return _choice(dialogue, name, dialogue.texts(f"questions.{name}"), options)


def _age(dialogue: Dialogue) -> int | None:
    age = _number(dialogue, "age", dialogue.texts("questions.age"), _AGES)
    return None if age is None else int(age)


def _own(dialogue: Dialogue, name: str, question: Question) -> Reply:
    screen = f"question {name}"
    if question.options:
        return _choice(dialogue, screen, question.text, {one: one for one in question.options})
    return _number(dialogue, screen, question.text, _NUMBERS)


def _choice(dialogue: Dialogue, name: str, text: str, options: Mapping[str, str]) -> str | None:
    """`options` holds each reply as it is stored, and as it is read."""
    page = Page(name, text, footer=dialogue.texts("keys.choose"))
    place = dialogue.choose(page, [*options.values(), dialogue.texts("questions.declined")])
    return (*options, None)[place]


def _number(dialogue: Dialogue, name: str, text: str, limits: tuple[int, int]) -> float | None:
    page = Page(name, text, footer=dialogue.texts("keys.number"))
    number = dialogue.number(page, limits, optional=True)
    return None if math.isnan(number) else int(number) if number.is_integer() else number
