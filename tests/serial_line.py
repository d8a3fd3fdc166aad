"""A serial line with no hardware. Windows has no pseudo-terminals, so it cannot import this."""

import os
import pty
import select
import tty
from contextlib import suppress


class Terminal:
    """The device's end of a serial line."""

    def __init__(self, force=0):
        self.end, self._other = pty.openpty()
        tty.setraw(self._other)
        os.set_blocking(self.end, False)
        self.port, self.force, self.plugged = os.ttyname(self._other), force, True

    def send(self):
        if self.plugged:
            with suppress(BlockingIOError):
                os.write(self.end, b"%d\r\n" % self.force)

    def wait_for_delivery(self):
        if self.plugged:
            select.select([self._other], [], [], 1)

    def received(self):
        """All that was sent until now. A mark follows it down the line, however slow that is."""
        mark, found = b"<end>", b""
        os.write(self._other, mark)
        while not found.endswith(mark):
            assert select.select([self.end], [], [], 60)[0]
            found += os.read(self.end, 9999)
        return found.removesuffix(mark)

    def unplug(self):
        if self.plugged:
            self.plugged = False
            os.close(self.end)
            os.close(self._other)
