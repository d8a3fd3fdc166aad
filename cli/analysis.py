"""The command that turns trials into a report."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from penup.cli.output import StudySeed, next_step, quoted, say, show_table, warn
from penup.files.errors import UserError

app = typer.Typer()


@app.command()
def analyze(
    source: Annotated[
        Path, typer.Argument(metavar="STUDY|TRIALS.csv", help="A study folder, or a trial table.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The report's folder: STUDY/report or TRIALS-report."),
    ] = None,
    pilot: Annotated[
        bool, typer.Option("--pilot", help="Show whether the pilots are off floor and ceiling.")
    ] = False,
    simulated: Annotated[
        bool,
        typer.Option("--simulated", help="Use simulated participants, even if there are data."),
    ] = False,
    fit: Annotated[
        bool, typer.Option(help="Fit the observers to the participants, which takes longest.")
    ] = True,
    seed: StudySeed = None,
) -> None:
    """Test the interaction, compare people with the model, and write the report."""
    from penup.analysis import analyze as library

    if pilot and simulated:
        raise UserError("Pilots and simulated participants are analysed apart. Give one option.")
    analysis = library.analyze(
        source,
        out,
        pool="pilot" if pilot else "simulated" if simulated else None,
        fit_observers=fit,
        seed=seed,
    )
    (show_pilots if pilot else show_verdict)(analysis.results)
    next_step(f"open {quoted(analysis.page)} in a browser")


def show_verdict(results: dict[str, Any]) -> None:
    """Print each source's accuracy, the verdict and the cautions."""
    from penup.analysis.report.apa import percent, source_name

    for source, own in results["by_source"].items():
        rows: dict[str, dict[str, str]] = {}
        for cell in own["cells"]["accuracy"]:
            rows.setdefault(cell["difficulty"], {})[cell["condition"]] = percent(cell["mean"])
        show_table(
            ["difficulty", *next(iter(rows.values()))],
            ([level, *cells.values()] for level, cells in rows.items()),
            f"{source_name(source)} (n = {own['n_participants']}), % correct",
        )
    if results["labels"]:
        say(f"Predictions: {'; '.join(results['labels'])}.")
    say(f"\nVerdict{' on SIMULATED data' if results['simulated'] else ''}: {results['verdict']}")
    _say_wrapped(results["verdict_text"])
    for exclusion in results["exclusions"]:
        if exclusion["trials"]:
            say(f"Excluded {exclusion['trials']} trial(s): {exclusion['description']}.")
    for caution in results["cautions"]:
        warn(caution)


def show_pilots(results: dict[str, Any]) -> None:
    show_table(
        ["speed", "direction", "gap", "trials", "correct", "status"],
        (
            [
                r["speed"],
                r["direction"],
                f"{r['gap']:.0%}",
                r["trials"],
                f"{r['accuracy']:.0%}",
                r["status"],
            ]
            for r in results["pilot"]
        ),
        "Pilots",
    )
    say()
    _say_wrapped(results["advice"])


def _say_wrapped(paragraphs: list[str]) -> None:
    for paragraph in paragraphs:
        say(textwrap.fill(paragraph, 100, break_on_hyphens=False))
