"""Bytes into text, however the file was saved."""

import gzip
import io
import math
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import AnyStr, TextIO

from charset_normalizer import from_bytes

from penup.files.errors import UserError

MAX_FILE_BYTES = 4 * 2**30
"""Three times a corpus of 200,000 traces. It holds for unpacked text too."""

_SAMPLE_BYTES = 16 * 2**20
_PIECE = 2**17
_CUT_CHARACTER = re.compile(rb"[\xc2-\xf4][\x80-\xbf]{0,2}\0*\Z")
_UNICODE = ["utf_8", "utf_32", "utf_16"]
_WESTERN = "cp1252"
_LATIN_PAGES = [_WESTERN, "cp1250", "cp1254", "cp1257"]
_PAGES = [*_LATIN_PAGES, "cp1251", "cp1253", "cp1255", "cp1256"]
_ACCENT_IN_A_WORD = re.compile(rb"[A-Za-z][a-z][\xc0-\xff]|[\xc0-\xff][a-z]{2}")
_WESTERN_LANGUAGES = ("ca", "da", "de", "es", "fi", "fr", "it", "nb", "nl", "no", "pt", "sv")
"""Not English: its folder is the one in which people write the texts of any other language."""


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


def read_up_to(read: Callable[[int], AnyStr], most: int) -> AnyStr:
    """As a stream's `read(most)`, which sets all that memory aside however short the file is."""
    pieces = [read(min(_PIECE, most))]
    while len(pieces[-1]) == _PIECE:
        pieces.append(read(min(_PIECE, most - _PIECE * len(pieces))))
    return pieces[0][:0].join(pieces)


def _encoding(sample: bytes, language: str) -> str:
    """Unicode, or else Windows-1252 if no other code page would give other letters.

    A file does not name its code page, and scores of likelihood take a lone é for й, or French
    for Czech. So penup never picks the likeliest.
    """
    pages = _PAGES if sample.isascii() or not _ACCENT_IN_A_WORD.search(sample) else _LATIN_PAGES
    if language.lower()[:2] in _WESTERN_LANGUAGES:
        pages = [_WESTERN]
    matches = from_bytes(sample, cp_isolation=_UNICODE + pages, threshold=math.inf)
    fitting = {name for match in matches for name in match.could_be_from_charset}
    allowed = (
        [*_UNICODE, _WESTERN] if len({match.fingerprint for match in matches}) == 1 else _UNICODE
    )
    for name in allowed:
        if name in fitting:
            return name.replace("utf_8", "utf_8_sig")
    raise UnicodeError


@contextmanager
def open_text(
    path: Path, max_bytes: int = MAX_FILE_BYTES, *, language: str = "", appended: bool = False
) -> Iterator[TextIO]:
    """Open a text file, or its `.gz`, with any byte-order mark and line ending removed.

    `language` is the text's, as in "fr", if known. An `appended` file may end inside a character.
    """
    check_file(path, max_bytes)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            sample = read_up_to(stream.read, _SAMPLE_BYTES)
            if appended or len(sample) == _SAMPLE_BYTES:
                sample = _CUT_CHARACTER.sub(b"", sample)
            stream.seek(0)
            errors = "replace" if appended else "strict"
            with io.TextIOWrapper(stream, _encoding(sample, language), errors) as text:
                yield text
    except UnicodeError:
        raise UserError(
            f"{path} is not in the UTF-8 encoding, so penup cannot be sure of its accents and "
            "letters. Save it again as UTF-8. In Excel, choose the file type CSV UTF-8. In "
            "Notepad, choose Save As and set Encoding to UTF-8."
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{path} is not a whole gzip file. Copy or download it again.") from None


def read_text(path: Path, max_bytes: int = 256 * 2**20, *, language: str = "") -> str:
    """The whole text of a file."""
    with open_text(path, max_bytes, language=language) as stream:
        text = read_up_to(stream.read, max_bytes + 1)
    check_size(path, len(text), max_bytes)
    return text
