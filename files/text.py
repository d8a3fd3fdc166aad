"""Bytes into text, however the file was saved."""

import gzip
import io
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from penup.files.errors import UserError

MAX_FILE_BYTES = 4 * 2**30
"""Three times a corpus of 200,000 traces. It holds for unpacked text too."""

_SAMPLE_BYTES = 16 * 2**20
_HIGH_BYTES = bytes(range(128, 256))
# What Notepad and Excel write, likeliest first. A table of single letters has no words to judge
# a code page by: left free, detection takes a lone é for й.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]


def check_file(path: Path, max_bytes: int = MAX_FILE_BYTES) -> None:
    """Refuse a path that is missing, is a folder or is too large."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file in it.")
    if not path.exists():
        raise UserError(f"{path}: no such file. Check the name and the folder.")
    check_size(path, path.stat().st_size, max_bytes)


def check_size(path: Path, size: int, max_bytes: int = MAX_FILE_BYTES) -> None:
    """Refuse content past the limit."""
    if size > max_bytes:
        raise UserError(f"{path} is larger than the limit of {max_bytes // 2**20:,} MB. Split it.")


def _encoding(sample: bytes) -> str:
    if len(sample) == _SAMPLE_BYTES and sample[-1] > 127:  # cut inside a character
        sample = sample.rstrip(_HIGH_BYTES)
    fitting = {m.encoding for m in from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf)}
    return min(fitting, key=_ENCODINGS.index, default="utf_8").replace("utf_8", "utf_8_sig")


@contextmanager
def open_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Iterator[TextIO]:
    """Open a text file, or its `.gz`, with any byte-order mark and line ending removed."""
    check_file(path, max_bytes)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            encoding = _encoding(stream.read(_SAMPLE_BYTES))
            stream.seek(0)
            with io.TextIOWrapper(stream, encoding) as text:
                yield text
    except UnicodeError:
        raise UserError(
            f"{path} is not text in an encoding that penup reads. Save it again as UTF-8 "
            "(in Excel: CSV UTF-8)."
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{path} is not a whole gzip file. Copy or download it again.") from None


def read_text(path: Path, max_bytes: int = 256 * 2**20) -> str:
    """The whole text of a file."""
    with open_text(path, max_bytes) as stream:
        text = stream.read(max_bytes + 1)
    check_size(path, len(text), max_bytes)
    return text
