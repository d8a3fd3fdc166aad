"""The report's sections on what was read, what was excluded, and each participant's record."""

from collections.abc import Iterator
from dataclasses import asdict

from penup.analysis.dataset import Dataset
from penup.analysis.manuscript.words import capital
from penup.analysis.report import apa
from penup.analysis.report.section import Section
from penup.analysis.report.tables import Columns, worded_table
from penup.analysis.results.quality import participant_table
from penup.files.errors import counted

_RULES: Columns = {
    "Left out": ("description", capital),
    "Trials": lambda row: apa.whole(row["trials"]) if row["measured"] else "not measured",
    "Participants": ("participants", lambda names: names or "none"),
}
_PEOPLE: Columns = {
    "Participant": ("participant", str),
    "Planned": ("planned", apa.whole),
    "Recorded": ("recorded", apa.whole),
    "Analysed": ("analysed", apa.whole),
    "Correct (%)": ("accuracy", apa.percent),
    "Catch trials correct (%)": ("catch_accuracy", apa.percent),
    "Median RT (s)": ("median_rt_s", apa.number),
    "Timeouts (%)": ("timeouts", apa.percent),
    "With dropped frames (%)": ("with_dropped_frames", apa.percent),
    "Task done (%)": ("compliance", apa.percent),
}


def quality_section(dataset: Dataset) -> Section:
    rules = [
        asdict(e) | {"participants": ", ".join(e.participants)}
        for e in (*dataset.set_aside, *dataset.exclusions)
    ]
    people = [
        {str(k): v for k, v in row.items()} for _, row in participant_table(dataset).iterrows()
    ]
    note = "A trial counts under the first rule that it breaks. A twin loses the same trials."
    counts = "The counts include catch trials." if len(dataset.catch) else ""
    return Section(
        "Data quality",
        [*dataset.reading, *_paragraphs(dataset), *dataset.irregularities],
        worded_table("exclusions", "Exclusions", rules, _RULES, note)
        + worded_table("participants", "Each participant's trials", people, _PEOPLE, counts),
    )


def _paragraphs(dataset: Dataset) -> Iterator[str]:
    if dataset.study is None:
        other = "other " if dataset.exclusions else ""
        yield f"A table has no protocol, so no {other}trial or participant was excluded by a rule."
        return
    if not dataset.simulated:
        yield from _unmeasured_tasks(dataset)
    yield _freeze(dataset)
    if dataset.changes:
        yield f"Departures from the locked protocol and files: {'; '.join(dataset.changes)}."


def _unmeasured_tasks(dataset: Dataset) -> Iterator[str]:
    measured = dataset.recorded.groupby("condition")["compliant"].count()
    for name in (*dataset.plan.motors, *dataset.plan.attention):
        if measured.get(name) == 0:
            yield f"Nothing measured whether participants did the task in the {name} condition."


def _freeze(dataset: Dataset) -> str:
    if not (freeze := dataset.freeze):
        return "The study is not frozen, so no checksum ties this analysis to a preregistration."
    early = dataset.sessions_before_freeze
    when = f"after {counted(early, 'session')} had been run" if early else "before any session"
    return f"The study was frozen on {freeze.date[:10]}, {when}, with checksum {freeze.checksum}."
