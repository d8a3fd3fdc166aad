import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from bap_samples import halves

from penup.files.errors import UserError
from penup.model.observers import train_observer
from penup.protocols.model_settings import ModelSettings, with_changes

DOCUMENTED = re.search(
    r"```python\n(# ends\.py.*?)```",
    (Path(__file__).parents[2] / "docs/model.md").read_text(encoding="utf-8"),
    re.DOTALL,
)[1]


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(source, name="ends:Ends"):
        Path("ends.py").write_text(source, encoding="utf-8")
        training, test = halves()
        observer = train_observer(training, ModelSettings(observer=name))
        return observer, observer.log_posterior(test, simulation=True)

    return read


@pytest.mark.parametrize("name", ["ends:Ends", "ends.py:Ends"])
def test_the_documented_observer_works_without_installing(own, name):
    observer, log_p = own(DOCUMENTED, name)
    assert np.exp(log_p).sum(axis=1) == pytest.approx(1)
    assert np.mean(np.array(observer.letters)[log_p.argmax(axis=1)] == halves()[1].letter) > 1 / 3


def answering(expression, letters="corpus.letters"):
    return (
        "import numpy as np\n"
        "class Ends:\n"
        f"    def __init__(self, corpus, settings): self.letters = {letters}\n"
        f"    def log_posterior(self, seen, simulation): return {expression}\n"
    )


def test_an_observer_is_not_told_the_answer(own):
    _, log_p = own(answering("50.0 * (seen.letter[:, None] == np.array(self.letters))"))
    assert np.exp(log_p) == pytest.approx(1 / 6)


def test_an_impossible_letter_gets_a_finite_log(own):
    _, log_p = own(answering("np.tile([0] + [-np.inf] * 5, (len(seen), 1))"))
    assert np.isfinite(log_p).all()
    assert list(np.exp(log_p[0])) == [1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("", "bapp", "no observer 'bapp'. Use one of bap, aligned"),
        ("", "absent_module:train", "no module 'absent_module'"),
        ("", "absent.py:train", "no such file"),
        ("", "ends:Ends", "has no function 'Ends'"),
        ("def Ends(:", "ends:Ends", "SyntaxError.*line 1"),
        ("def Ends(corpus, settings): pass", "ends:Ends", "must return an object"),
        (answering("1 / 0"), "ends:Ends", r"ends\.py, line 4: ZeroDivisionError"),
        (answering("[[0]]"), "ends:Ends", r"shape \(1, 1\)"),
        (answering("np.full((len(seen), 6), np.nan)"), "ends:Ends", "NaN"),
        (answering("0", letters="'ab'"), "ends:Ends", "each letter of the corpus once"),
    ],
)
def test_a_broken_observer_is_named_with_its_fault(own, source, name, message):
    with pytest.raises(UserError, match=message):
        own(source, name)


def test_unfit_training_data_are_refused_and_unlabelled_traces_left_out():
    training, _ = halves()
    some = replace(training, letter=np.where(training.letter == "a", "", training.letter))
    assert train_observer(some, ModelSettings()).letters == tuple("egmsz")
    mixed = replace(training, writer=np.where(training.letter == "a", "w1", training.writer))
    for corpus, message in [
        (training.select(slice(0)), "no trace"),
        (some.select(some.letter == ""), "No training trace has a letter"),
        (mixed, "mix recorded"),
    ]:
        with pytest.raises(UserError, match=message):
            train_observer(corpus, ModelSettings())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"edges": "no"}, "no setting 'edges'"),
        ({"velocity_bins": "6"}, "velocity_bins = 6 must be odd"),
        ({"pseudo_count": "nan"}, "pseudo_count = nan"),
    ],
)
def test_a_wrong_setting_is_named(changes, message):
    with pytest.raises(UserError, match=message):
        with_changes(ModelSettings(), changes)
