"""Run penup's Windows build on Debian, under Wine.

    .venv/bin/python .ci/wine.py [--folder DIR] [--only session|window|tests] [pytest options]

It installs Windows Python and, through start.py, the Windows wheels, in a folder with spaces and
accents. Then it has three parts:

    session   sits a session with a kill and a resume, publishes it, checks two serial devices,
              and opens the desktop shortcut
    window    runs the tests of the real window, with the Windows build in the window
    tests     runs the README's test command

It needs `python start.py test` to have run once, micromamba, and Debian's wine, wine64, binutils
and fonts-dejavu-core. The first run downloads about 1 GB.
"""

import argparse
import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
import termios
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from serial_line import Terminal
from virtual_lab import TIMEOUT_S, virtual_lab
from wine_lab import PROJECT, SHORTCUT, VALIDATOR, Windows, copy_project, prepare

PARTS = ("session", "window", "tests")
STUDY = "mon étude"
WINDOW_TESTS = "keys_mean or hand_draws or three_kills or preview or recording_keeps"
"""The others look at the virtual display's picture."""

# Wine does not pass a pyglet window's picture on to the virtual display, so it is read in place.
DRAWN = """
import numpy as np
from penup.experiment.lab.machine import Machine
from penup.experiment.screen.pages import Page
from penup.experiment.screen.stage import open_display

with open_display(Machine(), windowed=True) as display:
    display.make_dot(20)
    display.draw_page(Page("test", title="Words"))
    display.draw_dot(100, -100)
    light = np.asarray(display._window.getMovieFrame("back").convert("L")) / 255
    middle, centre = np.array(light.shape) // 2
    assert light[:middle].sum() > 100, "no words"
    dot = light[middle + 88 : middle + 112, centre + 88 : centre + 112]
    assert abs(dot.sum() / (np.pi * 10**2) - 1) < 0.03, "no dot"
print("The words and the dot are drawn.")
"""


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def succeeded(outcome):
    print(outcome.out, outcome.err, sep="", flush=True)
    assert outcome.status == 0, f"status {outcome.status}"
    return outcome.out


def sit_a_session(windows):
    succeeded(windows.run("init", STUDY, "--protocol", "short"))
    succeeded(windows.run("stimuli", STUDY))
    folder = windows.clone / STUDY / "data" / "sub-01"
    command = ("run", STUDY, "--participant", "01", "--windowed")

    def answer(trial):
        if not trial.isdigit():
            return "a"
        return read_rows(folder / "schedule.csv")[int(trial) - 1]["expected"]

    windows.layout("fr")
    windows.start(*command)
    windows.sit(answer, until="answer 6")
    windows.kill()
    saved = read_rows(folder / "trials.csv")
    assert len(saved) == 5, f"{len(saved)} of 5 finished trials outlived the kill"
    windows.start(*command, "--resume")
    windows.sit(answer, until="answer 9")
    windows.press("Caps_Lock")
    succeeded(windows.sit(answer))
    windows.press("Caps_Lock")
    trials, schedule = read_rows(folder / "trials.csv"), read_rows(folder / "schedule.csv")
    assert trials[:5] == saved
    assert [row["item"] for row in trials] == [row["item"] for row in schedule]
    assert [row["response"] for row in trials] == [row["expected"] for row in schedule]
    record = json.loads((folder / "session.json").read_text("utf-8"))
    assert record["versions"]["system"].startswith("Windows")
    assert (len(record["sittings"]), len(record["interruptions"])) == (2, 1)
    print(f"{len(trials)} trials in two sittings, with every typed answer stored once.")


def publish(windows):
    """Linux's validator checks what the Windows build exports."""
    succeeded(windows.run("analyze", STUDY))
    succeeded(windows.run("export", STUDY, "--bids", "données"))
    validator = Path(sys.executable).with_name(VALIDATOR)
    subprocess.run([validator, windows.clone / "données"], check=True, stdout=subprocess.DEVNULL)
    print("The session is analysed, and exported as valid BIDS.")


