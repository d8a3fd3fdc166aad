"""Who has taken part, and whether their sessions can be analysed together. It reveals no effect."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

import pandas as pd

from penup.files.errors import UserError, listed
from penup.files.records import has_checksum
from penup.protocols.exclusions import read_exclusions
from penup.protocols.protocol import Protocol
from penup.protocols.records.lock import DESIGN
from penup.protocols.records.participants import id_key
from penup.protocols.records.session import Reply
from penup.protocols.schedule import condition_orders
from penup.protocols.sessions import Session, list_sessions
from penup.protocols.stimulus_set import ensure_stimuli
from penup.protocols.study import Pool, Study, StudyLike, once, snapshot

_COLUMNS = ["participant", "state", "trials", "planned_trials", "order", "reason"]
_STATES = ["complete", "partial", "excluded"]


def included_sessions(study: Study, pool: Pool) -> list[Session]:
    """The sessions of a pool, less those in exclusions.csv."""
    excluded = read_exclusions(study) if pool == "data" else {}
    return [s for s in list_sessions(study, pool) if s.participant not in excluded]


def default_pool(study: Study) -> Pool:
    """Real sessions where there are any, and else simulated ones."""
    return "data" if list_sessions(study, "data") else "simulated"


@once
def analysed_sessions(study: Study, pool: Pool | None = None) -> list[Session]:
    """The included sessions, once sure that the study's design and stimuli are theirs."""
    pool = pool or default_pool(study)
    sessions = included_sessions(study, pool)
    if not sessions or pool == "pilot":
        return sessions
    remedy = (
        "Run penup simulate again."
        if pool == "simulated"
        else "Move it to a study of its own, or set it aside with penup exclude."
    )
    for session in sessions:
        if changed := list(outdated(study, session)):
            raise UserError(
                f"{session.folder} had another design or other stimuli ({listed(changed)}). "
                + remedy
            )
    for names in _sharing(sessions, lambda session: id_key(session.participant)):
        raise UserError(
            f"{study.folder / pool} has sessions of {listed(names)}, which may be one person. If "
            "so, keep one and set the rest aside with penup exclude. If not, rename a folder to "
            "sub- and an ID that nobody else has."
        )
    return sessions


def outdated(study: Study, session: Session) -> Iterator[str]:
    """What keeps a session from being analysed with the study as it stands."""
    record = session.record
    sections, changes = set(DESIGN), set(study.protocol.changes_since(record.protocol))
    if record.source == "simulated":
        sections |= {"model", "simulation"}
        if record.protocol_on_file:  # what an option overrode has not changed since
            changes &= set(study.protocol.changes_since(record.protocol_on_file))
        elif record.format == 1:
            changes -= {"simulation.suppression"}
    yield from (name for name in sorted(changes) if name.split(".")[0] in sections)
    if record.checksums.stimuli != ensure_stimuli(study).checksum:
        yield "the stimuli"
    training = record.checksums.training
    if training and not has_checksum(study.training_corpus_file, training):
        yield "the training corpus"


def stratum(protocol: Protocol, facts: Mapping[str, Reply]) -> tuple[Reply, ...]:
    """The group inside which a participant is counterbalanced."""
    return tuple(facts.get(name) for name in _grouping(protocol))


def _grouping(protocol: Protocol) -> list[str]:
    given = ["group"] if protocol.design.groups else []
    return list(dict.fromkeys([*given, *protocol.analysis.between]))


def protocol_that_ran(sessions: Sequence[Session]) -> Protocol:
    """The settings that most of these sessions ran under, whatever protocol.toml says today."""
    spelled = [session.record.settings.model_dump_json() for session in sessions]
    return sessions[spelled.index(Counter(spelled).most_common(1)[0][0])].record.settings


def irregularities(
    sessions: Sequence[Session], label: Callable[[str], str] = lambda name: name
) -> list[str]:
    """How sessions that are analysed together differ, in sentences. `label` names a participant."""
    if not sessions:
        return []
    usual = protocol_that_ran(sessions)
    found: dict[str, list[str]] = defaultdict(list)
    texts = Counter(s.record.checksums.texts for s in sessions).most_common(1)[0][0]
    for session in sessions:
        record, name = session.record, label(session.participant)
        for setting, (own, others) in usual.changes_since(record.protocol).items():
            if setting.split(".")[0] in ("session", "questions"):
                own, others = (json.dumps(v, ensure_ascii=False) for v in (own, others))
                found[f"Ran with {setting} = {own}, where most had {others}"].append(name)
        if any(sitting.checksums.texts != texts for sitting in record.sittings):
            found["Read other texts than most participants"].append(name)
        if session.lost_trials:
            found["Had fewer trials on file than were stored, which a backup may mend"].append(name)
        if session.participant != record.participant:
            found["Ran under another ID, and were renamed"].append(name)
    slots = _sharing(sessions, lambda s: (s.record.slot, stratum(usual, s.record.facts)))
    return [f"{concern}: {listed(names)}." for concern, names in found.items()] + [
        f"Had the same slot, and so the same order of conditions: {listed(map(label, names))}."
        for names in slots
    ]


def _sharing(sessions: Sequence[Session], key: Callable[[Session], Hashable]) -> list[list[str]]:
    names = defaultdict(list)
    for session in sessions:
        names[key(session)].append(session.participant)
    return [several for several in names.values() if len(several) > 1]


def session_states(study: StudyLike, pool: Pool = "data") -> pd.DataFrame:
    """One row for each session, whose `state` is complete, partial or excluded."""
    study = snapshot(study)
    excluded = read_exclusions(study) if pool == "data" else {}
    rows, groups = [], _grouping(study.protocol)
    for session in list_sessions(study, pool):
        name, done, record = session.participant, len(session.trials()), session.record
        state = "complete" if done >= record.planned_trials else "partial"
        state = "excluded" if name in excluded else state
        own = (name, state, done, record.planned_trials, record.order, excluded.get(name, ""))
        rows.append((*own, *(record.facts.get(column) or "none" for column in groups)))
    return pd.DataFrame(rows, columns=[*_COLUMNS, *groups])


def group_balance(study: Study, states: pd.DataFrame) -> pd.DataFrame:
    """How many sessions of each state each order of conditions has, inside each group."""
    orders = ["-".join(order) for order in condition_orders(list(study.protocol.conditions))]
    groups = _grouping(study.protocol)
    cells = pd.DataFrame({"order": orders})
    if groups:
        cells = states[groups].drop_duplicates().sort_values(groups).merge(cells, how="cross")
    tallies = pd.get_dummies(states["state"]).reindex(columns=_STATES, fill_value=False)
    counts = tallies.astype(int).groupby([states[name] for name in cells.columns]).sum()
    return cells.join(counts, on=list(cells.columns)).fillna(0).astype(dict.fromkeys(_STATES, int))
