"""Settings of the model and of simulated participants."""

from typing import Literal

from penup.protocols.section import Section, ours, paper


class ModelSettings(Section):
    """The model that answers the same trials as the participants."""

    observer: str = paper("bap", "bap, aligned, bridge, missing, or your own as module:function.")
    response_rule: Literal["sample", "best"] = paper(
        "sample",
        'Draw the answer from the posterior ("sample"), or take the most probable ("best").',
    )
