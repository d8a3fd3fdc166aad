"""The corpus file: `writer,letter,sample,t,x,y,pen_down`, one row a point."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from penup.files.arrays import Bools, Floats, Labels
from penup.files.columns import Columns
from penup.files.errors import listed, log_warning
from penup.files.headers import column_name
from penup.files.tables import Wanted, read_columns
from penup.files.write import write_table
from penup.stimuli.formats.checks import check_traces
from penup.stimuli.formats.clock import rising_times, untimed
from penup.stimuli.formats.ink import Ink
from penup.stimuli.formats.orientation import turned_writers
from penup.stimuli.formats.rows import changes_inside, grouped, ink_of_rows, trace_labels
from penup.stimuli.trajectory import Corpus

OWN_COLUMNS = ("writer", "letter", "sample", "t", "x", "y", "pen_down", "timing")
"""Any other column is a label of the user's, with one value for each trace."""


def read_corpus(path: str | Path) -> Corpus:
    """Read a corpus file. Traces with no timing get natural kinematics."""
    return read_marked_corpus(path)[0]


def read_marked_corpus(path: str | Path) -> tuple[Corpus, Bools]:
    """The same, and which traces have modelled timing."""
    corpus, modelled = marked_corpus(read_traces(Path(path)))
    # Not an error, because a study may show inverted letters on purpose.
    for warning in orientation_warnings(Path(path), corpus):
        log_warning(warning)
    return corpus, modelled


def read_traces(path: Path) -> Ink:
    """The traces of a corpus file, checked, but as they stand in it."""
    remedy = "To convert a tablet's file or another layout, use penup corpus import."
    known = dict.fromkeys(OWN_COLUMNS, ())  # so that none may stand twice
    wanted = Wanted(("sample", "x", "y"), ("t", "x", "y"), synonyms=known, remedy=remedy)
    return _checked(read_columns(path, wanted))


def corpus_from_points(points: pd.DataFrame, path: Path) -> Corpus:
    """Check the rows of a corpus file, as `read_table` gives them, and turn them into a corpus."""
    return marked_corpus(_checked(Columns.of(path, points)))[0]


def _checked(table: Columns) -> Ink:
    ink = ink_of_rows(*grouped(table))
    check_traces(ink)
    return ink


def marked_corpus(ink: Ink) -> tuple[Corpus, Bools]:
    """Checked traces with lifted points hidden and clocks mended, and whose timing is modelled."""
    marked = np.array([word.lower() == "modelled" for word in ink.label("timing")])
    x, y = (_hidden(values, ink.down) for values in (ink.x, ink.y))
    labels = ink.label("sample"), spelled_alike(ink.label("letter")), ink.label("writer")
    corpus = Corpus(*labels, ink.offsets, rising_times(ink.t, x, y, ink.offsets), x, y)
    return corpus, marked | untimed(ink.t, ink.offsets)


def _hidden(values: Floats, down: Bools) -> Floats:
    """A large file's columns are not copied unless some lifted point has a position."""
    return values if (down | np.isnan(values)).all() else np.where(down, values, np.nan)


def read_labels(path: str | Path, names: Sequence[str] | None = None) -> pd.DataFrame:
    """These columns of a corpus file as text, with one row for each trace, indexed by sample.

    With no `names`, they are all of the user's own columns that are steady within each trace.
    """
    columns = {name: column_name(name) for name in names or ()}
    remedy = "Add the column to the corpus file, with the same value on every row of a trace."
    required = list(dict.fromkeys(["sample", *columns.values()]))
    wanted = Wanted(required, {"t", "x", "y"} - set(required), remedy=remedy)
    table, offsets = grouped(read_columns(Path(path), wanted))
    if names is None:
        own = (name for name in table.texts if name not in OWN_COLUMNS)
        columns = {name: name for name in own if not changes_inside(table, name, offsets).any()}
    labels = {name: trace_labels(table, column, offsets) for name, column in columns.items()}
    samples = pd.Index(trace_labels(table, "sample", offsets), dtype=str, name="sample")
    return pd.DataFrame(labels, samples, dtype=str)


def orientation_warnings(path: Path, corpus: Corpus) -> list[str]:
    """What to tell the owner of a file in which some writers' letters are not upright."""
    turns = turned_writers(corpus)
    warnings = []
    for turn in dict.fromkeys(turns.values()):
        writers = [writer for writer in turns if turns[writer] == turn]
        whose = f" of {listed(writers)}" if any(writers) else ""
        warnings.append(
            f"{path}: the letters{whose} look {turn.looks}. To set them upright, convert the file "
            f"with penup corpus import {turn.options}."
        )
    return warnings


def write_corpus(
    path: str | Path,
    corpus: Corpus,
    modelled: Bools | None = None,
    labels: pd.DataFrame | None = None,
) -> None:
    """Write a corpus file, in which hidden points have no position.

    `labels` adds columns. It is indexed by sample, as from `read_labels`, and may hold others too.
    """
    write_table(Path(path), points_of(corpus, modelled, labels))


def points_of(
    corpus: Corpus, modelled: Bools | None = None, labels: pd.DataFrame | None = None
) -> pd.DataFrame:
    """A corpus as the rows of its file, with a `timing` column if that is known."""
    counts = np.diff(corpus.offsets)
    names = {
        name: pd.Categorical(getattr(corpus, name)).repeat(counts)
        for name in ("writer", "letter", "sample")
    }
    points = {"t": corpus.t, "x": corpus.x, "y": corpus.y, "pen_down": ~np.isnan(corpus.x)}
    table = pd.DataFrame(names | points, copy=False)
    if modelled is not None:
        marks = np.repeat(modelled, counts).astype(np.int8)
        table["timing"] = pd.Categorical.from_codes(marks, pd.Index(["measured", "modelled"]))
    if labels is not None:
        for name, values in labels.reindex(corpus.sample).items():
            if name not in table:
                table[name] = pd.Categorical(values).repeat(counts)
    return table


def spelled_alike(letter: Labels) -> Labels:
    """Compose accents, and take a capital for its small letter unless the file has both."""
    spelled = {word: unicodedata.normalize("NFC", word) for word in set(letter)}
    if len({word.lower() for word in spelled.values()}) == len(set(spelled.values())):
        spelled = {word: composed.lower() for word, composed in spelled.items()}
    return np.array([spelled[word] for word in letter], dtype=object)
