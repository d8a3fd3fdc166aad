"""The Results of the report and of the manuscript."""

from collections.abc import Iterator

from penup.analysis.dataset import Dataset
from penup.analysis.manuscript.methods import Headed
from penup.analysis.manuscript.words import level_name, paragraph, series
from penup.analysis.plan import Plan
from penup.analysis.report import apa
from penup.analysis.results.layout import Results, SourceResults, Statistics
from penup.analysis.results.primary import primary_test
from penup.analysis.results.tasks import ALL, DIFFERENCE
from penup.analysis.statistics.anova import Effect, tested_effects
from penup.analysis.statistics.cells import MEASURES, Measure
from penup.analysis.statistics.contrasts import TTest

_MOST_CELLS, _MOST_EFFECTS = 8, 3  # ours: more are for a table
_ANSWERS = {"yes": "Yes.", "no": "No.", "unclear": "That is unclear.", "untested": ""}
_TITLES = {"accuracy": "Accuracy", "rt": "Reaction Time"}


def findings(dataset: Dataset, results: Results) -> Headed:
    """The plan's measure and the verdict come first."""
    first, second = sorted(MEASURES, key=lambda measure: measure != dataset.plan.settings.measure)
    people = {name: own for name, own in results.by_source.items() if name != "model"}
    parts = {
        _TITLES[first]: [_described(dataset, name, own, first) for name, own in people.items()],
        "Test of the Prediction": list(_verdict(results)),
        _TITLES[second]: [_described(dataset, name, own, second) for name, own in people.items()],
        "Confidence": [paragraph(_confidence(results))],
        "Comparison With the Model": [paragraph(_twins(dataset, results))],
    }
    return {title: kept for title, own in parts.items() if (kept := list(filter(None, own)))}


def _described(dataset: Dataset, source: str, own: SourceResults, measure: Measure) -> str:
    if not own.cells[measure]:
        return ""
    caught = _catch(dataset) if measure == "accuracy" and source == dataset.sources[0] else ()
    return paragraph(
        [
            *_means(source, own, measure),
            *_anova(dataset, own, measure),
            *(f"The {n} was {t}." for n, t in _interactions(dataset, source, own, measure)),
            *caught,
        ]
    )


def _means(source: str, own: SourceResults, measure: Measure) -> Iterator[str]:
    scale, unit, _ = apa.UNITS[measure]
    cells = [
        f"{apa.number(scale * cell['mean'], int(unit == '%'))}{' ' * (unit != '%')}{unit} "
        f"({', '.join(map(level_name, cell['levels'].values()))})"
        for cell in own.cells[measure] or ()
        if cell["n"]
    ]
    if 0 < len(cells) <= _MOST_CELLS:
        who = "model's" if source == "model" else f"{apa.source_name(source).lower()}'"
        what = "accuracy" if measure == "accuracy" else "time for a correct answer"
        yield f"The {who} mean {what} was {series(cells)}."


def _f_test(effect: Effect) -> str:
    epsilon = effect["gg_epsilon"] or 1
    dfs = ", ".join(apa.degrees_of_freedom(epsilon * df) for df in (effect["df1"], effect["df2"]))
    p = effect["p_gg"] if effect["gg_epsilon"] else effect["p"]
    size = apa.bounded(effect["partial_eta2"], 2)
    return f"F({dfs}) = {apa.number(effect['F'])}, {apa.p_is(p)}, η²p = {size}"


def _anova(dataset: Dataset, own: Statistics, measure: Measure) -> Iterator[str]:
    """Of a large design, only the predicted interaction and what it is made of."""
    effects = tested_effects(own.anova[measure])
    if len(effects) > _MOST_EFFECTS:
        tested = set(dataset.plan.term.split(":"))
        effects = {n: e for n, e in effects.items() if n in tested or set(n.split(":")) >= tested}
    if tests := [f"for {level_name(apa.term(n))}, {_f_test(e)}" for n, e in effects.items()]:
        yield f"The ANOVA on {apa.UNITS[measure][2]} gave, {'; '.join(tests)}."


def _t_test(test: TTest, measure: Measure) -> str:
    text = f"{apa.estimate(test, measure)}, {apa.t_is(test)}"
    if test["dz"] is None:
        return text
    bayes = f"BF₁₀ = {apa.bayes_factor(test['bf10'])}".replace("= >", ">").replace("= <", "<")
    return f"{text}, dz = {apa.number(test['dz'])}, {bayes}"


