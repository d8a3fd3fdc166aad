import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import norm

from penup.analysis.power.sample_size import always, needed, power_of
from penup.analysis.power.scenarios import Scenario, predicted, smallest_effect
from penup.model.predictions import planned_predictions
from penup.model.simulate import simulated_sessions, study_population
from penup.protocols.presets import preset
from penup.protocols.stimulus_set import ensure_stimuli

ITEMS = 60
GAPPED = np.repeat([False, True], ITEMS)


def scenario(rest, motor, lapse=0.0):
    return Scenario(rest, motor, rest * motor, GAPPED, np.ones(2 * ITEMS), lapse)


def power(truth, participants):
    return power_of(always(truth), participants, 4000, 0.05, np.random.default_rng(0))


def test_power_for_like_items_is_a_little_below_that_of_a_test_of_four_log_odds():
    """That test knows that items and participants do not vary, and the verdict must find it out."""
    rest = np.where(GAPPED, 0.6, 0.8)
    motor = expit(logit(rest) - 0.2 * GAPPED)
    cells = np.array([rest[0], rest[-1], motor[0], motor[-1]])
    se = np.sqrt((1 / (60 * ITEMS * cells * (1 - cells))).sum())
    assert 0 < norm.cdf(0.2 / se - 1.96) - power(scenario(rest, motor), 60) < 0.08


@pytest.mark.parametrize("kind", ["no cost", "scale", "lapses", "opposite"])
def test_what_is_not_the_predicted_interaction_is_rarely_supported(kind):
    read = expit(np.where(GAPPED, 1.0, 3.5) + np.tile(np.linspace(-2, 2, ITEMS), 2))
    cost = {"no cost": 0, "opposite": 0.5 * ~GAPPED}.get(kind, 0.5)
    lapse = 0.03 * (kind == "lapses")
    truth = scenario((1 - lapse) * read, (1 - lapse) * expit(logit(read) - cost), lapse)
    assert power(truth, 40) < 0.06


def test_the_needed_sample_reaches_the_target_and_is_balanced():
    items, rng = scenario(*[np.where(GAPPED, 0.9, 0.95)] * 2), np.random.default_rng(1)

    def truth(studies):
        return smallest_effect(items, 0.3, (0.85, 0.6), studies, rng)

    assert items.accuracy(truth(1).baseline) == pytest.approx((0.85, 0.6))
    size = needed(truth, 0.8, 6, 0.05, rng)
    assert size % 6 == 0
    assert (
        power_of(truth, size - 12, 4000, 0.05, rng)
        < 0.8
        < power_of(truth, size + 6, 4000, 0.05, rng)
    )
    assert needed(always(items), 0.8, 2, 0.05, rng) is None


def test_drawn_studies_are_like_those_of_simulated_participants(short_study, edit_protocol):
    study = edit_protocol(short_study, stimuli={"letters": list("adgquy")})
    study = study.with_settings(design=preset("bap2011").design)
    stimuli, rng = ensure_stimuli(study), np.random.default_rng(2)
    truth = predicted(study.protocol, stimuli, study_population(study, stimuli), rng).at(0.5)
    counts = truth.draw(60, 200, rng)
    trials = pd.concat(rows for _, rows in simulated_sessions(study, stimuli, 60))
    cells = trials.groupby(["difficulty", "condition"])["correct"]
    for difficulty, side in (("complete", ~truth.gapped), ("truncated", truth.gapped)):
        assert counts.shown[side].sum() == cells.size()[difficulty, "motor"]
        for condition, right in (("control", counts.baseline), ("motor", counts.motor)):
            expected = cells.mean()[difficulty, condition]
            assert right[:, side].mean() / 60 == pytest.approx(expected, abs=0.04)


def test_the_command_writes_the_curve_and_plans_at_the_pilots_accuracy(
    short_study, penup, edit_protocol
):
    folder = edit_protocol(short_study, stimuli={"letters": list("adgquy")}).folder
    edit_protocol(short_study, simulation={"lapse": 0.5})
    penup("simulate", folder, "--participants", 4)
    shutil.move(folder / "simulated", folder / "pilot")
    edit_protocol(short_study, simulation={"lapse": 0.02})
    assert "96 pilot trials" in " ".join(penup("power", folder, "--replicates", 200).out.split())
    plan = json.loads((folder / "report" / "power.json").read_bytes())
    curve = pd.DataFrame(plan["curve"]).set_index(["suppression", "participants"])["power"]
    assert plan["replicates"] == 200
    assert max(plan["accuracy"]) < 0.8
    assert curve[0.0].max() < 0.07
    assert curve[1.0, 160] > max(curve[1.0, 6], curve[0.1, 160])
    assert (folder / "report" / "figures" / "power.pdf").is_file()


def test_diagnostic_gaps_keep_the_rule_and_enlarge_the_prediction(
    short_study, penup, edit_protocol
):
    study = edit_protocol(short_study, stimuli={"letters": list("adgqmnuw")})

    def cost():
        truncated = planned_predictions(study).table.loc["truncated"]
        return truncated["control"] - truncated["motor"]

    random_cost, random_starts = cost(), ensure_stimuli(study).test_items["gap_start"].dropna()
    assert penup("stimuli", study.folder, "--diagnostic").status == 0
    starts = ensure_stimuli(study).test_items["gap_start"].dropna()
    assert list(starts >= 0.5) == list(random_starts >= 0.5)
    assert (starts.between(0.05, 0.25) | starts.between(0.5, 0.7)).all()
    assert cost() > random_cost
