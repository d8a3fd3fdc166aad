"""Commands that open a window."""

from typing import Annotated

import typer

from penup.cli.output import StudyFolder, next_step, quoted, say, warn

app = typer.Typer()
Windowed = Annotated[bool, typer.Option("--windowed", help="Use a window, not the full screen.")]


@app.command()
def run(
    folder: StudyFolder,
    participant: Annotated[str, typer.Option(metavar="ID", help="A code such as 01. No name.")],
    windowed: Annotated[
        bool,
        typer.Option("--windowed", help="Run in a window, on any display. The data say so."),
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on at the next unanswered trial.")
    ] = False,
    pilot: Annotated[
        bool, typer.Option("--pilot", help="A try-out, which is kept apart and locks nothing.")
    ] = False,
) -> None:
    """Run a participant's session. Each trial is saved as it ends."""
    from penup.experiment.session import run_session
    from penup.protocols.study import open_study

    study = open_study(folder)
    outcome = run_session(study, participant, pilot=pilot, windowed=windowed, resume=resume)
    options = " --pilot" * pilot + " --windowed" * windowed
    again = f"penup run {quoted(folder)} --participant {quoted(participant)}{options}"
    if outcome.state == "declined":
        say("The session ended before it began. Nothing was stored, and the ID is still free.")
        return next_step(again)
    say(
        f"Session {outcome.state}: {outcome.trials} of {outcome.planned_trials} trials "
        f"are in {outcome.folder}."
    )
    for warning in outcome.warnings:
        warn(warning)
    if not outcome.complete:
        return next_step(f"{again} --resume")
    return next_step(
        f"penup analyze {quoted(folder)} --pilot" if pilot else f"penup status {quoted(folder)}"
    )