def _of_difficulty_alone(plan: Plan) -> bool:
    """Whether the primary contrast is the paper's: gaps against complete letters, in all trials."""
    return dict(plan.contrast) == {"difficulty": ((plan.complete,), plan.gaps)}


def _interactions(
    dataset: Dataset, source: str, own: Statistics, measure: Measure
) -> Iterator[tuple[str, str]]:
    """The predicted interaction in one source's trials: its name, and its test."""
    plan = dataset.plan
    if _of_difficulty_alone(plan):
        yield from _contrasts(dataset, own, measure, ALL)
    elif plan.motor and (test := primary_test(dataset.of(source), plan, measure))["t"] is not None:
        yield f"interaction of {level_name(apa.term(plan.term))}", _t_test(test, measure)


def _contrasts(
    dataset: Dataset, own: Statistics, measure: Measure, part: str
) -> Iterator[tuple[str, str]]:
    """The motor task's interaction with difficulty: its name, and its test."""
    plan = dataset.plan
    tests = own.by_conditions.get(f"{plan.motor} - {plan.baseline}")
    for level, parts in ((tests and tests.contrast[measure]) or {}).items():
        if level in plan.gaps and parts[part]["t"] is not None:
            name = f"interaction ({plan.motor} less {plan.baseline}, {level} less {plan.complete})"
            yield level_name(name), _t_test(parts[part], measure)


def _catch(dataset: Dataset) -> Iterator[str]:
    rates = 1 - dataset.catch.groupby("condition")["correct"].mean()
    if each := [
        f"{apa.percent(rates[name])}% in the {level_name(name)} condition"
        for name in dataset.plan.conditions
        if name in rates
    ]:
        yield f"On the catch trials, the share of errors was {series(each)}."


def _verdict(results: Results) -> Iterator[str]:
    if not results.primary.not_tested:
        for number, step in enumerate(results.steps, start=1):
            answer = _ANSWERS[step.answer]
            yield paragraph([f"Step {number}.", step.question, answer, level_name(step.text)])
    yield paragraph(
        [f"The verdict was “{results.verdict}”.", *map(level_name, results.verdict_text)]
    )


def _confidence(results: Results) -> Iterator[str]:
    if not (confidence := results.confidence):
        return
    low, high = confidence.by_rating[0], confidence.by_rating[-1]
    yield (
        f"Accuracy was {apa.percent(low.correct)}% at a confidence of {low.confidence:g}"
        + f", and {apa.percent(high.correct)}% at {high.confidence:g}" * (low is not high)
        + "."
    )
    if (test := confidence.agreement) and test["t"] is not None:
        yield (
            "Inside the cells of the design, the ratings' mean rank correlation with the twin's "
            f"probability for its own answer was {apa.bounded(test['mean'], 2)}, "
            f"{apa.t_is(test)}."
        )


def _twins(dataset: Dataset, results: Results) -> Iterator[str]:
    if not (own := results.by_source.get("model")):
        return
    yield from _means("model", own, "accuracy")
    for name, test in _interactions(dataset, "model", own, "accuracy"):
        yield f"The model's {name} was {test}."
    if not _of_difficulty_alone(dataset.plan):
        return
    if results.across and results.across.sources[1] == "model":
        people = apa.source_name(results.across.sources[0]).lower()
        for _, test in _contrasts(dataset, results.across, "accuracy", DIFFERENCE):
            yield f"That differed from the {people}' by {test}."
    yield from _in_log_odds(own, dataset.plan.settings.alpha)


def _in_log_odds(own: SourceResults, alpha: float) -> Iterator[str]:
    """The model is often at ceiling on complete letters, where percentage points flatter it."""
    test = model.lrt if (model := own.glmer.get("b")) else None
    if test and test.p is not None:
        scale = ", so in percentage points it may be only an effect of scale"
        whole = " over all levels of the design" * (test.df > 1)
        yield (
            f"In log-odds, the model's interaction{whole} gave χ²({test.df}) = "
            f"{apa.number(test.chisq)}, {apa.p_is(test.p)}{scale * (test.p >= alpha)}."
        )
