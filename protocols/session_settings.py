"""Settings of what a participant sees and does around the stimuli."""

from typing import Literal

from penup.protocols.section import Section, ours

Task = Literal["rest", "squeeze", "paced_squeeze", "tap", "foot", "other_hand"]
WRITING_HAND_TASKS = ("squeeze", "paced_squeeze", "tap")
ATTENTION_TASKS = ("foot", "other_hand")


class SessionSettings(Section):
    """The course of a session."""

    language: Literal["en", "fr"] = ours("en", 'The texts to show: "en" or "fr".')
    fixation_s: float = ours(0.5, "The fixation cross before each letter.", ge=0, le=10)
    deadline_s: float = ours(5.0, "Time to answer. A timeout is a flagged error.", ge=0.2, le=600)
    practice_cap: int = ours(16, "Practice ends after this many trials at most.", ge=0, le=500)
