"""Run penup's Windows build on Debian, under Wine.

    .venv/bin/python .ci/wine.py [--folder DIR] [--only session|tests] [pytest options]

It installs Windows Python and, through start.py, the Windows wheels, in a folder with spaces and
accents. Then it sits a whole session with injected keys, a kill and a resume, publishes it, and
runs the tests. It needs `python start.py test` to have run once, micromamba, and Debian's wine,
wine64, binutils and fonts-dejavu-core. The first run downloads about 1 GB.
"""

import argparse
import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROJECT / "tests"))

from virtual_lab import TIMEOUT_S, Lab, Outcome, virtual_lab  # noqa: E402

CLONE = Path("labo de l'équipe", "mon penup")
STUDY = "mon étude"

# What Wine 8 lacks, and Windows has.
NO_PORT_LIST = """import sys, types
ports = sys.modules["serial.tools.list_ports_windows"] = types.ModuleType("list_ports_windows")
ports.comports = lambda include_links=False: []
"""
SHORTCUT = """
import sys
from win32com.client.dynamic import CDispatch
from penup.cli.main import main

put = CDispatch.__setattr__  # Wine wants an icon's number after its file's name
CDispatch.__setattr__ = lambda s, k, v: put(s, k, v + ",0" if k == "IconLocation" else v)
main(["shortcut", sys.argv[1]])
"""
COLOUR_PROFILES = (
    "CloseColorProfile",
    "GetColorProfileFromHandle",
    "OpenColorProfileW",
    "WcsCreateIccProfile",
)
VALIDATOR = "bids-validator-deno"  # Wine 8 cannot reserve memory as its JavaScript engine asks
FONTS = ("Arial", "Segoe UI", "Tahoma")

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


class Windows(Lab):
    """The virtual lab, with the commands run by the Windows build."""

    def __init__(self, lab, folder):
        super().__init__(lab.display, lab.folder)
        self.drive = folder / "prefix" / "drive_c"
        self.clone, self.python = self.drive / CLONE, folder / "python"
        self.system = self.drive / "windows" / "system32"
        self.installed = self.clone / ".venv" / "Scripts" / "python.exe"
        foreign = ("PYTHON", "PENUP_", "VIRTUAL_ENV", "PIP_FIND_LINKS", "LC_")
        self.environment = {k: v for k, v in self.environment.items() if not k.startswith(foreign)}
        self.environment |= {
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            # With no debugger, a program that crashes ends, and does not wait for a click.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;"
            "ucrtbase,mscms=n,b",
            "WINEPATH": f"Z:{self.python};Z:{self.python}/Library/bin".replace("/", "\\"),
        }

    def _open(self, command, **streams):
        """Windows Python starts under Wine only if its three streams are pipes."""
        folder = self.clone if self.clone.exists() else None
        return subprocess.Popen(
            ["wine", *map(str, command)],
            env=self.environment,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **streams,
        )

    def call(self, *command):
        """Run a Windows program, and pass on what it prints."""
        with self._open(command, stderr=subprocess.STDOUT) as process:
            process.stdin.close()
            while printed := process.stdout.read1():
                sys.stdout.buffer.write(printed)
                sys.stdout.flush()
        if process.returncode:
            sys.exit(f"Status {process.returncode}: {' '.join(map(str, command))}")

    def start(self, *arguments, program=None):
        self.kill()
        self._window = None
        program = (self.installed, "-m", "penup.cli") if program is None else program
        self.process = self._open([*program, *arguments], stderr=subprocess.PIPE)

    def finish(self):
        out, err = (text.decode() for text in self.process.communicate(timeout=5 * TIMEOUT_S))
        return Outcome(self.process.returncode, out, err)

    def wait_for_window(self, title):
        """For a program that outlives the command that started it."""
        end = time.monotonic() + 2 * TIMEOUT_S
        while not (window := self.xdotool("search", "--onlyvisible", "--name", title)):
            assert time.monotonic() < end, f"no window is named {title}"
            time.sleep(1)
        return window

    def server(self, order):
        """Give an order to this installation of Wine, and to no other."""
        subprocess.run(["wineserver", order], env=self.environment, check=False)


