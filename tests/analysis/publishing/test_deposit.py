import hashlib
import json
import re
import shutil
import subprocess
import sysconfig
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fake_lab import FakeDisplay, install, quick_protocol
from stored_studies import edit_json, format_1_study

from penup.analysis.bids import export_bids
from penup.analysis.dataset import study_dataset, with_gains, with_twins
from penup.analysis.freezing import freeze_study
from penup.analysis.manuscript.conduct import exclusion_sentences
from penup.analysis.results.assemble import all_results
from penup.analysis.sharing.deposit import DepositRecord, checksums
from penup.analysis.sharing.origins import corpus_origin
from penup.analysis.sharing.reading import deposit_dataset
from penup.experiment.session import run_session
from penup.files.errors import UserError
from penup.model.simulate import simulate_study
from penup.protocols.new_study import create_study
from penup.protocols.own_code import trust
from penup.protocols.study import snapshot
from penup.stimuli.corpus_file import read_corpus, write_corpus
from penup.stimuli.importing import import_files

OBSERVER = """
from pathlib import Path
from penup.model.observers import train_observer

Path(__file__).with_name("ran").touch()

def make(corpus, settings):
    return train_observer(corpus, settings.model_copy(update={"observer": "bridge"}))
"""


def validate(folder):
    validator = shutil.which("bids-validator-deno", path=sysconfig.get_path("scripts"))
    if validator is None:
        pytest.skip("bids-validator-deno is not installed")
    done = subprocess.run([validator, str(folder)], capture_output=True, check=False)
    assert done.returncode == 0, done.stdout.decode(errors="replace")


def key_of(study):
    key = pd.read_csv(study.folder / "bids-key.csv", dtype=str)
    return dict(zip(key["participant"], key["participant_id"], strict=True))


def events_of(folder, label):
    return pd.read_csv(next((folder / label / "beh").iterdir()), sep="\t")


@pytest.fixture
def run_three(monkeypatch, tmp_path):
    def run(study):
        for name in ("lab01", "lab02", "lab03"):
            install(monkeypatch, tmp_path, FakeDisplay())
            run_session(study, name)

    return run


def keep_trials(study, participant, count):
    path = study.folder / "data" / f"sub-{participant}" / "trials.csv"
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[: count + 1]))


def test_a_rich_design_is_described_valid_and_analysed_alike(small_study, penup, tmp_path):
    study = small_study(
        stimuli={"duration_s": [0.4, 0.8]},
        design={"trials_per_letter": 3, "catch_trials": 2, "groups": ["young", "old"]},
        titration={"trials": 8},
        session={"confidence_levels": 3},
        analysis={"between": ["group"], "covariates": ["age"]},
        exclusion={"least_accuracy": 0},
        sample={"participants": 12, "looks": [8]},
    )
    checksum, out = freeze_study(study).checksum, tmp_path / "bids"
    assert penup("simulate", study.folder, "--participants", 8, "--task-lapse", 0.03).status == 0
    assert penup("export", study.folder, "--bids", out).status == 0

    for name in ("README", "dataset_description.json"):
        assert "SIMULATED" in (out / name).read_text(encoding="utf-8")
    events = events_of(out, key_of(study)["sim02"])
    stored = pd.read_csv(study.folder / "simulated" / "sub-sim02" / "trials.csv")
    same = ["role", "item", "response", "correct", "distortion", "confidence"]
    pd.testing.assert_frame_equal(events[same], stored[same], check_dtype=False)
    assert events["duration_level"].equals(stored["duration"])
    assert events["duration"].equals(stored["duration_s"])
    assert (events["role"] == "catch").sum() == 4
    people = pd.read_csv(out / "participants.tsv", sep="\t")
    assert set(people["group"]) == {"young", "old"}
    for name, table in (("task-reading_events", events), ("participants", people.iloc[:, 1:])):
        dictionary = json.loads((out / f"{name}.json").read_bytes())
        for column, cells in table.items():
            assert dictionary[column]["Description"]
            assert set(cells.dropna()) <= set(dictionary[column].get("Levels", cells))
    assert hashlib.sha256((out / "sourcedata/frozen.json").read_bytes()).hexdigest() == checksum

    ours = all_results(with_twins(with_gains(study_dataset(snapshot(study)))))
    theirs = all_results(deposit_dataset(out))
    assert (theirs.verdict, theirs.freeze_checksum) == (ours.verdict, checksum)
    assert theirs.primary.alpha == ours.primary.alpha < 0.05
    assert theirs.deviations == ours.deviations == []
    for results in (ours, theirs):
        assert "planned interim look, at 8 of 12" in results.verdict_text[-1]
        assert "look" not in " ".join(results.cautions)
    assert [s.estimate for s in theirs.steps] == pytest.approx(
        [s.estimate for s in ours.steps], abs=0.02
    )
    for source in ("simulated", "model"):
        own, again = (r.by_source[source] for r in (ours, theirs))
        assert again.n_trials == own.n_trials == 8 * 72
        means = [[cell["mean"] for cell in r.cells["accuracy"]] for r in (own, again)]
        assert means[0] == pytest.approx(means[1])
    validate(out)


