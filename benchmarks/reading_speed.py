"""Speed and memory of `penup model read` with simulation, beside time warping.

Our time is the whole command's, with its files and its training, less start-up: the same command
on one sample of each letter. Time warping's is that of its distance computation alone.
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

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


def write_trials(path, test, count):
    """Truncated trials, repeated under new names up to `count`."""
    truncated = truncate(test, GapRule(), np.random.default_rng(1))
    names = np.array([f"trial-{number}" for number in range(count)], dtype=object)
    write_corpus(path, replace(truncated.select(np.arange(count) % len(test)), sample=names))


def read_command(test_path, training_path, observer):
    answers = test_path.with_name("answers.csv")
    answers.unlink(missing_ok=True)
    options = ["--train", training_path, "--out", answers, "--observer", observer, "--simulation"]
    return [sys.executable, "-m", "penup.cli", "model", "read", test_path, *options]


def best_time_s(work):
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def command_time_s(*arguments):
    return best_time_s(
        lambda: subprocess.run(read_command(*arguments), check=True, capture_output=True)
    )


def peak_memory_gb(command):
    """Resident memory, looked at every 2 ms."""
    peak = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.002)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak / 1e9


def compare_speed(folder, training, test):
    training_path, test_path, few_path = (folder / f"{n}.csv" for n in ("train", "test", "few"))
    write_corpus(training_path, training)
    write_corpus(few_path, training.select(np.unique(training.letter, return_index=True)[1]))
    write_trials(test_path, test, TRIALS)
    seen, learned = features(test.select(slice(PEER_TRIALS))), features(training)
    peer_rate = PEER_TRIALS / best_time_s(lambda: warping_distances(seen, learned))
    print(f"  time warping {peer_rate:8,.0f} trials/s")
    for observer in OBSERVERS:
        start_up_s = command_time_s(few_path, few_path, observer)
        total_s = command_time_s(test_path, training_path, observer)
        rate = TRIALS / (total_s - start_up_s)
        verdict = "holds" if rate >= SPEED_TARGET * peer_rate else "MISSED"
        print(
            f"  {observer:12} {rate:8,.0f} trials/s ({total_s:.2f} s less {start_up_s:.2f} s of "
            f"start-up), {rate / peer_rate:.1f}x, target {SPEED_TARGET}x: {verdict}"
        )


def measure_memory(folder, training, test):
    training_path, test_path = folder / "train.csv", folder / "test.csv"
    write_corpus(training_path, training)
    write_trials(test_path, test, MEMORY_TRIALS)
    for observer in OBSERVERS:
        start = time.perf_counter()
        peak_gb = peak_memory_gb(read_command(test_path, training_path, observer))
        verdict = "holds" if peak_gb < MEMORY_TARGET_GB else "MISSED"
        print(
            f"  {observer:12} {peak_gb:.2f} GB in {time.perf_counter() - start:.1f} s, "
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
