"""What the report says, section by section."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import pandas as pd

from penup.analysis.dataset import Dataset
from penup.analysis.quality import participant_table
from penup.analysis.report import apa, tables
from penup.analysis.report.figures import breakdown_figure, interaction_figure
from penup.analysis.report.page import Report
from penup.analysis.report.prose import methods_paragraphs, results_paragraphs
from penup.analysis.report.section import Plot, Section, Table
from penup.analysis.report.tables import Columns, Row, Scopes, worded_table
from penup.analysis.statistics.cells import MEASURES, Measure, cell_means
from penup.analysis.statistics.mixed_models import SINGULAR


def build_report(dataset: Dataset, results: Row, comparison: Sequence[Section]) -> Report:
    scopes = dict(results["by_source"])
    if "sources" in results:
        scopes[" and ".join(results["sources"])] = results
    sections = [
        *(_measure_section(dataset, scopes, measure) for measure in MEASURES),
        *(
            [_mixed_section(results, scopes), _breakdown_section(dataset, results["by_source"])]
            if _is_group(scopes)
            else []
        ),
        *comparison,
        _quality_section(dataset),
        Section("Methods", list(methods_paragraphs(dataset, results))),
        Section("Results", list(results_paragraphs(dataset, results))),
    ]
    counts = [
        f"{apa.source_name(source)}: {own['n_participants']}, with "
        f"{apa.counted(own['n_trials'], 'trial')}."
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


def _mixed_section(results: Row, scopes: Scopes) -> Section:
    paragraphs = [
        "Model a has random intercepts by participant and by letter. Model b adds uncorrelated "
        "slopes: every term by participant, and difficulty by letter. Their _source forms cross "
        "the fixed effects with source. Each level is compared with its factor's first, and "
        "coded ±0.5 where there are two. A singular fit has a variance at zero, which is common "
        "and does no harm."
    ]
    if results.get("source_factor") == "within":
        paragraphs.append(
            "The _source models give a participant and their twin the same random effects, which "
            "can overstate a difference between them. The paired contrast does not."
        )
    paragraphs += _fit_notes(scopes)
    return Section(
        "Mixed models",
        paragraphs,
        [*_verdict_table(results), *tables.mixed_model_tables(scopes)],
    )


def _fit_notes(scopes: Scopes) -> Iterator[str]:
    for source, own in scopes.items():
        failed = [name for name, fitted in own["glmer"].items() if fitted["failed"]]
        notes = [f"There is no fit of {' or '.join(failed)}."] if failed else []
        notes += (note for fitted in own["glmer"].values() for note in fitted["notes"])
        if text := " ".join(dict.fromkeys(note for note in notes if note != SINGULAR)):
            yield f"{source.capitalize()} rows: {text}"


def _verdict_table(results: Row) -> list[Table]:
    primary, equivalence = results["primary"], results["equivalence"]
    if primary["not_tested"]:
        return []
    keys = ("estimate", "ci95_low", "ci95_high", "p", "p_one_sided", "p_smallest_effect")
    names = {
        "logistic": "b, with items" if primary["items"] else "b",
        "with_lapses": "the same, with guesses and lapses",
    }
    rows = [{"model": name} | {k: primary[key].get(k) for k in keys} for key, name in names.items()]
    rows[0]["p_equivalence"] = equivalence["p"]
    smallest = equivalence["smallest_effect_log_odds"]
    columns: Columns = {
        "Model": ("model", str),
        "b": ("estimate", apa.number),
        "95% CI": apa.interval,
        "p": ("p", apa.p_value),
        "p (below 0)": ("p_one_sided", apa.p_value),
        f"p (above −{smallest:g})": ("p_smallest_effect", apa.p_value),
        f"p (within ±{smallest:g})": ("p_equivalence", apa.p_value),
    }
    note = (
        "Likelihood-ratio tests: against zero, one-sided against zero and "
        "against the smallest predicted effect of "
        "interest, and of equivalence (two one-sided tests). Only the participants' rows count."
    )
    return worded_table(
        "verdict", "The interaction behind the verdict (log-odds)", rows, columns, note
    )


def _breakdown_section(dataset: Dataset, by_source: Scopes) -> Section:
    found, paragraphs = {}, []
    for key, needs in (
        ("order", "order, block or trial"),
        ("exposure", "exposure, or item and trial"),
    ):
        rows = [{"source": s} | row for s, own in by_source.items() for row in own[f"by_{key}"]]
        if any(pd.notna(row["mean"]) for row in rows):
            found[key] = rows
        elif rows:
            paragraphs.append(f"No {key} has trials in all four cells of the primary contrast.")
        elif by_source and dataset.study is None:
            paragraphs.append(f"To show the interaction by {key}, the table needs {needs}.")
    if not found:
        return Section("Order and exposure", paragraphs)
    plan = dataset.plan
    paragraphs.insert(
        0,
        f"The primary interaction ({plan.motor} against {plan.baseline}), by the order in which "
        "conditions came and by how often the trace had been shown. An effect that appears in one "
        "order only, or fades with exposure, points to practice or to memory for the traces.",
    )
    figure = breakdown_figure({k: pd.DataFrame(rows) for k, rows in found.items()}, dataset.sources)
    shown = [
        table
        for key, rows in found.items()
        for table in worded_table(
            f"by_{key}",
            f"The interaction by {key} (%)",
            rows,
            {"Source": ("source", str), key.capitalize(): (key, str)}
            | {"Trials": ("trials", apa.whole), **tables.estimate_columns("accuracy")},
        )
    ]
    title = f"The interaction by {' and by '.join(found)}"
    plot = Plot("order_and_exposure", title, figure, "Bars are 95% intervals over participants.")
    return Section("Order and exposure", paragraphs, shown, [plot])


def _quality_section(dataset: Dataset) -> Section:
    rows = [
        asdict(e) | {"participants": ", ".join(e.participants)}
        for e in (*dataset.set_aside, *dataset.exclusions)
    ]
    rule_columns: Columns = {
        "Rule": ("rule", str),
        "Removes": ("description", str),
        "Trials": ("trials", apa.whole),
        "Participants removed": ("participants", lambda names: names or "none"),
    }
    people_columns: Columns = {
        "Participant": ("participant", str),
        "Planned": ("planned", apa.whole),
        "Recorded": ("recorded", apa.whole),
        "Analysed": ("analysed", apa.whole),
        "Correct (%)": ("accuracy", apa.percent),
        "Median RT (s)": ("median_rt_s", apa.number),
        "Timeouts (%)": ("timeouts", apa.percent),
        "With dropped frames (%)": ("with_dropped_frames", apa.percent),
        "Task done (%)": ("compliance", apa.percent),
    }
    people = participant_table(dataset).to_dict("records")
    note = "A trial counts under the first rule that it breaks. A twin loses the same trials."
    return Section(
        "Data quality",
        list(_quality_paragraphs(dataset)),
        worded_table("exclusions", "Exclusions", rows, rule_columns, note)
        + worded_table("participants", "Each participant's trials", people, people_columns),
    )


def _quality_paragraphs(dataset: Dataset) -> Iterator[str]:
    if dataset.study is None:
        yield "A table has no protocol, so nothing was excluded."
        return
    if not dataset.simulated and dataset.recorded.reindex(columns=["compliant"]).isna().all(
        axis=None
    ):
        yield "Nothing measured whether participants did the concurrent task."
    if checksum := dataset.freeze_checksum:
        yield f"The study is frozen, with checksum {checksum}."
    else:
        yield "The study is not frozen, so no checksum ties this analysis to a preregistration."
    if dataset.changes:
        yield f"Departures from the locked protocol and files: {'; '.join(dataset.changes)}."