def test_whoever_stopped_is_shared_only_by_choice(small_study, run_three, penup, tmp_path):
    study = small_study()
    run_three(study)
    keep_trials(study, "lab01", 4)
    keep_trials(study, "lab02", 11)
    done = penup("export", study.folder, "--bids", tmp_path / "a")
    assert [p.name for p in (tmp_path / "a").glob("sub-*")] == [key_of(study)["lab03"]]
    for text in (done.out, (tmp_path / "a" / "README").read_text(encoding="utf-8")):
        assert "may have withdrawn: 2 participants" in text
        assert "own analysis counts 1 of them" in text
    shared = deposit_dataset(tmp_path / "a")
    assert "lacks 1 participant" in " ".join(shared.irregularities)
    told = " ".join(exclusion_sentences(shared, shared.contents.account))
    assert "2 participants who stopped early. Among the others, we excluded" in told

    first = key_of(study)
    shutil.rmtree(study.report_folder, ignore_errors=True)
    penup("export", study.folder, "--bids", tmp_path / "b", "--include-stopped")
    key = key_of(study)
    assert key["lab03"] == first["lab03"]
    assert all(re.fullmatch("sub-[a-z]{6}", label) for label in key.values())
    included = [list(events_of(tmp_path / "b", key[f"lab0{n}"])["included"]) for n in (1, 2, 3)]
    assert included == [[0] * 4, [1] * 11, [1] * 12]
    assert "by the authors' choice" in (tmp_path / "b" / "README").read_text(encoding="utf-8")
    assert len(deposit_dataset(tmp_path / "b").of("human")) == 23


def test_the_labels_and_the_key_of_an_earlier_release_survive(tmp_path):
    study = format_1_study(tmp_path)
    old = study.report_folder / "bids-key.csv"
    old.parent.mkdir()
    old.write_bytes(b"participant,participant_id\n01,sub-02\ngone,sub-01\n")
    export_bids(study, tmp_path / "bids", include_stopped=True)
    assert old.read_bytes() == b"participant,participant_id\n01,sub-02\ngone,sub-01\n"
    key = key_of(study)
    assert (key["01"], key["gone"], len(key["02"])) == ("sub-02", "sub-01", 10)
    deposit = deposit_dataset(tmp_path / "bids")
    assert deposit.freeze_checksum.startswith("dba94bc8")
    assert deposit.changes == study_dataset(study).changes


