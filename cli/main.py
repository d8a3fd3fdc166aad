"""The entry point. Command modules import their libraries only when a command runs."""

import io
import sys
import traceback as tracebacks
from contextvars import ContextVar
from typing import Annotated

import typer

from penup.cli import (
    analysis,
    corpus,
    demo,
    export,
    lab,
    model,
    pictures,
    planning,
    session,
    stimuli,
    strokes,
    study,
)
from penup.cli.output import warning_once
from penup.files.errors import UserError
from penup.files.progress import show_progress

_wants_traceback = ContextVar("traceback", default=False)

app = typer.Typer(
    help="Do people use their motor system to read? Start with: penup demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (demo, study, stimuli, session, lab, planning, analysis, export):
    app.add_typer(module.app)
corpus.app.add_typer(pictures.app)
app.add_typer(corpus.app, name="corpus")
app.add_typer(model.app, name="model")
app.add_typer(strokes.app, name="strokes")


def _show_version(wanted: bool) -> None:
    if wanted:
        from penup.files.version import __version__, commit

        typer.echo(f"penup {__version__}" + (f" (commit {commit()})" if commit() else ""))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
    traceback: Annotated[
        bool, typer.Option("--traceback", help="After an error, show where in the code it arose.")
    ] = False,
) -> None:
    _wants_traceback.set(traceback)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends with a message and status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe's code page lacks − and η
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        with show_progress(), warning_once():
            app(arguments, prog_name="penup")
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        place = error.filename2 or error.filename
        _fail(
            f"{f'{place}: ' if place else ''}{error.strerror or error}. Check that the disk has "
            "room, that you may write there, and that no other program has the file open."
        )


def _fail(message: str) -> None:
    if _wants_traceback.get():
        tracebacks.print_exc()
    typer.echo(f"error: {message}", err=True)
    sys.exit(2)
