"""Time and peak memory of each command and its Python call, at the usual size and ten times it.

The usual study has 40 participants and a corpus of 3,520 traces. Each run is a fresh process with
Numba's cache warm. A call's time leaves out its imports.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from penup.stimuli.corpus_file import write_corpus
from penup.stimuli.synthetic import writers_corpus

IMPORTS = """
import time
from pathlib import Path
from penup.analysis.analyze import analyze
from penup.analysis.bids import export_bids
from penup.analysis.corpus_report import inspect_corpus, save_corpus_report
from penup.analysis.diagnostic import use_diagnostic_gaps
from penup.analysis.gallery import write_gallery
from penup.analysis.power.sample_size import plan_sample
from penup.model.answers import answer_letters
from penup.model.predictions import planned_predictions
from penup.model.simulate import simulate_study
from penup.model.twins import twin_trials
from penup.protocols.freeze import freeze
from penup.protocols.model_settings import ModelSettings
from penup.protocols.new_study import create_study
from penup.protocols.presets import preset
from penup.protocols.status import analysed_sessions, session_states
from penup.protocols.stimulus_set import ensure_stimuli
from penup.protocols.study import open_study
from penup.stimuli.corpus_file import read_corpus
from penup.stimuli.importing import import_files
corpus = Path("corpus.csv")
"""
STUDY = 'open_study("study")'
STEPS = [  # the command, and the same in Python
    ("corpus import ../raw.csv --out corpus.csv", 'import_files([Path("../raw.csv")], corpus)'),
    ("corpus show corpus.csv", 'save_corpus_report(inspect_corpus(corpus), Path("shown"))'),
    (
        "model read corpus.csv --train corpus.csv --out answers.csv",
        "answer_letters(c := read_corpus(corpus), c, ModelSettings(), simulation=True)",
    ),
    ("init study --stimuli corpus.csv", 'create_study(Path("study"), preset("bap2011"), corpus)'),
    ("stimuli study", f"ensure_stimuli({STUDY})"),
    ("stimuli study --diagnostic", f"use_diagnostic_gaps({STUDY}); ensure_stimuli({STUDY})"),
    ("gallery study", f'write_gallery({STUDY}, Path("gallery.html"))'),
    ("power study", f"plan_sample({STUDY})"),
    ("freeze study", f"planned_predictions({STUDY}); freeze({STUDY})"),
    ("simulate study --participants {n}", f"simulate_study({STUDY}, {{n}})"),
    ("status study", f"session_states({STUDY})"),
    ("predict study", f"planned_predictions(s := {STUDY}); twin_trials(s, analysed_sessions(s))"),
    ("analyze study --no-fit", f"analyze({STUDY}, fit_observers=False)"),
    ("export study --bids bids", f'export_bids({STUDY}, Path("bids"))'),
]


def measured(arguments, folder):
    """Seconds, peak megabytes over the process and its children, and what it printed."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen([sys.executable, *arguments], cwd=folder, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.02)
        log.seek(0)
        printed = log.read().decode()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments, printed)
    return time.perf_counter() - start, peak / 1e6, printed


def at_size(scale, folder):
    write_corpus(folder / "raw.csv", writers_corpus(8 * scale, 20, np.random.default_rng(scale)))
    for way in ("command", "call"):
        (folder / way).mkdir()
    for command, call in STEPS:
        command, call = (text.format(n=40 * scale) for text in (command, call))
        seconds, peak, _ = measured(["-m", "penup.cli", *command.split()], folder / "command")
        script = f"{IMPORTS}start = time.perf_counter()\n{call}\nprint(time.perf_counter() - start)"
        in_python = float(measured(["-c", script], folder / "call")[2].split()[-1])
        yield f"{seconds:.1f} s | {in_python:.1f} s | {peak:,.0f} MB"


def start_up():
    def best(*arguments):
        return min(measured(arguments, ".")[0] for _ in range(5))

    helped, pandas = best("-m", "penup.cli", "--help"), best("-c", "import pandas")
    print(f"penup --help: {helped:.2f} s. Importing pandas: {pandas:.2f} s.")


def ten_thousand_items(folder):
    for scale in (1, 10):
        per_letter = 228 * scale
        write_corpus(folder / "many.csv", writers_corpus(12 * scale, 20, np.random.default_rng(0)))
        write_corpus(folder / "few.csv", writers_corpus(1, 20, np.random.default_rng(1)))
        (folder / "p.toml").write_text(f"stimuli.traces_per_letter = {per_letter}", "utf-8")
        command = "init many --protocol p.toml --stimuli many.csv --train few.csv"
        measured(["-m", "penup.cli", *command.split()], folder)
        seconds, peak, _ = measured(["-m", "penup.cli", "stimuli", "many"], folder)
        items = len((folder / "many" / "stimuli" / "items.csv").read_bytes().splitlines()) - 1
        print(f"penup stimuli, {items:,} items: {seconds:.1f} s, {peak:,.0f} MB")
        shutil.rmtree(folder / "many")


def main():
    start_up()
    with tempfile.TemporaryDirectory() as usual, tempfile.TemporaryDirectory() as large:
        ten_thousand_items(Path(usual))
        print("| Command | Usual | In Python | Memory | Ten times | In Python | Memory |")
        rows = zip(STEPS, at_size(1, Path(usual)), at_size(10, Path(large)), strict=True)
        for (command, _), small, big in rows:
            print(f"| `{command}` | {small} | {big} |", flush=True)


if __name__ == "__main__":
    main()
