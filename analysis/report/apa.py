"""Numbers as APA style writes them. One that does not exist is a dash."""

import math
from collections.abc import Mapping
from typing import Any

DASH = "—"

UNITS = {"accuracy": (100, "%", "accuracy"), "rt": (1000, "ms", "correct reaction times")}
"""Each measure's factor from the stored unit to the shown one, that unit, and its name."""


def number(value: float | None, digits: int = 2) -> str:
    if value is None or math.isnan(value):
        return DASH
    return f"{value:z,.{digits}f}".replace("-", "−")


def bounded(value: float | None, digits: int = 3) -> str:
    """A statistic that cannot pass 1 has no leading zero."""
    return number(value, digits).replace("0.", ".", 1)


def whole(value: float | None) -> str:
    return number(value, 0)


def percent(share: float | None) -> str:
    return number(None if share is None else 100 * share, 1)


def degrees_of_freedom(df: float | None) -> str:
    return number(df).removesuffix(".00")


def p_value(p: float | None) -> str:
    if p is not None and (p < 0.001 or p > 0.999):
        return "< .001" if p < 0.001 else "> .999"
    return bounded(p)


def p_is(p: float | None) -> str:
    text = p_value(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def t_is(test: Mapping[str, Any]) -> str:
    return f"t({degrees_of_freedom(test['df'])}) = {number(test['t'])}, {p_is(test['p'])}"


def interval(test: Mapping[str, Any], scale: float = 1, digits: int = 2) -> str:
    ends = test["ci95_low"], test["ci95_high"]
    if DASH in map(number, ends):
        return DASH
    return f"[{', '.join(number(scale * end, digits) for end in ends)}]"


def difference_unit(measure: str) -> str:
    return "percentage points" if measure == "accuracy" else UNITS[measure][1]


def estimate(test: Mapping[str, Any], measure: str) -> str:
    """A difference in a measure, with its unit and its interval where it has one."""
    scale = UNITS[measure][0]
    text = f"{number(scale * test['mean'], 1)} {difference_unit(measure)}"
    return text if test["ci95_low"] is None else f"{text}, 95% CI {interval(test, scale, 1)}"


def bayes_factor(value: float | None) -> str:
    if value is not None and value < 0.01:
        return "< 0.01"
    return "> 10,000" if value is not None and value > 1e4 else number(value)


def term(name: str) -> str:
    return name.replace(":", " × ").replace("(Intercept)", "intercept")


def source_name(source: str) -> str:
    """Of one source, or of two as in "model minus human"."""
    names = {"human": "participants", "simulated": "simulated participants"}
    return " ".join(names.get(word, word) for word in source.split()).capitalize()
