"""The rows under a table's header, parsed a block of lines at a time."""

import csv
import io
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from penup.files.arrays import Floats
from penup.files.cells import MISSING, from_text, to_numbers
from penup.files.columns import Words
from penup.files.errors import UserError
from penup.files.text import check_size, read_up_to

_BLOCK_CHARACTERS = 16 * 2**20
_LARGE_CHARACTERS = 2**20  # below this, threads and freeing memory cost more than they give

_Piece = tuple[int, dict[str, Floats], dict[str, Words]]


@dataclass(frozen=True)
class Layout:
    """A column with no title is named by its place, as " 3", and is left out."""

    path: Path
    first_line: int
    separator: str
    names: list[str]
    numbers: Collection[str]

    def kept(self, numbers: bool) -> list[str]:
        return [n for n in self.names if not n.startswith(" ") and (n in self.numbers) == numbers]


def parse_blocks(stream: TextIO, layout: Layout, appended: bool) -> _Piece:
    """The count of rows, the columns of numbers and the columns of text."""
    pieces = [_parse(block, layout) for block in _blocks(layout, stream, appended)]
    # Column by column, so that a large table is never in memory twice.
    numbers, texts = {}, {}
    for name in layout.kept(numbers=True):
        numbers[name] = np.concatenate([piece[1].pop(name) for piece in pieces])
        if len(pieces) > 1:
            pa.default_memory_pool().release_unused()
    for name in layout.kept(numbers=False):
        texts[name] = _joined([piece[2].pop(name) for piece in pieces])
    return sum(piece[0] for piece in pieces), numbers, texts


def is_whole_row(line: str, width: int, separator: str = ",") -> bool:
    """Whether a log's last line lacks only its line end: it has every cell, up to the last."""
    try:
        cells = next(csv.reader([line.rstrip("\r")], delimiter=separator, strict=True), [])
    except csv.Error:
        return False
    return len(cells) == width and cells[-1] != "" and not line.endswith("\ufffd")


def _blocks(layout: Layout, stream: TextIO, appended: bool) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each with the number of lines before it. There is at least one."""
    lines = size = 0
    while True:
        text = read_up_to(stream.read, _BLOCK_CHARACTERS)
        full = len(text) == _BLOCK_CHARACTERS
        text += stream.readline(_BLOCK_CHARACTERS)
        size += len(text)
        check_size(layout.path, size)
        if appended:  # a power cut can leave NUL bytes in place of the last write
            rows, end, last = text.partition("\0")[0].rpartition("\n")
            whole = is_whole_row(last, len(layout.names), layout.separator)
            text = rows + end + (last if whole else "")
        yield lines, text
        if not full:
            return
        lines += text.count("\n")


def _parse(block: tuple[int, str], layout: Layout) -> _Piece:
    lines_before, text = block
    for decimal_mark in "." if layout.separator == "," else ".,":
        with suppress(pa.ArrowInvalid):
            return _parse_clean(text, layout, decimal_mark)
    return _parse_forgiving(text, layout, layout.first_line + lines_before)


def _parse_clean(text: str, layout: Layout, decimal_mark: str) -> _Piece:
    """The fast way, for even rows and one decimal mark."""
    category = pa.dictionary(pa.int32(), pa.string())
    table = arrow_csv.read_csv(
        pa.py_buffer(text.encode()),
        arrow_csv.ReadOptions(column_names=layout.names, use_threads=len(text) > _LARGE_CHARACTERS),
        arrow_csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(
            column_types={
                n: pa.float64() if n in layout.numbers else category for n in layout.names
            },
            null_values=MISSING,
            decimal_point=decimal_mark,
        ),
    )
    if '"' in text and len(table) < text.count("\n"):
        raise pa.ArrowInvalid("a quote spans lines")
    numbers = {name: table[name].to_numpy() for name in layout.kept(numbers=True)}
    return len(table), numbers, {name: _words(table[name]) for name in layout.kept(numbers=False)}


def _parse_forgiving(text: str, layout: Layout, first_line: int) -> _Piece:
    """The way for grouped digits, padding and short rows, and for naming a bad line."""
    width = len(layout.names)
    reader = csv.reader(
        io.StringIO(text), delimiter=layout.separator, skipinitialspace=True, strict=True
    )
    rows: list[list[str]] = []
    try:
        for row in reader:
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise csv.Error(f"{len(row)} cells stand under {width} column names")
                row = (row + [""] * width)[:width]
            rows.append(row)
            while len(rows) < reader.line_num:  # a cell of several lines: keep lines in step
                rows.append([""] * width)
    except csv.Error as error:
        raise UserError(
            f"{layout.path}, line {first_line + len(rows)}: {error}. Look for a stray quote or "
            "separator. Decimal commas need semicolons between the cells."
        ) from None
    index = pd.RangeIndex(first_line, first_line + len(rows))
    table = pd.DataFrame(rows, index=index, columns=layout.names, dtype=object)
    numbers = {
        name: to_numbers(layout.path, table[name], layout.separator)
        for name in layout.kept(numbers=True)
    }
    return len(table), numbers, {name: Words.of(table[name]) for name in layout.kept(numbers=False)}


def _words(cells: pa.ChunkedArray) -> Words:
    whole = cells.combine_chunks()
    return Words(whole.indices.to_numpy(), whole.dictionary.to_pylist())


def _joined(pieces: list[Words]) -> Words:
    words: dict[str, int] = {}
    places = [[words.setdefault(from_text(w), len(words)) for w in piece.words] for piece in pieces]
    kind = np.min_scalar_type(-len(words) - 1)
    codes = [np.array(p, kind)[piece.codes] for p, piece in zip(places, pieces, strict=True)]
    return Words(np.concatenate(codes), list(words))
