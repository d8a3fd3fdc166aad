"""Bringing another copy's sessions and exclusions into a study."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count

from penup.files.errors import UserError, listed
from penup.files.progress import track
from penup.protocols.computers import known_copies, learn_copies
from penup.protocols.copies import copy_session, holds_all_of
from penup.protocols.exclusions import add_exclusions, exclusion_table, read_exclusions
from penup.protocols.records.freeze import read_freeze
from penup.protocols.records.lock import DESIGN, in_words
from penup.protocols.records.participants import id_key, session_lock, study_lock
from penup.protocols.sessions import Session, list_sessions, open_session, session_folder
from penup.protocols.status import included_sessions, irregularities, outdated
from penup.protocols.study import Study, StudyLike, open_study, snapshot

_UNCHANGED = "Nothing has been merged."


@dataclass(frozen=True)
class Merge:
    """Participants, by their IDs in the study that was merged into."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def merge_study(study: StudyLike, other: StudyLike) -> Merge:
    """Copy the other's real sessions and exclusions in. The other folder is only read.

    Whatever can be refused is, before anything is written. Merging again changes nothing.
    """
    study = open_study(study)
    before, other = snapshot(study), snapshot(other)
    _require_same_design(before, other)
    with study_lock(study), ExitStack() as locks:
        arrivals = list_sessions(other, "data")
        names = _own_names(before, arrivals)
        cells = _new_exclusion_cells(before, other, names)
        known_copies(before), known_copies(other)  # a damaged file must show before the first copy
        merge = Merge(excluded=[name for name in cells if name not in read_exclusions(before)])
        wanted = []
        for session in track(arrivals, "Comparing the sessions", len(arrivals)):
            name = names[session.participant]
            if (outcome := _outcome(study, session, name, merge)) is merge.updated:
                locks.enter_context(session_lock(study, "data", name))
                outcome = _outcome(study, session, name, merge)  # now that nobody can resume it
            outcome.append(name)
            if outcome is not merge.unchanged:
                session.trials()  # a damaged table is refused here, and not in the analysis
                _require_fit(before, session, session.participant in read_exclusions(other))
                wanted.append((session, session_folder(study, "data", name)))
        for session, folder in track(wanted, "Copying the sessions", len(wanted)):
            copy_session(session, folder)
        disputed = learn_copies(study, other)
    if cells:
        add_exclusions(study, cells)
    merge.warnings.extend(
        f"Two copies have been computer {number}. If both still run participants, give one of "
        "them another number with penup computer."
        for number in disputed
    )
    merge.warnings.extend(irregularities(included_sessions(study, "data")))
    return merge


def _require_same_design(study: Study, other: Study) -> None:
    if study.folder.samefile(other.folder):
        raise UserError(f"{study.folder} is named twice. Name the other computer's copy second.")
    changes = study.protocol.changes_since(other.protocol.model_dump(mode="json"))
    if changed := [
        words.replace(" was ", " is ", 1).replace(" and is now ", " there, and ", 1) + " here"
        for words in in_words({k: v for k, v in changes.items() if k.split(".")[0] in DESIGN})
    ]:
        raise UserError(
            f"{other.folder} has another design than {study.folder}: {listed(changed)}. "
            f"{_UNCHANGED} Check that you have named the right folders."
        )


def _require_fit(study: Study, session: Session, excluded: bool) -> None:
    if not excluded and (changed := list(outdated(study, session))):
        raise UserError(
            f"{session.folder} had another design or other stimuli ({listed(changed)}). "
            f"{_UNCHANGED} Exclude that participant there first, or keep the two studies apart."
        )
    frozen = read_freeze(study)
    if session.record.checksums.freeze not in (None, frozen.checksum if frozen else None):
        remedy = "Keep the two studies apart." if frozen else "Merge into the frozen copy instead."
        raise UserError(
            f"{session.folder} ran under a freeze that {study.folder} does not have. "
            f"{_UNCHANGED} {remedy}"
        )


def _own_names(study: Study, arrivals: list[Session]) -> dict[str, str]:
    """Each arrival's ID here. A session that is known already keeps the one that it has."""
    ours = list_sessions(study, "data")
    known = {session.record.identity: session.participant for session in ours}
    holders = {id_key(session.participant): session for session in ours}
    clashes = [
        (holder, session)
        for session in arrivals
        if session.record.identity not in known
        and (holder := holders.setdefault(id_key(session.participant), session)) is not session
    ]
    if clashes:
        raise UserError(
            f"These are different sessions under one ID. {_UNCHANGED}\n"
            + "\n".join(_renamings(clashes, ours, arrivals))
            + "\nRename such a folder on the computer that ran the session too, and change its ID "
            "in exclusions.csv if it is there. Then merge again."
        )
    return {s.participant: known.get(s.record.identity, s.participant) for s in arrivals}


def _renamings(
    clashes: list[tuple[Session, Session]], ours: list[Session], arrivals: list[Session]
) -> Iterator[str]:
    """What to rename. A session that the other copy has renamed already takes that name."""
    theirs = {session.record.identity: session.participant for session in arrivals}
    taken = {id_key(session.participant) for session in (*ours, *arrivals)}
    for holder, arrival in clashes:
        pair = f"{holder.folder} and {arrival.folder}"
        if holder in ours and (name := theirs.get(holder.record.identity)):
            yield f"{pair}: rename the first to sub-{name}, as it is called in the other copy."
        else:
            names = (f"{arrival.participant}-{number}" for number in count(2))
            name = next(name for name in names if id_key(name) not in taken)
            yield f"{pair}: rename the second to an ID that nobody has, such as sub-{name}."


def _outcome(study: Study, arrival: Session, name: str, merge: Merge) -> list[str]:
    """The list in which an arrival belongs."""
    folder = session_folder(study, "data", name)
    if not folder.exists():
        return merge.added
    ours = open_session(folder)
    if holds_all_of(ours, arrival):
        return merge.unchanged
    if holds_all_of(arrival, ours):
        return merge.updated
    raise UserError(
        f"{ours.folder} and {arrival.folder} began as one session, but each has rows or sittings "
        f"that the other lacks: it was resumed on both computers, or a file was edited. "
        f"{_UNCHANGED} Move the folder that should not count out of its data/, and merge again."
    )


def _new_exclusion_cells(
    study: Study, other: Study, names: dict[str, str]
) -> dict[str, dict[str, str]]:
    """The other's rows, less the cells that are filled in here already."""
    ours, theirs = (
        {row["participant"]: row for row in exclusion_table(one).fillna("").to_dict("records")}
        for one in (study, other)
    )
    rows = {}
    for participant, row in theirs.items():
        own = ours.get(name := names[participant], {"participant": name})
        cells = {str(column): cell for column, cell in row.items() if cell and not own.get(column)}
        if cells or name not in ours:
            rows[name] = cells
    return rows
