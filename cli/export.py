"""The command that prepares data for sharing."""

from pathlib import Path
from typing import Annotated

import typer

from penup.cli.output import StudyFolder, next_step, say

app = typer.Typer()


@app.command()
def export(
    folder: StudyFolder,
    bids: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the data set.")],
    simulated: Annotated[
        bool,
        typer.Option("--simulated", help="Use simulated participants, even if there are data."),
    ] = False,
) -> None:
    """Write an anonymous BIDS data set, with a data dictionary."""
    from penup.analysis.bids import export_bids, key_file
    from penup.protocols.study import open_study

    study = open_study(folder)
    dataset = export_bids(study, bids, "simulated" if simulated else None)
    count = dataset.recorded["participant"].nunique()
    say(f"Wrote {count} {'SIMULATED ' * dataset.simulated}participant(s) to {bids}.")
    say(f"They have new labels. The key to those stays in {key_file(study)}.")
    next_step(f"add Authors and License to {bids / 'dataset_description.json'}, then share it.")
