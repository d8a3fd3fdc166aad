"""A session's folder: made whole, added to after each trial, and mended after an interruption."""

import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import pandas as pd

from penup.experiment.store.logs import Log
from penup.files.atomic import atomic_file, atomic_folder
from penup.files.errors import UserError, listed
from penup.files.records import file_checksum, has_checksum
from penup.files.tables import read_table
from penup.files.write import write_table
from penup.protocols.design.slots import next_slot
from penup.protocols.design.source import Trial
from penup.protocols.protocol_file import write_protocol
from penup.protocols.records.columns import ADDED_IN_FORMAT_2, trial_columns
from penup.protocols.records.lock import require_unchanged
from penup.protocols.records.participants import study_lock
from penup.protocols.records.session import (
    Demographics,
    Interruption,
    Reply,
    SessionRecord,
    Setting,
    SittingRecord,
)
from penup.protocols.schedule import make_schedule
from penup.protocols.sessions import RECORD, Session, session_folder
from penup.protocols.stimulus_set import StimulusSet
from penup.protocols.study import Pool, Study, open_study

_LOGS = {
    "frames": ["sample", "t", "x", "y", "pen_down", "frame"],
    "movements": ["sample", "t", "signal", "value"],
    "events": ["sitting", "t", "event", "sample", "detail"],
}
_TRIAL_LOGS = ("trials", "practice")
_OTHER_HAND = {"right": "left", "left": "right", None: "not the writing hand"}
_SCHEDULE_NUMBERS = (
    *("trial", "block", "exposure", "gap_start", "gap_end", "duration_s", "distortion"),
)


def table_of(trial: Trial) -> str:
    """Practice and titration share practice.csv."""
    return "trials" if trial.block else "practice"


@dataclass(frozen=True)
class Enrolment:
    """What is known of a participant when their session is made."""

    participant: str
    seed: int
    group: str | None = None
    demographics: Demographics = field(default_factory=Demographics)
    answers: dict[str, Reply] = field(default_factory=dict)

    @property
    def facts(self) -> dict[str, Reply]:
        """As `SessionRecord.facts`."""
        return {"group": self.group, **dict(self.demographics), **self.answers}


@dataclass(frozen=True)
class Storage(Session):
    """A session that is being written. A sitting is one unbroken run of it."""

    @cached_property
    def _columns(self) -> dict[str, list[str]]:
        return dict.fromkeys(_TRIAL_LOGS, trial_columns(self.record.settings.factors)) | _LOGS

    def create_logs(self) -> None:
        for name, columns in self._columns.items():
            Log.create(self.folder / f"{name}.csv", columns)

    def log(self, name: str) -> Log:
        later = ADDED_IN_FORMAT_2 if self.record.format == 1 else ()
        return Log.open(self.folder / f"{name}.csv", self._columns[name], later)

    def finished(self, table: str) -> pd.DataFrame:
        """The rows of "trials" or "practice" as they stand now, read as the analysis reads them."""
        return self.read_rows(self.folder / f"{table}.csv")

    def events(self) -> pd.DataFrame:
        return read_table(self.folder / "events.csv", _LOGS["events"], appended=True).astype(str)

    def schedule(self) -> pd.DataFrame:
        table = read_table(self.folder / "schedule.csv", ("trial", "item"), _SCHEDULE_NUMBERS)
        return self.completed(table.astype({"trial": int, "block": int}))

    @property
    def sitting(self) -> SittingRecord:
        return self.record.sittings[-1]

    def save_record(self) -> None:
        self.folder.stat()  # writing would make a folder that has been moved away anew
        self.record.write(self.folder / RECORD)

    def begin_sitting(self, setting: Setting) -> None:
        record, number = self.record, len(self.record.sittings) + 1
        record.windowed = record.windowed or setting.display.windowed
        record.sittings.append(
            SittingRecord(sitting=number, started=_now(), ended=None, end=None, **dict(setting))
        )

    def end_sitting(self, end: str) -> None:
        self.sitting.ended, self.sitting.end = _now(), end
        with suppress(UserError):  # a damaged table is refused when it is next read
            self.sitting.trials_done = len(self.finished("trials"))
        self.save_record()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def create_storage(
    study: Study, stimuli: StimulusSet, pool: Pool, who: Enrolment, setting: Setting
) -> Storage:
    """Take the next slot and make the folder, which appears whole or not at all."""
    folder = session_folder(study, pool, who.participant)
    with study_lock(study):
        if pool == "data":
            require_unchanged(study)  # another computer may have stored the first session since
        if folder.exists():
            raise UserError(f"{folder} has appeared meanwhile. Choose another ID.")
        slot = next_slot(study, pool, who.facts)
        schedule = make_schedule(study, stimuli, slot, who.seed)
        with atomic_folder(folder) as scratch:
            write_table(scratch / "schedule.csv", schedule)
            _copy_protocol(study, scratch / "protocol.toml")
            record = SessionRecord(
                participant=who.participant,
                seed=who.seed,
                group=who.group,
                consent=True,
                demographics=who.demographics,
                answers=who.answers,
                answering_hand=_OTHER_HAND[who.demographics.handedness],
                **dict(setting),
                source="human",
                token=secrets.token_hex(8),
                pilot=pool == "pilot",
                slot=slot,
                order=schedule["order"].iloc[0],
                planned_trials=len(schedule),
                protocol=study.protocol.model_dump(mode="json"),
                schedule_checksum=file_checksum(scratch / "schedule.csv"),
                interruptions=[],
            )
            draft = Storage(scratch, record)
            draft.create_logs()
            draft.begin_sitting(setting)
            draft.save_record()
    return Storage(folder, record)


