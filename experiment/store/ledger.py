"""Turns what happens in a sitting into rows, each on the disk before the session goes on."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import get_args

from penup.experiment.screen.dialogue import Dialogue
from penup.experiment.screen.pages import Page
from penup.experiment.screen.stage import Showing
from penup.experiment.sitting.compliance import Compliance
from penup.experiment.sitting.trial import Observation
from penup.experiment.store.logs import Row
from penup.experiment.store.storage import Storage, table_of
from penup.files.errors import UserError
from penup.protocols.design.source import Trial
from penup.protocols.settings.session import TapKey

_SAVE_ATTEMPTS = 4


@dataclass
class Result:
    observation: Observation
    compliance: Compliance
    device_fault: str
    confidence: int | None = None


def label_of(trial: Trial) -> str:
    """A trial's number, after a p in practice and titration."""
    return f"{'' if trial.block else 'p'}{trial.trial}"


class Ledger:
    def __init__(self, storage: Storage, dialogue: Dialogue) -> None:
        self._storage, self._dialogue = storage, dialogue
        self._sitting = storage.sitting.sitting
        self._start_s = dialogue.display.now()
        shown = storage.events().query("event in ('trial', 'form')")
        self._exposures = Counter(shown["detail"])
        self._attempts = Counter(sample.partition("-")[2] for sample in shown["sample"])

    def event(self, event: str, detail: str = "", sample: str = "") -> None:
        t = round(self._dialogue.display.now() - self._start_s, 3)
        row = {"sitting": self._sitting, "t": t, "event": event, "sample": sample, "detail": detail}
        self._append("events", [row])

    def save_record(self) -> None:
        self._insist(self._storage.save_record)

    def form_shown(self, trace: str) -> None:
        self.event("form", trace)
        self._exposures[trace] += 1

    def begin_trial(self, trial: Trial) -> None:
        """Noted ahead, so that a trace counts as seen even if its trial is never finished."""
        self.event("trial", trial.trace, self.sample(trial))
        self._exposures[trial.trace] += 1
        self._attempts[label_of(trial)] += 1

    def finish_trial(self, trial: Trial, result: Result) -> None:
        """The trial's row comes last, so that every row has its frames."""
        sample = self.sample(trial)
        self._append("frames", list(_frame_rows(sample, result.observation.showing)))
        if movements := list(_movement_rows(sample, result.observation)):
            self._append("movements", movements)
        self._append(table_of(trial), [self._row(trial, result)])

    def sample(self, trial: Trial) -> str:
        """The trial's name in the tables of frames, movements and events."""
        return f"{self._sitting}-{label_of(trial)}"

    def _row(self, trial: Trial, result: Result) -> Row:
        seen, showing = result.observation, result.observation.showing
        display, level = self._storage.sitting.display, result.compliance.level
        return {
            **trial.row(),
            "participant": self._storage.record.participant,
            "source": "human",
            "exposure": self._exposures[trial.trace],
            "response": seen.response,
            "correct": seen.response == trial.expected,
            "confidence": result.confidence,
            "rt": None if seen.rt_s is None else round(seen.rt_s, 4),
            "timeout": not seen.response,
            "sitting": self._sitting,
            "onset_s": round(showing.onset_s - self._start_s, 4),
            "shown_s": round(showing.offset_s - showing.onset_s, 4),
            "dropped_frames": showing.dropped_frames,
            "compliant": result.compliance.compliant,
            "compliance_measure": result.compliance.measure,
            "compliance_level": None if level is None else round(level, 3),
            "early_keys": seen.early_answers,
            "repeated": self._attempts[label_of(trial)] > 1,
            "device_fault": result.device_fault,
            "frames_hz": display.frames_hz,
            "vsync": display.vsync,
            "calibrated": display.calibrated,
            "windowed": display.windowed,
        }

    def _append(self, name: str, rows: list[Row]) -> None:
        self._insist(lambda: self._storage.log(name).append(rows))

    def _insist(self, write: Callable[[], None]) -> None:
        """Keep what is unsaved in memory while the experimenter mends the disk."""
        texts = self._dialogue.texts
        for attempt in range(1, _SAVE_ATTEMPTS + 1):
            try:
                return write()
            except (OSError, UserError) as error:
                reason = getattr(error, "strerror", None) or str(error).rstrip(".")
            gone = not self._storage.folder.is_dir()
            if attempt < _SAVE_ATTEMPTS:
                body = texts("trouble.gone" if gone else "trouble.disk", reason=reason)
                page = Page(
                    f"disk {attempt}", texts("trouble.title"), body, texts("trouble.disk_keys")
                )
                with self._dialogue.pointer_free():
                    self._dialogue.tell(page)
        fault = (
            "is no longer there. Put the study's folder back, or connect its drive again"
            if gone
            else f"cannot be written to: {reason}. Make room on the disk, or close the program "
            "that has the file open"
        )
        raise UserError(
            f"{self._storage.folder} {fault}, then go on with --resume. Earlier trials are safe."
        )


def _frame_rows(sample: str, showing: Showing) -> Iterator[Row]:
    frames = showing.film.frames
    xs, ys, down = frames.x.round(5).tolist(), frames.y.round(5).tolist(), frames.pen_down.tolist()
    numbers, times_s = showing.seen()
    for number, time_s in zip(numbers.tolist(), times_s.tolist(), strict=True):
        yield {
            "sample": sample,
            "t": f"{time_s:.6f}",
            "x": xs[number],
            "y": ys[number],
            "pen_down": down[number],
            "frame": number,
        }


def _movement_rows(sample: str, seen: Observation) -> Iterator[Row]:
    movements = [(k.time_s, k.name, 1.0) for k in seen.early_keys if k.name in get_args(TapKey)]
    movements += [(time_s, "grip", force) for time_s, force in seen.grip]
    for time_s, place in seen.pointer:
        movements += [(time_s, "x", round(place.real, 3)), (time_s, "y", round(place.imag, 3))]
    for time_s, signal, value in sorted(movements, key=lambda movement: movement[0]):
        t = round(time_s - seen.showing.onset_s, 4)
        yield {"sample": sample, "t": t, "signal": signal, "value": value}
