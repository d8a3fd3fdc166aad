"""W3C InkML, as Microsoft Office and the CROHME and MathWriting data sets write it. y is down."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from penup.files.errors import UserError
from penup.stimuli.formats.ink import Ink, Sample, Stroke, number_rows, points_of_samples
from penup.stimuli.formats.inkml_values import decode
from penup.stimuli.formats.xml_tree import Element, read_xml

_LETTER_ANNOTATIONS = ("truth", "label", "letter", "character", "transcription")
_WRITER_ANNOTATIONS = ("writer", "writerid", "writer_id")
_MS_PER_UNIT = {"s": 1000.0, "ms": 1.0}


@dataclass(frozen=True)
class _Document:
    path: Path
    named: dict[str, Element]

    def follow(self, element: Element, attribute: str) -> Element:
        name = element.attributes[attribute].removeprefix("#")
        if name not in self.named:
            raise UserError(
                f"{self.path}, line {element.line}: {attribute} names '{name}', which is not in "
                "the file. Export it again, whole."
            )
        return self.named[name]

    def number(self, element: Element, attribute: str) -> float:
        text = element.attributes[attribute]
        return float(number_rows(self.path, [text], [element.line], 1)[0, 0])


def read_inkml(path: Path) -> Ink:
    """A stroke belongs to the innermost labelled group around it, or else to the innermost."""
    root = read_xml(path)
    named = {e.attributes["id"]: e for e in root.walk() if "id" in e.attributes}
    document = _Document(path, named)
    groups = root.find("traceGroup") + root.find("ink")
    letters = {group: _annotation(group, _LETTER_ANNOTATIONS) for group in groups}
    guesses = {group: _recognised(group) for group in groups if not letters[group]}
    letters |= guesses
    writers = {group: _annotation(group, _WRITER_ANNOTATIONS) for group in groups}
    viewers = _viewers(document, root)
    members: dict[Element, list[Stroke]] = {}
    for trace, stroke in _strokes(document, root):
        around = [e for e in viewers.get(trace, trace).lineage() if e in letters] or [root]
        owner = next((group for group in around if letters.get(group)), around[0])
        members.setdefault(owner, []).append(stroke)
    samples = [
        Sample(
            strokes,
            letters.get(owner, ""),
            next(filter(None, map(writers.get, owner.lineage())), ""),
        )
        for owner, strokes in members.items()
    ]
    guessed = any(guesses.get(owner) for owner in members)
    notes = ["The labels are a handwriting recogniser's guesses. Check them."] if guessed else []
    return Ink(points_of_samples(path, samples), y_down=True, time_unit="ms", notes=notes)


def _annotation(group: Element, kinds: tuple[str, ...]) -> str:
    for child in group.children:
        if child.tag == "annotation" and child.attributes.get("type", "").lower() in kinds:
            return child.text.strip()
    return ""


def _recognised(group: Element) -> str:
    """Office stores its readings of a word, with the best first."""
    notes = (child for child in group.children if child.tag == "annotationXML")
    return next((word.text.strip() for note in notes for word in note.find("literal")), "")


def _viewers(document: _Document, root: Element) -> dict[Element, Element]:
    """For a trace that a group refers to, the element that does so."""
    viewers: dict[Element, Element] = {}
    for view in root.find("traceView"):
        if {"from", "to"} & set(view.attributes):
            raise UserError(
                f"{document.path}, line {view.line}: a traceView of part of a trace cannot be "
                "read. Export each letter as whole traces."
            )
        if "traceDataRef" in view.attributes:
            for trace in document.follow(view, "traceDataRef").find("trace"):
                if trace not in viewers or len(view.lineage()) > len(viewers[trace].lineage()):
                    viewers[trace] = view
    return viewers


def _strokes(document: _Document, root: Element) -> Iterator[tuple[Element, Stroke]]:
    """Each trace, read in the context that it names or else in the last one before it."""
    current: Element | None = None
    for element in root.walk():
        if element.tag in ("context", "traceFormat", "inkSource"):
            # Many programs define one format and never refer to it.
            is_top = element.parent is not None and element.parent.tag == "ink"
            if is_top or current is None:
                current = _layout(document, element) or current
        elif element.tag == "trace" and element.text.strip():
            naming = next((e for e in element.lineage() if "contextRef" in e.attributes), None)
            layout = _layout(document, naming) if naming else None
            yield element, _stroke(document, element, layout or current)


def _layout(document: _Document, element: Element) -> Element | None:
    """The traceFormat that an element holds or refers to."""
    seen = set()
    while element not in seen:
        seen.add(element)
        if element.tag != "traceGroup" and (layouts := element.find("traceFormat")):
            return layouts[0]
        for reference in ("traceFormatRef", "inkSourceRef", "contextRef"):
            if not element.attributes.get(reference, "#Default").startswith("#Default"):
                element = document.follow(element, reference)
                break
    return None


def _stroke(document: _Document, trace: Element, layout: Element | None) -> Stroke:
    channels = layout.find("channel") if layout else []
    names = [channel.attributes.get("name", "").upper() for channel in channels] or ["X", "Y"]
    if layout and not {"X", "Y"} <= set(names):
        raise UserError(f"{document.path}, line {layout.line}: the traceFormat must name X and Y.")
    regular = len(names) - sum(channel.parent is not layout for channel in channels)
    table, lines = decode(document.path, trace.line, trace.text, regular, len(names))
    values = dict(zip(names, table.T, strict=True))
    for name, channel in zip(names, channels, strict=False):
        if name == "T":
            values[name] = values[name] * _MS_PER_UNIT.get(channel.attributes.get("units", ""), 1)
        elif channel.attributes.get("orientation") == "-ve":
            values[name] = -values[name]
    t = values.get("T", np.arange(len(table)) * _step_ms(document, layout))
    if t[0] == 0 and "timeOffset" in trace.attributes:
        t = t + document.number(trace, "timeOffset")
    down = ~np.isnan(values["X"] + values["Y"]) & (trace.attributes.get("type") != "penUp")
    down &= values.get("S", 1) != 0  # the tip switch
    continues = trace.attributes.get("continuation") in ("middle", "end")
    return Stroke(t, values["X"], values["Y"], down, lines, continues)


def _step_ms(document: _Document, layout: Element | None) -> float:
    """The time between points, if the device reports at an even rate. Otherwise NaN."""
    source = layout.parent if layout else None
    for rate in source.children if source and source.tag == "inkSource" else ():
        even = rate.attributes.get("uniform", "true") == "true"
        if rate.tag == "sampleRate" and even and "value" in rate.attributes:
            return 1000 / (document.number(rate, "value") or np.nan)
    return np.nan
