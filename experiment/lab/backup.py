"""A second copy of the study on another disk, brought up to date when a session ends."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from penup.experiment.lab.machine import Machine, read_machine
from penup.files.atomic import copy_verified, move, scratch_folder
from penup.files.errors import UserError
from penup.files.progress import step
from penup.protocols.computers import this_copy
from penup.protocols.copies import copy_session, files_in, holds_all_of, is_same
from penup.protocols.sessions import RECORD, open_session
from penup.protocols.study import Study, StudyLike, open_study

_LEFT_OUT = ("data", "simulated", "report")
"""Sessions are copied by their own rule, and the others can be made again."""


@dataclass(frozen=True)
class Backup:
    """`folder` is None if no backup folder is named, or if the copy failed."""

    folder: Path | None = None
    warnings: tuple[str, ...] = ()


def require_backup_folder(folder: Path) -> None:
    """It is never made here: a missing one means a disk that is not plugged in."""
    if not folder.is_dir():
        raise UserError(
            f"The backup folder {folder} is not there. Plug its disk in, or make the folder."
        )
    if any((above / "protocol.toml").is_file() for above in (folder, *folder.resolve().parents)):
        raise UserError(f"The backup folder {folder} is in a study. Choose one on another disk.")
    try:
        with scratch_folder(folder):
            pass
    except OSError as error:
        raise UserError(
            f"The backup folder {folder} cannot be written to ({error.strerror}). Choose another."
        ) from None


def with_backup_folder(machine: Machine, folder: Path | None) -> Machine:
    if folder:
        require_backup_folder(folder)
    return replace(machine, backup_folder=str(folder.resolve()) if folder else "")


def back_up(study: StudyLike) -> Backup:
    """Copy whatever the backup lacks. A failure is a warning, since the session itself is safe."""
    try:
        study, named = open_study(study), read_machine().backup_folder
        if not named:
            return Backup()
        require_backup_folder(Path(named))
        with step("Copying to the backup folder"):
            return _update(study, Path(named))
    except (UserError, OSError) as error:
        warning = (
            f"The backup failed. {str(error).rstrip('.')}. The sessions are safe in the study "
            "folder. They will be copied after the next session, or by: penup backup STUDY"
        )
        return Backup(warnings=(warning,))


def is_behind(study: StudyLike, root: Path) -> bool:
    """Whether the backup lacks a real session as it stands."""
    study = open_study(study)
    kept = _own_folder(study, root) / "data"
    try:
        return not all(
            is_same(session / name, kept / session.name / name)
            for session in _sessions(study.folder)
            for name in (RECORD, "trials.csv")
        )
    except OSError:  # backing up will say what is wrong
        return True


def _own_folder(study: Study, root: Path) -> Path:
    """Each copy of a study has its own, so that several computers can share one backup folder."""
    return root / f"{study.folder.resolve().name}-{this_copy(study).folder[:6]}"


def _update(study: Study, root: Path) -> Backup:
    open_study(study.folder)  # what is no longer a study must not take its backup's place
    folder, warnings = _own_folder(study, root), []
    if lost := [kept.name for kept in _sessions(folder) if not _is_held(kept, study)]:
        aside = folder.with_name(f"{folder.name}-until-{datetime.now():%Y-%m-%d-%H%M%S}")
        move(folder, aside)
        warnings.append(
            f"{lost[0]} has been renamed, removed or edited since its backup. The earlier backup "
            f"is kept whole in {aside}, and a new one has been made."
        )
    for name in files_in(study.folder):
        source = study.folder / name
        if name.parts[0] not in _LEFT_OUT and not is_same(source, folder / name):
            copy_verified(source, folder / name)
    for source in _sessions(study.folder):
        copy_session(open_session(source), folder / "data" / source.name)
    return Backup(folder, tuple(warnings))


def _sessions(study_folder: Path) -> list[Path]:
    return sorted(record.parent for record in study_folder.glob(f"data/[!.]*/{RECORD}"))


def _is_held(kept: Path, study: Study) -> bool:
    """Whether the study still has all that is in this backed-up session."""
    try:
        return holds_all_of(open_session(study.folder / "data" / kept.name), open_session(kept))
    except UserError:
        return False
