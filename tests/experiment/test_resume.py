"""Nothing is lost, and nothing runs that should not."""

import errno
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest

from penup.experiment.store.logs import Log
from penup.experiment.store.storage import Enrolment, create_storage
from penup.files.errors import UserError
from penup.protocols.exclusions import exclude
from penup.protocols.freeze import freeze
from penup.protocols.records.lock import find_lock
from penup.protocols.records.participants import checked_id, session_lock
from penup.protocols.records.session import Setting
from penup.protocols.sessions import list_sessions, shown_frames
from penup.protocols.status import irregularities
from penup.protocols.stimulus_set import ensure_stimuli
from penup.protocols.study import open_study

STOP = {"stop": [(0.1, "y")]}


def stop_at(screen):
    return STOP | {screen: [(0.1, "escape")]}


def record(folder):
    return json.loads((folder / "session.json").read_text("utf-8"))


def edit(study, old, new):
    study.protocol_file.write_text(
        study.protocol_file.read_text("utf-8").replace(old, new), "utf-8"
    )
    return open_study(study.folder)


def test_resume_goes_on_at_the_next_unanswered_trial(study, sit):
    stopped, _ = sit(study, stop_at("answer 9"), participant="P1")
    assert (stopped.state, stopped.trials) == ("stopped", 8)
    before = (stopped.folder / "trials.csv").read_bytes()
    outcome, display = sit(study, participant="p1", resume=True)
    assert display.screens[:5] == ["instructions", "hands", "block 2", "blank", "watch 9"]
    assert (outcome.folder / "trials.csv").read_bytes().startswith(before)
    trials = pd.read_csv(outcome.folder / "trials.csv")
    assert list(trials["trial"]) == list(range(1, 13))
    assert list(trials["sitting"]) == [1] * 8 + [2] * 4
    assert set(trials["participant"]) == {"P1"}
    assert record(outcome.folder)["interruptions"] == [
        {"sitting": 1, "cause": "escape", "torn": {}, "trials_done": 8}
    ]
    again, display = sit(study, participant="P1", resume=True)
    assert again.complete
    assert not display.screens


def test_unfinished_practice_goes_on(study, sit):
    sit(study, stop_at("answer p2"))
    outcome, display = sit(study, resume=True)
    assert "watch p1" not in display.screens
    assert list(pd.read_csv(outcome.folder / "practice.csv")["trial"]) == [1, 2]


@pytest.mark.parametrize("tail", [b"01,human,5,1,con", b"\0" * 90, b"01,hu\0\0\0\0,0,1\n", b"\xc3"])
def test_a_torn_row_moves_into_the_record(study, sit, tail):
    folder = sit(study, stop_at("answer 5"))[0].folder
    for name in ("trials.csv", "frames.csv"):
        with (folder / name).open("ab") as stream:
            stream.write(tail)
    assert sit(study, resume=True)[0].complete
    assert list(pd.read_csv(folder / "trials.csv")["trial"]) == list(range(1, 13))
    assert pd.read_csv(folder / "frames.csv")["frame"].notna().all()
    assert record(folder)["interruptions"][0]["torn"]["trials.csv"] == tail.decode(errors="replace")


@pytest.mark.parametrize(("line_end", "lacking"), [(b"\n", 1), (b"\r\n", 1), (b"\r\n", 2)])
def test_a_last_row_without_its_line_end_keeps_its_answer(study, sit, line_end, lacking):
    path = sit(study, stop_at("answer 5") | {"answer 4": [(0.1, "q")]})[0].folder / "trials.csv"
    path.write_bytes(before := path.read_bytes().replace(b"\n", line_end)[:-lacking])
    outcome, display = sit(study, resume=True)
    assert "watch 4" not in display.screens
    assert path.read_bytes().startswith(before)
    assert list(pd.read_csv(path)["response"]) == list("aaaqaaaaaaaa")
    assert record(outcome.folder)["interruptions"][0]["torn"] == {}


