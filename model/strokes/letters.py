"""The paper's artificial letters: a reconstruction, since its Figures 2 and 3 are lost.

It rests on the text's constraints and counts alone, and was fixed before any network was trained.
docs/strokes.md gives the argument, and says which choices the text leaves open.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import cache

from penup.model.strokes.grid import Cell, Figure, Line, Order, Stroke, all_strokes


class Joint(Enum):
    """Where along a stroke the other one meets it."""

    START = 0.0
    MIDDLE = 0.5
    END = 1.0


@dataclass(frozen=True)
class Letter:
    """Two line types in the order expected of the network, and where each is joined."""

    name: str
    first: tuple[Line, Joint]
    second: tuple[Line, Joint]

    @property
    def order(self) -> Order:
        return self.first[0], self.second[0]


_V, _H, _RISING, _FALLING = Line
_START, _MIDDLE, _END = Joint

PHASE_ONE = (
    Letter("1", (_H, _END), (_V, _MIDDLE)),  # ⊣
    Letter("2", (_V, _END), (_H, _START)),  # L, the paper's Figure 1
    Letter("3", (_FALLING, _MIDDLE), (_V, _START)),  # a stem that hangs from \
    Letter("4", (_H, _MIDDLE), (_V, _MIDDLE)),  # +
    Letter("5", (_RISING, _MIDDLE), (_V, _MIDDLE)),  # a vertical crossed by /
    Letter("6", (_RISING, _MIDDLE), (_H, _START)),  # an arm to the right of /
    Letter("7", (_RISING, _START), (_FALLING, _START)),  # Λ
    Letter("8", (_FALLING, _END), (_RISING, _END)),  # V
)
EXCEPTIONS = (
    Letter("9", (_RISING, _END), (_FALLING, _START)),  # <
    Letter("10", (_FALLING, _END), (_RISING, _START)),  # >
)
"""Phase two adds these to training. They are also test letters 7 and 8."""

NORMALS = (
    Letter("N1", (_V, _MIDDLE), (_H, _START)),  # ⊢
    Letter("N2", (_H, _END), (_V, _END)),  # L in a mirror
    Letter("N3", (_RISING, _START), (_FALLING, _MIDDLE)),  # λ
    Letter("N4", (_FALLING, _END), (_RISING, _MIDDLE)),  # y
)
AMBIGUOUS = (
    Letter("A5", (_H, _MIDDLE), (_V, _START)),  # T
    Letter("A6", (_H, _MIDDLE), (_V, _END)),  # ⊥
)
TEST_LETTERS = NORMALS + AMBIGUOUS + EXCEPTIONS
TRAINED_ORDERS = frozenset(letter.order for letter in PHASE_ONE + EXCEPTIONS)


@cache
def exemplars(letter: Letter) -> tuple[Figure, ...]:
    """The letter at every position, with each stroke at every length."""
    seconds = _joined(*letter.second)
    return tuple(
        Figure(first, second)
        for first, here in _joined(*letter.first)
        for second, there in seconds
        if here == there
    )


def _joined(line: Line, joint: Joint) -> list[tuple[Stroke, Cell]]:
    """Each stroke of this type with its joint's cell. Only an odd length has a middle."""
    return [
        (stroke, stroke.cell(int(index)))
        for stroke in all_strokes()
        if stroke.line == line and (index := joint.value * (stroke.length - 1)).is_integer()
    ]


def _position(stroke: Stroke, axis: int) -> tuple[int, int]:
    """Strokes are ranked by their centres and, where those tie, by which reaches out further."""
    places = [end[axis] for end in stroke.ends]
    return sum(places), min(places)


RULES: dict[str, Callable[[Stroke], tuple[int, ...]]] = {
    "left-to-right": lambda stroke: _position(stroke, axis=1),
    "top-to-bottom": lambda stroke: _position(stroke, axis=0),
    "vertical-first": lambda stroke: (stroke.line != Line.VERTICAL,),
}
"""The production rules of the paper's Table 1. The stroke of lower rank is drawn first."""


def order_by_rule(letter: Letter, rule: str) -> Order | None:
    """The order that a rule gives the letter at every size, if there is one."""
    ranks = [(RULES[rule](one.first), RULES[rule](one.second)) for one in exemplars(letter)]
    if all(first < second for first, second in ranks):
        return letter.order
    return letter.order[::-1] if all(first > second for first, second in ranks) else None
