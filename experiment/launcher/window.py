"""The first screen: a study's progress, the next participant, and how the last session went."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PyQt6.QtGui import QCloseEvent

from penup.experiment.lab.backup import is_behind
from penup.experiment.lab.devices.markers import WAITING
from penup.experiment.lab.machine import Machine, read_machine
from penup.experiment.launcher.job import Ending, Job
from penup.experiment.launcher.overview import Overview, Progress, overview_of
from penup.experiment.launcher.panel import Panel
from penup.experiment.launcher.words import say
from penup.files.config import config_folder
from penup.files.errors import UserError
from penup.protocols.records.participants import checked_id
from penup.protocols.study import open_study


class Launcher(Panel):
    """`penup` is the start of a command line that runs penup."""

    def __init__(self, folder: Path, penup: Sequence[str], *, windowed: bool = False) -> None:
        language = "en"
        with suppress(UserError, OSError):  # `_look` shows why
            language = open_study(folder).protocol.session.language
        super().__init__(folder.name, partial(say, language))
        self._folder, self._penup = folder, penup
        self._windowed = ["--windowed"] if windowed else []
        self._overview: Overview | None = None
        self._machine = Machine()
        self._job: Job | None = None
        self.running = False
        actions = {
            "start": self._start,
            "resume": self._resume,
            "pilot": self._try_out,
            "check": self._check,
            "calibrate": self._calibrate,
            "cancel": self._cancel,
            "refresh": self._look_again,
        }
        for name, action in actions.items():
            self.buttons[name].clicked.connect(action)
        self.code.returnPressed.connect(self._start)
        self._look_again()
        self.code.setFocus()

    def closeEvent(self, event: QCloseEvent | None) -> None:  # noqa: N802 (Qt's name)
        if self.running and event:  # closing would kill the session
            event.ignore()

    def _look(self) -> list[str]:
        """Read the study again, and return what is amiss."""
        try:
            self._overview, self._machine = overview_of(self._folder), read_machine()
        except (UserError, OSError) as error:
            self._overview = None
            self.show_study(None, "")
            why = str(error) if self._folder.is_dir() else self.say("gone", folder=self._folder)
            return [self.say("unreadable"), why]
        self.show_study(self._overview, backups := self._machine.backup_folder)
        amiss = [self.say("damaged", code=s.code) for s in self._overview.sessions if s.damaged]
        if backups and not Path(backups).is_dir():
            amiss.append(self.say("backup_missing", folder=backups))
        return amiss

    def _look_again(self) -> None:
        """Also makes up a backup that was missed, as after a power cut or with the disk out."""
        headline, *details = self._look() or [""]
        self.tell(headline, details, trouble=bool(headline))
        backups = self._machine.backup_folder
        if not headline and backups and is_behind(self._folder, Path(backups)):
            self._run(
                ["backup", str(self._folder)],
                lambda ending: (self.say("backed_up" if ending.status == 0 else "failed"), ""),
                "backing_up",
            )

    def _start(self) -> None:
        if (overview := self._overview) is None:
            return None
        example = overview.next_code
        try:
            code = checked_id(self.code.text())
        except UserError:
            return self.tell(self.say("bad_code", example=example), trouble=True)
        if overview.is_taken(code):
            return self.tell(self.say("taken", code=code, example=example), trouble=True)
        if overview.groups and not self.group.currentData():
            return self.tell(self.say("no_group"), trouble=True)
        group = ["--group", self.group.currentData()] if overview.groups else []
        return self._sit(code, [*group, *self._windowed])

    def _resume(self) -> None:
        session = self.unfinished.currentData()
        self._sit(
            session.code, ["--resume", *(["--windowed"] * session.windowed or self._windowed)]
        )

    def _sit(self, code: str, options: list[str]) -> None:
        if self._machine.calibration is None and "--windowed" not in options:
            return self.tell(self.say("not_measured"), trouble=True)
        command = ["run", str(self._folder), "--participant", code, *options]
        before = self._overview.sessions if self._overview else []
        return self._run(command, partial(self._after_session, code, before))

    def _try_out(self) -> None:
        if (overview := self._overview) is None:
            return
        groups = overview.groups
        group = ["--group", self.group.currentData() or groups[0]] if groups else []
        command = ["run", str(self._folder), "--participant", overview.next_pilot, "--pilot"]
        self._run([*command, *group, *self._windowed], partial(self._after_try_out, overview))

    def _after_try_out(self, before: Overview, ending: Ending) -> tuple[str, str]:
        begun = self._overview is not None and self._overview.next_pilot != before.next_pilot
        return self.say("failed" if ending.status else "pilot_over" if begun else "no_pilot"), ""

    def _calibrate(self) -> None:
        before = self._machine

        def verdict(ending: Ending) -> tuple[str, str]:
            cancelled = ending.status == 0 and self._machine == before
            return (self.say("unchanged"), "") if cancelled else self._after_tool(ending)

        self._run(["calibrate"], verdict)

    def _cancel(self) -> None:
        self.buttons["cancel"].hide()
        if self._job:
            self._job.cancel()

    def _check(self) -> None:
        report = ["--report", str(config_folder() / "check-report.txt")]
        self._run(["check", str(self._folder), *report, *self._windowed], self._after_tool)

    def _after_tool(self, ending: Ending) -> tuple[str, str]:
        key = "done" if ending.status == 0 else "not_ready" if ending.status == 1 else "failed"
        return self.say(key), ending.results

    def _after_session(self, code: str, before: list[Progress], ending: Ending) -> tuple[str, str]:
        """Said from what is on the disk, however the command ended."""
        if self._overview is None:
            return self.say("failed"), ""
        for session in self._overview.sessions:
            if session.code == code:
                counts = {"trials": session.trials, "planned": session.planned_trials}
                key = "finished" if session.complete else "stopped"
                if ending.status != 0 and session in before:
                    key = "not_resumed"
                return self.say(key, code=code, **counts), ""
        return self.say("not_begun", code=code), ""

    def _run(
        self,
        arguments: list[str],
        verdict: Callable[[Ending], tuple[str, str]],
        doing: str = "running",
    ) -> None:
        """`verdict` gives the headline for an ending, and any results to show under it."""

        def ended(ending: Ending) -> None:
            self.running = False
            amiss = self._look()
            crash = [self.say("crashed"), ending.crash] if ending.crash else []
            headline, results = verdict(ending)
            details = [*ending.messages, *crash, *amiss]
            self.tell(headline, details, results, trouble=bool(details or ending.status))
            # A participant who is still pressing the space bar must not start the next session.
            self.details.setFocus()
            self.activateWindow()

        def stepped(step: str) -> None:
            if step == WAITING:  # there is no window yet in which to press Escape
                self.tell(self.say("no_recorder"), trouble=True)
                self.buttons["cancel"].show()
            else:
                self.tell(self.say(doing), [f"{step}..."])

        self.running = True
        self.controls.setEnabled(False)
        self.tell(self.say(doing))
        self._job = Job([*self._penup, *arguments], stepped, ended)
        self._job.start()
