"""Two rules of Windows that Linux and Wine lack, applied to whatever a test does on Linux.

Windows does not rename or delete a file that is open, or a folder with an open file in it. It also
refuses some names, and takes two that differ only in letter case for one, as a Mac does.
"""

import os
import re
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

_REFUSED = re.compile(r'(?i).*[<>:"\\|?*\x00-\x1f].*|.*[ .]|(con|prn|aux|nul|com\d|lpt\d)(\..*)?')
_DESCRIPTORS = Path("/proc/self/fd")
_watches = []


def _open_files():
    for descriptor in os.listdir(_DESCRIPTORS):  # noqa: PTH208 (quicker)
        with suppress(OSError):
            yield (_DESCRIPTORS / descriptor).readlink()


def _watch(event, arguments):
    if _watches and event in ("os.rename", "os.remove"):
        *paths, folder = arguments[:3] if event == "os.rename" else arguments
        base = Path.cwd() if folder == -1 else _DESCRIPTORS / str(folder)
        changed = {(base / os.fsdecode(path)).resolve() for path in paths}
        _watches[-1] += [
            f"{file} was open during {event}"
            for file in _open_files()
            if file.is_file() and changed & {file, *file.parents}
        ]


def _bad_names(root):
    for folder, folders, files in os.walk(root):
        seen = set()
        for name in folders + files:
            if _REFUSED.fullmatch(name) or name.lower() in seen:
                yield f"Windows cannot keep the name {Path(folder, name)}"
            seen.add(name.lower())


@contextmanager
def breaches(root):
    """A list of what broke a rule in this process, or is left under `root`, once the block ends."""
    _watches.append(found := [])
    try:
        yield found
    finally:
        _watches.pop()
    found += _bad_names(root)


if _DESCRIPTORS.is_dir() and sys.platform == "linux":
    sys.addaudithook(_watch)
