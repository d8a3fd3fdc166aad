"""check.R, which fits the ANOVA and the verdict's models again in R and compares them with ours."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from penup.analysis.dataset import Dataset
from penup.analysis.evidence.reaction_times import TimeVerdict
from penup.analysis.evidence.results import Fitted
from penup.analysis.evidence.summary import model_data
from penup.analysis.plan import Plan
from penup.analysis.results.layout import Results
from penup.analysis.statistics.anova import tested_effects
from penup.analysis.statistics.linear_models import timed_trials
from penup.analysis.verdict import Verdict
from penup.files.atomic import write_text
from penup.files.write import write_table

_STEPS = {
    "logistic": "Step 2, the logistic mixed model",
    "against_attention": "Step 4, against the attention control",
    "by_gain": "Step 5, by the items' gain from motor simulation",
}
_PLAIN_NAME = re.compile(r"[a-z][a-z0-9_]*")


def r_files(dataset: Dataset, results: Results) -> dict[str, Callable[[Path], object]]:
    """The script, and the coded table of each of the verdict's models."""
    tables, calls = {}, list(_anovas(dataset, results))
    for key, (table, call) in _models(dataset, results).items():
        tables[name := f"tables/model_{key}.csv"] = partial(write_table, table=table)
        calls.append(call(file=name))
    calls = calls or ['stop("These data allow no ANOVA and no model, so nothing can be checked.")']
    source = files("penup.analysis.manuscript").joinpath("check.R").read_text(encoding="utf-8")
    script = source.replace("# CHECKS\n", "\n".join(f"{call}\n" for call in calls))
    if dataset.simulated:
        script = f"# SIMULATED DATA: a model made these participants.\n{script}"
    return tables | {"check.R": partial(write_text, text=script)}


def _anovas(dataset: Dataset, results: Results) -> Iterator[str]:
    source, own = next(iter(results.by_source.items()), ("", None))
    for measure, anova in own.anova.items() if own else ():
        effects = tested_effects(anova)
        if not effects:
            continue
        used = {name for effect in effects for name in effect.split(":")}
        plan = dataset.plan
        yield _call(
            "check_anova",
            source=source,
            measure=measure,
            within=[name for name in plan.levels(dataset.trials) if name in used],
            between=[name for name in plan.between if name in used],
            covariates=[name for name in plan.covariates if name in used],
            penup_f={name: effect["F"] for name, effect in effects.items()},
        )


def _models(
    dataset: Dataset, results: Results
) -> Mapping[str, tuple[pd.DataFrame, Callable[..., str]]]:
    primary, plan = results.primary, dataset.plan
    if primary.not_tested:
        return {}
    if primary.linear:
        term = primary.linear.fixed[plan.term]
        table, formula = _time_table(dataset, plan, primary.linear.formula)
        penup = {"estimate": term.estimate, "t": term.t, "df": term.df}
        groups = list(plan.between)
        call = partial(
            _call, "check_lmer", formula=formula, term=plan.term, groups=groups, penup=penup
        )
        return {"time": (table, call)}
    models = {}
    for key, table in model_data(Verdict(dataset.included, plan, dataset.gains)).items():
        fitted: Fitted = getattr(primary, key)
        table, formula = _with_plain_names(table, fitted.formula)
        models[key] = (
            table,
            partial(
                _call,
                "check_glmer",
                title=_STEPS[key],
                formula=formula,
                term="gain:condition" if key == "by_gain" else plan.term,
                penup={"estimate": fitted.estimate, "chisq": fitted.chisq},
            ),
        )
    return models


def _time_table(dataset: Dataset, plan: Plan, formula: str) -> tuple[pd.DataFrame, str]:
    """The correct answers of the primary contrast. Groups are left for R to code."""
    trials = timed_trials(TimeVerdict(dataset.included, plan).trials)
    coded = {f: trials[f].isin(sides[1]) - 0.5 for f, sides in plan.crossed.items()}
    coded["condition"] = trials["busy"] - 0.5
    table = pd.DataFrame({"participant": trials["participant"], "rt": trials["rt"], **coded})
    stimulus = [table[factor] for factor in plan.crossed]
    if "letter" in trials:
        table["letter"] = trials["letter"].factorize()[0]
        stimulus.append(table["letter"])
    if "item" in trials:
        table["item"] = trials.groupby([*stimulus, "item"], dropna=False).ngroup()
    for name in plan.covariates:
        values = trials[name].astype(float)
        table[name] = values - values.groupby(trials["participant"]).mean().mean()
    for name in plan.between:
        table[name] = trials[name]
    within = " * ".join(coded)
    traits = " + ".join(filter(None, [" * ".join(plan.between), *plan.covariates]))
    random = re.findall(r"\(1[^()|]* \|\|? (?:participant|letter|item)\)", formula)
    fixed = f"({traits}) * {within}" if traits else within
    return table, " + ".join([f"log(rt) ~ {fixed}", *random])


def _with_plain_names(table: pd.DataFrame, formula: str) -> tuple[pd.DataFrame, str]:
    """A column may be named after a user's level, which must not reach R as code."""
    odd = sorted(
        (name for name in table.columns if not _PLAIN_NAME.fullmatch(name)), key=len, reverse=True
    )
    names = {name: f"level.{number}" for number, name in enumerate(odd, start=1)}
    for name, plain in names.items():
        quoted = ":".join(n if n.isidentifier() else f"`{n}`" for n in name.split(":"))
        formula = formula.replace(quoted, plain)
    return table.rename(columns=names), formula


def _call(function: str, **arguments: object) -> str:
    lines = ",\n".join(f"  {name} = {_value(value)}" for name, value in arguments.items())
    return f"{function}(\n{lines}\n)"


def _value(value: object) -> str:
    """JSON spells text and numbers as R does."""
    if isinstance(value, Mapping):
        lines = ",\n".join(f"    {_value(name)} = {_value(own)}" for name, own in value.items())
        return f"c(\n{lines}\n  )"
    if isinstance(value, list):
        return f"c({', '.join(map(_value, value))})"
    if isinstance(value, float):
        return f"{value:.8g}" if np.isfinite(value) else "NA"
    return json.dumps(value)
