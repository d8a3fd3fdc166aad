"""What the first screen says about a study. It reveals no effect."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

from penup.protocols.computers import code_letter, own_number
from penup.protocols.design.slots import computer_of
from penup.protocols.exclusions import read_exclusions
from penup.protocols.protocol import Protocol
from penup.protocols.records.participants import ID, id_key
from penup.protocols.sessions import Session, list_sessions
from penup.protocols.study import Pool, Study, StudyLike, snapshot


@dataclass(frozen=True)
class Progress:
    code: str
    trials: int
    planned_trials: int
    group: str | None
    windowed: bool
    computer: int
    damaged: bool

    @property
    def complete(self) -> bool:
        return self.trials >= self.planned_trials


@dataclass(frozen=True)
class Overview:
    """`sessions` are the real ones that are not excluded. `planned` is 0 where there is no plan."""

    language: str
    sessions: list[Progress]
    excluded: list[str]
    planned: int
    groups: tuple[str, ...]
    computer: int | None
    next_code: str
    next_pilot: str

    @property
    def unfinished(self) -> list[Progress]:
        """Not another computer's, where the session may have gone on since the last merge."""
        own = (session for session in self.sessions if self.computer in (None, session.computer))
        return [session for session in own if not (session.complete or session.damaged)]

    @property
    def complete(self) -> Counter[str | None]:
        """How many of each group."""
        return Counter(session.group for session in self.sessions if session.complete)

    def is_taken(self, code: str) -> bool:
        return id_key(code) in map(id_key, [*self.excluded, *(s.code for s in self.sessions)])


def overview_of(study: StudyLike) -> Overview:
    study = snapshot(study)
    protocol, excluded, number = study.protocol, read_exclusions(study), own_number(study)
    sessions = _in_order(study, "data")
    codes = [session.participant for session in sessions]
    return Overview(
        protocol.session.language,
        [_progress(one, protocol) for one in sessions if one.participant not in excluded],
        list(excluded),
        protocol.sample.participants,
        tuple(protocol.design.groups),
        number,
        next_code(codes, code_letter(number) if number else None),
        next_code([session.participant for session in _in_order(study, "pilot")], "try"),
    )


def _in_order(study: Study, pool: Pool) -> list[Session]:
    return sorted(list_sessions(study, pool), key=lambda one: one.record.identity[2] or "")


def _progress(session: Session, protocol: Protocol) -> Progress:
    record = session.record
    last = record.sittings[-1] if record.sittings else None
    windowed = last is not None and last.display.windowed
    trials = record.planned_trials if last and last.end == "complete" else len(session.trials())
    computer, damaged = computer_of(record.slot, protocol), session.lost_trials > 0
    return Progress(
        session.participant,
        trials,
        record.planned_trials,
        record.group,
        windowed,
        computer,
        damaged,
    )


def next_code(codes: Iterable[str], prefix: str | None = None) -> str:
    """One past the highest code with this prefix, which by default is that of the latest code."""
    codes = list(codes)
    numbered = [match for code in codes if (match := re.fullmatch(r"(.*?)(\d+)", code))]
    if prefix is None:
        prefix = numbered[-1][1] if numbered else ""
    digits = [match[2] for match in numbered if match[1].casefold() == prefix.casefold()]
    highest, taken = max(digits, key=int, default="00"), set(map(id_key, codes))
    candidates = (f"{prefix}{number:0{len(highest)}}" for number in count(int(highest) + 1))
    code = next(code for code in candidates if id_key(code) not in taken)
    return code if ID.fullmatch(code) else ""
