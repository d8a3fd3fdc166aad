"""A virtual lab whose commands are run by penup's Windows build, with all that Wine 8 lacks."""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from virtual_lab import TIMEOUT_S, Lab, Outcome

PROJECT = Path(__file__).resolve().parents[1]
CLONE = Path("labo de l'équipe", "mon penup")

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


class Windows(Lab):
    """`folder` holds the installation."""

    def __init__(self, lab, folder):
        super().__init__(lab.display, lab.folder)
        self.working_folder = lab.folder  # from here, Windows Python can follow Linux's paths
        self._notepad = None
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
        return subprocess.Popen(
            ["wine", *map(str, command)],
            env=self.environment,
            cwd=self.working_folder,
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

    def start(self, *arguments, program=("-m", "penup.cli")):
        self.launch(self.installed, *program, *arguments)

    def launch(self, *command):
        self.kill()
        self._window = None
        self.process = self._open(command, stderr=subprocess.PIPE)

    def kill(self):
        """Wine keeps one display and one keyboard layout for as long as any program runs."""
        super().kill()
        self.server("--kill")
        self.server("--wait")
        for process in filter(None, (self.process, self._notepad)):
            with process:
                pass

    def layout(self, name):
        self.kill()
        super().layout(name)

    def wait_for(self, pattern):
        """Wine composes a dead key only in a window that X has given the focus."""
        name = super().wait_for(pattern)
        super().focus(True)
        return name

    def focus(self, focused):
        """With no window manager, only a program of its own takes the focus away under Wine."""
        if focused:
            self.call("taskkill", "/im", "notepad.exe")
            self._notepad.wait()
        else:
            self._notepad = self._open(["notepad"])

    def plug_in(self, terminal, port):
        self.call("reg", "add", r"HKLM\Software\Wine\Ports", "/v", port, "/d", terminal.port, "/f")
        self.kill()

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
    shared = clone.with_name("shared")
    shared.unlink(missing_ok=True)
    shared.symlink_to(PROJECT.with_name("shared"))
