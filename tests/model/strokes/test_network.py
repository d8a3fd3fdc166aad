"""The network's arithmetic, and its training."""

import numpy as np
import pytest

from penup.model.strokes import network
from penup.model.strokes.letters import EXCEPTIONS, PHASE_ONE, TEST_LETTERS, exemplars
from penup.model.strokes.network import Patterns, activations, mean_squared_error, train_epoch
from penup.model.strokes.responses import Response, respond
from penup.model.strokes.training import train, train_run, train_runs

FIRST = np.array([0])


@pytest.fixture
def weights():
    return network.initial_weights(np.random.default_rng(1))


@pytest.fixture(scope="module")
def run():
    return train_run(np.random.default_rng(3).spawn(1)[0])


def numerical_gradient(weights, pattern):
    def error(at):
        return np.sum((activations(at, pattern)[1] - pattern.targets) ** 2) / 2

    nudges = 1e-5 * np.eye(len(weights))
    return np.array([error(weights + nudge) - error(weights - nudge) for nudge in nudges]) / 2e-5


def test_the_layers_are_the_papers(weights):
    assert len(weights) == (49 + 8 + 1) * 14 + (14 + 1) * 8


def test_an_l_has_the_targets_of_figure_one():
    targets = Patterns.of(exemplars(PHASE_ONE[1])[:1]).targets[0]
    assert targets.tolist() == [[1, 1, 0, 0, 1, 0, 0, 0], [1, 1, 0, 0, 0, 1, 0, 0]]


@pytest.mark.parametrize("letter", [PHASE_ONE[1], PHASE_ONE[4], EXCEPTIONS[0]])
@pytest.mark.parametrize("scale", [1, 4])
def test_an_update_follows_the_numerical_gradient_with_momentum(weights, letter, scale):
    weights *= scale
    pattern = Patterns.of(exemplars(letter)[7:8])
    change = np.random.default_rng(2).normal(0, 0.01, len(weights))
    expected = 0.9 * change - 0.1 * numerical_gradient(weights, pattern)
    before = weights.copy()
    train_epoch(weights, change, pattern, FIRST)
    np.testing.assert_allclose(change, expected, atol=1e-9)
    np.testing.assert_allclose(weights - before, expected, atol=1e-9)


def test_only_the_feedback_tells_the_two_steps_apart(weights):
    pattern = Patterns.of(exemplars(PHASE_ONE[0])[:1])
    assert not np.allclose(*activations(weights, pattern)[1][0])
    weights[49 * 14 : (49 + 8) * 14] = 0
    np.testing.assert_array_equal(*activations(weights, pattern)[1][0])


def test_a_few_figures_are_learnt_by_heart(weights):
    figures = [exemplars(letter)[0] for letter in PHASE_ONE]
    patterns = Patterns.of(figures)
    learnt, _ = train(weights, patterns, patterns, np.random.default_rng(0))
    assert (respond(learnt, figures) == Response.SAME).all()


def test_the_kept_weights_have_the_lowest_generalisation_error(run):
    for phase in run.phases.values():
        kept = mean_squared_error(phase.weights, Patterns.of(phase.generalisation))
        assert kept == phase.errors.min() < phase.errors[-1]


def test_the_sets_have_the_sizes_of_table_two(run):
    sizes = [(len(p.training), len(p.generalisation), len(p.probe)) for p in run.phases.values()]
    assert sizes == [(366, 366, 24), (407, 407, 30)]
    assert [len(set(run.test[letter])) for letter in TEST_LETTERS] == [6] * 8


def test_nothing_held_out_is_ever_trained_on(run):
    trained = {figure for phase in run.phases.values() for figure in phase.training}
    held_out = [*(phase.generalisation for phase in run.phases.values()), *run.test.values()]
    assert all(trained.isdisjoint(figures) for figures in held_out)


def test_a_run_depends_on_its_seed_and_not_on_the_others(run):
    first, second = (
        one.phases["phase2"].weights for one in train_runs(np.random.default_rng(3), 2)
    )
    np.testing.assert_array_equal(first, run.phases["phase2"].weights)
    assert not np.allclose(first, second)
