"""The report's section on the mixed models, the verdict's among them."""

from collections.abc import Iterator

from penup.analysis.report import apa, tables
from penup.analysis.report.section import Section, Table
from penup.analysis.report.tables import Columns, Row, Scopes, worded_table
from penup.analysis.statistics.mixed_models import SINGULAR


def mixed_section(results: Row, scopes: Scopes) -> Section:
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
    keys = ("estimate", "ci95_low", "ci95_high", "p", "p_smallest_effect")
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
        f"p (above −{smallest:g})": ("p_smallest_effect", apa.p_value),
        f"p (within ±{smallest:g})": ("p_equivalence", apa.p_value),
    }
    note = (
        "Likelihood-ratio tests: against zero, one-sided against the smallest predicted effect of "
        "interest, and of equivalence (two one-sided tests). Only the participants' rows count."
    )
    return worded_table(
        "verdict", "The interaction behind the verdict (log-odds)", rows, columns, note
    )
