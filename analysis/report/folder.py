"""The report's folder. Only files that an earlier analysis wrote are ever replaced or removed."""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from penup.analysis.report.page import Report, render
from penup.files.atomic import write_text
from penup.files.errors import UserError
from penup.files.figures import save_figure
from penup.files.progress import track
from penup.files.records import read_record, write_record
from penup.files.write import write_table

FORMAT = 1
PAGE = "report.html"
_LIST = ".penup-report.json"
_OWN_NAME = re.compile(r"report\.html|results\.json|(figures|tables)/[\w-]+\.(svg|pdf|csv)")


def save_report(
    folder: Path, report: Report, results: dict[str, Any], data: Mapping[str, pd.DataFrame]
) -> Path:
    """Write the page, results.json, figures/ and tables/. `data` are tables to save, not show."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as name:
        scratch = Path(name)
        svgs = {}
        plots = [plot for section in report.sections for plot in section.figures]
        for plot in track(plots, "Writing the report", len(plots)):
            path = scratch / "figures" / f"{plot.name}.svg"
            save_figure(plot.figure, path)
            plot.figure.set_layout_engine("none")  # laying out takes half the time, so do it once
            save_figure(plot.figure, path.with_suffix(".pdf"))
            svgs[plot.name] = path.read_bytes()
        shown = {table.name: table.data for section in report.sections for table in section.tables}
        for table_name, table in {**shown, **data}.items():
            write_table(scratch / "tables" / f"{table_name}.csv", table)
        write_record(scratch / "results.json", results, FORMAT)
        write_text(scratch / PAGE, render(report, svgs))
        _move_in(scratch, folder)
    return folder / PAGE


def earlier_files(folder: Path) -> set[str]:
    """What the last analysis wrote here."""
    if not (folder / _LIST).exists():
        return set()
    names = read_record(folder / _LIST, FORMAT).get("files", [])
    return set(filter(_OWN_NAME.fullmatch, names))


def _move_in(scratch: Path, folder: Path) -> None:
    new = {path.relative_to(scratch).as_posix() for path in scratch.rglob("*") if path.is_file()}
    earlier = earlier_files(folder)
    for name in sorted(new - earlier):
        if (folder / name).exists():
            raise UserError(
                f"{folder / name} exists, and is not from an earlier analysis. "
                "Move it, or choose another folder with --out."
            )
    # Listed first, so that an interrupted run's files are still known to the next.
    write_record(folder / _LIST, {"files": sorted(new | earlier)}, FORMAT)
    for name in sorted(new):
        (folder / name).parent.mkdir(exist_ok=True)
        (scratch / name).replace(folder / name)
    for name in earlier - new:
        (folder / name).unlink(missing_ok=True)
    write_record(folder / _LIST, {"files": sorted(new)}, FORMAT)
