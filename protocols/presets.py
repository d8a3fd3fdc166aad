"""Ready-made protocols. Each lists only what differs from the paper's design."""

from typing import Any

from penup.files.errors import UserError, listed
from penup.protocols.protocol import Protocol

PRESETS: dict[str, dict[str, Any]] = {
    "bap2011": {},
    "short": {
        "design": {"most_trials_per_cell": 6, "blocks_per_condition": 1},
        "session": {"practice_cap": 2},
    },
    "gaps": {
        "gap": {"fraction": [0.15, 0.25, 0.4]},
        "design": {"trials_per_letter": 2},
    },
    "attention": {
        "conditions": {"control": "rest", "motor": "squeeze", "attention": "foot"},
    },
    "reversed": {
        "stimuli": {"reversed": True},
        "design": {"trials_per_letter": 2},
    },
}


def preset(name: str) -> Protocol:
    if name.lower() not in PRESETS:
        raise UserError(
            f"There is no protocol named '{name}'. Choose {listed(PRESETS)}, or a .toml file."
        )
    return Protocol.model_validate(PRESETS[name.lower()])
