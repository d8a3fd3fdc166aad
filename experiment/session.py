"""Running a participant's session: all that can refuse it, then the window."""

import math
import platform
import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from penup.experiment.lab.backup import Backup, back_up
from penup.experiment.lab.devices import Devices, devices_for, opened
from penup.experiment.lab.machine import read_machine
from penup.experiment.screen.availability import require_window
from penup.experiment.screen.dialogue import Dialogue, StoppedError
from penup.experiment.screen.stage import Stage, open_stage
from penup.experiment.screen.texts import Texts, read_texts
from penup.experiment.sitting.briefing import study_texts
from penup.experiment.sitting.flow import Sitting
from penup.experiment.sitting.triggers import trigger_codes
from penup.experiment.sitting.welcome import read_out, welcome
from penup.experiment.store.storage import (
    Enrolment,
    Storage,
    create_storage,
    mend,
    open_storage,
    require_same_design,
)
from penup.files.errors import UserError, counted, listed, log_warning
from penup.files.records import value_checksum
from penup.files.version import commit
from penup.protocols.design.length import expected_minutes
from penup.protocols.design.slots import next_slot
from penup.protocols.exclusions import read_exclusions
from penup.protocols.freeze import ready_to_run
from penup.protocols.records.freeze import read_freeze
from penup.protocols.records.lock import text_checksums
from penup.protocols.records.participants import checked_id, find_folder, session_lock, study_lock
from penup.protocols.records.session import Checksums, Setting
from penup.protocols.records.timeouts import unattended
from penup.protocols.stimulus_set import StimulusSet, ensure_stimuli
from penup.protocols.study import Pool, Study, StudyLike, open_study

_BYTES_PER_SECOND = 40_000  # ours, and generous: frames at 240 Hz and a grip sensor at 1,000 Hz

_CAUSES = {KeyboardInterrupt: "ctrl-c", UserError: "could not save"}

NO_VSYNC = (
    "Flips do not wait for the screen's refresh (no vsync). Turn vertical sync on, and G-Sync or "
    "FreeSync off, in the graphics driver. Use the computer's own screen, not a mirrored or "
    "remote one."
)
NOT_CALIBRATED = "This screen, at this resolution, is not calibrated. Run: penup calibrate"
_ALREADY_COMPLETE = (
    "This session was already complete, so nothing was run. A new participant needs a new ID."
)


@dataclass(frozen=True)
class Outcome:
    """After "declined" nothing is stored, and there is no folder."""

    state: Literal["complete", "stopped", "declined"]
    folder: Path | None = None
    trials: int = 0
    planned_trials: int = 0
    warnings: tuple[str, ...] = ()
    backup: Path | None = None
    """Where the session was copied and verified, if the lab has named a second folder."""

    @property
    def complete(self) -> bool:
        return self.state == "complete"


@dataclass(frozen=True)
class Booking:
    """A session that has passed every check that needs no window."""

    study: Study
    stimuli: StimulusSet
    pool: Pool
    participant: str
    group: str | None
    stored: Storage | None


def run_session(
    study: StudyLike,
    participant: str,
    *,
    pilot: bool = False,
    windowed: bool = False,
    resume: bool = False,
    seed: int | None = None,
    group: str | None = None,
) -> Outcome:
    """Run a session, or the rest of one. Whatever can be refused is, before consent is asked.

    A seed replaces the protocol's for the order of a new session's trials. A group is one of
    the protocol's `design.groups`.
    """
    study, participant = open_study(study), checked_id(participant)
    pool: Pool = "pilot" if pilot else "data"
    with session_lock(study, pool, participant):
        booking = _book(study, pool, participant, _known_group(study, group), resume=resume)
        if booking.stored and (outcome := _outcome(booking.stored)).complete:
            return replace(outcome, warnings=(_ALREADY_COMPLETE,))
        try:
            outcome = _open_and_conduct(booking, seed, windowed=windowed)
        except BaseException:
            if find_folder(study, pool, participant):
                for warning in back_up(study).warnings:
                    log_warning(warning)
            raise
        backup = back_up(study) if outcome.folder else Backup()
    return replace(outcome, backup=backup.folder, warnings=(*outcome.warnings, *backup.warnings))


