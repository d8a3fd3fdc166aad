"""How the first screen looks, apart from what its buttons do."""

from collections.abc import Callable, Sequence
from html import escape

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QGroupBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

from penup.experiment.launcher.overview import Overview

_TOOLS = ("pilot", "check", "calibrate", "refresh")
_BANNER = "padding: 9px; border-radius: 4px; color: black; background: {};"
_AMBER, _GREEN = "#ffe2a8", "#d3ecd3"


def _label(scale: float = 1.0) -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    font = label.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    label.setFont(font)
    return label


class Panel(QWidget):
    def __init__(self, name: str, say: Callable[..., str]) -> None:
        super().__init__()
        self.say = say
        self.buttons = {
            key: QPushButton(say(key)) for key in ("start", "resume", "cancel", *_TOOLS)
        }
        self.code, self.group, self.unfinished = QLineEdit(), QComboBox(), QComboBox()
        self.progress, self.facts, self.headline = _label(1.25), _label(), _label(1.15)
        self.details, self.controls, self._bar = QTextEdit(), QWidget(), QProgressBar()
        self._new, self._old = QGroupBox(say("new")), QGroupBox(say("unfinished"))
        self._form = QFormLayout(self._new)
        self.details.setReadOnly(True)
        self.details.setPlaceholderText(say("nothing_amiss"))
        self._bar.setTextVisible(False)
        self._bar.setMaximumHeight(10)
        self.buttons["start"].setMinimumHeight(44)
        self.setWindowTitle(f"{name} – penup")
        self._lay_out(name)
        self.resize(680, 640)

    def _lay_out(self, name: str) -> None:
        self._form.addRow(self.say("code"), self.code)
        self._form.addRow(self.say("group"), self.group)
        self._form.addRow(self.buttons["start"])
        old, tools, controls = QHBoxLayout(self._old), QHBoxLayout(), QVBoxLayout(self.controls)
        old.addWidget(self.unfinished, 1)
        old.addWidget(self.buttons["resume"])
        for key in _TOOLS:
            tools.addWidget(self.buttons[key])
        controls.setContentsMargins(0, 6, 0, 6)
        controls.addWidget(self._old)
        controls.addWidget(self._new)
        controls.addLayout(tools)
        title, column = _label(1.8), QVBoxLayout(self)
        title.setText(name)
        for part in (title, self.progress, self._bar, self.facts, self.controls, self.headline):
            column.addWidget(part)
        column.addWidget(self.buttons["cancel"])
        column.addWidget(self.details, 1)

    def show_study(self, overview: Overview | None, backups: str) -> None:
        """With no overview, nobody can be run."""
        self.controls.setEnabled(True)
        for part in (self._new, self.buttons["pilot"]):
            part.setEnabled(overview is not None)
        for shown in (self.progress, self.facts):
            shown.setVisible(overview is not None)
        self._old.setVisible(bool(overview and overview.unfinished))
        self._bar.setVisible(bool(overview and overview.planned))
        self._form.setRowVisible(self.group, bool(overview and overview.groups))
        if overview:
            self._show_progress(overview, backups)
            self._offer(overview)

    def _show_progress(self, overview: Overview, backups: str) -> None:
        say, done, planned = self.say, overview.complete.total(), overview.planned
        words = say("complete_of" if planned else "complete", done=done, planned=planned)
        self.progress.setText(f"{words}. {say('plan_reached')}" if 0 < planned <= done else words)
        self._bar.setRange(0, max(planned, 1))
        self._bar.setValue(min(done, planned))
        facts = [
            overview.excluded and say("excluded", count=len(overview.excluded)),
            overview.computer and say("computer", number=overview.computer),
            say("backup", folder=backups) if backups else say("no_backup"),
        ]
        self.facts.setText("   ·   ".join(str(fact) for fact in facts if fact))

    def _offer(self, overview: Overview) -> None:
        self.code.setText(overview.next_code)
        self.group.clear()
        self.group.addItem(self.say("choose"))  # so that nobody gets the last person's group
        for group in overview.groups:
            words = self.say("group_count", group=group, done=overview.complete[group])
            self.group.addItem(words, group)
        self.unfinished.clear()
        for session in reversed(overview.unfinished):
            counts = {"trials": session.trials, "planned": session.planned_trials}
            self.unfinished.addItem(self.say("trials", code=session.code, **counts), session)

    def tell(
        self,
        headline: str,
        details: Sequence[str] = (),
        results: str = "",
        *,
        trouble: bool = False,
    ) -> None:
        """`results` are a command's own lines, which keep their columns."""
        self.buttons["cancel"].hide()
        self.headline.setText(headline)
        self.headline.setVisible(bool(headline))
        self.headline.setStyleSheet(_BANNER.format(_AMBER if trouble else _GREEN))
        parts = [("p", text) for text in details] + [("pre", results)] * bool(results)
        self.details.setHtml(
            "".join(f'<{t} style="white-space: pre-wrap">{escape(s)}</{t}>' for t, s in parts)
        )
