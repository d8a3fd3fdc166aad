"""Importing a CSV against pandas reading and writing it, at two sizes.

Targets: at most twice pandas' time, and ten times the traces in about ten times the time.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from penup.stimuli.corpus_file import points_of
from penup.stimuli.importing import import_files
from penup.stimuli.synthetic import writers_corpus

SIZES = (2_200, 22_000)
MOST_RATIO = 2.0
MOST_GROWTH = 12.0  # ten, with room for noise
PANDAS = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"


def cases(traces: int) -> dict[str, tuple[pd.DataFrame, dict[str, str]]]:
    """Synthetic letters of 80 points, saved in several ways, each with pandas' options for it."""
    clean = points_of(writers_corpus(10, traces // 220, np.random.default_rng(0)))
    clean = clean.astype({"pen_down": int})
    coarse = clean.assign(t=(clean["t"] * 1000 // 16 * 16).astype(int))
    return {
        "clean": (clean, {}),
        "decimal commas": (clean, {"sep": ";", "decimal": ","}),
        "ms, repeated stamps": (coarse, {}),
        "no timing": (clean.drop(columns="t"), {}),
        "no timing, 40 points": (clean.drop(columns="t")[::2], {}),
    }


def seconds(job, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def with_pandas(source: Path, out: Path, options: dict[str, str]) -> None:
    pd.read_csv(source, **options).to_csv(out, index=False)


def python(*arguments) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def measure(folder: Path, traces: int) -> dict[str, tuple[float, float]]:
    """The seconds that penup and pandas take in each case."""
    source, ours, theirs = (folder / name for name in ("in.csv", "ours.csv", "theirs.csv"))
    repeats = 3 if traces == SIZES[0] else 1
    jobs = {}
    for name, (table, options) in cases(traces).items():
        table.to_csv(source, index=False, **options)
        pairs = {
            name: (
                partial(import_files, [source], ours, overwrite=True),
                partial(with_pandas, source, theirs, options),
            )
        }
        if name == "clean":
            pairs["clean, as a command"] = (
                partial(
                    python,
                    "-m",
                    "penup.cli",
                    "corpus",
                    "import",
                    source,
                    "--overwrite",
                    "--out",
                    ours,
                ),
                partial(python, "-c", PANDAS, source, theirs),
            )
        for label, pair in pairs.items():
            jobs[label] = tuple(seconds(job, repeats) for job in pair)
    return jobs


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(Path(folder), traces) for traces in SIZES)
    print(f"{'case':22}{'traces':>8}{'penup s':>9}{'pandas s':>10}{'ratio':>7}  target")
    for name in small:
        for traces, (ours, theirs) in zip(SIZES, (small[name], large[name]), strict=True):
            verdict = "holds" if ours <= MOST_RATIO * theirs else "MISSED"
            print(f"{name:22}{traces:8,}{ours:9.2f}{theirs:10.2f}{ours / theirs:7.2f}  {verdict}")
        growth = large[name][0] / small[name][0]
        verdict = "holds" if growth <= MOST_GROWTH else "MISSED"
        print(f"{'':22}ten times the traces: {growth:4.1f} times  {verdict}")


if __name__ == "__main__":
    main()
