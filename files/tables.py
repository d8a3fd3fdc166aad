"""The one table reader: CSV, TSV or xlsx, as people and spreadsheets save them."""

import csv
import io
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from penup.files.cells import MISSING, from_text, refuse_cells, to_numbers
from penup.files.errors import UserError, listed
from penup.files.text import check_file, check_size, open_text

MAX_WORKBOOK_BYTES = 100 * 2**20
_SEPARATORS = (",", ";", "\t", "|", " ")
_TITLE_LINES = 50
_BLOCK_CHARACTERS = 16 * 2**20

Columns = dict[str, Any]


@dataclass(frozen=True)
class _Header:
    path: Path
    line: int
    separator: str
    names: list[str]  # a column with no title is named by its place, as " 3"
    numbers: Collection[str]


def read_table(
    path: Path,
    required: Sequence[str],
    numbers: Collection[str] = (),
    *,
    rename: Mapping[str, str] | None = None,
    appended: bool = False,
) -> pd.DataFrame:
    """Read the table whose header row holds the `required` columns.

    Column names come back in lower case, after `rename` (theirs to ours). Columns in `numbers`
    are floats, with NaN where empty. All others are categorical text, so IDs keep their zeros.
    The index is each row's line in the file. With `appended`, a last line that a crash left
    unfinished is skipped.
    """
    aliases = {_column_name(theirs): ours for theirs, ours in (rename or {}).items()}
    with _open_table(path) as stream:
        header = _find_header(path, stream, required, numbers, aliases)
        pieces = [_parse(block, header) for block in _blocks(path, stream, appended)]
    # Column by column, so that a large table is never in memory twice.
    columns = {name: _join([piece.pop(name) for piece in pieces]) for name in header.names}
    table = pd.DataFrame(columns, copy=False)
    table.index += header.line + 1
    table = _without_padding(table)
    for name in set(numbers) & set(table):
        refuse_cells(path, table[name], np.isinf(table[name].to_numpy()), "is not a finite number.")
    return table


def _column_name(title: str) -> str:
    return re.sub(r"[\s-]+", "_", from_text(title).lower())


@contextmanager
def _open_table(path: Path) -> Iterator[TextIO]:
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        with open_text(path) as stream:
            yield stream
        return
    check_file(path, MAX_WORKBOOK_BYTES)
    try:
        sheet = pd.read_excel(path, header=None, dtype=str, na_filter=False, engine="openpyxl")
    except (ValueError, KeyError, SyntaxError, zipfile.BadZipFile):
        raise UserError(f"{path} is not a readable workbook. Save it as xlsx or CSV.") from None
    yield io.StringIO(sheet.to_csv(sep="\t", header=False, index=False, lineterminator="\n"))


def _find_header(
    path: Path,
    stream: TextIO,
    required: Sequence[str],
    numbers: Collection[str],
    aliases: Mapping[str, str],
) -> _Header:
    """The first line that names the required columns settles the separator too."""
    nearest: list[str] = []
    for line in range(1, _TITLE_LINES + 1):
        text = stream.readline(100_000).replace("\0", "")
        for separator in _SEPARATORS:
            titles = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
            names = _names([_column_name(title) for title in titles], aliases)
            found = set(required) & set(names)
            if len(found) == len(required):
                if twice := {name for name in names if names.count(name) > 1}:
                    raise UserError(
                        f"{path}, line {line}: two columns are named {listed(twice)}. Rename one."
                    )
                return _Header(path, line, separator, names, numbers)
            if len(found) > len(set(required) & set(nearest)) or not nearest:
                nearest = names
    if not nearest:
        raise UserError(f"{path} is empty. It needs a header row with {listed(required)}.")
    raise UserError(
        f"{path} has no column named {listed(n for n in required if n not in nearest)}. "
        f"Its header reads: {listed(repr(name[:30]) for name in nearest)}. "
        f"It needs {listed(required)}."
    )


def _names(titles: list[str], aliases: Mapping[str, str]) -> list[str]:
    """A renamed column takes the place of one that already had that name."""
    taken = {aliases[title] for title in titles if title in aliases}
    return [
        aliases.get(title) or (title if title and title not in taken else f" {place}")
        for place, title in enumerate(titles)
    ]


def _blocks(path: Path, stream: TextIO, appended: bool) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each with the number of lines before it. There is at least one."""
    lines = size = 0
    while True:
        text = stream.read(_BLOCK_CHARACTERS)
        full = len(text) == _BLOCK_CHARACTERS
        text += stream.readline(_BLOCK_CHARACTERS)
        size += len(text)
        check_size(path, size)
        yield lines, text[: text.rfind("\n") + 1] if appended else text
        if not full:
            return
        lines += text.count("\n")


def _parse(block: tuple[int, str], header: _Header) -> Columns:
    lines_before, text = block
    try:
        return _parse_clean(text, header)
    except pa.ArrowInvalid:
        return _parse_forgiving(text, header, header.line + lines_before + 1)


def _parse_clean(text: str, header: _Header) -> Columns:
    """The fast way, for even rows and decimal points."""
    category = pa.dictionary(pa.int32(), pa.string())
    table = arrow_csv.read_csv(
        pa.py_buffer(text.encode()),
        arrow_csv.ReadOptions(column_names=header.names),
        arrow_csv.ParseOptions(delimiter=header.separator, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(
            column_types={
                n: pa.float64() if n in header.numbers else category for n in header.names
            },
            null_values=MISSING,
        ),
    )
    if '"' in text and len(table) < text.count("\n"):
        raise pa.ArrowInvalid("a quote spans lines")
    return {
        name: np.array(table[name]) if name in header.numbers else table[name].to_pandas().array
        for name in header.names
    }


def _parse_forgiving(text: str, header: _Header, first_line: int) -> Columns:
    """The way for decimal commas, padding and short rows, and for naming a bad line."""
    width = len(header.names)
    reader = csv.reader(
        io.StringIO(text), delimiter=header.separator, skipinitialspace=True, strict=True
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
            f"{header.path}, line {first_line + len(rows)}: {error}. Look for a stray quote or "
            "separator. Decimal commas need semicolons between the cells."
        ) from None
    index = pd.RangeIndex(first_line, first_line + len(rows))
    table = pd.DataFrame(rows, index=index, columns=header.names, dtype=object)
    return {
        name: to_numbers(header.path, cells, header.separator)
        if name in header.numbers
        else pd.Categorical(cells.astype(str))
        for name, cells in table.items()
    }


def _join(pieces: list[Any]) -> Any:
    if isinstance(pieces[0], np.ndarray):
        return np.concatenate(pieces)
    words: dict[str, int] = {}
    places = [
        [words.setdefault(from_text(word), len(words)) for word in piece.categories.tolist()]
        for piece in pieces
    ]
    kind = np.min_scalar_type(-len(words) - 1)
    codes = [np.array(p, kind)[piece.codes] for p, piece in zip(places, pieces, strict=True)]
    return pd.Categorical.from_codes(np.concatenate(codes), pd.Index(list(words), dtype=str))


def _without_padding(table: pd.DataFrame) -> pd.DataFrame:
    """Drop columns with no name, and rows with nothing in them."""
    table = table.drop(columns=[name for name in table if name.startswith(" ")])
    empty = np.ones(len(table), dtype=bool)
    for _, cells in table.items():
        empty &= (cells.isna() if cells.dtype == float else cells == "").to_numpy()
        if not empty.any():
            return table
    table = table[~empty]
    texts = table.select_dtypes("category")
    return table.assign(**{name: texts[name].cat.remove_unused_categories() for name in texts})
