"""Grammar for text that is put together from settings, and plain words for penup's own names."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

_LEVELS = {
    r"reversed_(\w+)": r"\1, backwards",
    r"\bgap(\d+)": r"\1% gap",
    r"(\d)deg": r"\1°",
    r"\b(\d\d?(\.\d+)?)s": r"\1 s",
}


@dataclass(frozen=True)
class Tense:
    """A manuscript says what was done, and a preregistration what will be, in the same words."""

    future: bool = False

    def __call__(self, past: str, infinitive: str) -> str:
        return f"will {infinitive}" if self.future else past

    @property
    def was(self) -> str:
        return self("was", "be")

    @property
    def holds(self) -> str:
        """For a plan or a prediction, which is there already when it is registered."""
        return "is" if self.future else "was"

    @property
    def were(self) -> str:
        return self("were", "be")


PAST, FUTURE = Tense(), Tense(future=True)


def series(words: Iterable[str], last: str = "and") -> str:
    """As in "a, b, and c", with semicolons where a part has a comma outside brackets."""
    *most, final = words
    mark = ";" if any(", " in re.sub(r"\(.*?\)", "", part) for part in (*most, final)) else ","
    return f"{f'{mark} '.join(most)}{mark * (len(most) > 1)} {last} {final}" if most else final


def paragraph(sentences: Iterable[str]) -> str:
    return " ".join(filter(None, sentences))


def capital(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest as it is."""
    return text[0].upper() + text[1:]


def share(fraction: float) -> str:
    return f"{100 * fraction:.3g}%"


def level_name(level: str) -> str:
    """A level of a factor, or a factor, as a reader would write it."""
    for pattern, words in _LEVELS.items():
        level = re.sub(rf"{pattern}\b", words, level)
    return level.replace("_", " ")


def factors_with_levels(levels: Mapping[str, Iterable[str]]) -> str:
    """As in "difficulty (complete; truncated) and condition (control; motor)"."""
    return series(
        f"{level_name(f)} ({'; '.join(map(level_name, own))})" for f, own in levels.items()
    )
