"""The one interface behind which every observer stands."""

from typing import Protocol

from penup.protocols.model_settings import ModelSettings
from penup.stimuli.trajectory import Corpus, Floats

BUILT_IN = {
    "bap": "penup.model.bap.reading:train",
    "aligned": "penup.model.aligned:train",
    "bridge": "penup.model.rivals:train_bridge",
    "missing": "penup.model.rivals:train_missing",
}


class Observer(Protocol):
    """A reader of trajectories. It is not told the writer, and size and place mean nothing to it."""

    @property
    def letters(self) -> tuple[str, ...]: ...

    def log_posterior(self, seen: Corpus, *, simulation: bool) -> Floats:
        """One row for each trajectory and one column for each letter, finite and normalised."""
        ...


def train_observer(corpus: Corpus, settings: ModelSettings) -> Observer:
    """Teach the observer that `settings` names from a corpus of labelled trajectories."""
    from pkgutil import resolve_name

    train = resolve_name(BUILT_IN.get(settings.observer, settings.observer))
    observer: Observer = train(corpus, settings)
    return observer
