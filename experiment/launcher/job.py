"""A penup command in a process of its own, so that even its crash can be shown."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PyQt6.QtCore import QProcess, QProcessEnvironment

_CRASH_LINES = 25
_STEP = re.compile(r"(?m)^(.*)\.\.\.$")


@dataclass(frozen=True)
class Ending:
    """`status` is None after a crash of the process itself."""

    status: int | None
    out: str
    err: str

    @property
    def results(self) -> str:
        """What it printed, less the next command to type."""
        return self.out.partition("\nNext: ")[0].strip("\n")

    @property
    def messages(self) -> list[str]:
        """Its warnings and its error, without what libraries printed before them."""
        return [text.strip() for text in re.split(r"(?m)^(?:warning|error): ", self.err)[1:]]

    @property
    def crash(self) -> str:
        """The last words of a command that ended by a fault of its own. Empty for any other."""
        if self.status in (0, 1, 2) and "Traceback (most recent call last)" not in self.err:
            return ""
        last = [line for line in _STEP.sub("", self.err).splitlines() if line][-_CRASH_LINES:]
        how = "" if self.status is None else f", with status {self.status}"
        return "\n".join([*last, f"The program crashed or was ended by force{how}."])


class Job(QProcess):
    def __init__(
        self,
        command: Sequence[str],
        on_step: Callable[[str], None],
        on_end: Callable[[Ending], None],
    ) -> None:
        super().__init__()
        self._err, self._on_step, self._on_end = b"", on_step, on_end
        environment = QProcessEnvironment.systemEnvironment()
        for name, value in {"PYTHONUTF8": "1", "PYTHONFAULTHANDLER": "1", "COLUMNS": "200"}.items():
            environment.insert(name, value)
        self.setProcessEnvironment(environment)
        self.setProgram(command[0])
        self.setArguments(command[1:])
        self.readyReadStandardError.connect(self._read)
        self.finished.connect(self._end)
        self.errorOccurred.connect(self._fail)

    def cancel(self) -> None:
        """It then ends as a command does that is refused."""
        self.finished.disconnect(self._end)
        self.finished.connect(lambda: self._on_end(Ending(2, "", "")))
        self.kill()

    def _read(self) -> None:
        self._err += self.readAllStandardError().data()
        if steps := _STEP.findall(_text(self._err)):
            self._on_step(steps[-1])

    def _end(self, status: int, how: QProcess.ExitStatus) -> None:
        self._read()
        out, normal = self.readAllStandardOutput().data(), how == QProcess.ExitStatus.NormalExit
        self._on_end(Ending(status if normal else None, _text(out), _text(self._err)))

    def _fail(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._on_end(Ending(None, "", self.errorString()))


def _text(printed: bytes) -> str:
    return printed.decode(errors="replace").replace("\r", "")
