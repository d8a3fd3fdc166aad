"""What Methods needs beside the protocol and the trials. It names nobody, so a deposit holds it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from penup.analysis.dataset import Dataset
from penup.analysis.sequential.looks import Look, planned_sample
from penup.analysis.sharing.origins import stimuli_origin
from penup.protocols.records.session import REPLIES, Demographics, Practice
from penup.protocols.schedule import cell_items
from penup.protocols.sessions import Session
from penup.protocols.settings.analysis import AnalysisSettings
from penup.protocols.settings.sample import SampleSettings
from penup.protocols.status import irregularities, protocol_that_ran
from penup.protocols.stimulus_set import ensure_stimuli
from penup.protocols.study import Study


class Materials(BaseModel):
    """The test items. `origin` is as `sharing.origins` gives it."""

    letters: list[str]
    choices: int
    factors: dict[str, tuple[str, ...]]
    straight: list[str]
    traces: int
    items: int
    trials_per_condition: int
    writers: int
    origin: str | None
    synthetic: bool
    modelled_timing: bool
    given_gaps: bool
    known_writer: bool
    synthetic_training: bool


class Screen(BaseModel, frozen=True):
    """`distance_cm` is None where the screen was not calibrated."""

    resolution: tuple[int, int]
    refresh_hz: int | None
    distance_cm: float | None
    windowed: bool


class Account(BaseModel):
    """`began` and `set_aside` count everyone. The rest is of the participants who were analysed.

    `maker` is the observer behind simulated participants.
    """

    materials: Materials
    sample: SampleSettings
    settings: AnalysisSettings
    began: int
    set_aside: int
    ages: list[int]
    replies: dict[str, dict[str, int]]
    screens: list[tuple[Screen, int]]
    psychopy: list[str]
    practice: list[Practice]
    resumed: int
    unfinished: int
    differences: list[str]
    maker: str | None
    sessions_before_freeze: int

    def look(self, participants: int) -> Look:
        return Look(self.sample, self.settings, participants)


def materials_of(study: Study) -> Materials:
    stimuli = ensure_stimuli(study)
    items, manifest = stimuli.test_items, stimuli.manifest
    straight = items["letter"][items["shape"] == "straight"] if "shape" in stimuli.factors else ()
    return Materials(
        letters=stimuli.letters,
        choices=len(stimuli.choices),
        factors=stimuli.factors,
        straight=sorted(set(straight)),
        traces=items["trace"].nunique(),
        items=len(items),
        trials_per_condition=len(cell_items(study.protocol, stimuli, 0)),
        writers=items["writer"][items["writer"] != ""].nunique(),
        origin=stimuli_origin(study),
        synthetic=manifest.synthetic,
        modelled_timing=manifest.modelled_timing,
        given_gaps=study.gaps_file.exists(),
        known_writer=manifest.training.known_writer,
        synthetic_training=manifest.training.synthetic,
    )


def study_account(dataset: Dataset, study: Study, among: Iterable[str] | None = None) -> Account:
    """With `among`, it describes no other participant."""
    names = set(dataset.trials["participant"].unique())
    names = names if among is None else names.intersection(among)
    sessions = [session for session in dataset.sessions if session.participant in names]
    records = [session.record for session in sessions]
    ran = protocol_that_ran(dataset.sessions)
    return Account(
        materials=materials_of(study),
        sample=planned_sample(study),
        settings=study.protocol.analysis,
        began=len(dataset.sessions) + len(dataset.set_aside),
        set_aside=len(dataset.set_aside),
        ages=sorted(age for record in records if (age := record.demographics.age) is not None),
        replies=_replies([record.demographics for record in records]),
        screens=Counter(screen for s in sessions for screen in _screens(s)).most_common(),
        psychopy=sorted({v for r in records if (v := r.versions.get("psychopy-lib"))}),
        practice=sorted((r.practice for r in records if r.practice), key=lambda p: p.trials),
        resumed=sum(len(record.sittings) > 1 for record in records),
        unfinished=sum(map(stopped, sessions)),
        differences=[sentence.rpartition(": ")[0] for sentence in irregularities(sessions)],
        maker=ran.model.observer_name if dataset.simulated else None,
        sessions_before_freeze=dataset.sessions_before_freeze,
    )


def stopped(session: Session) -> bool:
    return len(session.trials()) < session.record.planned_trials


def _replies(people: Sequence[Demographics]) -> dict[str, dict[str, int]]:
    return {
        question: {reply: sum(getattr(one, question) == reply for one in people) for reply in own}
        for question, own in REPLIES.items()
    }


def _screens(session: Session) -> set[Screen]:
    displays = [session.record.display, *(sitting.display for sitting in session.record.sittings)]
    return {
        Screen(
            resolution=display.resolution,
            refresh_hz=round(display.refresh_hz) if display.vsync and display.refresh_hz else None,
            distance_cm=display.distance_cm if display.calibrated else None,
            windowed=display.windowed,
        )
        for display in displays
        if display
    }
