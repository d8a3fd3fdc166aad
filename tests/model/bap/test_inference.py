"""Every question, against the joint distribution written out in full (Eq. 6 and 13)."""

from itertools import product

import numpy as np
import pytest
from bap_samples import halves
from scipy.ndimage import convolve1d

from penup.model.bap import inference
from penup.model.bap.learning import learn
from penup.model.bap.reading import read_letters
from penup.model.bap.switches import READING, READING_WITH_SIMULATION, evidence
from penup.model.bap.writer_recognition import recognise_both, recognise_writers
from penup.protocols.model_settings import ModelSettings

TINY = {
    "max_via_points": 2,
    "position_bins": 4,
    "velocity_bins": 3,
    "position_filter": 3,
    "velocity_filter": 3,
}
SIZES = (4, 4, 3, 3)
EVERY_SEQUENCE = np.array(list(product(*map(range, SIZES * 2)))).reshape(-1, 2, 4)


def laplace(counts, settings):
    for axis in range(counts.ndim) if settings.smooth_previous else [-1]:
        counts = convolve1d(counts, [0.25, 0.5, 0.25], axis=axis, mode="constant")
    total = counts.sum(axis=-1, keepdims=True)
    return (counts + settings.pseudo_count) / (total + counts.shape[-1] * settings.pseudo_count)


def representation(model):
    """P(C | L W), indexed by writer, letter and sequence."""
    table = np.ones((len(model.writers), len(model.letters), len(EVERY_SEQUENCE)))
    for (w, writer), (i, letter) in product(enumerate(model.writers), enumerate(model.letters)):
        learned = model.bins[(model.writer == writer) & (model.letter == letter)]
        for d, size in enumerate(SIZES):
            first, second = np.zeros(size), np.zeros((size, size))
            for start, then in learned[:, :, d]:
                first[start] += 1
                second[start, then] += 1
            start, then = EVERY_SEQUENCE[:, :, d].T
            table[w, i] *= laplace(first, model.settings)[start]
            table[w, i] *= laplace(second, model.settings)[start, then]
    return table


def enumerated(model, seen, switches):
    """P(W L | V, switches), by summing over every value of C_LV and of C_LS."""
    table = representation(model)
    assert table.sum(axis=2) == pytest.approx(1)
    joint = np.ones((len(seen), *table.shape[:2]))
    for term in evidence(seen, switches, model.settings):
        for trial, sequence in enumerate(term):
            coherent = (sequence == EVERY_SEQUENCE).all(axis=(1, 2))
            joint[trial] *= (table * coherent).sum(axis=2)
    return shares(joint)


def shares(values):
    return values / values.sum(axis=tuple(range(1, values.ndim)), keepdims=True)


@pytest.fixture(params=[{}, {"pseudo_count": 1, "smooth_previous": False}, "in small blocks"])
def tiny(request, monkeypatch):
    changes = request.param
    if changes == "in small blocks":
        monkeypatch.setattr(inference, "_HANDS", 12)
        monkeypatch.setattr(inference, "_PRODUCTS", 50)
        changes = {}
    training, test = halves()
    unwritten = (training.letter == "a") & (training.writer == training.writers[0])
    model = learn(training.select(~unwritten), ModelSettings(**TINY, **changes))
    return model, test.select(slice(0, None, 7))


@pytest.mark.parametrize("switches", [READING, READING_WITH_SIMULATION])
def test_reading(tiny, switches):
    model, seen = tiny
    joint = enumerated(model, seen, switches)
    own = joint[np.arange(len(seen)), [model.writers.index(name) for name in seen.writer]]
    assert np.exp(read_letters(model, seen, switches)) == pytest.approx(joint.sum(axis=1), rel=1e-4)
    known = read_letters(model, seen, switches, writer_known=True)
    assert np.exp(known) == pytest.approx(shares(own), rel=1e-4)


def test_writer_recognition(tiny):
    model, seen = tiny
    joint = enumerated(model, seen, READING)
    own = joint[np.arange(len(seen)), :, [model.letters.index(name) for name in seen.letter]]
    assert np.exp(recognise_both(model, seen)) == pytest.approx(joint, rel=1e-4)
    assert np.exp(recognise_writers(model, seen)) == pytest.approx(joint.sum(axis=2), rel=1e-4)
    known = recognise_writers(model, seen, letter_known=True)
    assert np.exp(known) == pytest.approx(shares(own), rel=1e-4)


def test_the_count_term_is_a_laplace_law_of_the_number_of_via_points():
    training, test = halves()
    settings = ModelSettings(pool_writers=True)
    plain, counting = (
        learn(training, settings.model_copy(update={"count_term": on})) for on in (False, True)
    )
    seen = test.select([0])
    length = (evidence(seen, READING, settings)[0][0, :, 0] >= 0).sum()
    same = (plain.bins[:, :, 0] >= 0).sum(axis=1) == length
    law = np.log([same[plain.letter == letter].sum() + 0.01 for letter in plain.letters])
    change = (read_letters(counting, seen) - read_letters(plain, seen))[0]
    assert change - change[0] == pytest.approx(law - law[0])
