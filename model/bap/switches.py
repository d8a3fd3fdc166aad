"""The λ switches of Eq. 6. Each task is a choice of the terms that take part.

| Task                       | Switches set | Terms P(C | L W)          | Motor side's via-points |
| reading (Eq. 22, 24-26)    | V            | seen                      |                         |
| writing (Eq. 27)           | P            |                           | drawn                   |
| copying a trajectory (32)  | V L P        | the same for every letter | seen                    |
| copying a letter (33)      | V P          | seen                      | drawn                   |
| with simulation (34)       | V L P S      | seen, and simulated       | seen                    |
"""

from dataclasses import replace
from enum import Flag, auto

import numpy as np

from penup.model.bap.bins import Bins, snap_to_bins, to_bins
from penup.model.bap.generation import generate
from penup.model.bap.via_points import ViaPoints, extract_via_points
from penup.protocols.model_settings import ModelSettings
from penup.stimuli.trajectory import Corpus


class Switch(Flag):
    """A switch that is set makes the two variables that it joins equal."""

    V = auto()
    """λ_V: the letter representation is compared with the seen via-points."""
    L = auto()
    """λ_L: the seen via-points pass straight to the motor side."""
    P = auto()
    """λ_P: a trajectory is generated through the motor side's via-points."""
    S = auto()
    """λ_S: the letter representation is compared with that trajectory's via-points."""


READING = Switch.V  # Eq. 22 and 24-26
COPYING_LETTER = Switch.V | Switch.P  # Eq. 33
READING_WITH_SIMULATION = Switch.V | Switch.L | Switch.P | Switch.S  # Eq. 34


def evidence(seen: Corpus, switches: Switch, settings: ModelSettings) -> list[Bins]:
    """The via-point sequences C for which a term P(C | L W) takes part."""
    pieces = [_evidence(batch, switches, settings) for batch in seen.batches()]
    return [np.concatenate(term) for term in zip(*pieces, strict=True)]


def _evidence(seen: Corpus, switches: Switch, settings: ModelSettings) -> list[Bins]:
    via = extract_via_points(seen, settings)
    terms = [via] if Switch.V in switches else []
    if Switch.L | Switch.P | Switch.S in switches:
        terms.append(simulate(via, settings)[1])
    return [to_bins(term, settings) for term in terms]


def simulate(via: ViaPoints, settings: ModelSettings) -> tuple[Corpus, ViaPoints]:
    """The loop h(g(C)) of Eq. 34: the trajectory through seen via-points, and its via-points."""
    if settings.simulate_from == "binned":
        via = snap_to_bins(via, settings)
    if settings.segment_durations == "equal":
        via = replace(via, t=via.rank / np.repeat(np.maximum(via.counts - 1, 1), via.counts))
    simulated = generate(via, settings.resample_points)
    return simulated, extract_via_points(simulated, settings, rescale=settings.rescale_simulation)
