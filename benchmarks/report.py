"""The time of `penup analyze`, from the command line, for 40 and for 400 simulated participants.

The study has the default protocol. A first, small run compiles the model, and is not counted.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_S = 45
TARGET_GROWTH = 10


def penup(*arguments):
    """Run a command, and return its seconds."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "penup.cli", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study")
        penup("init", study)
        for participants in (2, 40, 400):
            penup("simulate", study, "--participants", participants)
            seconds[participants] = penup("analyze", study)
    growth = seconds[400] / seconds[40]
    outcome = {True: "met", False: "MISSED"}
    print(
        f"40 participants: {seconds[40]:.1f} s "
        f"(under {TARGET_S} s: {outcome[seconds[40] < TARGET_S]})"
    )
    print(
        f"400 participants: {seconds[400]:.1f} s, {growth:.1f} times as long "
        f"(at most {TARGET_GROWTH}: {outcome[growth <= TARGET_GROWTH]})"
    )


if __name__ == "__main__":
    main()
