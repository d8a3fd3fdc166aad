"""Methods: the model that is each participant's twin, and that behind simulated participants."""

from collections.abc import Iterator

from penup.analysis.manuscript.account import Materials
from penup.analysis.manuscript.words import Tense, level_name, paragraph, series, share
from penup.model.readers.population import RIVALS
from penup.protocols.protocol import Protocol

_OBSERVERS = {
    "bap": "the Bayesian Action–Perception model (Gilet et al., 2011)",
    "aligned": "a variant of the Bayesian Action–Perception model that allows for the turns of "
    "the pen that a gap hides",
    "bridge": "a purely visual model that fills a gap with a straight line",
    "missing": "a purely visual model that weighs all that a gap might hide",
}


def observer_words(name: str) -> str:
    return _OBSERVERS.get(name, "a model of the authors' own")


def twin_paragraph(protocol: Protocol, materials: Materials, tense: Tense) -> str:
    model, busy = protocol.model, series(map(level_name, protocol.motor_conditions))
    hands = "synthetic handwriting" if materials.synthetic_training else "handwriting"
    hands += (
        " that included other traces by the writer of the stimuli"
        if materials.known_writer
        else " by other writers than those of the stimuli"
    )
    plural = "s" * (len(protocol.motor_conditions) > 1)
    best = model.response_rule == "best"
    sentences = [
        f"Each participant {tense('had', 'have')} a twin, which {tense('answered', 'answer')} the "
        f"same trials from the same frames. The twin {tense.was} {observer_words(model.observer)}, "
        f"trained on {hands}.",
        "It has no motor simulation, so it reads alike in every condition."
        if model.observer in RIVALS
        else f"It {tense('read', 'read')} with motor simulation, that is, by also writing the "
        f"letter internally, except in the {busy} condition{plural}.",
        *_unusual_stimuli(protocol),
        f"Its answer {tense.was} "
        + (
            "the most probable letter." if best else "drawn from its probabilities for the letters."
        ),
    ]
    return paragraph(sentences)


def _unusual_stimuli(protocol: Protocol) -> Iterator[str]:
    simulates = protocol.model.observer not in RIVALS
    if "static" in protocol.stimuli.presentation:
        recovers = ", and motor simulation starts from a movement that it recovers from that"
        yield f"It reads a static letter from its picture{recovers * simulates}."
    if protocol.stimuli.pseudo_letters and simulates:
        yield "It has never written the pseudo-letters, and so reads them without motor simulation."


def simulated_sentences(protocol: Protocol, maker: str) -> Iterator[str]:
    settings = protocol.simulation
    yield (
        f"Each was {observer_words(maker)}, trained on its own random "
        f"{share(settings.learning_share)} of the training traces. On average they saw the path "
        f"with an error of {share(settings.noise)} of the letter's size, and answered "
        f"{share(settings.lapse)} of trials at random"
        + (", though these values differed between them." if settings.spread else ".")
    )
    yield built_in(protocol, maker)
    yield plain_cost(protocol)


def built_in(protocol: Protocol, maker: str) -> str:
    """The effect that simulated participants were given."""
    if maker in RIVALS:
        return "No effect of motor simulation was built in, since that model has none."
    if not protocol.simulation.suppression:
        return "No effect of motor simulation was built in: the motor task never suppressed it."
    return (
        "The effect was built in: the motor task suppressed motor simulation on "
        f"{share(protocol.simulation.suppression)} of its trials, on average."
    )


def plain_cost(protocol: Protocol) -> str:
    settings = protocol.simulation
    costs = [f"an error of {share(settings.task_noise)} of the letter's size"] * bool(
        settings.task_noise
    ) + [f"random answers on {share(settings.task_lapse)} of trials"] * bool(settings.task_lapse)
    if not costs:
        return "A concurrent task had no other cost."
    return f"Every concurrent task also had a plain cost, adding {series(costs)}."
