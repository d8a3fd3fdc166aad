"""A deposit, checked and read back as trials. Only tables and settings are read from it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from penup.analysis.dataset import GAIN, planned_trials
from penup.analysis.plan import Plan, is_catch, protocol_plan
from penup.analysis.sharing import deposit
from penup.analysis.sharing.deposit import Deposited, DepositRecord
from penup.analysis.sharing.dictionary import TWINS, column_of, facts_dictionary
from penup.analysis.sharing.sources import unlike_the_freeze
from penup.analysis.tables.options import TableOptions
from penup.files.errors import UserError, counted, listed
from penup.files.progress import track
from penup.files.tables import read_table
from penup.protocols.protocol import Protocol, stored_protocol
from penup.protocols.protocol_file import read_protocol
from penup.protocols.records.freeze import Frozen
from penup.protocols.records.lock import in_words
from penup.protocols.records.trials import FLAGS, NUMBERS
from penup.protocols.settings.combinations import impossibilities

_TWINS = {f"{name}_model": name for name in TWINS}
_NUMBERS = {*NUMBERS, *FLAGS, *_TWINS, "correct", "response_time", "included", GAIN} - {
    "response_model"
}


def is_deposit(paths: Sequence[Path]) -> bool:
    marks = (deposit.RECORD, deposit.PROTOCOL)
    return len(paths) == 1 and any((paths[0] / name).is_file() for name in marks)


def deposit_dataset(
    root: Path, options: TableOptions | None = None, changes: Mapping[str, object] | None = None
) -> Deposited:
    """The exclusion rules are applied afresh. `changes` are to the settings of the analysis."""
    if options not in (None, TableOptions()):
        raise UserError(
            f"{root} is a deposit, whose protocol names its columns, levels and factors. "
            "Leave out --column, --level, --only, --within and --rt-unit."
        )
    record, deposited = deposit.verified_record(root), read_protocol(root / deposit.PROTOCOL)
    contents, frozen = record.contents, _frozen(root, record)
    protocol = _with_changes(root, deposited, changes or {})
    materials = contents.account.materials
    plan = protocol_plan(protocol, materials.choices, materials.factors)
    people = _people(root, deposited)
    rows = _trials(root, people, plan)
    recorded = rows.drop(columns=[*_TWINS, "included"])
    planned = dict(zip(people.index, people["planned_trials"], strict=True))
    plan, included, exclusions, unused = planned_trials(recorded, protocol, plan, planned)
    sample = stored_protocol(frozen.protocol).sample if frozen else contents.account.sample
    account = contents.account.model_copy(update={"settings": protocol.analysis, "sample": sample})
    look = account.look(included["participant"].nunique())
    changed = protocol.changes_since(_planned(deposited, frozen))
    # A deposit's [simulation] holds the options given to penup simulate, which are no departure.
    changed = {name: own for name, own in changed.items() if not name.startswith("simulation.")}
    departures = [*contents.changes, *in_words(changed)]
    cautions = [*look.cautions, *contents.irregularities, *unused, *_gaps_in(record, frozen)]
    if not changes and not rows.index[rows["included"] == 1].equals(included.index):
        cautions.append("The exclusion rules keep other trials than the deposit marks as included.")
    return Deposited(
        name=root.resolve().name,
        included=pd.concat([included, _twins(rows.loc[included.index], len(rows))]),
        recorded=recorded,
        plan=look.applied(plan),
        exclusions=exclusions,
        labels=contents.labels,
        changes=list(dict.fromkeys(departures)),
        irregularities=cautions,
        look_notes=look.notes,
        reading=list(_checked(record, frozen)),
        contents=contents.model_copy(update={"account": account}),
        settings=protocol,
    )


def _frozen(root: Path, record: DepositRecord) -> Frozen | None:
    if deposit.FROZEN not in record.contents.files:
        return None
    try:
        frozen = Frozen.model_validate(json.loads((root / deposit.FROZEN).read_bytes()))
    except ValueError:
        raise deposit.altered(root, [f"{deposit.FROZEN} is damaged"]) from None
    faults = [f"{name} is not what was frozen" for name in unlike_the_freeze(root, frozen)]
    if frozen.sessions_before > record.contents.account.sessions_before_freeze:
        faults.append(f"{deposit.RECORD} hides that the freeze came after sessions")
    if faults:
        raise deposit.altered(root, faults)
    return frozen


def _planned(deposited: Protocol, frozen: Frozen | None) -> dict[str, Any]:
    """The frozen settings, if there are any. Their file is sorted, so it holds no order."""
    if frozen is None:
        return deposited.model_dump(mode="json")
    same = frozen.protocol.get("conditions") == deposited.conditions
    return frozen.protocol | ({"conditions": deposited.conditions} if same else {})


def _with_changes(root: Path, protocol: Protocol, changes: Mapping[str, object]) -> Protocol:
    settings = protocol.analysis.model_copy(update=changes)
    changed = protocol.model_copy(update={"analysis": settings})
    for problem in impossibilities(changed):
        raise UserError(f"With {listed(changes)} as given: {problem}")
    for name in {*settings.between, *settings.covariates} - set(facts_dictionary(protocol)):
        raise UserError(f"{root} does not hold the participants' {name}. Leave out that option.")
    return changed


def _table(path: Path, required: Sequence[str], numbers: set[str]) -> pd.DataFrame:
    table = read_table(path, required, numbers)
    text = {name: table[name].astype(str).replace("n/a", "") for name in set(table) - numbers}
    return table.assign(**{str(name): cells for name, cells in text.items()})


def _people(root: Path, protocol: Protocol) -> pd.DataFrame:
    facts = facts_dictionary(protocol)
    names = {column_of(name): name for name in facts}
    numbers = {column for column, name in names.items() if "Levels" not in facts[name]}
    required = ["participant_id", "order", "planned_trials", *names]
    table = _table(root / deposit.PEOPLE, required, {"planned_trials", *numbers})
    table = table.set_index(table["participant_id"].str.removeprefix("sub-").rename("participant"))
    return table.mask(table == "").rename(columns=names)


def _trials(root: Path, people: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    names = {column_of(name): name for name in plan.factors} | {"response_time": "rt"}
    required = [*names, *_TWINS, "source", "role", "difficulty", "condition", "correct", "included"]
    files = {name: root / deposit.events_name(f"sub-{name}") for name in people.index}
    if strays := [name for name in files if not name.isalnum()]:
        raise deposit.altered(root, [f"{strays[0]} is no participant's label"])
    tables = [
        _table(path, required, _NUMBERS).assign(participant=name)
        for name, path in track(files.items(), "Reading the deposit", len(files))
    ]
    rows = pd.concat(tables, ignore_index=True).drop(columns=["onset", "duration", "trial_type"])
    rows = rows.rename(columns=names).astype({"correct": int, "correct_model": int})
    return rows.join(people[["order", *plan.between, *plan.covariates]], on="participant")


def _twins(rows: pd.DataFrame, first: int) -> pd.DataFrame:
    tests = rows[~is_catch(rows)].drop(columns=["response", "correct", "included"])
    twins = tests.rename(columns=_TWINS).set_axis(tests.index + first)
    own = dict.fromkeys(("rt", "compliant", "confidence"), np.nan)
    return twins.assign(source="model", timeout=0, compliance_measure="none", **own)


def _checked(record: DepositRecord, frozen: Frozen | None) -> Iterator[str]:
    contents = record.contents
    yield (
        f"The deposit's {counted(len(contents.files), 'file')} are as they were exported. Its "
        f"checksum is {record.checksum}: compare that with the one that its authors published."
    )
    if frozen:
        yield f"What was frozen has the checksum {contents.freeze_checksum}, as computed afresh."
    yield f"The authors' own verdict, with penup {contents.penup}, was: {contents.verdict}."


def _gaps_in(record: DepositRecord, frozen: Frozen | None) -> Iterator[str]:
    if record.contents.freeze_checksum and not frozen:
        yield "The deposit lacks what was frozen, so the freeze's checksum could not be checked."
    if withheld := record.contents.withheld:
        yield (
            f"The deposit lacks {counted(withheld, 'participant')} who stopped early, and whom the "
            "authors' own analysis counts."
        )
