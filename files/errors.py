"""The error that users see in place of a traceback, and the wording of values in messages."""

import logging
from collections.abc import Iterable
from itertools import islice

LOG = logging.getLogger("penup")


class UserError(Exception):
    """Bad input. The message names the file, the value and the remedy."""


def log_warning(text: str) -> None:
    """For a warning that no result can carry to the user."""
    LOG.warning("warning: %s", text)


def listed(values: Iterable[object], most: int = 12) -> str:
    """Name values in a message, cut short where there are many."""
    shown = [str(value) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def counted(count: int, noun: str) -> str:
    """For example "1 trace" or "2,858 traces"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
