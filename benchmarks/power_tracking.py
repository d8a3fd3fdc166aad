"""How closely the fast test tracks the verdict, on the very same simulated studies.

python benchmarks/power_tracking.py [STUDIES_FOR_EACH_CASE]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from power import CORPORA

from penup.analysis.power.fast_test import Counts, supported
from penup.analysis.power.scenarios import predicted, smallest_effect
from penup.analysis.verdict import Verdict
from penup.model.simulate import simulated_sessions, study_population
from penup.protocols.new_study import create_study
from penup.protocols.presets import preset
from penup.protocols.stimulus_set import ensure_stimuli

BANK = 200
SUPPRESSION_CASES = [  # corpus, suppression, sample sizes
    ("bundled (synthetic)", 0.25, [24, 60]),
    ("bundled (synthetic)", 0.75, [8, 20]),
    ("UCI", 0.75, [32]),
    ("DigiLeTs", 0.5, [24]),
    ("UJI", 1.0, [24]),
]
SMALLEST_EFFECT_CASES = [((0.85, 0.7), 80), ((0.7, 0.5), 40)]  # accuracy, sample size


def both_tests(trials, lapse):
    right = trials.pivot_table("correct", ["difficulty", "item"], "condition", aggfunc="sum")
    shown = trials.groupby(["difficulty", "item"]).size().to_numpy() // 2
    gapped = np.asarray(right.index.get_level_values("difficulty") != "complete")
    baseline, motor = (right[name].to_numpy()[None] for name in ("control", "motor"))
    counts = Counts(baseline, motor, shown, gapped, trials["participant"].nunique())
    return Verdict(trials).supported, supported(counts, lapse, 0.05)[0]


def compare(name, studies, lapse):
    outcomes = np.array(
        Parallel(-1)(delayed(both_tests)(trials, lapse) for trials in studies), float
    )
    verdict, fast = 100 * outcomes.mean(axis=0)
    error = 100 * np.diff(outcomes).std() / np.sqrt(len(outcomes))
    gap = fast - verdict
    print(
        f"{name}: verdict {verdict:.0f}%, fast {fast:.0f}%, {gap:+.1f} (SE {error:.1f})", flush=True
    )
    return gap


def simulated_bank(study, suppression):
    """Participants of `penup simulate`, each with their own learning, noise and lapses."""
    settings = study.protocol.simulation.model_copy(update={"suppression": suppression})
    sessions = simulated_sessions(
        study.with_settings(simulation=settings), ensure_stimuli(study), BANK
    )
    columns = ["participant", "source", "item", "letter", "difficulty", "condition", "correct"]
    return [rows[columns] for _, rows in sessions]


def smallest_effect_study(items, scenario, participants, rng):
    return pd.concat(
        items.assign(
            participant=str(who),
            source="simulated",
            condition=condition,
            correct=(rng.random(len(items)) < chances).astype(int),
        )
        for who in range(participants)
        for condition, chances in (("control", scenario.baseline), ("motor", scenario.motor[0]))
    )


def main(count):
    rng, gaps = np.random.default_rng(7), []
    with tempfile.TemporaryDirectory() as folder:
        studies = {
            name: create_study(Path(folder, str(place)), preset("bap2011"), corpus)[0]
            for place, (name, corpus) in enumerate(CORPORA.items())
        }
        study = studies["bundled (synthetic)"]
        stimuli = ensure_stimuli(study)
        intact = predicted(study.protocol, stimuli, study_population(study, stimuli), rng).intact
        for name, suppression, sizes in SUPPRESSION_CASES:
            bank = simulated_bank(studies[name], suppression)
            for size in sizes:
                draws = (rng.choice(BANK, size, replace=False) for _ in range(count))
                drawn = (pd.concat([bank[who] for who in draw]) for draw in draws)
                gaps.append(compare(f"{name}, {suppression:.0%}, N = {size}", drawn, intact.lapse))
    items = stimuli.test_items[["item", "letter", "difficulty"]]
    for accuracy, size in SMALLEST_EFFECT_CASES:
        truths = (smallest_effect(intact, 0.3, accuracy, 1, rng) for _ in range(count))
        drawn = (smallest_effect_study(items, truth, size, rng) for truth in truths)
        gaps.append(compare(f"smallest effect at {accuracy}, N = {size}", drawn, intact.lapse))
    worst = max(gaps, key=abs)
    print(f"Mean difference {np.mean(gaps):+.1f} points, worst {worst:+.1f}.")
    print(f"Target 5 points: {'holds' if abs(worst) <= 5 else 'MISSED'}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 150)
