import json
import re
import shutil
import subprocess
import sysconfig

import pandas as pd
import pytest


def validate(folder):
    validator = shutil.which("bids-validator-deno", path=sysconfig.get_path("scripts"))
    if validator is None:
        pytest.skip("bids-validator-deno is not installed")
    done = subprocess.run([validator, str(folder)], capture_output=True, check=False)
    assert done.returncode == 0, done.stdout.decode(errors="replace")


def test_simulated_participants_export_labelled_and_valid(short_study, penup, tmp_path):
    penup("simulate", short_study.folder, "--participants", 2)
    assert penup("export", short_study.folder, "--bids", tmp_path / "bids").status == 0
    for name in ("README", "dataset_description.json"):
        assert "SIMULATED" in (tmp_path / "bids" / name).read_text(encoding="utf-8")
    events = pd.read_csv(next((tmp_path / "bids").glob("sub-02/beh/*.tsv")), sep="\t")
    stored = pd.read_csv(short_study.folder / "simulated" / "sub-sim02" / "trials.csv")
    assert events[["item", "response", "correct"]].equals(stored[["item", "response", "correct"]])
    dictionary = json.loads((tmp_path / "bids" / "task-reading_events.json").read_bytes())
    assert all(dictionary[column]["Description"] for column in events)
    validate(tmp_path / "bids")


def test_nothing_that_identifies_leaves_the_study(short_study, penup, tmp_path):
    folder = short_study.folder
    with short_study.protocol_file.open("a", encoding="utf-8") as protocol:
        protocol.write("# private remark\n")
    penup("simulate", folder, "--participants", 3)
    shutil.move(folder / "simulated", folder / "data")
    path = folder / "data" / "sub-sim03" / "session.json"
    replies = {"age": 93, "handedness": "left", "vision": None, "cursive": "yes"}
    extra = {"demographics": replies, "started": "2031-05-06T10:00", "host": "private-pc"}
    path.write_text(json.dumps(json.loads(path.read_bytes()) | extra), encoding="utf-8")
    penup("exclude", folder, "--participant", "sim01", "--reason", "private reason")
    assert penup("export", folder, "--bids", tmp_path / "bids").status == 0
    for exported in filter(lambda path: path.is_file(), (tmp_path / "bids").rglob("*")):
        content = exported.name + exported.read_text(encoding="utf-8")
        assert not re.search(r"private|sim0\d|teacher|\d{4}-\d\d-\d\d", content), exported
    participants = pd.read_csv(tmp_path / "bids" / "participants.tsv", sep="\t")
    assert list(participants["participant_id"]) == ["sub-01", "sub-02"]
    assert list(participants.loc[1, ["age", "handedness"]]) == [89, "left"]
    assert "sim03,sub-02" in (folder / "report" / "bids-key.csv").read_text(encoding="utf-8")
    validate(tmp_path / "bids")


def test_export_overwrites_nothing(short_study, penup):
    penup("simulate", short_study.folder, "--participants", 1)
    for target in (short_study.folder, short_study.folder / "data"):
        assert penup("export", short_study.folder, "--bids", target).status == 2
    assert not (short_study.folder / "data").exists()
