"""Install outside the checkout in every way that the docs give, and run the demo from each.

It needs uv on the PATH or beside this Python. Further Pythons to try without the lab extra can be
named as arguments: python benchmarks/installs.py 3.14
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
PINNED = ["--constraint", PROJECT / "constraints.txt"]
UV = shutil.which("uv") or shutil.which("uv", path=sysconfig.get_path("scripts"))
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
PLAIN_LOCALE = {"LC_ALL": "C", "DISPLAY": ""}


def run(*command, status=0, **options):
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, check=False, **options)
    printed = (done.stdout + done.stderr).decode(errors="replace")
    if done.returncode != status:
        sys.exit(f"{command} ended with status {done.returncode}:\n{printed}")
    return time.perf_counter() - start, printed


def try_install(name, tool, requirement, python, folder):
    home = folder / "mon labo é"
    scripts = home / "env" / SCRIPTS
    if tool == "pip":
        run(python, "-m", "venv", home / "env")
        installing, _ = run(scripts / "python", "-m", "pip", "install", *requirement)
    else:
        run(UV, "venv", "--python", python, home / "env")
        installing, _ = run(UV, "pip", "install", "--python", home / "env", *requirement)
    cold, printed = run(scripts / "penup", "demo", cwd=home, env=os.environ | {"DISPLAY": ""})
    assert "simulated participants" in printed
    plain = {"cwd": home, "env": os.environ | PLAIN_LOCALE}
    warm, _ = run(scripts / "penup", "demo", "--no-window", "--out", "again", **plain)
    _, refusal = run(scripts / "penup", "run", "again", "--participant", "1", status=2, **plain)
    assert ("no display" if "[lab]" in requirement[0] else "[lab]") in refusal
    print(f"| {name} | {tool} | {installing:.0f} s | {cold:.0f} s | {warm:.0f} s |", flush=True)
    shutil.rmtree(home)


def check_wheels(wheel, folder):
    """Resolve for other systems, with no source package allowed."""
    for platform in ("x86_64-pc-windows-msvc", "aarch64-apple-darwin"):
        target = ["--python-platform", platform, "--python-version", "3.11", "--target", folder]
        options = ["--dry-run", "--only-binary", ":all:", *target, *PINNED]
        newer_macos = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
        run(UV, "pip", "install", *options, f"penup[lab] @ {wheel}", env=newer_macos)
        print(f"{platform}: every pinned dependency has a wheel.")


def main(other_pythons):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run("git", "clone", PROJECT, folder / "clone")
        run(UV, "build", "--wheel", "--out-dir", folder, folder / "clone")
        wheel, git = next(folder.glob("*.whl")).as_uri(), f"git+{(folder / 'clone').as_uri()}"
        check_wheels(wheel, folder / "unused")
        print("| From | With | Install | First demo | Second demo |")
        ways = [
            ("wheel, with lab, pinned", "pip", [f"penup[lab] @ {wheel}", *PINNED], sys.executable),
            ("git URL, with lab", "uv", [f"penup[lab] @ {git}"], sys.executable),
            ("git URL", "pip", [git], sys.executable),
            *(
                ("wheel", "uv", [f"penup @ {wheel}"], one)
                for one in (sys.executable, *other_pythons)
            ),
        ]
        for way in ways:
            try_install(*way, folder)


if __name__ == "__main__":
    main(sys.argv[1:])