def test_a_study_that_git_gave_windows_line_ends_resumes(study, sit):
    folder = sit(study, stop_at("answer 5"))[0].folder
    for path in study.folder.rglob("*"):
        if path.suffix in (".csv", ".json", ".toml", ".txt"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert sit(study, resume=True)[0].complete
    content = (folder / "trials.csv").read_bytes()
    assert content.count(b"\n") == content.count(b"\r\n") == 13
    (session,) = list_sessions(study, "data")
    assert len(shown_frames(session, session.trials())) == 12
    assert not irregularities([session])


def test_a_format_1_session_resumes_in_its_own_columns(sit, tmp_path):
    stored = Path(__file__).parents[1] / "stored" / "format-1" / "study"
    study = open_study(shutil.copytree(stored, tmp_path / "old"))
    path = study.folder / "data" / "sub-02" / "trials.csv"
    before = path.read_bytes()
    outcome, display = sit(study, {"watch 11": [(0.2, "unfocused")]}, participant="02", resume=True)
    assert (outcome.complete, "focus" in display.screens) == (True, True)
    assert path.read_bytes().startswith(before)
    assert {line.count(b",") for line in path.read_bytes().splitlines()} == {31}
    session = list_sessions(study, "data")[1]
    assert list(session.trials()["trial"]) == list(range(1, 25))
    assert len(shown_frames(session, session.trials())) == 24
    newcomer, display = sit(study, participant="03")
    assert newcomer.trials == 24
    assert "forms" not in display.screens


def test_texts_that_changed_between_sittings_are_on_record(study, sit):
    sit(study, stop_at("answer 5"))
    (study.texts_folder / "en" / "instructions.txt").write_text("Task\n\nBe quick.", "utf-8")
    first, second = record(sit(study, resume=True)[0].folder)["sittings"]
    assert first["checksums"]["texts"] != second["checksums"]["texts"]
    assert "other texts" in irregularities(list_sessions(study, "data"))[0]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace("human,1,", "hu\0an,1,"),
        lambda text: "\n".join(line for line in text.split("\n") if "human,2," not in line),
    ],
)
def test_a_table_changed_by_something_else_is_left_alone(study, sit, damage):
    path = sit(study, stop_at("answer 5"))[0].folder / "trials.csv"
    path.write_bytes(damaged := damage(path.read_text("utf-8")).encode())
    with pytest.raises(UserError, match=r"(?i)trials\.csv.*restore it"):
        sit(study, resume=True)
    assert path.read_bytes() == damaged


def test_a_crash_is_recorded(study, sit):
    with pytest.raises(ZeroDivisionError):
        sit(study, {"watch 4": lambda _: 1 / 0})
    outcome, _ = sit(study, resume=True)
    (interruption,) = record(outcome.folder)["interruptions"]
    assert (interruption["cause"], interruption["trials_done"]) == ("error: ZeroDivisionError", 3)