def prepare(windows):
    ready = windows.drive / "ready"
    if ready.exists():
        return
    python = windows.python
    if not python.exists():
        create = ["create", "-qy", "-p", python, "--platform", "win-64", "-c", "conda-forge"]
        subprocess.run(["micromamba", *create, "python=3.11", "icu"], check=True)
    for clash in ("lib", "bin"):  # Windows cannot tell lib from Lib
        shutil.rmtree(python / clash, ignore_errors=True)
    (python / "Lib" / "sitecustomize.py").write_text(NO_PORT_LIST, "utf-8")
    windows.call("wineboot", "--init")
    for folder in windows.drive.glob("users/*/*"):
        if folder.is_symlink():  # to the user's real desktop and documents
            folder.unlink()
            folder.mkdir()
    windows.call("winecfg", "-v", "win10")
    for font in FONTS:
        replacements = r"HKCU\Software\Wine\Fonts\Replacements"
        windows.call("reg", "add", replacements, "/v", font, "/d", "DejaVu Sans", "/f")
    forward(windows, "bcryptprimitives", {"ProcessPrng": "advapi32.SystemFunction036"})
    # Qt asks for the screen's colour profile. This function always answers no.
    forward(windows, "mscms", dict.fromkeys(COLOUR_PROFILES, "kernel32.IsDebuggerPresent"))
    supply_icu(windows)
    ready.touch()


def forward(windows, name, functions):
    """Make a system library that passes each of its functions on to another library."""
    exports = windows.folder / "exports.def"
    lines = [f"LIBRARY {name}", "EXPORTS", *(f"{own} = {to}" for own, to in functions.items())]
    exports.write_text("\n".join(lines) + "\n", "utf-8")
    link = ["ld", "-m", "i386pep", "--shared", "-e", "0", exports]
    subprocess.run([*link, "-o", windows.system / f"{name}.dll"], check=True)


def supply_icu(windows):
    """Qt calls Windows's own ICU, whose names lack the version number that conda-forge's have."""
    for library in (windows.python / "Library" / "bin").glob("icu[ud][ct][0-9]*.dll"):
        shutil.copy(library, windows.system)
    (library,) = windows.system.glob("icuuc[0-9]*.dll")
    version = library.stem.removeprefix("icuuc")
    names = re.findall(rb"\0(u[a-z]*_\w+)_%s(?=\0)" % version.encode(), library.read_bytes())
    functions = {name: f"{library.stem}.{name}_{version}" for name in map(bytes.decode, names)}
    forward(windows, "icuuc", functions)


def copy_project(clone):
    """The files as they stand, committed or not. What start.py installed earlier stays."""
    for entry in clone.glob("*"):
        if entry.name not in (".venv", "build"):
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=PROJECT, text=True).split("\0"):
        if (PROJECT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(PROJECT / name, clone / name)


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

    windows.start(*command)
    windows.sit(answer, until="answer 6")
    windows.kill()
    windows.server("--wait")
    saved = read_rows(folder / "trials.csv")
    assert len(saved) == 5, f"{len(saved)} of 5 finished trials outlived the kill"
    windows.start(*command, "--resume")
    succeeded(windows.sit(answer))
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


def open_the_shortcut(windows):
    """From the icon to the first screen, and from there to a try-out on the full screen."""
    windows.call(windows.installed, "-c", SHORTCUT, STUDY)
    (icon,) = windows.drive.glob("users/*/Desktop/penup-*.lnk")
    windows.start("start", "/wait", "/unix", icon, program=())
    window = windows.wait_for_window("tude .* penup$")
    windows.xdotool("sleep", 3, "windowfocus", window, "sleep", 3, "key", "Tab", "Tab", "space")
    windows.wait_for_window("^penup: consent")
    windows.server("--kill")
    print("The desktop shortcut opens the first screen, which starts a session.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, default=PROJECT / "build" / "wine")
    parser.add_argument("--only", choices=("session", "tests"))
    options, for_pytest = parser.parse_known_args()
    if missing := [tool for tool in ("wine", "micromamba", "ld") if not shutil.which(tool)]:
        sys.exit(f"Install these first: {' '.join(missing)}")
    options.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, virtual_lab(Path(scratch), (1280, 800)) as lab:
        windows = Windows(lab, options.folder.resolve())
        try:
            prepare(windows)
            copy_project(windows.clone)
            start = (windows.python / "python.exe", "start.py")
            if options.only != "tests":
                windows.call(*start, "--version")
                windows.call(windows.installed, "-c", DRAWN)
                sit_a_session(windows)
                publish(windows)
                open_the_shortcut(windows)
            if options.only != "session":
                windows.call(*start, "test", "--version")
                windows.installed.with_name(f"{VALIDATOR}.exe").unlink(missing_ok=True)
                windows.call(*start, "test", *for_pytest)
        finally:
            windows.kill()
            windows.server("--kill")


if __name__ == "__main__":
    main()
