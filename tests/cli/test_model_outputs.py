import numpy as np
import pytest

from penup.stimuli.corpus_file import write_corpus
from penup.stimuli.synthetic import writers_corpus


@pytest.fixture
def corpora(tmp_path):
    for seed, name in enumerate(("one.csv", "two.csv")):
        write_corpus(tmp_path / name, writers_corpus(1, 2, np.random.default_rng(seed)))
    return tmp_path / "one.csv", tmp_path / "two.csv"


def test_answers_replace_only_answers(corpora, penup, tmp_path):
    one, two = corpora
    before, read = two.read_bytes(), ("model", "read", one, "--train", one, "--out")
    assert penup(*read, two).status == 2
    assert two.read_bytes() == before
    assert "End the name in .csv" in penup(*read, tmp_path / "answers.xlsx").err
    assert [penup(*read, tmp_path / "answers.csv").status for _ in range(2)] == [0, 0]


def test_learning_anew_does_not_drop_what_a_model_has_learned(corpora, penup, tmp_path):
    one, two = corpora
    model = tmp_path / "model.json"
    assert [penup("model", "learn", one, "--out", model).status for _ in range(2)] == [0, 0]
    assert "44 sample(s) that would be lost" in penup("model", "learn", two, "--out", model).err
    assert "88 samples" in penup("model", "learn", two, "--model", model, "--out", model).out
