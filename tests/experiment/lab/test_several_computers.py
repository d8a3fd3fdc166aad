"""Sharing the slots out, merging copies of a study, and backups."""

import os
import shutil
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
from fake_lab import FakeDisplay, install

from penup.experiment.lab.backup import back_up
from penup.experiment.lab.machine import read_machine, save_machine
from penup.experiment.screen.inputs import ESCAPE
from penup.experiment.session import run_session
from penup.files.errors import UserError
from penup.protocols.computers import set_computer
from penup.protocols.design.slots import computer_note, computer_slots
from penup.protocols.exclusions import exclude, exclusion_table, read_exclusions
from penup.protocols.freeze import freeze
from penup.protocols.merging import merge_study
from penup.protocols.sessions import list_sessions
from penup.protocols.status import analysed_sessions
from penup.protocols.study import open_study


def stop_at(trial):
    return {f"answer {trial}": [(0.1, ESCAPE)], "stop": [(0.1, ESCAPE)]}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".locks" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def trial_counts(study):
    return {s.participant: len(s.trials()) for s in list_sessions(study, "data")}


def refusal(study, other):
    """Why a merge is refused, once sure that it changed neither copy."""
    before = contents(study.folder), contents(other.folder)
    with pytest.raises(UserError) as refused:
        merge_study(study, other)
    assert (contents(study.folder), contents(other.folder)) == before
    return str(refused.value)


@pytest.fixture
def copy(tmp_path):
    return lambda study: open_study(shutil.copytree(study.folder, tmp_path / "clé USB" / "étude"))


@pytest.mark.parametrize("orders", [2, 4, 6])
def test_computers_share_no_slot_and_each_is_counterbalanced(orders):
    shares = [list(islice(computer_slots(n, orders), 50 * orders)) for n in range(1, 27)]
    assert shares[0] == list(range(50 * orders))
    assert len({slot for share in shares for slot in share}) == 26 * 50 * orders
    for share in shares:
        assert set(Counter(slot % orders for slot in share[: 2 * orders]).values()) == {2}
    assert {share[0] % orders for share in shares[:orders]} == set(range(orders))


def test_a_copy_runs_nobody_until_it_has_its_own_number(
    study, copy, sit, penup, monkeypatch, tmp_path
):
    install(monkeypatch, tmp_path, FakeDisplay())
    assert penup("computer", study.folder, 1).status == 0
    other = copy(study)
    with pytest.raises(UserError, match="no number of its own"):
        sit(other)
    assert "Number 1 belongs" in penup("computer", other.folder, 1).err
    assert penup("computer", other.folder, 2).status == 0
    for one, name in ((study, "A01"), (other, "B01")):
        sit(one, stop_at(1), participant=name)
    assert merge_study(study, other).warnings == []
    assert len({session.record.order for session in list_sessions(study, "data")}) == 2


def test_the_same_path_on_another_computer_is_another_copy(study, monkeypatch, tmp_path):
    set_computer(study, 1)
    install(monkeypatch, tmp_path, FakeDisplay(script=stop_at(1)))
    with pytest.raises(UserError, match="no number of its own"):
        run_session(study, "01")
    set_computer(study, 1, take_over=True)
    assert run_session(study, "01").state == "stopped"


def test_a_merge_tells_of_other_computers_and_of_a_number_used_twice(study, copy):
    set_computer(other := copy(study), 1)
    merge_study(study, other)
    assert "no number of its own" in computer_note(study)
    set_computer(study, 2)
    set_computer(other, 2)
    assert "Two copies have been computer 2" in merge_study(study, other).warnings[0]


def test_merging_adds_updates_and_then_changes_nothing(study, copy, sit, penup):
    other = copy(study)
    sit(study, stop_at(2), participant="01")
    sit(other, stop_at(4), participant="02")
    stale = open_study(shutil.copytree(other.folder, other.folder.with_name("stale")))
    merged = penup("merge", study.folder, other.folder)
    assert (merged.status, "Added: 02." in merged.out, "same slot" in merged.err) == (0, True, True)
    (notes := study.folder / "data" / "sub-02" / "notes.txt").write_text("sneezed", "utf-8")
    with (study.folder / "data" / "sub-02" / "trials.csv").open("ab") as stream:
        stream.write(b"02,hum\0\0")  # the copy was taken in the middle of a row
    sit(other, participant="02", resume=True)
    theirs = contents(other.folder)
    assert merge_study(study, other).updated == ["02"]
    assert (trial_counts(study), notes.read_text("utf-8")) == ({"01": 1, "02": 12}, "sneezed")
    ours = contents(study.folder)
    for again in (other, stale):
        assert merge_study(study.folder, str(again.folder)).unchanged == ["02"]
    assert (contents(study.folder), contents(other.folder)) == (ours, theirs)


def test_two_people_under_one_id_are_refused_until_one_is_renamed(study, copy, sit):
    other = copy(study)
    sit(study, stop_at(2), participant="01")
    sit(other, stop_at(2), participant="00")
    sit(other, stop_at(3), participant="1")
    assert "second to an ID that nobody has, such as sub-1-2" in refusal(study, other)
    (other.folder / "data" / "sub-1").rename(other.folder / "data" / "sub-B01")
    assert merge_study(study, other).added == ["00", "B01"]
    (other.folder / "data" / "sub-B01").rename(other.folder / "data" / "sub-1")
    assert "rename the first to sub-B01" in refusal(other, study)
    exclude(other, "1", "asleep")
    assert merge_study(study, other).unchanged == ["00", "B01"]
    assert (trial_counts(study), read_exclusions(study)) == (
        {"00": 1, "01": 1, "B01": 2},
        {"B01": "asleep"},
    )
    assert len(analysed_sessions(study)) == 2