@pytest.fixture
def fill_disk(monkeypatch):
    def no_room(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    fsync = os.fsync
    return lambda full: monkeypatch.setattr(os, "fsync", no_room if full else fsync)


def test_a_full_disk_can_be_mended_without_losing_the_trial(study, sit, fill_disk):
    script = {"answer 3": lambda _: fill_disk(True), "disk 2": lambda _: fill_disk(False)}
    outcome, display = sit(study, script)
    assert "No space left" in display.pages["disk 1"].body
    assert display.screens.count("watch 3") == 1
    assert list(pd.read_csv(outcome.folder / "trials.csv")["trial"]) == list(range(1, 13))
    assert len(pd.read_csv(outcome.folder / "frames.csv")) == 14 * 24


def test_a_disk_that_stays_full_ends_the_sitting(study, sit, fill_disk):
    with pytest.raises(UserError, match=r"No space left.*--resume"):
        sit(study, {"answer 3": lambda _: fill_disk(True)})
    fill_disk(False)
    assert sit(study, resume=True)[0].trials == 12


@pytest.fixture
def move_folder(monkeypatch):
    """Windows moves no folder with a lock in it, though a network drive can vanish."""
    monkeypatch.setattr("penup.experiment.session.session_lock", lambda *_: nullcontext())
    return lambda source, target: lambda _: source.rename(target) and None


def test_a_study_that_goes_away_and_comes_back_loses_no_trial(study, sit, move_folder):
    here, away = study.folder, study.folder.with_name("away")
    script = {"answer 3": move_folder(here, away), "disk 2": move_folder(away, here)}
    outcome, display = sit(study, script)
    assert "no longer there" in display.pages["disk 1"].body
    assert (outcome.trials, display.screens.count("watch 3")) == (12, 1)


@pytest.mark.parametrize("screen", ["consent", "answer 3"])
def test_a_study_that_stays_away_is_not_made_anew(study, sit, move_folder, tmp_path, screen):
    (drive := tmp_path / "drive").mkdir()
    ports, away = {"backup_folder": str(drive)}, study.folder.with_name("away")
    sit(study, participant="00", ports=ports)
    kept = sorted(drive.rglob("*"))
    with pytest.raises((UserError, FileNotFoundError)):
        sit(study, {screen: move_folder(study.folder, away)}, ports=ports)
    assert (study.folder.exists(), sorted(drive.rglob("*"))) == (False, kept)
    assert sit(away, resume=screen != "consent")[0].complete


@pytest.mark.parametrize(("script", "lost"), [(None, 9), (stop_at("answer 6"), 2)])
def test_trials_that_vanish_from_their_file_are_missed(study, sit, penup, script, lost):
    trials = sit(study, script)[0].folder / "trials.csv"
    whole = trials.read_bytes()
    trials.write_bytes(b"".join(whole.splitlines(keepends=True)[:4]))
    assert "fewer trials on file" in penup("status", study.folder).err
    with pytest.raises(UserError, match=f"lacks {lost} trials"):
        sit(study, resume=True)
    trials.write_bytes(whole)
    assert irregularities(list_sessions(study, "data")) == []
    assert sit(study, resume=True)[0].trials == 12


def test_a_failed_append_leaves_the_file_as_it_was(tmp_path, fill_disk):
    log = Log.create(tmp_path / "log.csv", ["a"])
    fill_disk(True)
    with pytest.raises(OSError, match="No space"):
        log.append([{"a": 1}])
    assert log.path.read_bytes() == b"a\n"


def test_too_little_room_is_found_first(study, sit, monkeypatch):
    usage = shutil.disk_usage(study.folder)._replace(free=100_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(UserError, match=r"0\.1 MB free"):
        sit(study)


def test_an_id_with_data_is_refused_in_any_case(study, sit, penup):
    sit(study, stop_at("hands"), participant="Ab")
    for typed in ("Ab", "aB", "sub-AB"):
        refused = penup("run", study.folder, "--participant", typed, "--windowed")
        assert refused.status == 2
        assert "--resume" in refused.err


def test_resuming_an_unknown_id_starts_nothing(study, sit):
    with pytest.raises(UserError, match="no session of 01"):
        sit(study, resume=True)


@pytest.mark.parametrize(
    "typed", ["", "..", "../x", "a/b", "a\\b", "=1", "a b", "é", "x" * 33, "1."]
)
def test_unsafe_ids_are_refused(typed):
    with pytest.raises(UserError, match="cannot be a participant's ID"):
        checked_id(typed)


def test_a_session_in_use_is_refused(study, sit):
    with session_lock(study, "data", "A"), pytest.raises(UserError, match="Another penup"):
        sit(study, participant="a")


def test_sessions_that_start_together_get_different_slots(study, sit):
    first = record(sit(study, stop_at("hands"))[0].folder)
    stimuli, setting = ensure_stimuli(study), Setting(**{n: first[n] for n in Setting.model_fields})

    def start(name):
        return create_storage(study, stimuli, "pilot", Enrolment(name, seed=1), setting)

    with ThreadPoolExecutor(4) as pool:
        assert sorted(s.record.slot for s in pool.map(start, "abcd")) == [0, 1, 2, 3]


def test_an_excluded_participants_slot_is_taken_next(study, sit):
    sit(study, stop_at("hands"))
    exclude(study, "01", "left")
    with pytest.raises(UserError, match="excluded"):
        sit(study, resume=True)
    assert record(sit(study, participant="02")[0].folder)["slot"] == 0


def test_a_real_session_needs_vsync_but_a_pilot_is_only_marked(study, sit):
    with pytest.raises(UserError, match="no vsync"):
        sit(study, hz=None)
    outcome, _ = sit(study, hz=None, pilot=True)
    assert outcome.folder == study.folder / "pilot" / "sub-01"
    assert record(outcome.folder)["display"]["refresh_hz"] is None
    assert set(pd.read_csv(outcome.folder / "trials.csv")["vsync"]) == {0}
    assert find_lock(study) is None


def test_a_pilot_cannot_go_on_under_another_protocol(study, sit):
    sit(study, stop_at("hands"), pilot=True)
    with pytest.raises(UserError, match=r"session\.deadline_s has changed"):
        sit(edit(study, "deadline_s = 5.0", "deadline_s = 4.0"), pilot=True, resume=True)


def test_a_frozen_study_must_be_as_it_was(study, sit):
    checksum = freeze(study).checksum
    assert record(sit(study)[0].folder)["checksums"]["freeze"] == checksum
    (study.texts_folder / "en" / "debrief.txt").write_text("Bye\n\nThanks.", "utf-8")
    with pytest.raises(UserError, match=r"debrief\.txt"):
        sit(study, participant="02")


def test_without_a_display_or_psychopy_the_remedy_is_given(study, penup, monkeypatch, tmp_path):
    monkeypatch.setenv("PENUP_CONFIG_DIR", str(tmp_path))
    monkeypatch.setattr("penup.experiment.screen.availability.find_spec", lambda _: None)
    commands = [
        ("run", study.folder, "--participant", "01", "--windowed"),
        ("record", "--out", tmp_path / "new.csv", "--writer", "w"),
        ("preview", study.folder),
        ("calibrate",),
        ("check",),
    ]
    for command in commands:
        refused = penup(*command)
        assert (refused.status, '".[lab]"' in refused.err) == (2, True)
    monkeypatch.setattr("penup.experiment.screen.availability.find_spec", lambda _: True)
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.delenv("DISPLAY", raising=False)
    assert "There is no display" in penup("check").err
    assert not (study.folder / "data").exists()


def test_deleting_the_freeze_after_a_session_lifts_nothing(study, sit, penup):
    penup("freeze", study.folder)
    sit(study, stop_at("hands"))
    study.freeze_file.unlink()
    with pytest.raises(UserError, match=r"freeze\.json is missing"):
        sit(study, participant="02")
