"""What a corpus holds, and what of it the paper's protocol can use."""

import numpy as np
import pandas as pd

from penup.files.errors import listed
from penup.stimuli.trajectory import Bools, Corpus

UNKNOWN = "(none)"


def counted(count: int, noun: str) -> str:
    """For example "1 trace" or "2,858 traces"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def describe(corpus: Corpus, modelled: Bools) -> list[str]:
    """Sentences on the corpus as a whole. `modelled` marks the traces whose timing is not real."""
    writers = [name for name in corpus.writers if name]
    durations = corpus.t[corpus.offsets[1:] - 1] - corpus.t[corpus.offsets[:-1]]
    lines = [
        f"{counted(len(corpus), 'trace')}, {counted(len(corpus.t), 'point')}, "
        f"{counted(len(writers), 'writer') if writers else 'no writer named'}. "
        f"The median trace lasts {np.median(durations):.2f} s.",
        f"{counted(len(corpus.letters), 'letter')}: {listed(corpus.letters, 70) or UNKNOWN}",
    ]
    if count := int(corpus.synthetic.sum()):
        lines.append(f"Synthetic, not written by a person: {counted(count, 'trace')}.")
    if count := int(modelled.sum()):
        lines.append(
            f"Timing is modelled with the two-thirds power law, not measured, in "
            f"{counted(count, 'trace')}."
        )
    return lines + _protocol_notes(corpus)


def _protocol_notes(corpus: Corpus) -> list[str]:
    # A key press gives a small letter, so a capital beside its small letter has no key of its own.
    keyless = [label for label in corpus.letters if len(label) > 1 or label != label.lower()]
    reasons = {
        "of several strokes (pen_lifts = true under [stimuli] admits them)": corpus.stroke_counts
        > 1,
        "of a single point (is its sample name mistyped?)": np.diff(corpus.offsets) == 1,
        "with no label (import with --letter or --pattern)": corpus.letter == "",
        f"whose label is a capital or a word ({listed(keyless, 6)})": np.isin(
            corpus.letter, keyless
        ),
    }
    notes = [
        f"The paper's protocol cannot use {counted(int(traces.sum()), 'trace')} {reason}."
        for reason, traces in reasons.items()
        if traces.any()
    ]
    if rare := [label for label in corpus.letters if not label.isascii() and label not in keyless]:
        notes.append(
            f"The paper's protocol can use {listed(rare)} only where the participant's keyboard "
            "has a key for it."
        )
    return notes


def counts_table(corpus: Corpus) -> pd.DataFrame:
    """The number of traces, with a row for each writer and a column for each letter."""
    writer, letter = (np.where(v == "", UNKNOWN, v) for v in (corpus.writer, corpus.letter))
    return pd.crosstab(writer, letter, rownames=["writer"], colnames=["letter"])