def _open_and_conduct(booking: Booking, seed: int | None, *, windowed: bool) -> Outcome:
    study = booking.study
    texts, machine = session_texts(study, booking.stimuli), read_machine()
    require_room(study, booking.stimuli)
    require_window()
    strict = booking.pool == "data" and not windowed
    if strict and machine.calibration is None:
        raise _unfit_display([NOT_CALIBRATED])
    with (
        opened(devices_for(study.protocol, machine)) as devices,
        open_stage(machine, windowed=windowed) as stage,
    ):
        if strict and (faults := _display_faults(stage)):
            raise _unfit_display(faults)
        return _conduct(booking, stage, devices, texts, seed)


def _known_group(study: Study, typed: str | None) -> str | None:
    groups = study.protocol.design.groups
    if typed is None or typed.strip().lower() in groups:
        return typed and typed.strip().lower()
    raise UserError(
        f"This study has no group '{typed[:50]}'. "
        + (
            f"Choose one of {listed(groups)}."
            if groups
            else f"Leave out --group, or list the groups as design.groups in {study.protocol_file}."
        )
    )


def _book(
    study: Study, pool: Pool, participant: str, group: str | None, *, resume: bool
) -> Booking:
    folder = find_folder(study, pool, participant)
    if folder and not resume:
        raise UserError(
            f"{folder} already holds a session (IDs ignore letter case and leading zeros). If "
            "this is the same person and it is unfinished, add --resume. Otherwise choose "
            "another ID."
        )
    if resume and not folder:
        raise UserError(
            f"{study.folder / pool} has no session of {participant} to resume. Check the ID and "
            "--pilot, or leave out --resume to start one."
        )
    with study_lock(study):
        stimuli = ready_to_run(study) if pool == "data" else ensure_stimuli(study)
    if folder is None:
        if group is None and (groups := study.protocol.design.groups) and pool == "data":
            raise UserError(f"This study has groups. Add --group with one of {listed(groups)}.")
        next_slot(study, pool)  # a damaged neighbour must show now, not after the consent
        return Booking(study, stimuli, pool, participant, group, None)
    stored = open_storage(folder)
    participant = stored.participant
    if group not in (None, stored.record.group):
        raise UserError(
            f"{participant} began in the group {stored.record.group}, not {group}. Check the ID, "
            "or leave out --group to go on."
        )
    if pool == "data" and participant in read_exclusions(study):
        raise UserError(
            f"{participant} is excluded. To go on, first run penup exclude with --undo."
        )
    if lost := stored.lost_trials:
        raise UserError(
            f"{stored.trials_file} lacks {counted(lost, 'trial')} that the session had stored, and "
            "no trial is run twice. Restore it from a backup, or use penup exclude."
        )
    if stored.sitting.end != "complete" or stored.log("trials").torn_tail():
        require_same_design(stored, study, stimuli)
        mend(stored)
    return Booking(study, stimuli, pool, participant, stored.record.group, stored)


def session_texts(study: Study, stimuli: StimulusSet) -> Texts:
    texts = read_texts(study.protocol.session.language, study.texts_folder)
    minutes = math.ceil(expected_minutes(study.protocol, stimuli))
    texts = texts.knowing(letters="  ".join(stimuli.letters), minutes=minutes)
    return study_texts(texts, study.protocol)


def require_room(study: Study, stimuli: StimulusSet) -> None:
    needed = _BYTES_PER_SECOND * 60 * expected_minutes(study.protocol, stimuli)
    if (free := shutil.disk_usage(study.folder).free) < needed:
        raise UserError(
            f"The disk of {study.folder} has {free / 1e6:.1f} MB free, and a session may need "
            f"{needed / 1e6:.1f} MB. Make room first."
        )


def _display_faults(stage: Stage) -> list[str]:
    checks = {NO_VSYNC: stage.refresh.vsync, NOT_CALIBRATED: stage.geometry.calibrated}
    return [fault for fault, passed in checks.items() if not passed]