def check_the_devices(windows):
    grip, box, report = Terminal(), Terminal(), windows.clone / "rapport é.txt"
    windows.plug_in(grip, "COM13")
    windows.plug_in(box, "COM14")
    ports = ("--grip-port", "COM13", "--trigger-port", "COM14", "--trigger-box", "triggerbox-plus")
    succeeded(windows.run("calibrate", *ports))
    windows.start("check", "--windowed", "--report", report.name)
    for screen, key in (("keyboard", "a"), ("grip reading", "y"), ("trigger codes", "y")):
        end, seen = time.monotonic() + TIMEOUT_S, 0
        while seen < 20:
            assert windows.running, windows.finish()
            assert time.monotonic() < end, f"waited for '{screen}'"
            grip.force += 1
            grip.send()
            seen += windows.screen() == screen
            time.sleep(0.02)
        windows.press(key)
    windows.finish()
    print(text := report.read_text("utf-8"))
    assert {"keyboard", "grip", "trigger"} <= set(re.findall(r"(?m)^ok +(\w+)", text))
    assert not re.search("COM1|équipe|root", text)
    assert box.received().startswith(bytes([0, 1, 0, 2, 0, 4, 0, 8, 0, 16, 0, 32, 0, 64, 0, 128]))
    assert termios.tcgetattr(box.end)[5] == termios.B2000000
    print("The check reads the grip, and sends each code to the box at that box's own rate.")


def open_the_shortcut(windows):
    """From the icon to the first screen, and from there to a try-out on the full screen."""
    windows.call(windows.installed, "-c", SHORTCUT, STUDY)
    (icon,) = windows.drive.glob("users/*/Desktop/penup-*.lnk")
    windows.launch("start", "/wait", "/unix", icon)
    window = windows.wait_for_window("tude .* penup$")
    windows.xdotool("sleep", 3, "windowfocus", window, "sleep", 3, "key", "Tab", "Tab", "space")
    windows.wait_for_window("^penup: consent")
    windows.kill()
    print("The desktop shortcut opens the first screen, which starts a session.")


@dataclass
class InTheWindow:
    """A pytest plugin that gives each test a Windows lab in place of its own."""

    folder: Path

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self, pyfuncitem):
        pyfuncitem.funcargs["lab"] = windows = Windows(pyfuncitem.funcargs["lab"], self.folder)
        try:
            return (yield)
        finally:
            windows.kill()


def run_parts(windows, folder, parts, for_pytest):
    start = (windows.python / "python.exe", "start.py")
    windows.call(*start, "--version")
    if "session" in parts:
        windows.call(windows.installed, "-c", DRAWN)
        for step in (sit_a_session, publish, check_the_devices, open_the_shortcut):
            step(windows)
    if "window" in parts:
        windows.kill()
        tests = [str(PROJECT / "tests" / "experiment" / "test_window.py"), "-k", WINDOW_TESTS]
        if status := pytest.main([*tests, *for_pytest], [InTheWindow(folder)]):
            sys.exit(status)
    if "tests" in parts:
        windows.call(*start, "test", "--version")
        windows.installed.with_name(f"{VALIDATOR}.exe").unlink(missing_ok=True)
        windows.call(*start, "test", *for_pytest)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, default=PROJECT / "build" / "wine")
    parser.add_argument("--only", choices=PARTS)
    options, for_pytest = parser.parse_known_args()
    if missing := [tool for tool in ("wine", "micromamba", "ld") if not shutil.which(tool)]:
        sys.exit(f"Install these first: {' '.join(missing)}")
    (folder := options.folder.resolve()).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, virtual_lab(Path(scratch), (1280, 800)) as lab:
        windows = Windows(lab, folder)
        try:
            prepare(windows)
            copy_project(windows.clone)
            windows.working_folder = windows.clone
            run_parts(windows, folder, [options.only] if options.only else PARTS, for_pytest)
        finally:
            windows.kill()


if __name__ == "__main__":
    main()
