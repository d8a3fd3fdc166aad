import numpy as np
import pytest
from bap_samples import awkward, circle, halves, small_corpus, trace

from penup.files.errors import UserError
from penup.model.bap.copying import copy_letter, copy_trajectory
from penup.model.bap.learning import learn
from penup.model.bap.reading import read_letters
from penup.model.bap.writer_recognition import recognise_writers
from penup.model.bap.writing import write_letter
from penup.model.effectors import (
    EFFECTORS,
    TICK_S,
    Placement,
    joint_angles,
    pen_positions,
    perform,
)
from penup.protocols.model_settings import ModelSettings
from penup.stimuli.trajectory import Corpus

SETTINGS = ModelSettings()


@pytest.fixture(scope="module")
def model():
    return learn(small_corpus(), SETTINGS)


def test_written_letters_vary_are_legible_and_keep_their_writers_style(model):
    rng = np.random.default_rng(0)
    asked = [(letter, writer) for letter in model.letters for writer in model.writers] * 2
    written = Corpus.of(write_letter(model, *pair, rng).trajectory for pair in asked)
    letters, writers = np.array(asked).T
    assert (
        np.mean(np.array(model.letters)[read_letters(model, written).argmax(1)] == letters) > 0.85
    )
    assert (
        np.mean(np.array(model.writers)[recognise_writers(model, written).argmax(1)] == writers)
        > 0.6
    )
    assert not np.array_equal(written[0].x, written[len(asked) // 2].x)
    assert written.synthetic.all()


@pytest.mark.parametrize(("letter", "writer"), [("q", "synthetic-01"), ("a", "nobody")])
def test_what_was_not_learned_cannot_be_written(model, letter, writer):
    with pytest.raises(UserError, match=f"'{writer}'"):
        write_letter(model, letter, writer, np.random.default_rng(0))


def test_a_copy_follows_a_trajectory_that_is_no_letter():
    copy = copy_trajectory(circle(turns=8, points=900), SETTINGS)
    assert len(copy.via.t) == 33
    assert np.hypot(copy.trajectory.x - 20, copy.trajectory.y - 20) == pytest.approx(20, abs=0.5)


def test_a_copy_lifts_the_pen_where_the_original_does():
    cross = trace([0, 2, np.nan, 1, 1], [1, 1, np.nan, 0, 2])
    assert len(copy_trajectory(cross, SETTINGS).trajectory.strokes()) == 2


def test_a_copied_letter_is_the_letter_read_in_the_style_asked_for():
    training, test = halves()
    model, seen = learn(training, SETTINGS), test[list(test.letter).index("g")]
    for told in (None, seen.writer):
        plan = copy_letter(model, seen, "synthetic-03", np.random.default_rng(0), seen_writer=told)
        assert plan.trajectory.letter == "g"
        assert plan.trajectory.writer.endswith("synthetic-03")


def test_inverse_kinematics_of_a_right_angle():
    assert joint_angles(np.array([[25.0, 35.0]]))[0] == pytest.approx([0, np.pi / 2])
    assert pen_positions(np.array([[np.pi / 2, np.pi / 2]]))[0] == pytest.approx([-35, 25])


def test_steady_commands_move_each_body_as_mechanics_says():
    start, second = np.array([25.0, 35.0]), round(1 / TICK_S)
    turned = EFFECTORS["arm-acceleration"].drive(start, np.tile([np.pi, 0], (second, 1)), TICK_S)
    assert turned[-1] == pytest.approx([-35, 25])  # half of pi radians in one second
    spun = EFFECTORS["robot"].drive(start, np.ones((second, 3)), TICK_S)
    assert spun[-1] == pytest.approx(start)


@pytest.mark.parametrize("name", EFFECTORS)
@pytest.mark.parametrize("placement", [Placement(), Placement(20, (-35, 0)), Placement(0.5)])
def test_motor_equivalence(model, name, placement):
    rng = np.random.default_rng(0)
    plans = [write_letter(model, letter, "synthetic-02", rng) for letter in model.letters]
    plans += [copy_trajectory(awkward()[index], SETTINGS) for index in (1, 3, 4)]
    for plan in plans:
        done = perform(plan.trajectory, EFFECTORS[name], placement)
        assert done.error_of_height < 0.01
        assert done.drawn.size == pytest.approx(placement.size_cm, rel=0.01)


@pytest.mark.parametrize("placement", [Placement(50), Placement(5, (0, 8))])
def test_a_point_out_of_reach_is_refused_for_the_arm_alone(placement):
    with pytest.raises(UserError, match="reach of 10 to 60 cm"):
        perform(circle(), EFFECTORS["arm-velocity"], placement)
    assert perform(circle(), EFFECTORS["robot"], placement).error_of_height < 0.01
