"""The verdict on reaction times, as numbers for results.json and in plain words."""

from collections.abc import Iterator

import numpy as np

from penup.analysis.evidence.reaction_times import TimeVerdict
from penup.analysis.evidence.results import Answer, Effect, Step, VerdictResults
from penup.analysis.evidence.summary import what_is_tested
from penup.analysis.plan import Plan
from penup.analysis.report import apa
from penup.analysis.report.contrast_words import condition, finding, stimuli
from penup.analysis.report.verdict_steps import QUESTIONS
from penup.analysis.results.primary import TradeOff, primary_test
from penup.analysis.statistics.linear_models import LinearTerm
from penup.files.errors import listed

TIME_QUESTIONS = {
    "interaction": "Is there the predicted interaction in reaction time?",
    "trade_off": "Is it free of a trade of speed for accuracy?",
}


def time_results(verdict: TimeVerdict) -> VerdictResults:
    plan, primary = verdict.plan, what_is_tested(verdict)
    primary.measure = "rt"
    steps = []
    text = [
        f"No test of the prediction was run, because {verdict.obstacle}. "
        "Any other statistics only describe the data."
    ]
    if not verdict.obstacle:
        primary.linear, primary.moderation_p = verdict.model, verdict.moderation_p
        primary.moderators = {
            name: Effect(**term.model_dump())
            for name, term in verdict.model.fixed.items()
            if name.endswith(f":{plan.term}")
        }
        steps = [make(verdict) for make in (_interaction, _scale, _trade_off, _hand, _items)]
        text = [_conclusion(verdict), *_qualifications(verdict)]
    return VerdictResults(
        verdict=verdict.outcome, verdict_text=text, steps=steps, primary=primary, equivalence=None
    )


def _smallest(verdict: TimeVerdict) -> str:
    return f"{verdict.plan.settings.smallest_effect_rt_percent:g}%"


def _sided(verdict: TimeVerdict, p: float) -> str:
    return "one-sided " * (verdict.tails == 1) + apa.p_is(p)


def _slowing(verdict: TimeVerdict, term: LinearTerm, times: float = 1) -> str:
    """A difference in log time, as a percentage of slowing."""
    mean, low, high = (
        apa.percent(np.expm1(times * value))
        for value in (term.estimate, term.ci95_low, term.ci95_high)
    )
    return (
        f"{mean}%, 95% CI [{low}, {high}], t({apa.number(term.df, 1)}) = {apa.number(term.t)}, "
        f"{_sided(verdict, verdict.sided(term.t, term.df))}"
    )


def _answer(yes: bool, no: bool) -> Answer:
    return "yes" if yes else "no" if no else "unclear"


def _with_term(step: Step, verdict: TimeVerdict, term: LinearTerm) -> Step:
    numbers = term.model_dump(include={"estimate", "ci95_low", "ci95_high"})
    p = verdict.sided(term.t, term.df)
    return step.model_copy(update={"unit": "log-seconds", "p": p, **numbers})


def _interaction(verdict: TimeVerdict) -> Step:
    plan, test = verdict.plan, verdict.seconds
    return Step(
        key="interaction",
        question=TIME_QUESTIONS["interaction"],
        answer=_answer(verdict.in_seconds, verdict.ruled_out_in_seconds),
        text=(
            f"The test compares {condition(plan.motor)} with {condition(plan.baseline)}, on the "
            f"correct answers of {test['n']} participants. The task should slow "
            f"{stimuli(plan)[0]} the most, which makes the interaction positive. "
            f"It is {apa.estimate(test, 'rt')}, "
            f"F(1, {apa.whole(test['df'])}) = {apa.number((test['t'] or 0) ** 2)}, "
            f"{_sided(verdict, verdict.p_seconds)}."
        ),
        unit="seconds",
        estimate=test["mean"],
        ci95_low=test["ci95_low"],
        ci95_high=test["ci95_high"],
        p=verdict.p_seconds,
    )


def _scale(verdict: TimeVerdict) -> Step:
    ruled_out = verdict.p_smallest < verdict.alpha
    text = (
        "A task that slows every answer by the same percentage adds most milliseconds to the "
        "slowest ones. A mixed model of the logarithm of time allows for that, and gives an extra "
        f"slowing of {_slowing(verdict, verdict.term)}."
    )
    if ruled_out:
        text += f" That rules out the smallest effect of interest, {_smallest(verdict)}."
    if verdict.estimate > 0 and verdict.p < verdict.alpha and not verdict.slows:
        text += f" But the task did not reliably slow {stimuli(verdict.plan)[0]} at all."
    answer = _answer(verdict.beyond_scale, ruled_out)
    step = Step(key="scale", question=QUESTIONS["scale"], answer=answer, text=text)
    return _with_term(step, verdict, verdict.term)


