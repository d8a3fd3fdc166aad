"""The trigger codes as a Lab Streaming Layer stream."""

import time
from importlib import import_module
from typing import Any

from penup.experiment.lab.devices.device import Device
from penup.files.errors import UserError
from penup.files.progress import step
from penup.protocols.computers import computer_token

STREAM = "penup"
WAITING = f'Waiting for a recorder: select the stream "{STREAM}" and start recording'

# Both ours.
_FIRST_WAIT_S = 120.0  # to walk to the recorder, tick the stream and press Start
_RETURN_WAIT_S = 3.0


class MarkerStream(Device):
    """It works only while a recorder listens, since a marker that nobody takes is lost."""

    name = "lsl"
    _outlet: Any = None

    @property
    def working(self) -> bool:
        return self._outlet is not None and bool(self._outlet.have_consumers())

    def open(self) -> None:
        try:
            lsl = import_module("pylsl")
            # A recorder finds the stream again by this source, as after a resume.
            source = f"{STREAM}-{computer_token()}"
            info = lsl.StreamInfo(STREAM, "Markers", 1, lsl.IRREGULAR_RATE, "string", source)
            self._outlet = lsl.StreamOutlet(info)
        except (ImportError, RuntimeError) as error:
            raise UserError(
                f"Lab Streaming Layer does not start ({str(error).splitlines()[0]}). Install "
                "penup's lab extra again, or set session.lsl = false."
            ) from None
        with step(WAITING):
            heard = self._await_recorder(_FIRST_WAIT_S)
        if not heard:
            raise UserError(
                f'No recorder listened to the stream "{STREAM}" within {_FIRST_WAIT_S:.0f} '
                "seconds. Try again, and while penup waits, press Update in LabRecorder, tick the "
                "stream and press Start. If it is not listed, let Python through the firewall."
            )

    def reopen(self) -> bool:
        """The stream stays up, so that the recorder can come back to it."""
        return self._await_recorder(_RETURN_WAIT_S)

    def close(self) -> None:
        if self.working:
            time.sleep(0.1)  # another thread sends the last marker
        self._outlet = None

    def send(self, code: int) -> None:
        if self._outlet is not None:
            self._outlet.push_sample([str(code)])

    def _await_recorder(self, wait_s: float) -> bool:
        end_s = time.monotonic() + wait_s
        while not self.working and time.monotonic() < end_s:
            time.sleep(0.02)  # liblsl's own wait would not let Ctrl+C in
        return self.working
