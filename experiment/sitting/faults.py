"""Devices that fail during a sitting: the experimenter is called, and they are tried again."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from penup.experiment.lab.devices import Device, Devices
from penup.experiment.screen.dialogue import Dialogue
from penup.experiment.screen.inputs import RETURN, SPACE
from penup.experiment.screen.pages import Page
from penup.experiment.sitting.trial import Observation

_LONGEST_SILENCE_S = 0.4
"""Ours: a grip sensor sends many readings a second."""


@dataclass
class Faults:
    devices: Devices
    dialogue: Dialogue
    note: Callable[[str, str], None]
    """Takes an event and the device's name."""
    _lost: list[Device] = field(default_factory=list)

    def during(self, seen: Observation) -> list[Device]:
        last_reading_s = seen.grip[-1][0] if seen.grip else -math.inf
        if self.devices.grip and seen.showing.offset_s - last_reading_s > _LONGEST_SILENCE_S:
            self.devices.grip.close()  # a sensor that has fallen silent is as good as unplugged
        return self.devices.failed()

    def report(self, failed: list[Device], tell: Callable[[Page], None]) -> None:
        """Call the experimenter once for each failure."""
        texts = self.dialogue.texts
        for device in failed:
            if device not in self._lost:
                self._lost.append(device)
                self.note("device_lost", device.name)
                words = "trouble.recorder" if device is self.devices.markers else "trouble.device"
                body = texts(words, device=texts(f"trouble.{device.name}"))
                tell(Page("device", texts("trouble.title"), body))
                self.reconnect()
                still = Page("no device", texts("trouble.title"), texts("trouble.still"))
                key = RETURN
                while device in self._lost and key == RETURN:
                    key = self.dialogue.ask(still, (SPACE, RETURN))
                    self.reconnect()  # after the space bar too, since it may be back by now

    def reconnect(self) -> None:
        for device in list(self._lost):
            if device.reopen():
                self._lost.remove(device)
                self.note("device_back", device.name)
