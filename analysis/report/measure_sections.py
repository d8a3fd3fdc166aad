"""The report's sections on accuracy and on reaction time: figure, ANOVA, means and contrasts."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from penup.analysis.dataset import Dataset
from penup.analysis.plan import Plan
from penup.analysis.report import apa
from penup.analysis.report.means_plots import means_plots
from penup.analysis.report.section import Section, Table
from penup.analysis.report.tables import (
    Columns,
    Row,
    estimate_columns,
    level_columns,
    level_keys,
    source_column,
    worded_table,
)
from penup.analysis.report.time_words import trade_off_text
from penup.analysis.results.layout import Results, Statistics
from penup.analysis.results.tasks import ALL, DIFFERENCE
from penup.analysis.statistics.anova import Anova
from penup.analysis.statistics.cells import Measure
from penup.files.errors import listed

_TITLES = {"accuracy": "Accuracy", "rt": "Reaction time"}


def scopes(results: Results) -> dict[str, Statistics]:
    """Each source's statistics, then those across them under a name such as "human and model"."""
    across = {" and ".join(results.across.sources): results.across} if results.across else {}
    return {**results.by_source, **across}


def measure_sections(dataset: Dataset, results: Results, measure: Measure) -> list[Section]:
    """The participants' figure and ANOVA, which are open for the plan's measure, then the rest."""
    anovas = {name: test for name, own in scopes(results).items() if (test := own.anova[measure])}
    if not anovas:
        return []
    if all(own.n_participants == 1 for own in results.by_source.values()):
        anovas = {}  # one participant is only described, and the verdict says why
    first, others = dict(list(anovas.items())[:1]), dict(list(anovas.items())[1:])
    plots = means_plots(dataset, measure)
    return [
        Section(
            _TITLES[measure],
            [*_introduction(dataset, results, measure), *_anova_notes(first)],
            _anova_table(f"anova_{measure}", first, measure),
            plots[:1],
            folded=measure != dataset.plan.settings.measure,
        ),
        Section(
            f"{_TITLES[measure]}: means and contrasts",
            [*_contrast_paragraphs(results, others), *_anova_notes(others)],
            [
                *_cells_table(results, measure),
                *_contrast_tables(results, measure),
                *_anova_table(f"anova_{measure}_sources", others, measure),
            ],
            plots[1:],
        ),
    ]


def _introduction(dataset: Dataset, results: Results, measure: Measure) -> Iterator[str]:
    plan, own = dataset.plan, next(iter(results.by_source.values()))
    if measure == "rt":
        clock = " They run from the end of the letter to the answer." if dataset.study else ""
        yield f"These are the times of the correct answers.{clock}"
    if measure == plan.settings.measure:
        yield " ".join(_prediction(plan, plan.levels(dataset.trials)))
    elif measure == "accuracy":
        yield "The verdict is about reaction time. Accuracy shows whether speed came at a price."
    elif own.trade_off and own.trade_off.interaction.rt["t"] is not None:
        yield trade_off_text(own.trade_off, plan)


def _prediction(plan: Plan, levels: Mapping[str, Sequence[str]]) -> Iterator[str]:
    direction = "lower accuracy" if plan.settings.measure == "accuracy" else "slow the answers"
    *outer, inner = (
        f"for {factor} {' or '.join(more)} than for {' or '.join(less)}"
        if factor != "difficulty"
        else f"for {' or '.join(more)} letters than for {' or '.join(less)} ones"
        for factor, (less, more) in plan.crossed.items()
    )
    yield f"If reading uses motor simulation, the motor task should {direction} more {inner}."
    yield from (f"That difference should in turn be larger {sides}." for sides in outer[::-1])
    yield f"In the ANOVA this is the {apa.term(plan.term)} interaction."
    used = {name: sum(map(len, sides)) for name, sides in plan.contrast.items()} | {"condition": 2}
    if any(len(levels.get(name, ())) > min(count, 2) for name, count in used.items()):
        yield "The ANOVA below compares all the levels, and the verdict only those of its contrast."


def _contrast_paragraphs(results: Results, anovas: Mapping[str, Anova]) -> Iterator[str]:
    yield (
        "A simple effect is one condition less another, at one difficulty. The interaction "
        "contrast is that difference, less the same for complete letters."
    )
    if results.across and " and ".join(results.across.sources) in anovas:
        yield (
            "Each participant has a twin: the model, answering their own trials. So source "
            "(participant or twin) is a within factor."
            if results.across.source_factor == "within"
            else "The sources are separate groups, so source is a between factor."
        )


def _anova_notes(anovas: Mapping[str, Anova]) -> Iterator[str]:
    for source, anova in anovas.items():
        whose = apa.source_name(source).lower()
        missing = [] if anova["effects"] else [f"There is no ANOVA for the {whose}."]
        if text := " ".join(missing + anova["notes"]):
            yield text


