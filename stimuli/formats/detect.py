"""Which format a file has, from its ending or its first lines."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from penup.files.errors import UserError, listed
from penup.files.text import open_text
from penup.files.workbooks import WORKBOOK_ENDINGS
from penup.stimuli.formats.ink import Ink
from penup.stimuli.formats.inkml import read_inkml
from penup.stimuli.formats.svc import read_svc
from penup.stimuli.formats.table import read_pen_table
from penup.stimuli.formats.txyp import read_txyp
from penup.stimuli.formats.uci_mat import read_uci_mat
from penup.stimuli.formats.unipen import read_unipen

_READERS: dict[str, Callable[[Path], Ink]] = {
    "inkml": read_inkml,
    "unipen": read_unipen,
    "svc": read_svc,
    "txyp": read_txyp,
    "mat": read_uci_mat,
}
FORMATS = ("table", *_READERS)

_ENDINGS = {f".{name}": name for name in _READERS} | dict.fromkeys(
    (".csv", ".tsv", *WORKBOOK_ENDINGS), "table"
)
_BEGINNINGS = {
    "inkml": r"\A\s*(?=<)[\s\S]*<(\w+:)?ink\b",
    "unipen": r"(?m)^[ \t]*\.(PEN_DOWN|SEGMENT|COORD|LEXICON|VERSION)\b",
    "svc": r"\A\s*\d+[ \t]*\n\s*(-?[\d.,]+[ \t]+){3}\d",
    "txyp": r"(?i)\A\s*T\tX\tY\tP\b",
    "table": "(?im)^" + "".join(rf'(?=(.*[,;\t])? ?"?{name}"?([,;\t]|$))' for name in "xy"),
}


def format_of(path: Path) -> str | None:
    """One of `FORMATS`, or None for a file that shows no sign of holding handwriting."""
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    if ending in _ENDINGS:
        return _ENDINGS[ending]
    with open_text(path) as stream:
        beginning = stream.read(20_000)
    return next((name for name, sign in _BEGINNINGS.items() if re.search(sign, beginning)), None)


def read_ink(path: Path, file_format: str, columns: Mapping[str, str]) -> Ink:
    """Read a file in one of `FORMATS`. `columns` applies to tables."""
    if file_format not in FORMATS:
        raise UserError(f"--format {file_format} is unknown. Use one of {listed(FORMATS)}.")
    return read_pen_table(path, columns) if file_format == "table" else _READERS[file_format](path)
