"""Stored sessions: one folder for each participant, in data/, pilot/ or simulated/."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from penup.files.cells import refuse_cells
from penup.files.errors import UserError
from penup.files.tables import read_table
from penup.protocols.records.participants import ID
from penup.protocols.records.session import SessionRecord
from penup.protocols.records.trials import read_trials
from penup.protocols.study import Pool, Study, once
from penup.stimuli.corpus_file import corpus_from_points
from penup.stimuli.items import with_properties
from penup.stimuli.trajectory import Corpus

RECORD = "session.json"


@dataclass(frozen=True)
class Session:
    """A session's folder and its session.json."""

    folder: Path
    record: SessionRecord

    @property
    def participant(self) -> str:
        """The folder's name decides, so that renaming it tells two people with one ID apart."""
        return self.folder.name.removeprefix("sub-")

    @property
    def trials_file(self) -> Path:
        return self.folder / "trials.csv"

    @property
    def frames_file(self) -> Path:
        return self.folder / "frames.csv"

    def trials(self) -> pd.DataFrame:
        """Every finished test and catch trial. A last row that a crash cut short is not one."""
        return self._trials.copy(deep=False)

    @cached_property
    def _trials(self) -> pd.DataFrame:
        return self.read_rows(self.trials_file)

    @property
    def lost_trials(self) -> int:
        """How many were stored and are no longer on file. It counts lines, which is quick."""
        content = self.trials_file.read_bytes() if self.trials_file.is_file() else b""
        rows = sum(bool(line.strip(b",; ")) for line in content.splitlines()[1:])
        return max(0, self.record.trials_stored - rows)

    def read_rows(self, path: Path) -> pd.DataFrame:
        """A file of trial rows as it stands now, with the columns that its format lacked."""
        trials = read_trials(path, appended=True)
        for name in ("participant", "source"):
            own = getattr(self.record, name)
            problem = f"is not this session's ({own}). Restore the file from a backup."
            refuse_cells(path, trials[name], (trials[name] != own).to_numpy(), problem)
        return self.completed(trials.assign(participant=self.participant))

    def completed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows of trials or of the schedule, with the columns that format 1 lacked."""
        if self.record.format > 1:
            return rows
        roles = (rows["block"] > 0).map({True: "test", False: "practice"})
        rows = rows.assign(role=roles, distortion=0.0)
        return with_properties(rows, self.record.settings.difficulties)


def session_folder(study: Study, pool: Pool, participant: str) -> Path:
    return study.folder / pool / f"sub-{participant}"


def open_session(folder: Path) -> Session:
    if not (folder / RECORD).is_file():
        raise UserError(
            f"{folder} has no {RECORD}, which says who took part and how. Restore that file from "
            f"a backup. If the folder is no session, move it out of {folder.parent.name}/."
        )
    return Session(folder, SessionRecord.read(folder / RECORD))


@once
def list_sessions(study: Study, pool: Pool) -> list[Session]:
    """A pool's sessions, once sure that each belongs there, and is there only once."""
    folders = [
        path
        for path in sorted((study.folder / pool).glob("[!.]*"))
        if (path.is_dir() and path.name.startswith("sub-")) or (path / RECORD).is_file()
    ]
    for record in (study.folder / pool).glob(f"[!.]*/*/**/{RECORD}"):
        raise UserError(
            f"{record.parent} is a session inside another folder, where it would be overlooked. "
            f"Move it straight into {pool}/. To leave a participant out, use penup exclude."
        )
    sessions = list(map(open_session, folders))
    originals: dict[object, Session] = {}
    for session in sorted(sessions, key=lambda one: one.participant != one.record.participant):
        _require_own_pool(session, pool)
        original = originals.setdefault(session.record.identity, session)
        if original is not session:
            raise UserError(
                f"{session.folder} is a copy of {original.folder.name}, and would count that "
                f"participant twice. Move the copy out of {pool}/. If one has more trials, keep "
                f"that one, as {original.folder.name}."
            )
        if not (session.folder.name.startswith("sub-") and ID.fullmatch(session.participant)):
            raise UserError(
                f"{session.folder} holds a session of {session.record.participant}, under a name "
                "that is no ID. Rename the folder to sub- and an ID that nobody else has."
            )
    return sessions


def _require_own_pool(session: Session, pool: Pool) -> None:
    record = session.record
    own = "simulated" if record.source == "simulated" else "pilot" if record.pilot else "data"
    kinds = {"data": "a real session", "pilot": "a pilot", "simulated": "a simulated participant"}
    if own != pool:
        raise UserError(f"{session.folder} is {kinds[own]}. Move it back to {own}/.")


def shown_frames(session: Session, trials: pd.DataFrame) -> Corpus:
    """What was really on the screen in each of these trials: one point for each flip.

    frames.csv is a corpus file. Its `sample` is "<sitting>-<trial>", so the frames of a
    trial that was interrupted, and shown again after a resume, stay apart.
    """
    path = session.frames_file
    points = read_table(path, ("sample", "t", "x", "y"), ("t", "x", "y"), appended=True)
    wanted = [f"{s:.0f}-{n:.0f}" for s, n in zip(trials["sitting"], trials["trial"], strict=True)]
    frames = corpus_from_points(points[points["sample"].isin(wanted)].copy(), path)
    places = pd.Index(frames.sample).get_indexer(pd.Index(wanted))
    if (places < 0).any():
        trial = wanted[int(places.argmin())].split("-")[1]
        raise UserError(f"{path} lacks the frames of trial {trial}. Restore it from a backup.")
    return frames.select(places)
