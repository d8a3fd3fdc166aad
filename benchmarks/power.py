"""Power: its speed beside AnovaRM, and what diagnostic gaps save."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.stats.anova import AnovaRM

from penup.analysis.diagnostic import diagnostic_gaps
from penup.analysis.power.sample_size import always, needed, plan_sample, power_of
from penup.analysis.power.scenarios import predicted
from penup.files.write import write_table
from penup.model.simulate import study_population
from penup.protocols.new_study import create_study
from penup.protocols.presets import preset
from penup.protocols.stimulus_set import ensure_stimuli

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
CORPORA = {
    "bundled (synthetic)": None,
    "UCI": DATA / "uci-character-trajectories.csv.gz",
    "DigiLeTs": DATA / "digilets-35-writers.csv.gz",
    "UJI": DATA / "uji-v1.csv.gz",
}


def anova_studies_per_s(rng, studies=300):
    """The peer at its quickest: it draws each participant's four cell means, not their trials."""
    cells = pd.MultiIndex.from_product(
        [range(40), ["complete", "cut"], ["rest", "motor"]], names=["who", "level", "task"]
    )
    cells = cells.to_frame(index=False)
    start = time.perf_counter()
    for _ in range(studies):
        table = cells.assign(accuracy=rng.binomial(66, np.tile([0.96, 0.96, 0.9, 0.8], 40)) / 66)
        AnovaRM(table, "accuracy", "who", within=["level", "task"]).fit()
    return studies / (time.perf_counter() - start)


def speed(study, rng):
    stimuli = ensure_stimuli(study)
    truth = always(
        predicted(study.protocol, stimuli, study_population(study, stimuli), rng).at(0.5)
    )
    peer = anova_studies_per_s(rng)
    start = time.perf_counter()
    power_of(truth, 40, 100_000, 0.05, rng)
    ours = 100_000 / (time.perf_counter() - start)
    start = time.perf_counter()
    plan = plan_sample(study, 10_000)
    overall = 10_000 * (len(plan.curve) + len(plan.smallest_curve)) / (time.perf_counter() - start)
    print(f"Studies of 40 a second: AnovaRM {peer:,.0f}, penup {ours:,.0f} ({ours / peer:.0f}x).")
    print(
        f"A whole plan at 10,000 replicates, the model's reading included: {overall / peer:.0f}x."
    )
    print(f"Target 100x: {'holds' if min(ours, overall) >= 100 * peer else 'MISSED'}")


def halves(readers, rng):
    """Two populations with no training trace in common, nor any writer where there are several."""
    training = readers.training
    writers = training.writers
    first = (
        np.isin(training.writer, writers[::2])
        if len(writers) > 1
        else rng.random(len(training)) < 0.5
    )
    return [replace(readers, training=training.select(side)) for side in (first, ~first)]


def sample_needed(study, participants, rng):
    theory = predicted(study.protocol, ensure_stimuli(study), participants, rng)
    return needed(always(theory.at(0.5)), 0.8, 1, 0.05, rng) or np.inf


def diagnostic(name, study, rng):
    choosers, participants = halves(study_population(study, ensure_stimuli(study)), rng)
    random = [sample_needed(study.with_settings(seed=seed), participants, rng) for seed in range(5)]
    write_table(
        study.gaps_file, diagnostic_gaps(study.protocol, ensure_stimuli(study), choosers, rng)
    )
    chosen = sample_needed(study, participants, rng)
    share = chosen / np.median(random) if np.isfinite(chosen) else np.inf
    outcome = "holds" if share <= 1 / 3 else "MISSED"
    print(
        f"{name}: random gaps need {sorted(random)}, diagnostic {chosen} ({share:.2f}): {outcome}"
    )


def main():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for place, (name, corpus) in enumerate(CORPORA.items()):
            study, _ = create_study(Path(folder, str(place)), preset("bap2011"), corpus)
            if corpus is None:
                speed(study, rng)
                print("Participants for 80% power at 50% suppression (target: a third):")
            diagnostic(name, study, rng)


if __name__ == "__main__":
    main()