def test_a_session_resumed_on_both_computers_is_refused(study, copy, sit):
    sit(study, stop_at(2))
    other = copy(study)
    sit(study, stop_at(4), resume=True)
    sit(other, {"answer 2": [(0.3, "q")]}, resume=True)
    assert "resumed on both computers" in refusal(study, other)


def test_exclusions_arrive_with_their_own_columns_and_overwrite_nothing(study, copy, sit):
    for name in ("01", "02"):
        sit(study, stop_at(1), participant=name)
    other = copy(study)
    study.exclusions_file.write_text("participant,reason,by\n01,ill,AB\n", "utf-8")
    other.exclusions_file.write_text("Participant;Reason;date\n1;left;3 May\n2;late;\n", "utf-8")
    assert merge_study(study, other).excluded == ["02"]
    rows = exclusion_table(study).fillna("").to_numpy().tolist()
    assert rows == [["01", "ill", "AB", "3 May"], ["02", "late", "", ""]]
    written = study.exclusions_file.stat().st_mtime_ns
    assert merge_study(study, other).excluded == []
    assert study.exclusions_file.stat().st_mtime_ns == written


def test_another_design_a_freeze_or_a_damaged_table_is_refused(study, copy, sit, edit_protocol):
    other = copy(study)
    assert "named twice" in refusal(study, study)
    freeze(other)
    sit(other, stop_at(3))
    assert "ran under a freeze" in refusal(study, other)
    freeze(study)
    trials = other.folder / "data" / "sub-01" / "trials.csv"
    trials.write_bytes(trials.read_bytes().replace(b"correct", b"right"))
    assert "trials.csv" in refusal(study, other)
    assert "seed is 77 there" in refusal(study, edit_protocol(other, seed=77))


def test_a_copy_still_runs_after_a_merge_from_one_in_french(study, copy, sit, edit_protocol):
    other = edit_protocol(copy(study), session={"language": "fr"})
    sit(other, stop_at(1), participant="00")
    sit(study, stop_at(1), participant="01")
    assert any("session.language" in warning for warning in merge_study(study, other).warnings)
    assert sit(study, stop_at(1), participant="02")[0].state == "stopped"


@pytest.fixture
def drive(tmp_path):
    (tmp_path / "disque é").mkdir()
    return tmp_path / "disque é"


def test_a_session_is_backed_up_when_it_ends_or_else_after_the_next(study, sit, drive):
    ports = {"backup_folder": str(drive)}
    assert not any("backup" in w for w in sit(study, stop_at(3), ports=ports)[0].warnings)
    (kept,) = drive.iterdir()
    assert contents(kept) == contents(study.folder)
    unplugged = drive.rename(drive.with_name("unplugged"))
    outcome, _ = sit(study, resume=True, ports=ports)
    assert outcome.complete
    assert any("The backup failed" in warning for warning in outcome.warnings)
    unplugged.rename(drive)
    sit(study, stop_at(1), participant="02", ports=ports)
    assert contents(kept) == contents(study.folder)
    assert trial_counts(open_study(kept)) == {"01": 12, "02": 0}


def test_damage_to_a_session_never_reaches_its_backup(study, sit, drive, penup):
    sit(study, stop_at(5))
    assert penup("backup", study.folder, "--to", drive).status == 0
    trials = study.folder / "data" / "sub-01" / "trials.csv"
    trials.write_bytes(b"".join(trials.read_bytes().splitlines(keepends=True)[:2]))
    assert "kept whole" in penup("backup", study.folder).err
    (earlier,) = drive.glob("*-until-*")
    assert merge_study(study, earlier).updated == ["01"]
    assert trial_counts(study) == {"01": 4}


def test_a_copy_that_reads_back_wrong_is_not_kept(study, sit, drive, monkeypatch):
    sit(study, stop_at(1))
    save_machine(replace(read_machine(), backup_folder=str(drive)))
    monkeypatch.setattr("penup.files.atomic.flush_to_disk", lambda fd: os.ftruncate(fd, 3))
    backup = back_up(study)
    assert (backup.folder, "differs" in backup.warnings[0], contents(drive)) == (None, True, {})


def test_a_backup_folder_must_exist_outside_the_study(study, penup, tmp_path):
    for options in ([], ["--to", tmp_path / "absent"], ["--to", study.folder / "texts"]):
        assert penup("backup", study.folder, *options).status == 2
    assert read_machine().backup_folder == ""


def test_a_study_of_format_1_is_merged_and_backed_up_byte_for_byte(tmp_path, drive, penup):
    stored = Path(__file__).parents[2] / "stored" / "format-1" / "study"
    study = open_study(shutil.copytree(stored, tmp_path / "old"))
    shutil.rmtree(study.folder / "data")
    study.exclusions_file.unlink(missing_ok=True)
    merge_study(study, other := shutil.copytree(stored, tmp_path / "other"))
    assert read_exclusions(study) == read_exclusions(other)
    assert penup("backup", study.folder, "--to", drive).status == 0
    (kept,) = drive.iterdir()
    assert contents(kept / "data") == contents(stored / "data") != {}
