"""What `aligned`, `bridge` and `missing` all promise."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penup.model.observers import train_observer
from penup.protocols.model_settings import ModelSettings
from penup.stimuli.alphabet import alphabet
from penup.stimuli.gaps import GapRule, truncate
from penup.stimuli.synthetic import writers_corpus
from penup.stimuli.trajectory import Corpus, Trajectory

NAN = np.nan


@pytest.fixture(scope="module", params=["aligned", "bridge", "missing"])
def settings(request):
    return ModelSettings(observer=request.param)


@pytest.fixture(scope="module")
def observer(settings):
    return train_observer(writers_corpus(3, 6, np.random.default_rng(0)), settings)


@pytest.fixture(scope="module")
def truncated():
    rng = np.random.default_rng(1)
    return truncate(writers_corpus(2, 1, rng), GapRule(), rng)


def posterior(observer, seen, simulation=True):
    logs = observer.log_posterior(seen, simulation=simulation)
    assert logs.shape == (len(seen), len(observer.letters))
    assert np.isfinite(logs).all()
    np.testing.assert_allclose(np.exp(logs).sum(axis=1), 1)
    return np.exp(logs)


def trace(x, y):
    return Trajectory(np.arange(len(x)) / 60, np.array(x, float), np.array(y, float), letter="a")


@pytest.mark.parametrize("simulation", [False, True])
@pytest.mark.parametrize(("size", "pace"), [(1e-6, 40), (3e5, 0.03)])
def test_size_place_and_speed_mean_nothing(observer, truncated, simulation, size, pace):
    t, x, y = truncated.t, truncated.x, truncated.y
    moved = replace(truncated, t=pace * t + 1000, x=size * (x - 70), y=size * (y + 9))
    np.testing.assert_allclose(
        posterior(observer, moved, simulation),
        posterior(observer, truncated, simulation),
        atol=1e-3,
    )


def test_an_answer_depends_on_neither_labels_nor_the_other_trials(observer, truncated):
    picked = np.random.default_rng(2).integers(len(truncated), size=1200)
    blank = np.full(len(picked), "", dtype=object)
    shuffled = replace(truncated.select(picked), sample=blank, letter=blank, writer=blank)
    np.testing.assert_allclose(
        posterior(observer, shuffled), posterior(observer, truncated)[picked], atol=1e-4
    )


def test_hovering_before_and_after_the_letter_is_ignored(observer, truncated):
    def hovering(one):
        t = np.r_[one.t[0] - 2, one.t, one.t[-1] + 3]
        return replace(one, t=t, x=np.r_[NAN, one.x, NAN], y=np.r_[NAN, one.y, NAN])

    padded = Corpus.of(map(hovering, truncated))
    np.testing.assert_allclose(
        posterior(observer, padded), posterior(observer, truncated), atol=1e-4
    )


def test_one_sample_a_letter_is_enough(settings):
    letters = alphabet()
    observer = train_observer(letters, settings)
    answers = np.array(observer.letters)[posterior(observer, letters).argmax(axis=1)]
    assert list(answers) == list(letters.letter)


def test_dots_and_bare_lines_can_be_learned_and_read(settings):
    tiny = [([1], [1]), ([2, 2, 2], [5, 5, 5]), ([0, 0], [0, 1]), ([0, NAN, 1], [0, NAN, 0])]
    corpus = Corpus.of(trace(x, y) for x, y in tiny)
    observer = train_observer(corpus, settings)
    np.testing.assert_allclose(posterior(observer, corpus), 1)


def test_no_trials_give_no_rows(observer):
    assert len(posterior(observer, Corpus.of([]))) == 0


POINT = st.tuples(st.integers(-9, 9), st.integers(-9, 9))


@given(first=POINT, rest=st.lists(POINT | st.just((NAN, NAN)), max_size=150), on=st.booleans())
def test_any_scribble_has_a_posterior(observer, first, rest, on):
    scribble = Corpus.of([trace(*zip(first, *rest, strict=True))])
    assert posterior(observer, scribble, on).max() <= 1
