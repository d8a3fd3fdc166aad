"""A participant's place in the counterbalancing."""

from collections.abc import Iterator, Mapping
from itertools import count

from penup.files.errors import UserError
from penup.protocols.computers import code_letter, own_number
from penup.protocols.protocol import Protocol
from penup.protocols.records.session import Reply
from penup.protocols.schedule import condition_orders
from penup.protocols.status import included_sessions, stratum
from penup.protocols.study import Pool, Study

_ROUNDS_APART = 1009
"""Ours: more rounds than a computer will run, and a prime, so that each starts at other items."""


def computer_slots(number: int, orders: int) -> Iterator[int]:
    """A computer's own slots, in the order in which it gives them out.

    It has whole rounds of the orders of conditions, so that no order is confounded with a
    computer. Each computer starts its rounds at another order, which evens out unfinished ones.
    """
    shift = number - 1
    for turn in count(shift * _ROUNDS_APART):
        yield from (turn * orders + (place + shift) % orders for place in range(orders))


def computer_of(slot: int, protocol: Protocol) -> int:
    """The number of the computer that gives this slot out."""
    return 1 + slot // (_ROUNDS_APART * len(condition_orders(list(protocol.conditions))))


def next_slot(study: Study, pool: Pool, facts: Mapping[str, Reply] | None = None) -> int:
    """This computer's first slot that no included participant of the same group holds."""
    protocol = study.protocol
    own = stratum(protocol, facts or {})
    taken = {
        session.record.slot
        for session in included_sessions(study, pool)
        if stratum(protocol, session.record.facts) == own
    }
    number = own_number(study) if pool == "data" else None
    slots = computer_slots(number or 1, len(condition_orders(list(protocol.conditions))))
    return next(slot for slot in slots if slot not in taken)


def computer_note(study: Study) -> str:
    """Which computer this is, in words. It is empty for a study that runs on one."""
    try:
        number = own_number(study)
    except UserError as error:
        return str(error)
    if number is None:
        return ""
    return (
        f"This is computer {number}. It has slots of its own, and its participants' codes are "
        f"{code_letter(number)}01, {code_letter(number)}02 and so on."
    )
