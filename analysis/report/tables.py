"""The statistics of results.json as APA tables, with a row for each source's test."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from penup.analysis.report import apa
from penup.analysis.report.section import Table

Row = dict[str, Any]
Scopes = Mapping[str, Row]
"""Results by source, and those across sources under a name such as "human and model"."""

Columns = Mapping[str, tuple[str, Callable[[Any], str]] | Callable[[Row], str]]
"""Each heading, with the key that it shows and its format, or with a function of the row."""

UNITS = {"accuracy": (100, "%", "accuracy"), "rt": (1000, "ms", "correct reaction times")}
"""Each measure's factor from the stored unit to the shown one, that unit, and its name."""

_SOURCE: Columns = {"Source": ("source", str)}


def worded_table(
    name: str, title: str, rows: Sequence[Row], columns: Columns, note: str = ""
) -> list[Table]:
    """One table, or none if there are no rows. A column of dashes is not shown."""
    if not rows:
        return []
    shown = pd.DataFrame(
        {
            heading: [how(row) if callable(how) else how[1](row.get(how[0])) for row in rows]
            for heading, how in columns.items()
        }
    )
    data = pd.DataFrame(rows).dropna(axis=1, how="all")
    return [Table(name, title, data, note, shown.loc[:, (shown != apa.DASH).any()])]


def scaled(measure: str) -> Callable[[float | None], str]:
    return lambda value: apa.number(None if value is None else UNITS[measure][0] * value, 1)


def estimate_columns(measure: str) -> Columns:
    return {
        "n": ("n", apa.whole),
        "M": ("mean", scaled(measure)),
        "SD": ("sd", scaled(measure)),
        "95% CI": lambda row: apa.interval(row, UNITS[measure][0], 1),
        "t": ("t", apa.number),
        "df": lambda row: apa.degrees_of_freedom(None if row.get("t") is None else row["df"]),
        "p": ("p", apa.p_value),
        "dz": ("dz", apa.number),
        "BF₁₀": ("bf10", apa.bayes_factor),
    }


def cells_table(scopes: Scopes, measure: str) -> list[Table]:
    rows = [
        {"source": source} | cell
        for source, results in scopes.items()
        for cell in results.get("cells", {}).get(measure) or []
    ]
    design: Columns = {"Difficulty": ("difficulty", str), "Condition": ("condition", str)}
    _, unit, name = UNITS[measure]
    columns = {**_SOURCE, **design, **estimate_columns(measure)}
    return worded_table(f"cells_{measure}", f"Means of {name} ({unit})", rows, columns)


def anova_table(scopes: Scopes, measure: str) -> list[Table]:
    anovas = {s: r["anova"][measure] for s, r in scopes.items() if r["anova"][measure]}
    rows = [
        {"source": source, "effect": effect, "n": anova["n"]} | test
        for source, anova in anovas.items()
        for effect, test in anova["effects"].items()
    ]
    columns: Columns = {
        **_SOURCE,
        "Effect": ("effect", apa.term),
        "df": lambda row: f"{row['df1']}, {row['df2']}",
        "F": ("F", apa.number),
        "p": ("p", apa.p_value),
        "ε": ("gg_epsilon", apa.bounded),
        "p (GG)": ("p_gg", apa.p_value),
        "η²p": ("partial_eta2", apa.bounded),
        "η²G": ("generalized_eta2", apa.bounded),
    }
    notes = ["Type III, on each participant's cell means. η²p is partial and η²G generalised."]
    if any(row["gg_epsilon"] for row in rows):
        notes.append("GG is the Greenhouse-Geisser correction, which multiplies both df by ε.")
    if any(row["F"] is None for row in rows):
        notes.append("An effect that is the same in everyone has no F.")
    notes += [
        f"Dropped for an empty cell ({source}): {', '.join(anova['dropped'])}."
        for source, anova in anovas.items()
        if anova["dropped"]
    ]
    title = f"ANOVA on {UNITS[measure][2]}"
    return worded_table(f"anova_{measure}", title, rows, columns, " ".join(notes))


def contrast_tables(scopes: Scopes, measure: str) -> list[Table]:
    _, unit, name = UNITS[measure]
    columns: Columns = {
        **_SOURCE,
        "Conditions": ("conditions", lambda pair: pair.replace(" - ", " − ")),
        "Difficulty": ("difficulty", str),
        **estimate_columns(measure),
    }
    note = (
        "The difference between conditions at this difficulty, less that for complete letters. "
        "BF₁₀ favours an effect when above 1 (Cauchy prior on dz, scale 0.707)."
    )
    return worded_table(
        f"contrasts_{measure}",
        f"The interaction contrast in {name} ({unit})",
        list(_contrast_rows(scopes, "contrast", measure)),
        columns,
        note,
    ) + worded_table(
        f"simple_effects_{measure}",
        f"Simple effects of condition on {name} ({unit})",
        list(_contrast_rows(scopes, "simple_effects", measure)),
        columns,
    )


def _contrast_rows(scopes: Scopes, kind: str, measure: str) -> Iterator[Row]:
    for source, results in scopes.items():
        label = " minus ".join(results["sources"][::-1]) if "sources" in results else source
        for conditions, tests in results["by_conditions"].items():
            for level, groups in (tests.get(kind, {}).get(measure) or {}).items():
                test = groups.get("all") or groups["difference"]
                if test["n"] > 1:
                    yield {"source": label, "conditions": conditions, "difficulty": level} | test


def mixed_model_tables(scopes: Scopes) -> list[Table]:
    fits = [
        ({"source": source, "model": name}, fitted)
        for source, results in scopes.items()
        for name, fitted in results["glmer"].items()
        if not fitted["failed"]
    ]
    which: Columns = {**_SOURCE, "Model": ("model", str)}
    tests = [
        keys
        | {name: fitted["lrt"][name] for name in ("chisq", "df", "p", "null_loglik")}
        | {name: fitted[name] for name in ("loglik", "singular")}
        for keys, fitted in fits
    ]
    test_columns: Columns = {
        "Log likelihood": ("loglik", apa.number),
        "χ²": ("chisq", apa.number),
        "df": ("df", apa.whole),
        "p": ("p", apa.p_value),
        "Singular": ("singular", lambda singular: "yes" if singular else "no"),
    }
    fixed = [keys | {"term": t} | v for keys, fitted in fits for t, v in fitted["fixed"].items()]
    fixed_columns: Columns = {
        "Term": ("term", apa.term),
        "b": ("estimate", apa.number),
        "SE": ("se", apa.number),
        "z": ("z", apa.number),
        "p": ("p", apa.p_value),
    }
    random = [keys | {"term": t} | v for keys, fitted in fits for t, v in fitted["random"].items()]
    random_columns: Columns = {
        "Varies by": ("term", lambda name: name.partition("|")[0]),
        "Term": ("term", lambda name: apa.term(name.partition("|")[2])),
        "SD": ("sd", apa.number),
    }
    tables = {
        "tests": ("Likelihood-ratio tests of the highest interaction", tests, test_columns),
        "fixed": ("Fixed effects (log-odds)", fixed, fixed_columns),
        "random": ("Random effects (log-odds)", random, random_columns),
    }
    return [
        table
        for name, (title, rows, columns) in tables.items()
        for table in worded_table(f"mixed_models_{name}", title, rows, {**which, **columns})
    ]