def _copy_protocol(study: Study, path: Path) -> None:
    """With the user's comments, unless the file no longer says what is being run."""
    if open_study(study.folder).protocol == study.protocol:
        with atomic_file(path) as scratch:
            shutil.copyfile(study.protocol_file, scratch)
    else:
        write_protocol(path, study.protocol)


def open_storage(folder: Path) -> Storage:
    return Storage(folder, SessionRecord.read(folder / RECORD))


def require_same_design(storage: Storage, study: Study, stimuli: StimulusSet) -> None:
    """A session goes on only as it began. A pilot locks nothing, so its study may have moved on."""
    record = storage.record
    changed = list(study.protocol.changes_since(record.protocol))
    if changed or record.checksums.stimuli != stimuli.checksum:
        raise UserError(
            f"{storage.folder} cannot go on, because {listed(changed) or 'the stimulus set'} "
            f"has changed. Put back {storage.folder / 'protocol.toml'}, or use a new ID."
        )
    if not has_checksum(storage.folder / "schedule.csv", record.schedule_checksum):
        raise UserError(f"{storage.folder / 'schedule.csv'} has changed. Restore it from a backup.")


def mend(storage: Storage) -> None:
    """Record how the last sitting ended, and move any torn row from its table into that record."""
    tails = {name: storage.log(name).torn_tail() for name in (*_TRIAL_LOGS, *_LOGS)}
    for name in _TRIAL_LOGS:
        if tails[name].count(b"\n") > 1:  # more than the one row that can have been under way
            raise UserError(f"{storage.log(name).path} is damaged. Restore it from a backup.")
    interruptions, sitting = storage.record.interruptions, storage.sitting
    if not interruptions or interruptions[-1].sitting != sitting.sitting:
        cause = sitting.end or "killed or power cut"
        interruptions.append(Interruption(sitting=sitting.sitting, cause=cause, torn={}))
    torn = {f"{name}.csv": tail.decode(errors="replace") for name, tail in tails.items() if tail}
    interruptions[-1].torn.update(torn)
    storage.save_record()
    for name, tail in tails.items():
        storage.log(name).cut(tail)
    interruptions[-1].trials_done = _trials_done(storage)
    storage.save_record()


def _trials_done(storage: Storage) -> int:
    done, schedule = storage.finished("trials"), storage.schedule()
    if list(done["item"]) != list(schedule["item"])[: len(done)]:
        raise UserError(
            f"{storage.log('trials').path} does not follow schedule.csv. If rows were sorted or "
            "removed, restore it from a backup."
        )
    return len(done)
