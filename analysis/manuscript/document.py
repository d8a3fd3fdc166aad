"""A document as plain content, from which both its Word file and its page are made."""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup
from matplotlib.figure import Figure

from penup.analysis.manuscript.references import cited_in
from penup.analysis.report.page import filled, typeset
from penup.analysis.report.section import Table

_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


@dataclass(frozen=True, eq=False)
class Picture:
    title: str
    png: bytes
    note: str = ""

    @classmethod
    def of(cls, figure: Figure, title: str, note: str = "", dpi: int = 200) -> "Picture":
        stream = io.BytesIO()
        figure.savefig(stream, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
        return cls(title, stream.getvalue(), note)


@dataclass(frozen=True, eq=False)
class Part:
    """A heading of this `level`, then its paragraphs (never markup), tables and pictures."""

    title: str
    paragraphs: Sequence[str] = ()
    tables: Sequence[Table] = ()
    pictures: Sequence[Picture] = ()
    level: int = 1


@dataclass(frozen=True, eq=False)
class Document:
    """`banner` stands on every page."""

    title: str
    parts: Sequence[Part]
    banner: str = ""

    @property
    def references(self) -> list[list[str]]:
        return cited_in(text for part in self.parts for text in part.paragraphs)


def marked_up(text: str) -> Markup:
    """As the report sets it, and with true subscripts and superscripts, which every font has."""
    marked = re.sub(
        "[₀-₉]+", lambda run: f"<sub>{run[0].translate(_SUBSCRIPTS)}</sub>", typeset(text)
    )
    return Markup(marked.replace("²", "<sup>2</sup>"))


def page_of(document: Document) -> str:
    """One HTML file that needs nothing else."""
    return filled(
        "manuscript/document.html",
        document=document,
        typeset=marked_up,
        typeset_cell=marked_up,
        encoded=lambda png: base64.b64encode(png).decode(),
    )
