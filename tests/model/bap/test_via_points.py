from dataclasses import replace

import numpy as np
import pytest
from bap_samples import awkward, circle, small_corpus, trace
from scipy.interpolate import CubicHermiteSpline

from penup.model.bap.bins import bin_centres, lengths_of, to_bins
from penup.model.bap.generation import generate
from penup.model.bap.switches import READING_WITH_SIMULATION, evidence, simulate
from penup.model.bap.via_points import extract_via_points
from penup.protocols.model_settings import ModelSettings
from penup.stimuli.gaps import Gap, GapRule, hide, truncate
from penup.stimuli.trajectory import Corpus


def via_points(one, **changes):
    return extract_via_points(Corpus.of([one]), ModelSettings(**changes))


def test_a_circle_has_via_points_where_its_tangent_is_level_or_upright():
    via = via_points(circle(), resample_points=101)
    assert via.t == pytest.approx([0, 0.25, 0.5, 0.75, 1])
    assert via.x == pytest.approx([40, 20, 0, 20, 40], abs=0.01)
    assert via.y == pytest.approx([20, 40, 20, 0, 20], abs=0.01)
    speed = 2 * np.pi * 20
    assert via.vx[1:4] == pytest.approx([-speed, 0, speed], abs=0.2)
    assert via.vy[1:4] == pytest.approx([0, -speed, 0], abs=0.2)


def test_a_cusp_is_one_via_point():
    via = via_points(trace([0, 1, 0], [0, 2, 0]), resample_points=101)
    assert list(zip(via.x, via.y, strict=True)) == [(0, 0), (20, 40), (0, 0)]


def test_a_tremor_below_the_prominence_makes_no_via_point():
    shaky = trace(np.linspace(0, 40, 100), 0.4 * np.sin(np.arange(100) / 3))
    assert via_points(shaky).counts == [2]
    assert via_points(shaky, prominence=0.2).counts > [8]


def test_gap_edges_are_the_last_and_first_points_seen():
    line = trace([0, 1, np.nan, 3, 4], [0, 1, np.nan, 3, 4])
    via = via_points(line)
    assert list(via.x) == [0, 10, 30, 40]
    assert list(via.gap_edge) == [False, True, True, False]
    assert list(via_points(line, gap_edges=False).x) == [0, 40]


def test_scaling_comes_after_the_gap():
    via = via_points(trace([0, 1, np.nan, 1, 2], [0, 1, np.nan, 1, 0]))
    assert (via.x.max(), via.y.max()) == (40, 20)


@pytest.mark.parametrize("whole_numbers", [False, True])
def test_size_place_and_speed_change_nothing(whole_numbers):
    corpus = truncate(small_corpus(), GapRule(), np.random.default_rng(0))
    if whole_numbers:
        corpus = replace(corpus, x=np.rint(corpus.x * 20), y=np.rint(corpus.y * 20))
    moved = replace(corpus, t=corpus.t * 7.3 + 1e3, x=corpus.x * 0.037 - 5, y=corpus.y * 0.037 + 9)
    one, other = (evidence(c, READING_WITH_SIMULATION, ModelSettings()) for c in (corpus, moved))
    assert np.array_equal(one, other)


def test_bins_are_the_papers_and_only_sixteen_are_read():
    via = via_points(circle(turns=6))
    bins = to_bins(via, ModelSettings())
    assert (via.counts, lengths_of(bins)) == ([25], [16])
    assert (bins.min(), bins[..., :2].max(), bins[..., 2:].max()) == (0, 40, 6)
    assert bin_centres(bins[0], ModelSettings())[:, 0] == pytest.approx(via.x[:16], abs=0.5)


def test_generation_is_the_cubic_of_least_acceleration():
    via = extract_via_points(small_corpus().select(slice(0, None, 20)), ModelSettings())
    for index, path in enumerate(generate(via, 57)):
        own = slice(*via.offsets[index : index + 2])
        assert path.x == pytest.approx(
            CubicHermiteSpline(via.t[own], via.x[own], via.vx[own])(path.t)
        )
        assert path.y == pytest.approx(
            CubicHermiteSpline(via.t[own], via.y[own], via.vy[own])(path.t)
        )


def test_simulation_puts_back_a_hidden_via_point():
    seen = via_points(hide(circle(), Gap(0.15, 0.35)))
    _, simulated = simulate(seen, ModelSettings())
    assert seen.counts == [6]
    assert simulated.x == pytest.approx([40, 20, 0, 20, 40], abs=1)
    assert simulated.y == pytest.approx([20, 40, 20, 0, 20], abs=1)


@pytest.mark.parametrize(
    "changes", [{}, {"gap_edges": False}, {"segment_durations": "equal", "simulate_from": "binned"}]
)
def test_awkward_traces_have_finite_via_points(changes):
    settings = ModelSettings(**changes)
    seen = extract_via_points(awkward(), settings)
    for via in (seen, simulate(seen, settings)[1]):
        assert via.counts.min() >= 1
        assert np.isfinite([via.t, via.x, via.y, via.vx, via.vy]).all()
