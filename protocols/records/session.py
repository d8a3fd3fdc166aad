"""session.json: who took part, under which settings, and how each sitting went."""

from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field

from penup.files.records import Part, Record
from penup.protocols.protocol import Protocol, stored_protocol


def _readable(stored: dict[str, Any]) -> dict[str, Any]:
    stored_protocol(stored)
    return stored


def _a_time(text: str) -> str:
    datetime.fromisoformat(text)
    return text


StoredProtocol = Annotated[dict[str, Any], AfterValidator(_readable)]
"""Settings exactly as they were stored, since checksums are taken of them."""

Time = Annotated[str, AfterValidator(_a_time)]
Reply = str | int | float | None

REPLIES = {
    "handedness": ("right", "left"),
    "vision": ("normal", "corrected", "impaired"),
    "cursive": ("yes", "no"),
}
"""What penup's own questions offer. Anything else in a record was typed in later."""


class Demographics(Part):
    """The replies to penup's own questions. None was declined."""

    handedness: Literal["right", "left"] | None = None
    age: int | None = None
    vision: str | None = None
    cursive: str | None = None


class DisplayRecord(Part):
    windowed: bool
    vsync: bool
    refresh_hz: float | None
    frames_hz: float
    calibrated: bool
    width_cm: float
    distance_cm: float
    resolution: tuple[int, int]
    window_size: tuple[int, int]
    pixels_per_unit: float
    units_per_deg: float
    renderer: str


class Checksums(Part):
    stimuli: str
    protocol: str | None = None
    texts: str | None = None
    freeze: str | None = None
    training: str | None = None
    """Of what simulated participants learned from."""


class Setting(Part):
    """What may differ from one sitting to the next."""

    display: DisplayRecord
    versions: dict[str, str | None]
    checksums: Checksums
    trigger_codes: dict[str, int] | None = None


class SittingRecord(Setting):
    """One unbroken run of a session. One that was killed has no end."""

    sitting: int
    started: Time
    ended: Time | None = None
    end: str | None = None
    trials_done: int | None = None
    """In the whole session, when this sitting ended."""
    grip_range: dict[str, float] | None = None


class Interruption(Part):
    """`torn` holds what an interrupted write left at the end of each table."""

    sitting: int
    cause: str
    torn: dict[str, str]
    trials_done: int | None = None


class Practice(Part):
    trials: int
    reached_criterion: bool


class SessionRecord(Record):
    """`display`, `versions`, `checksums` and `trigger_codes` are those of the first sitting."""

    FORMAT: ClassVar[int] = 2

    participant: str
    source: Literal["human", "simulated"]
    token: str | None = None
    """Random, so that a session is known again wherever it is copied."""
    pilot: bool = False
    seed: int
    slot: int = Field(ge=0)
    order: str
    planned_trials: int = Field(ge=0)
    """Test and catch trials."""
    group: str | None = None
    consent: bool | None = None
    demographics: Demographics = Field(default_factory=Demographics)
    answers: dict[str, Reply] = Field(default_factory=dict)
    """The replies to the lab's own questions."""
    answering_hand: str | None = None
    windowed: bool = False
    display: DisplayRecord | None = None
    versions: dict[str, str | None]
    checksums: Checksums
    trigger_codes: dict[str, int] | None = None
    protocol: StoredProtocol
    protocol_on_file: StoredProtocol | None = None
    """For a simulated participant: protocol.toml at the time, which options may have overridden."""
    schedule_checksum: str | None = None
    practice: Practice | None = None
    traits: dict[str, float] | None = None
    """A simulated participant's own noise, lapse rate and suppression."""
    sittings: list[SittingRecord] = Field(default_factory=list)
    interruptions: list[Interruption] = Field(default_factory=list)

    @property
    def settings(self) -> Protocol:
        """The protocol that ran."""
        return stored_protocol(self.protocol)

    @property
    def facts(self) -> dict[str, Reply]:
        """All that is known of the participant, by the names that `analysis.between` uses."""
        return {"group": self.group, **dict(self.demographics), **self.answers}

    @property
    def trials_stored(self) -> int:
        """The fewest that the session is known to have stored."""
        if any(sitting.end == "complete" for sitting in self.sittings):
            return self.planned_trials
        counts = [s.trials_done for s in self.sittings] + [
            i.trials_done for i in self.interruptions
        ]
        return max(filter(None, counts), default=0)

    @property
    def identity(self) -> tuple[str | None, ...]:
        """The same for every copy of one session, however far it has gone."""
        started = self.sittings[0].started if self.sittings else None
        return self.participant, self.token, started, self.schedule_checksum
