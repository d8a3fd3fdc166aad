"""UNIPEN: keywords that begin with a dot, runs of points, and segments that label the runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from penup.files.errors import UserError
from penup.files.text import read_text
from penup.stimuli.formats.ink import (
    MAX_PEN_FILE_BYTES,
    Ink,
    Sample,
    Stroke,
    number_rows,
    points_of_samples,
)

_KEYWORD = re.compile(r"^[ \t]*\.([A-Za-z][A-Za-z_]+)(?!\S)", re.MULTILINE)
_SEGMENT = re.compile(r'\s*(\S+)(?:\s+([^\s"]+))?(?:\s+([^\s"]+))?(?:\s+"(.*)")?\s*', re.DOTALL)
_SPAN = re.compile(r"(\d{1,9})(?::(\d{1,9}))?(?:-(\d{1,9})(?::(\d{1,9}))?)?")
_UJI_WRITER = re.compile(r"UJIpenchars-(w\d+)", re.IGNORECASE)
_LEVELS = ("CHARACTER", "CHAR", "LETTER", "DIGIT", "WORD")
"""Which segments are the samples, where a file has several kinds."""


@dataclass(frozen=True)
class _Statement:
    path: Path
    line: int
    keyword: str
    text: str

    def error(self, problem: str) -> UserError:
        return UserError(f"{self.path}, line {self.line}: .{self.keyword} {problem}")


@dataclass(frozen=True)
class _Segment:
    statement: _Statement
    level: str
    spans: str
    letter: str
    position: int  # the number of components before it


@dataclass
class _Set:
    """Components, which are runs of points, are numbered from 0 within a set."""

    components: list[Stroke] = field(default_factory=list)
    writers: list[str] = field(default_factory=list)
    segments: list[_Segment] = field(default_factory=list)


def read_unipen(path: Path) -> Ink:
    """Read each segment as a trace, and so too each run of strokes that no segment covers."""
    named = _UJI_WRITER.search(path.name)
    declared: dict[str, _Statement] = {}
    sets = [_Set()]
    for statement in _statements(path):
        current = sets[-1]
        if statement.keyword == "START_SET":
            sets.append(_Set())
        elif statement.keyword == "SEGMENT":
            current.segments.append(_segment(statement, len(current.components)))
        elif statement.keyword not in ("PEN_DOWN", "PEN_UP"):
            declared[statement.keyword] = statement
        elif statement.text.strip():
            current.components.append(_component(statement, declared))
            writer = (
                declared["WRITER_ID"].text.strip().strip('"') if "WRITER_ID" in declared else ""
            )
            current.writers.append(writer or (named[1] if named else ""))
    samples = [sample for one in sets for sample in _samples(one)]
    # The standard has y up and demands .COORD. UJI's files have no header, and y down.
    is_uji = not {"COORD", "INCLUDE", "VERSION"} & set(declared)
    return Ink(points_of_samples(path, samples), y_down=is_uji, time_unit="ms")


def _statements(path: Path) -> Iterator[_Statement]:
    before, *parts = _KEYWORD.split(read_text(path, MAX_PEN_FILE_BYTES))
    line = 1 + before.count("\n")
    for keyword, text in zip(parts[::2], parts[1::2], strict=True):
        yield _Statement(path, line, keyword.upper(), text)
        line += text.count("\n")


def _segment(statement: _Statement, position: int) -> _Segment:
    match = _SEGMENT.fullmatch(statement.text)
    if match is None:
        raise statement.error('cannot be read. Write it as in .SEGMENT CHARACTER 0-1 ? "a"')
    letter = re.sub(r'\\(["\\])', r"\1", match[4] or "").strip()
    return _Segment(statement, match[1].upper(), match[2] or "?", letter, position)


def _rate(declared: dict[str, _Statement], *keywords: str) -> float:
    """The number that the first of these keywords gives, or NaN."""
    for statement in (declared[keyword] for keyword in keywords if keyword in declared):
        if (text := statement.text.strip()) not in ("", "?"):
            return float(number_rows(statement.path, [text], [statement.line], 1)[0, 0]) or np.nan
    return np.nan


def _component(statement: _Statement, declared: dict[str, _Statement]) -> Stroke:
    names = declared["COORD"].text.upper().split() if "COORD" in declared else ["X", "Y"]
    if not {"X", "Y"} <= set(names):
        raise declared["COORD"].error("must name X and Y.")
    numbered = enumerate(statement.text.split("\n"), statement.line)
    lines, rows = zip(*((line, row) for line, row in numbered if row.strip()), strict=True)
    values = dict(zip(names, number_rows(statement.path, rows, lines, len(names)).T, strict=True))
    t = values.get("T", np.arange(len(rows)) * 1000 / _rate(declared, "POINTS_PER_SECOND"))
    per_x, per_y = (_rate(declared, f"{v}_POINTS_PER_INCH", f"{v}_POINTS_PER_MM") for v in "XY")
    y = values["Y"] * np.nan_to_num(per_x / per_y, nan=1.0)
    down = np.full(len(rows), statement.keyword == "PEN_DOWN")
    return Stroke(t, values["X"], y, down, np.array(lines))


def _samples(one: _Set) -> Iterator[Sample]:
    levels = [segment.level for segment in one.segments]
    # With no level of ours, the commonest is the finest.
    level = next((name for name in _LEVELS if name in levels), None) or max(
        dict.fromkeys(levels), key=levels.count, default=None
    )
    segments = [segment for segment in one.segments if segment.level == level]
    ends = [*(segment.position for segment in segments[1:]), len(one.components)]
    covered: set[int] = set()
    for segment, end in zip(segments, ends, strict=False):
        parts = list(_parts(segment, end, one.components))
        if not any(stroke.down.any() for _, stroke in parts):
            raise segment.statement.error("has no points with the pen down. Is the file whole?")
        covered.update(number for number, _ in parts)
        yield Sample([stroke for _, stroke in parts], segment.letter, one.writers[parts[0][0]])
    for is_covered, run in groupby(range(len(one.components)), covered.__contains__):
        numbers = list(run)
        strokes = [one.components[number] for number in numbers]
        if not is_covered and any(stroke.down.any() for stroke in strokes):
            yield Sample(strokes, "", one.writers[numbers[0]])


def _parts(segment: _Segment, end: int, components: list[Stroke]) -> Iterator[tuple[int, Stroke]]:
    """The components of a list such as 2-3,5:10-5:40. With no list, those that follow."""
    if segment.spans == "?":
        yield from enumerate(components[segment.position : end], segment.position)
        return
    for span in segment.spans.split(","):
        match = _SPAN.fullmatch(span)
        if match is None or not int(match[1]) <= int(match[3] or match[1]) < len(components):
            raise segment.statement.error(
                f"names the strokes '{span[:30]}', and there are {len(components)}, "
                "numbered from 0. Is the file whole?"
            )
        first, last = int(match[1]), int(match[3] or match[1])
        final_point = match[4] if match[3] else match[2]
        for number in range(first, last + 1):
            start = int(match[2] or 0) if number == first else 0
            stop = int(final_point) + 1 if final_point and number == last else None
            part = _cut(components[number], slice(start, stop))
            if len(part.x):
                yield number, part


def _cut(stroke: Stroke, rows: slice) -> Stroke:
    names = ("t", "x", "y", "down", "lines")
    return replace(stroke, **{name: getattr(stroke, name)[rows] for name in names})
