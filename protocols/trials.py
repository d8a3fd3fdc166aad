"""The trial row, which participants, simulated participants and the model all give."""

from pathlib import Path

import pandas as pd

from penup.files.cells import to_flags
from penup.files.tables import read_table

SOURCES = ("human", "simulated", "model")

COLUMNS = {
    "participant": "The participant's ID.",
    "source": "Who answered: human, simulated or model.",
    "trial": "The trial's number in its session.",
    "block": "The block's number in its session.",
    "order": "The participant's order of conditions.",
    "condition": "The concurrent task's condition.",
    "difficulty": "The item's level: complete, truncated or the protocol's own.",
    "item": "The item shown.",
    "trace": "The pen trace that the item was made from.",
    "exposure": "How often this trace has been shown, this trial included.",
    "gap_start": "Where the gap starts, as a fraction of the duration.",
    "gap_end": "Where the gap ends, as a fraction of the duration.",
    "duration_s": "How long the letter was meant to last, in seconds.",
    "letter": "The letter shown.",
    "response": "The letter answered. Empty after a timeout.",
    "correct": "Whether the response was the letter: 1 or 0.",
    "rt": "Seconds from the end of the stimulus to the key press.",
    "timeout": "Whether the deadline passed with no answer: 1 or 0.",
    "sitting": "1, plus the number of times that the session had been resumed.",
    "onset_s": "Seconds from the start of the sitting to the first frame.",
    "shown_s": "How long the letter really lasted, in seconds.",
    "dropped_frames": "Refreshes missed during the stimulus.",
    "compliant": "Whether the concurrent task was done: 1 or 0. Empty where nothing measured it.",
    "compliance_measure": "What measured the concurrent task: keys, grip or none.",
}
"""Every column of penup's own trial files, in order, with its meaning."""

_REQUIRED = ("participant", "difficulty", "condition", "correct")
_FLAGS = ("timeout", "compliant")
_NUMBERS = (
    *("trial", "block", "exposure", "gap_start", "gap_end", "duration_s", "rt"),
    *("sitting", "onset_s", "shown_s", "dropped_frames"),
)


def read_trials(path: Path, *, appended: bool = False) -> pd.DataFrame:
    """Read a trial table. The index is each row's line in the file."""
    table = read_table(path, _REQUIRED, _NUMBERS, appended=appended)
    flags = {name: to_flags(path, table[name], missing_ok=True) for name in _FLAGS if name in table}
    table = table.assign(correct=to_flags(path, table["correct"]).astype(int), **flags)
    return table.astype(dict.fromkeys(table.select_dtypes("category"), str))