def _unfit_display(faults: list[str]) -> UserError:
    return UserError("\n".join([*faults, "To try the session anyway, add --pilot or --windowed."]))


def _conduct(
    booking: Booking, stage: Stage, devices: Devices, texts: Texts, seed: int | None
) -> Outcome:
    """All that the participant sees, from the consent to the debrief."""
    study, stimuli, storage = booking.study, booking.stimuli, booking.stored
    stage.photodiode = study.protocol.session.photodiode
    bent = study.protocol.titration.trials > 0
    stage.fit(stimuli.trajectories, study.protocol.stimuli.dot_deg, bent=bent)
    setting = _setting(booking, stage)
    doorway = Dialogue(stage.display, texts, confirm_stop=False)
    if storage is None:
        try:
            replies = welcome(doorway, study.protocol.questions)
        except StoppedError:
            return Outcome("declined")
        seed = study.protocol.seed if seed is None else seed
        who = Enrolment(booking.participant, seed, booking.group, *replies)
        storage = create_storage(study, stimuli, booking.pool, who, setting)
    else:
        storage.begin_sitting(setting)
        storage.save_record()
    _sit(Sitting(study, stimuli, storage, stage, devices, texts), storage)
    outcome = _outcome(storage)
    if outcome.complete:
        with suppress(StoppedError):
            read_out(doorway, "debrief", texts("keys.finish"))
    return outcome


def _sit(sitting: Sitting, storage: Storage) -> None:
    end = "complete"
    try:
        sitting.run()
    except StoppedError:
        end = "escape"
    except BaseException as error:
        end = _CAUSES.get(type(error), f"error: {type(error).__name__}")
        raise
    finally:
        with suppress(OSError):  # the trials are saved, and a full disk must not hide that
            storage.end_sitting(end)


def _setting(booking: Booking, stage: Stage) -> Setting:
    study, frozen = booking.study, read_freeze(booking.study)
    packages = ("penup", "psychopy-lib", "pyglet", "numpy")
    return Setting(
        display=stage.record(),
        versions={name: version(name) for name in packages}
        | {"commit": commit(), "python": platform.python_version(), "system": platform.platform()},
        checksums=Checksums(
            stimuli=booking.stimuli.checksum,
            protocol=value_checksum(study.protocol.model_dump(mode="json")),
            texts=value_checksum(text_checksums(study)),
            freeze=frozen.checksum if frozen else None,
        ),
        trigger_codes=trigger_codes(study.protocol, booking.stimuli.factors),
    )


def _outcome(storage: Storage) -> Outcome:
    """With what the experimenter should know at once. Accuracy is no part of it."""
    rows, planned = storage.finished("trials"), storage.record.planned_trials
    timeout, in_a_row = rows["timeout"] == 1, storage.record.settings.exclusion.timeouts_in_a_row
    lost = np.array(unattended(timeout, in_a_row), dtype=bool)
    troubles = {
        "ran on a display without vsync": pd.to_numeric(rows["vsync"]) == 0,
        "ran on an uncalibrated display": pd.to_numeric(rows["calibrated"]) == 0,
        "dropped frames": rows["dropped_frames"] > 0,
        "timed out": timeout & ~lost,
        "went unanswered in a run, do not count as errors": timeout & lost,
        "ran while the concurrent task was not done": rows["compliant"] == 0,
        "had a device out of order": rows["device_fault"] != "",
    }
    warnings = tuple(
        f"{marked.sum()} of {len(rows)} trials {trouble}, and are marked so."
        for trouble, marked in troubles.items()
        if marked.any()
    )
    analysis, facts = storage.record.settings.analysis, storage.record.facts
    asked = [name for name in (*analysis.between, *analysis.covariates) if name != "group"]
    if declined := [name for name in asked if facts.get(name) is None]:
        warnings += (
            f"The participant gave no reply about {listed(declined)}. The analysis needs one, "
            "and will leave them out.",
        )
    state: Literal["complete", "stopped"] = "complete" if len(rows) >= planned else "stopped"
    return Outcome(state, storage.folder, len(rows), planned, warnings)