def _anova_table(name: str, anovas: Mapping[str, Anova], measure: Measure) -> list[Table]:
    rows: list[Row] = [
        {"source": source, "effect": effect, "n": anova["n"], **test}
        for source, anova in anovas.items()
        for effect, test in anova["effects"].items()
    ]
    columns: Columns = {
        **source_column(rows),
        "Effect": ("effect", apa.term),
        "df": lambda row: f"{row['df1']}, {row['df2']}",
        "F": ("F", apa.number),
        "p": ("p", apa.p_value),
        "ε": ("gg_epsilon", apa.bounded),
        "p (GG)": ("p_gg", apa.p_value),
        "η²p": ("partial_eta2", apa.bounded),
        "η²G": ("generalized_eta2", apa.bounded),
    }
    notes = [
        "Type III, on each participant's cell means, with two-sided tests. η²p and η²G are the "
        "partial and the generalised share of variance that an effect explains."
    ]
    if any(row["gg_epsilon"] for row in rows):
        notes.append("GG is the Greenhouse-Geisser correction, which multiplies both df by ε.")
    if any(row["F"] is None for row in rows):
        notes.append("An effect that is the same in everyone has no F.")
    if dropped := list(dict.fromkeys(who for own in anovas.values() for who in own["dropped"])):
        notes.append(
            f"Left out, for an empty cell or an unknown group or covariate: {listed(dropped)}."
        )
    title = f"ANOVA on {'percent correct' if measure == 'accuracy' else apa.UNITS[measure][2]}"
    title += ", by source" * name.endswith("sources")
    return worded_table(name, title, rows, columns, " ".join(notes))


def _cells_table(results: Results, measure: Measure) -> list[Table]:
    cells = [(s, cell) for s, own in results.by_source.items() for cell in own.cells[measure] or []]
    rows = [
        {"source": source, **level_keys(cell["levels"]), **cell, "levels": None}
        for source, cell in cells
    ]
    _, unit, name = apa.UNITS[measure]
    factors = list(cells[0][1]["levels"]) if cells else []
    columns: Columns = {
        **source_column(rows),
        **level_columns(factors),
        **estimate_columns(measure),
        "95% CI": partial(_possible_interval, "ci95", measure),
        "Within-participant 95% CI": partial(_possible_interval, "within", measure),
    }
    note = "Intervals are cut off at 0 and 100%." if measure == "accuracy" else ""
    return worded_table(f"cells_{measure}", f"Means of {name} ({unit})", rows, columns, note)


def _possible_interval(kind: str, measure: Measure, row: Row) -> str:
    """Near the ceiling, a mean's t interval passes values that no mean can take."""
    ends = np.array([row[f"{kind}_low"], row[f"{kind}_high"]], float)
    low, high = ends.clip(0, 1 if measure == "accuracy" else np.inf)
    return apa.interval({"ci95_low": low, "ci95_high": high}, apa.UNITS[measure][0], 1)


def _contrast_tables(results: Results, measure: Measure) -> Iterator[Table]:
    name, unit = apa.UNITS[measure][2], apa.difference_unit(measure)
    titles = {
        "contrasts": f"The interaction contrast in {name} ({unit})",
        "simple_effects": f"Simple effects of condition on {name} ({unit})",
    }
    for kind, title in titles.items():
        rows = list(_contrast_rows(results, kind == "contrasts", measure))
        parted = any(row["part"] != ALL for row in rows)
        columns: Columns = {
            **source_column(rows),
            "Conditions": ("conditions", lambda pair: pair.replace(" - ", " − ")),
            "Difficulty": ("difficulty", str),
            **({"Trials of": ("part", lambda part: part.replace(" =", ":"))} if parted else {}),
            **estimate_columns(measure),
        }
        note = (
            "dz is the mean in standard deviations. The Bayes factor BF₁₀ favours an effect when "
            "above 1 (Cauchy prior on dz, scale 0.707). No p is corrected for the number of tests."
        )
        yield from worded_table(f"{kind}_{measure}", title, rows, columns, note)


def _contrast_rows(results: Results, interaction: bool, measure: Measure) -> Iterator[Row]:
    for source, own in scopes(results).items():
        for conditions, tests in own.by_conditions.items():
            chosen = tests.contrast if interaction else tests.simple_effects
            for level, parts in ((chosen and chosen[measure]) or {}).items():
                keys = {"source": source, "conditions": conditions, "difficulty": level}
                if own is results.across:
                    keys["source"] = " minus ".join(source.split(" and ")[::-1])
                    parts = {ALL: parts[DIFFERENCE]}
                for part, test in parts.items():
                    if test["n"] > 1:
                        yield {**keys, "part": part, **test}
