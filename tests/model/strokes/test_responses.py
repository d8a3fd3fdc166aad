"""Scoring outputs, classing runs and voting."""

import numpy as np
import pytest

from penup.model.strokes import responses
from penup.model.strokes.letters import AMBIGUOUS, PHASE_ONE, exemplars
from penup.model.strokes.network import Patterns
from penup.model.strokes.replication import ambiguous_rule
from penup.model.strokes.responses import Response, classify, predict_order

L = exemplars(PHASE_ONE[1])[0]
TARGETS = Patterns.of([L]).targets
BACKWARD = TARGETS[:, ::-1]


def altered(step, unit, value):
    outputs = TARGETS.copy()
    outputs[0, step, unit] = value
    return outputs


@pytest.mark.parametrize(
    ("outputs", "response"),
    [
        (TARGETS, Response.SAME),
        (BACKWARD, Response.REVERSED),
        (altered(0, 4, 0.5), Response.SAME),
        (altered(0, 4, 0.49), Response.NONE),
        (altered(1, 4, 0.5), Response.NONE),
        (altered(1, 2, 0.5), Response.NONE),
        (TARGETS[:, [0, 0]], Response.NONE),
    ],
)
def test_a_definite_output_has_its_targets_on_and_nothing_else(outputs, response):
    assert classify(outputs, TARGETS) == [response]


@pytest.mark.parametrize(
    ("t", "inverted_t", "rule"),
    [
        ([1, 1, -1, 0], [1, 0, 0, 0], "left-to-right"),
        ([1], [-1], "top-to-bottom"),
        ([-1], [-1], "vertical-first"),
        ([-1], [1], "none"),
        ([1, -1], [1], "none"),
        ([0], [0], "none"),
    ],
)
def test_a_run_is_classed_by_most_of_its_definite_outputs(t, inverted_t, rule):
    assert ambiguous_rule(dict(zip(AMBIGUOUS, map(np.array, (t, inverted_t)), strict=True))) == rule


@pytest.mark.parametrize("given", [L, L.reversed()])
@pytest.mark.parametrize(
    ("outputs", "counts"),
    [
        ([TARGETS, TARGETS, BACKWARD, 0.4 * BACKWARD, 0.4 * BACKWARD], (2, 1, 2)),
        ([0.4 * TARGETS, 0.1 * TARGETS, 0.4 * BACKWARD], (0, 0, 2)),
    ],
)
def test_definite_outputs_decide_and_leanings_break_a_tie(monkeypatch, given, outputs, counts):
    # Each stand-in network is just the output that it gives.
    monkeypatch.setattr(responses, "activations", lambda output, _: (None, output))
    prediction = predict_order(outputs, given)
    assert prediction.figure == L
    assert (prediction.agreeing, prediction.opposed, prediction.leaning) == counts
