"""exclusions.csv: participants whom the experimenter has set aside. Their files stay."""

import pandas as pd

from penup.files.cells import refuse_cells
from penup.files.errors import UserError, listed
from penup.files.tables import read_table
from penup.files.write import write_table
from penup.protocols.sessions import list_sessions
from penup.protocols.study import Study


def read_exclusions(study: Study) -> dict[str, str]:
    """Each excluded participant's ID, as their session spells it, with the reason."""
    path = study.exclusions_file
    if not path.exists():
        return {}
    table = read_table(path, ("participant", "reason"))
    known = _participants(study)
    names = table["participant"].astype(str).map(lambda name: known.get(_key(name)))
    problem = "has no session in data/. Correct the ID; a spreadsheet may have dropped its zeros."
    refuse_cells(path, table["participant"], names.isna().to_numpy(), problem)
    return dict(zip(names, table["reason"], strict=True))


def exclude(study: Study, participant: str, reason: str) -> str:
    """Leave a participant out of the analysis, and free their slot. Returns their ID."""
    name = _find(study, participant)
    if not reason.strip():
        raise UserError(f'Give the reason for excluding {name}, as in --reason "fell asleep".')
    _write(study, read_exclusions(study) | {name: " ".join(reason.split())})
    return name


def readmit(study: Study, participant: str) -> str:
    """Undo an exclusion. Returns the participant's ID."""
    name = _find(study, participant)
    _write(study, {other: why for other, why in read_exclusions(study).items() if other != name})
    return name


def _key(participant: str) -> str:
    return participant.strip().casefold().removeprefix("sub-")


def _participants(study: Study) -> dict[str, str]:
    return {_key(s.participant): s.participant for s in list_sessions(study, "data")}


def _find(study: Study, participant: str) -> str:
    known = _participants(study)
    if _key(participant) not in known:
        raise UserError(
            f"{study.folder} has no real session of '{participant}'. "
            f"Those in data/: {listed(known.values()) or 'none yet'}."
        )
    return known[_key(participant)]


def _write(study: Study, reasons: dict[str, str]) -> None:
    table = pd.DataFrame(
        {"participant": list(reasons), "reason": list(reasons.values())}, dtype=str
    )
    write_table(study.exclusions_file, table)
