from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bap_samples import halves

from penup.stimuli.corpus_file import points_of, read_corpus, write_corpus

READ = ("model", "read", "test.csv", "--train", "train.csv", "--out", "answers.csv")
FIRST = "synthetic-01"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, corpus in zip(("train.csv", "test.csv"), halves(), strict=True):
        write_corpus(Path(name), corpus)


def test_read_gives_an_answer_and_a_posterior_for_each_trace(penup):
    done = penup(*READ, "--figure", "confusion.png")
    answers, test = pd.read_csv("answers.csv"), halves()[1]
    assert "synthetic handwriting" in done.out
    assert list(answers) == ["sample", "answer", *(f"p_{letter}" for letter in "aegmsz")]
    assert list(answers["sample"]) == list(test.sample)
    assert np.mean(answers["answer"] == test.letter) > 0.9
    assert answers.filter(like="p_").sum(axis=1).to_numpy() == pytest.approx(1)
    assert Path("confusion.png").exists()


def test_rows_with_the_pen_up_and_labels_cannot_change_the_answers(penup):
    points = points_of(halves()[1])
    hidden = points.groupby("sample", observed=True).cumcount().between(20, 44)
    points.assign(pen_down=~hidden * 1).to_csv("test.csv", index=False)
    penup(*READ)
    honest = Path("answers.csv").read_bytes()
    points.loc[hidden, ["x", "y"]] = 1e4
    points.assign(pen_down=~hidden * 1, letter="", writer="").to_csv("test.csv", index=False)
    assert penup(*READ).status == 0
    assert Path("answers.csv").read_bytes() == honest


def test_a_saved_model_stands_in_for_the_corpus_and_learns_more(penup):
    penup(*READ, "--no-simulation")
    penup("model", "learn", "train.csv", "--out", "m.json")
    penup("model", "read", "test.csv", "--model", "m.json", "--out", "b.csv", "--no-simulation")
    assert Path("b.csv").read_bytes() == Path("answers.csv").read_bytes()
    assert (
        "180 samples"
        in penup("model", "learn", "test.csv", "--model", "m.json", "--out", "m.json").out
    )
    again = ("model", "read", "test.csv", "--model", "m.json", "--out", "b.csv")
    assert "had not learned them: 90" in penup(*again).out
    assert "flatters" in penup(*again, "--keep-overlap").err


@pytest.mark.parametrize(("letter", "columns"), [("known", 3), ("hidden", 3), ("sought", 18)])
def test_writer(penup, letter, columns):
    assert penup("model", "writer", *READ[2:], "--letter", letter, "--figure", "w.svg").status == 0
    assert pd.read_csv("answers.csv").shape == (90, 2 + columns)


@pytest.mark.parametrize(
    "task",
    [
        ("write", "a", "--train", "train.csv", "--writer", FIRST),
        ("copy", "test.csv"),
        ("copy-letter", "test.csv", "--train", "train.csv", "--writer", FIRST),
    ],
)
def test_exported_accelerations_draw_the_letter(penup, task):
    assert penup("model", *task, "--out", "drawn here").status == 0
    commands = pd.read_csv("drawn here/commands-arm-acceleration.csv")
    x, y = commands.loc[0, ["x_cm", "y_cm"]]
    elbow = np.arccos((x**2 + y**2 - 25**2 - 35**2) / (2 * 25 * 35))
    shoulder = np.arctan2(y, x) - np.arctan2(35 * np.sin(elbow), 25 + 35 * np.cos(elbow))
    angles = [shoulder, elbow] + commands.filter(like="rad").cumsum().cumsum().to_numpy() * 1e-6
    pen = 25 * np.exp(1j * angles[:, 0]) + 35 * np.exp(1j * angles.sum(axis=1))
    strays = np.abs(pen - commands["x_cm"] - 1j * commands["y_cm"]).max()
    assert strays < 0.01 * np.ptp(commands["y_cm"])
    assert read_corpus(Path("drawn here/drawn.csv")).synthetic.all()
    assert Path("drawn here/drawn.png").exists()


def test_trial(penup):
    done = penup("model", "trial", *READ[2:5], "--gap", 0.2, 0.45, "--out", "trial.png")
    assert "Most probable" in done.out
    assert Path("trial.png").exists()


def test_replicate_and_sweep(penup):
    done = penup("model", "replicate", "train.csv", "--out", "found")
    assert all(text in done.out for text in ("93.36", "49.68", "Confusions", "It has 3 writers"))
    assert len(list(Path("found").glob("confusion-*.csv"))) == 8
    assert penup("model", "sweep", "train.csv", "--vary", "gap_edges=false").status == 0
    assert list(pd.read_csv("sweep/sweep.csv")["choice"]) == ["baseline", "gap_edges"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*READ[1:], "--observer", "nobody"), "no observer 'nobody'"),
        ((*READ[1:], "--set", "gap_edges"), "NAME=VALUE"),
        ((*READ[1:], "--figure", "a.bmp"), "must end in"),
        ((*READ[1:-1], "train.csv"), "is an input"),
        (("read", "absent.csv", *READ[3:]), "no such file"),
        (("learn", "train.csv", "--out", "m.pkl"), "must end in .json"),
        (("write", "a", "--train", "train.csv", "--out", "o"), "--writer"),
        (("copy", "test.csv", "--out", "o", "--size-cm", 80), "reach"),
        (("copy", "test.csv", "--out", "o", "--size-cm", "nan"), "Nothing can be drawn"),
        (("copy", "test.csv", "--out", "o", "--sample", "x"), "no sample 'x'"),
        (("trial", *READ[2:5], "--out", "t.png", "--gap", 0.5, 0.2), "must rise"),
        (("sweep", "train.csv", "--vary", "observer=nobody"), "no observer 'nobody'"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(penup, arguments, message):
    done = penup("model", *arguments)
    assert done.status == 2
    assert message in done.err
    assert sorted(path.name for path in Path().iterdir()) == ["test.csv", "train.csv"]
