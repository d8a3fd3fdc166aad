"""Speed and memory of `penup model read` with simulation, beside time warping.

Our time is the whole command's, with its files and its training, less start-up: the same command
on one trial, trained on one sample of each letter. Time warping's is that of its distance
computation alone.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from peers import features, warping_distances
from recognisers import DATA, TUNING_WRITERS, known_writer_split, new_writer_split, one_stroke

from penup.stimuli.corpus_file import read_corpus, write_corpus
from penup.stimuli.gaps import GapRule, truncate

OBSERVERS = ("bap", "aligned")
TRIALS = 20_000
MEMORY_TRIALS = 200_000
PEER_TRIALS = 500  # its time is the same for every trial
REPEATS = 3
SPEED_TARGET = 10
MEMORY_TARGET_GB = 2


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_gb: float = 0.0


def write_trials(path, test, count):
    """Truncated trials, repeated under new names up to `count`."""
    truncated = truncate(test, GapRule(), np.random.default_rng(1))
    names = np.array([f"trial-{number}" for number in range(count)], dtype=object)
    write_corpus(path, replace(truncated.select(np.arange(count) % len(test)), sample=names))


def read_cost(test_path, training_path, observer):
    """Run the command, and look at its processor time and resident memory every 5 ms."""
    answers = test_path.with_name("answers.csv")
    answers.unlink(missing_ok=True)
    options = ["--train", training_path, "--out", answers, "--observer", observer, "--simulation"]
    command = [sys.executable, "-m", "penup.cli", "model", "read", test_path, *options]
    start, cpu_s, peak = time.perf_counter(), 0.0, 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):  # it ended since the poll
                cpu_s, peak = sum(process.cpu_times()[:2]), max(peak, process.memory_info().rss)
            time.sleep(0.005)
        if process.returncode:
            sys.exit(process.stderr.read().decode(errors="replace"))
    return Cost(time.perf_counter() - start, cpu_s, peak / 1e9)


def warping_cost(seen, learned):
    start, cpu_start = time.perf_counter(), time.process_time()
    warping_distances(seen, learned)
    return Cost(time.perf_counter() - start, time.process_time() - cpu_start)


def least(cost_of, *arguments):
    return Cost(*np.min([cost_of(*arguments) for _ in range(REPEATS)], axis=0))


def compare_speed(folder, training, test):
    training_path, test_path = folder / "train.csv", folder / "test.csv"
    few_path, one_path = folder / "few.csv", folder / "one.csv"
    write_corpus(training_path, training)
    write_corpus(few_path, training.select(np.unique(training.letter, return_index=True)[1]))
    write_trials(test_path, test, TRIALS)
    write_trials(one_path, test.select([0]), 1)
    seen, learned = features(test.select(slice(PEER_TRIALS))), features(training)
    peer = least(warping_cost, seen, learned)
    peer_rate = PEER_TRIALS / peer.wall_s
    print(f"  time warping {peer_rate:8,.0f} trials/s")
    for observer in OBSERVERS:
        start_up = least(read_cost, one_path, few_path, observer)
        total = least(read_cost, test_path, training_path, observer)
        if total.wall_s <= start_up.wall_s:
            print(f"  {observer:12} cannot be timed while the machine is this busy")
            continue
        rate = TRIALS / (total.wall_s - start_up.wall_s)
        cpu_ratio = TRIALS / (total.cpu_s - start_up.cpu_s) / (PEER_TRIALS / peer.cpu_s)
        verdict = "holds" if rate >= SPEED_TARGET * peer_rate else "MISSED"
        print(
            f"  {observer:12} {rate:8,.0f} trials/s ({total.wall_s:.2f} s less "
            f"{start_up.wall_s:.2f} s of start-up), {rate / peer_rate:.1f}x "
            f"({cpu_ratio:.1f}x in processor time), target {SPEED_TARGET}x: {verdict}"
        )


def measure_memory(folder, training, test):
    training_path, test_path = folder / "train.csv", folder / "test.csv"
    write_corpus(training_path, training)
    write_trials(test_path, test, MEMORY_TRIALS)
    for observer in OBSERVERS:
        cost = read_cost(test_path, training_path, observer)
        verdict = "holds" if cost.peak_gb < MEMORY_TARGET_GB else "MISSED"
        print(
            f"  {observer:12} {cost.peak_gb:.2f} GB in {cost.wall_s:.1f} s, "
            f"target {MEMORY_TARGET_GB} GB: {verdict}"
        )


def main():
    uci = known_writer_split(read_corpus(DATA / "uci-character-trajectories.csv.gz"), seed=1)
    corpus = one_stroke(read_corpus(DATA / "digilets-35-writers.csv.gz"))
    digilets = new_writer_split(corpus, corpus.writers[TUNING_WRITERS:])
    with tempfile.TemporaryDirectory() as folder:
        for name, (training, test) in (("UCI", uci), ("DigiLeTs", digilets)):
            print(f"{name}: {TRIALS:,} trials, {len(training):,} training samples")
            compare_speed(Path(folder), training, test)
        print(f"UCI: {MEMORY_TRIALS:,} trials")
        measure_memory(Path(folder), *uci)


if __name__ == "__main__":
    main()
