"""Participants' IDs, and the locks that keep two processes off one session or one slot."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from penup.files.errors import UserError
from penup.files.records import value_checksum
from penup.protocols.study import Pool, Study

ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}")
_SLOT_WAIT_S = 60


def checked_id(typed: str) -> str:
    """An ID that is the same folder name on every system."""
    participant = re.sub(r"(?i)^sub-", "", typed.strip())
    if not ID.fullmatch(participant):
        raise UserError(
            f"'{typed[:50]}' cannot be a participant's ID. Use a code such as 01 or P07, not a "
            "name: up to 32 plain letters and digits, with - or _ between them if you like."
        )
    return participant


def id_key(participant: str) -> str:
    """The same for IDs that people and spreadsheets confuse: 1, 01 and sub-001, or P7 and p07."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", participant.strip().casefold().removeprefix("sub-"))


def find_folder(study: Study, pool: Pool, participant: str) -> Path | None:
    """The folder of this ID as it is spelled, or else in other letter case or with other zeros."""
    alike = [p for p in (study.folder / pool).glob("*") if id_key(p.name) == id_key(participant)]
    return min(alike, key=lambda path: (path.name != f"sub-{participant}", path), default=None)


@contextmanager
def holding(path: Path, wait_s: float, refusal: str) -> Iterator[None]:
    """The system frees the lock when its process ends, however it ends."""
    path.parent.mkdir(exist_ok=True)  # the lock would make a study that has been moved away anew
    lock = FileLock(path)
    try:
        lock.acquire(wait_s)
    except Timeout:
        raise UserError(refusal) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def session_lock(study: Study, pool: Pool, participant: str) -> Iterator[None]:
    # A checksum, so that no ID stays behind of someone who declined.
    name = value_checksum([pool, id_key(participant)])[:16]
    refusal = (
        f"Another penup is running the session of {participant}. Let it finish, or stop it with "
        "Escape in its window, and then try again."
    )
    with holding(study.folder / ".locks" / name, 0, refusal):
        yield


@contextmanager
def study_lock(study: Study) -> Iterator[None]:
    refusal = f"Another penup has been preparing {study.folder} for a minute. Try again."
    with holding(study.folder / ".locks" / "study", _SLOT_WAIT_S, refusal):
        yield
