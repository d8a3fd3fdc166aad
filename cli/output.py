"""What commands share: their common options and their way of printing."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from penup.files.errors import LOG

StudyFolder = Annotated[Path, typer.Argument(metavar="STUDY", help="The study folder.")]
Windowed = Annotated[bool, typer.Option("--windowed", help="Use a window, not the full screen.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
StudySeed = Annotated[
    int | None, typer.Option("--seed", min=0, help="Use this seed in place of the protocol's.")
]


def say(text: str = "") -> None:
    """Print text as it is."""
    typer.echo(text)


def warn(text: str) -> None:
    typer.echo(f"warning: {text}", err=True)


@contextmanager
def warning_once() -> Iterator[None]:
    """A command may read a file more than once, and should warn of it only the first time."""
    told = Counter[str]()

    def is_new(record: logging.LogRecord) -> bool:
        told[record.getMessage()] += 1
        return told[record.getMessage()] == 1

    LOG.addFilter(is_new)
    try:
        yield
    finally:
        LOG.removeFilter(is_new)


def next_step(text: str) -> None:
    """End a command by naming what to do next."""
    say(f"\nNext: {text}")


def quoted(path: Path | str) -> str:
    """A path as it must be typed in a command, in any shell."""
    text = str(path)
    if all(character.isalnum() or character in "_-.:/\\" for character in text):
        return text
    mark = "'" if any(character in text for character in '$`"!') else '"'
    return mark + text.replace(mark, f"{mark}\\{mark}{mark}") + mark


def show_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Print a table, with its first column to the left and the others to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table, cells = Table(box=box.SIMPLE_HEAD, show_edge=False), [list(map(str, r)) for r in rows]
    for place, column in enumerate(zip(columns, *cells, strict=True)):
        longest_word = max(map(len, " ".join(column).split()), default=0)
        table.add_column(column[0], justify="right" if place else "left", min_width=longest_word)
    for row in cells:
        table.add_row(*row)
    if title:
        say(f"\n{title}")
    Console(markup=False, highlight=False, emoji=False).print(table, crop=False)