def trade_off_text(both: TradeOff, plan: Plan) -> str:
    """Whether accuracy made up for speed, in the interaction or in the task's cost."""
    interaction, cost = both.interaction, both.cost
    traded = next((e for e in (interaction, cost) if e.traded), None)
    if traded is None:
        finding = "Answers were not reliably slower and more accurate, or faster and less accurate."
    else:
        how = "slower but more" if traded.rt["mean"] > 0 else "faster but less"
        finding = f"Speed may have been traded for accuracy: answers became {how} often right."
    return (
        f"{finding} The interaction is {apa.estimate(interaction.rt, 'rt')} in time, and "
        f"{apa.estimate(interaction.accuracy, 'accuracy')} in accuracy. For {stimuli(plan)[0]}, "
        f"the task changed time by {apa.estimate(cost.rt, 'rt')}, and accuracy by "
        f"{apa.estimate(cost.accuracy, 'accuracy')}."
    )


def _trade_off(verdict: TimeVerdict) -> Step:
    both = verdict.both_measures
    accuracy = both.interaction.accuracy
    doubtful = verdict.bought_accuracy if verdict.in_seconds else verdict.went_into_errors
    return Step(
        key="trade_off",
        question=TIME_QUESTIONS["trade_off"],
        answer="no" if both.found else "unclear" if doubtful else "yes",
        text=trade_off_text(both, verdict.plan),
        unit="proportion",
        estimate=accuracy["mean"],
        ci95_low=accuracy["ci95_low"],
        ci95_high=accuracy["ci95_high"],
        p=accuracy["p"],
    )


def _hand(verdict: TimeVerdict) -> Step:
    plan, question = verdict.plan, QUESTIONS["hand"]
    if not plan.has_attention_control:
        text = "The test has no attention control, so any second task might have the same effect."
        return Step(key="hand", question=question, answer="untested", text=text)
    text = (
        f"The steps above compare {condition(plan.motor)} with {condition(plan.baseline)}, whose "
        "task leaves the writing hand free. So what they show is not the cost of just any second "
        "task."
    )
    answer = _answer(verdict.supported, verdict.against)
    step = Step(key="hand", question=question, answer=answer, text=text)
    return _with_term(step, verdict, verdict.term)


def _items(verdict: TimeVerdict) -> Step:
    question = QUESTIONS["items"]
    if (term := verdict.by_gain) is None:
        text = (
            "These data cannot answer this. It takes enough items whose gains from motor "
            "simulation are known, and differ."
        )
        return Step(key="items", question=question, answer="untested", text=text)
    reliable = verdict.sided(term.t, term.df) < verdict.alpha
    text = (
        "For every 10 percentage points that motor simulation adds to the model's accuracy on an "
        f"item, the task slowed that item by a further {_slowing(verdict, term, 0.1)}."
    )
    answer = _answer(reliable and term.estimate > 0, term.ci95_high < 0)
    return _with_term(Step(key="items", question=question, answer=answer, text=text), verdict, term)


def _conclusion(verdict: TimeVerdict) -> str:
    harder, smallest = stimuli(verdict.plan)[0], _smallest(verdict)
    if verdict.supported:
        return f"{finding(verdict.plan)}, as predicted."
    if verdict.against:
        return f"The predicted slowing of {harder} is absent, or smaller than matters ({smallest})."
    if verdict.in_seconds and verdict.beyond_scale:
        return (
            f"{finding(verdict.plan)}. But accuracy rose with the slowing, so participants "
            "may only have been more careful."
        )
    if verdict.in_seconds:
        return (
            "Reaction times show the predicted interaction in milliseconds, but it may be only an "
            "effect of scale, or chance in a few items."
        )
    if verdict.ruled_out_in_seconds and verdict.p_smallest < verdict.alpha:
        reason = "the cost may be in the errors" if verdict.went_into_errors else "people differ"
        return f"On average, reaction times rule out a slowing of {smallest} or more, but {reason}."
    return f"Reaction times neither show the predicted interaction nor rule out one of {smallest}."


def _qualifications(verdict: TimeVerdict) -> Iterator[str]:
    plan, trials = verdict.plan, verdict.trials
    for name, p in verdict.moderation_p.items():
        text = f"The interaction does not clearly differ with {name} ({apa.p_is(p)})."
        if p < verdict.alpha:
            text = f"The interaction depends on {name} ({apa.p_is(p)}), so its average misleads."
        if name in plan.between:
            own = (
                f"For “{group!s}”, it is {apa.estimate(primary_test(rows, plan, 'rt'), 'rt')}."
                for group, rows in trials.groupby(name)
            )
            text = " ".join([text, *own])
        yield text
    if unsorted := verdict.data.unsorted:
        yield f"Left out, because a group or a covariate is not known: {listed(unsorted)}."
    if "item|(Intercept)" not in verdict.model.random:
        yield "Items are unknown or hardly repeat, so the test does not allow for how they differ."
