"""Bytes into text, however the file was saved."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from penup.files.errors import UserError

MAX_FILE_BYTES = 4 * 2**30
"""Three times a corpus of 200,000 traces. It holds for unpacked text too."""

# A whole word outside ASCII (Cyrillic, Greek), a byte that is an accent in Mac Roman or begins a
# Japanese character, or the Cyrillic р, ч or ю shows another code page than the Western one.
_NOT_WESTERN = re.compile(rb"[\xc0-\xff]{3}|[\x81-\x83\x86-\x8b\x8d-\x90\x9d\x9f\xf0\xf7\xfe]")


def _as_western(error: UnicodeError) -> tuple[str, int]:
    """Read a byte that is not UTF-8 as Excel writes it in Western Europe and the Americas.

    Statistical detection cannot do this job: a table of single letters has no words to go by, and
    a lone é comes out as й.
    """
    if not isinstance(error, UnicodeDecodeError) or _NOT_WESTERN.match(error.object, error.start):
        raise error
    return error.object[error.start : error.start + 1].decode("cp1252"), error.start + 1


codecs.register_error("penup-western", _as_western)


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


@contextmanager
def open_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Iterator[TextIO]:
    """Open a text file, or its `.gz`, with any byte-order mark and line ending removed."""
    check_file(path, max_bytes)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            encoding = json.detect_encoding(stream.read(4))  # which of UTF-8, -16 and -32
            stream.seek(0)
            errors = "penup-western" if encoding == "utf-8" else "strict"
            with io.TextIOWrapper(stream, encoding, errors) as text:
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
