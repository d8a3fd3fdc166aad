"""What the report says, section by section."""

from collections.abc import Iterator, Sequence

import pandas as pd

from penup.analysis.dataset import Dataset
from penup.analysis.report import apa, tables
from penup.analysis.report.breakdown_section import breakdown_section
from penup.analysis.report.figures import interaction_figure
from penup.analysis.report.mixed_section import mixed_section
from penup.analysis.report.page import Report
from penup.analysis.report.prose import methods_paragraphs, results_paragraphs
from penup.analysis.report.quality_section import quality_section
from penup.analysis.report.section import Plot, Section
from penup.analysis.report.tables import Row, Scopes
from penup.analysis.statistics.cells import MEASURES, Measure, cell_means
from penup.files.errors import counted


def build_report(dataset: Dataset, results: Row, comparison: Sequence[Section]) -> Report:
    scopes = dict(results["by_source"])
    if "sources" in results:
        scopes[" and ".join(results["sources"])] = results
    sections = [_measure_section(dataset, scopes, measure) for measure in MEASURES]
    if _is_group(scopes):
        sections += mixed_section(results, scopes), breakdown_section(dataset, results["by_source"])
    sections += [
        *comparison,
        quality_section(dataset),
        Section("Methods", list(methods_paragraphs(dataset, results))),
        Section("Results", list(results_paragraphs(dataset, results))),
    ]
    counts = [
        f"{apa.source_name(source)}: {own['n_participants']}, with "
        f"{counted(own['n_trials'], 'trial')}."
        for source, own in results["by_source"].items()
    ]
    labels = [f"Predictions: {'; '.join(dataset.labels)}."] if dataset.labels else []
    return Report(
        title=f"Motor simulation in reading: {dataset.name}",
        subtitle=" ".join(counts + labels),
        summary=Section(f"Verdict: {results['verdict']}", results["verdict_text"]),
        sections=[section for section in sections if section.paragraphs],
        outcome=results["verdict"],
        banner=_banner(dataset),
        cautions=results["cautions"],
    )


def _is_group(scopes: Scopes) -> bool:
    """One participant is only described, and the verdict says why."""
    return any(results["n_participants"] > 1 for results in scopes.values())


def _banner(dataset: Dataset) -> str:
    if dataset.simulated:
        return "SIMULATED DATA: a model made these participants. They are no evidence about people."
    if "simulated" in dataset.sources:
        return (
            "SIMULATED DATA stand beside the people's. They are kept apart, and out of the verdict."
        )
    return ""


def data_tables(dataset: Dataset) -> dict[str, pd.DataFrame]:
    """For reanalysis: the trials that count, and their cell means in JASP's wide layout."""
    if dataset.trials.empty:
        return {}
    wide = pd.concat(
        {m: pd.concat(c, names=["source"]) for m in MEASURES if (c := _cells(dataset, m))}, axis=1
    )
    wide.columns = ["_".join(cell) for cell in wide.columns]
    return {"participant_means": wide.reset_index(), "included_trials": dataset.trials}


def _cells(dataset: Dataset, measure: Measure) -> dict[str, pd.DataFrame]:
    levels = dataset.plan.levels(dataset.trials)
    cells = {source: cell_means(dataset.of(source), measure, levels) for source in dataset.sources}
    return {source: means for source, means in cells.items() if means.notna().any(axis=None)}


def _measure_section(dataset: Dataset, scopes: Scopes, measure: Measure) -> Section:
    scale, unit, name = tables.UNITS[measure]
    title = "Accuracy" if measure == "accuracy" else "Reaction time"
    cells = {source: scale * means for source, means in _cells(dataset, measure).items()}
    if not cells:
        return Section(title)
    figure = interaction_figure(cells, f"{title} ({unit})", 100 if measure == "accuracy" else None)
    note = (
        "Thin lines are individuals. Bars are 95% intervals of the means."
        if _is_group(scopes)
        else ""
    )
    plot_name = "interaction" if measure == "accuracy" else "interaction_rt"
    return Section(
        title,
        list(_measure_paragraphs(scopes, measure)),
        [
            *tables.cells_table(scopes, measure),
            *tables.anova_table(scopes, measure),
            *tables.contrast_tables(scopes, measure),
        ],
        [Plot(plot_name, f"{name.capitalize()} by difficulty and condition", figure, note)],
    )


def _measure_paragraphs(scopes: Scopes, measure: Measure) -> Iterator[str]:
    if measure == "accuracy":
        yield (
            "If reading uses motor simulation, the motor task should cost most where part of the "
            "letter is hidden: the lines should part, and the interaction contrast be negative."
        )
    else:
        yield "Times run from the end of the letter to the key press, on correct trials only."
    for source, results in scopes.items():
        if not (_is_group(scopes) and (anova := results["anova"][measure])):
            continue
        if not anova["effects"]:
            yield f"There is no ANOVA for the {source} rows. {' '.join(anova['notes'])}"
        elif results.get("source_factor") == "within":
            yield "Each model twin answered one participant's trials, so source is a within factor."
        elif "source_factor" in results:
            yield "The sources are separate groups, so source is a between factor."