def test_nothing_that_identifies_leaves_and_no_code_runs(small_study, run_three, penup, tmp_path):
    bundled = small_study()
    corpus = read_corpus(bundled.training_corpus_file)
    names = {
        n: np.array([f"private{v[9:]}" for v in getattr(corpus, n)], object)
        for n in ("writer", "sample")
    }
    write_corpus(tmp_path / "own.csv", replace(corpus, **names))
    code = tmp_path / "private" / "own.py"
    code.parent.mkdir()
    code.write_text(OBSERVER, encoding="utf-8")
    protocol = quick_protocol(
        model={"observer": f"{code}:make"},
        questions={"born": {"text": "In which year were you born?"}},
    )
    study, _ = create_study(tmp_path / "study", protocol, tmp_path / "own.csv")
    with study.protocol_file.open("a", encoding="utf-8") as file:
        file.write("# private remark\n")
    run_three(study)
    replies = {"age": 93, "handedness": "left", "vision": "private eye trouble", "cursive": "yes"}
    extra = {"demographics": replies, "answers": {"born": 19339}, "host": "private-pc"}
    edit_json(study.folder / "data/sub-lab03/session.json", lambda record: record.update(extra))
    trust(study)
    freeze_study(study)
    penup("exclude", study.folder, "--participant", "lab01", "--reason", "private reason")

    for out, options in ((tmp_path / "a", []), (tmp_path / "b", ["--include-handwriting"])):
        assert penup("export", study.folder, "--bids", out, *options).status == 0
        for path in filter(lambda path: path.is_file(), out.rglob("*")):
            content = path.name + path.read_text(encoding="utf-8")
            found = re.search(r"private|lab0\d|\d{4}-\d\d-\d\d|(?<![\w.])(93|19339)\b", content)
            assert not found, (path, found)
        assert bool(list(out.rglob("trajectories.csv"))) == bool(options)
    people = pd.read_csv(out / "participants.tsv", sep="\t", index_col=0)
    assert list(people.loc[key_of(study)["lab03"], ["age", "handedness"]]) == [89, "left"]
    readme = (out / "README").read_text(encoding="utf-8")
    assert "only after 3 sessions had been run" in readme
    assert "regist" not in readme

    code.with_name("ran").unlink()
    done = penup("analyze", tmp_path / "a", "--out", tmp_path / "again")
    assert (done.status, code.with_name("ran").exists()) == (0, False)
    assert "not a preregistration" in done.err


def test_any_change_to_a_deposit_is_noticed(small_study, tmp_path):
    study = small_study()
    freeze_study(study)
    simulate_study(study, 2)
    export_bids(study, original := tmp_path / "bids")
    events = next(original.glob("sub-*/beh/*.tsv")).relative_to(original)

    def altered(name, old, new, reseal=False):
        folder = shutil.copytree(original, tmp_path / f"copy{len(list(tmp_path.iterdir()))}")
        content = (folder / name).read_bytes()
        assert old in content
        (folder / name).write_bytes(content.replace(old, new))
        if reseal:
            contents = DepositRecord.read(folder / "sourcedata/deposit.json").contents
            contents.files = checksums(folder)
            DepositRecord.of(contents).write(folder / "sourcedata/deposit.json")
        return folder

    alpha = ("sourcedata/protocol.toml", b"alpha = 0.05", b"alpha = 0.1")
    for change, message in (
        ((events, b"\tmotor\t", b"\tcontrol\t"), "events.tsv has changed"),
        (alpha, "protocol.toml has changed"),
        (("sourcedata/deposit.json", b'"began": 2', b'"began": 3'), "deposit.json has changed"),
        (("sourcedata/frozen.json", b'"alpha": 0.05', b'"alpha": 0.1', True), "what was frozen"),
        (("sourcedata/study/texts/en/consent.txt", b"a", b"e", True), "what was frozen"),
    ):
        with pytest.raises(UserError, match=message):
            deposit_dataset(altered(*change))
    resealed = deposit_dataset(altered(*alpha, reseal=True))
    assert resealed.changes == ["analysis.alpha was 0.05 and is now 0.1"]
    assert len(deposit_dataset(altered(events, b"\n", b"\r\n")).of("simulated")) == 24
    assert deposit_dataset(altered("README", b"SIMULATED", b"Ours: SIMULATED")).simulated
    (original / events).unlink()
    with pytest.raises(UserError, match="is missing"):
        deposit_dataset(original)


def test_export_overwrites_nothing(small_study, penup):
    study = small_study()
    for target in (study.folder, study.folder / "data"):
        done = penup("export", study.folder, "--bids", target)
        assert (done.status, "Choose a" in done.err) == (2, True)
    assert not (study.folder / "data").exists()


def test_only_a_whole_public_set_is_known_to_be_free(shared, tmp_path):
    import_files(sorted((shared / "data/formats/unipen").iterdir()), tmp_path / "uji.csv")
    corpus = read_corpus(tmp_path / "uji.csv")
    assert corpus_origin(corpus) == "uji"
    assert corpus_origin(corpus.select(range(100))) is None
    assert corpus_origin(replace(corpus, writer=corpus.writer + " Smith")) is None
