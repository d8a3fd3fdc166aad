from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from penup.analysis.corpus_report import inspect_corpus
from penup.analysis.report.corpus_figures import speed_profile
from penup.stimuli.alphabet import alphabet
from penup.stimuli.corpus_file import write_corpus
from penup.stimuli.synthetic import writers_corpus
from penup.stimuli.trajectory import Corpus, Trajectory


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_other_scripts_import_and_show_with_what_the_protocol_cannot_use(tmp_path, penup):
    traces = {"あ": "1121", "$ch$": "1111", "é": "1111", "": "1111", "point": "1"}
    rows = [
        f"{letter};{stroke};{n};{n * n}"
        for letter, strokes in traces.items()
        for n, stroke in enumerate(strokes)
    ]
    (tmp_path / "é 1.csv").write_text("\n".join(["Zeichen;stroke;x;y", *rows]), "utf-8")
    options = ("--column", "letter=Zeichen", "--y-down", "--writer", "=me")
    imported = penup("corpus", "import", "é 1.csv", "--out", "c.csv", *options)
    shown = penup("corpus", "show", "c.csv")
    for outcome in (imported, shown):
        assert outcome.status == 0
        assert "modelled with the two-thirds power law, not measured, in 5 traces" in outcome.out
        for reason in ("of several strokes", "with no label", "of a single point"):
            assert f"cannot use 1 trace {reason}" in outcome.out
        assert "cannot use 2 traces whose label is a capital or a word" in outcome.out
    assert "\n'=me," in (tmp_path / "c-report/counts.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--column", "t"), "needs a name and a title"),
        (("--column", "Zeit=t"), "penup has no column 'zeit'"),
        (("--column", "t=Zeit"), "no column named zeit"),
        (("--time-unit", "minutes"), "Use one of s, ms"),
        (("--rate", "0"), "no pen's rate"),
        (("--format", "pdf"), "Use one of table, inkml"),
        (("--pattern", "{name}"), "must have {letter}"),
        (("--pattern", "{writer}_{letter}"), "a.csv does not match"),
        (("--out", "c.xlsx"), "must end in .csv"),
        (("absent.svc",), "absent.svc: no such file"),
    ],
)
def test_bad_options(tmp_path, penup, options, message):
    (tmp_path / "a.csv").write_text("x,y\n0,1\n0,0\n", "utf-8")
    outcome = penup("corpus", "import", "a.csv", "--out", "c.csv", *options)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err
    assert not (tmp_path / "c.csv").exists()


def test_show_counts_draws_and_warns(tmp_path, penup):
    corpus = writers_corpus(2, 3, np.random.default_rng(0))
    traces = [replace(one, t=one.t * 5) if one.letter == "m" else one for one in corpus]
    traces[0] = replace(traces[0], letter="m")
    write_corpus(tmp_path / "c.csv", Corpus.of(traces))
    outcome = penup("corpus", "show", "c.csv", "--letter", "a", "--letter", "m", "--out", "r")
    assert "Synthetic" in outcome.out
    assert "looks like a" in outcome.out
    assert "Duration alone names" in outcome.err
    assert pd.read_csv("r/counts.csv", index_col=0).to_numpy().tolist() == [[2, 4], [3, 3]]
    assert pd.read_csv("r/suspects.csv")["sample"][0] == traces[0].sample
    assert {path.stem for path in tmp_path.glob("r/*.png")} == {"sheet", "speed", "suspects"}
    assert "has no letter 'ж'" in penup("corpus", "show", "c.csv", "--letter", "ж").err


def test_show_replaces_only_its_own_files(tmp_path, penup):
    text = "sample,x,y\n1,0,1\n1,0,0\n"
    (tmp_path / "samples.csv").write_text(text, "utf-8")
    assert penup("corpus", "show", "samples.csv", "--out", ".").status == 2
    assert (tmp_path / "samples.csv").read_text("utf-8") == text
    assert [penup("corpus", "show", "samples.csv").status for _ in range(2)] == [0, 0]


def test_speed_is_in_letter_sizes_a_second():
    t = np.linspace(0, 0.5, 400)
    circle = Trajectory(t, 7 * np.cos(4 * np.pi * t), 7 * np.sin(4 * np.pi * t))
    np.testing.assert_allclose(speed_profile(circle), np.pi / 0.5, rtol=0.01)


def test_one_trace_a_letter_says_nothing_of_what_size_gives_away(tmp_path):
    write_corpus(tmp_path / "a.csv", alphabet())
    assert inspect_corpus(tmp_path / "a.csv").warnings == []


def test_a_file_that_is_read_twice_is_warned_of_once(penup, tmp_path, caplog):
    write_corpus(corpus := tmp_path / "c.csv", replace(alphabet(), y=-alphabet().y))
    for _ in range(2):
        caplog.clear()
        assert (
            penup("model", "read", corpus, "--train", corpus, "--out", tmp_path / "a.csv").status
            == 0
        )
        assert caplog.text.count("look upside down") == 1
