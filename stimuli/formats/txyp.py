"""OpenHandWrite's txyp: a table of time in ms, x, y (down) and pressure."""

from pathlib import Path

from penup.files.cells import refuse_cells
from penup.files.tables import read_table
from penup.stimuli.formats.ink import Ink, as_flags

_COLUMNS = ("t", "x", "y", "p")


def read_txyp(path: Path) -> Ink:
    """Read a file as one trace. The pen is down wherever it presses."""
    points = read_table(path, _COLUMNS, _COLUMNS)[list(_COLUMNS)]
    pressure = points.pop("p")
    problem = "is missing. Fill in the pressure, or remove the line."
    refuse_cells(path, pressure, pressure.isna().to_numpy(), problem)
    points["pen_down"] = as_flags((pressure > 0).to_numpy())
    return Ink(points, y_down=True, time_unit="ms")
