"""XML as a tree whose elements know their line. Entities are refused, never expanded."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.sax import make_parser

from penup.files.errors import UserError
from penup.files.text import read_text
from penup.stimuli.formats.ink import MAX_PEN_FILE_BYTES

_MAX_DEPTH = 100


@dataclass(eq=False)
class Element:
    """Tags and attribute names are without their namespace prefixes."""

    tag: str
    attributes: dict[str, str]
    line: int
    parent: "Element | None" = field(repr=False)
    children: list["Element"] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.texts)

    def walk(self) -> Iterator["Element"]:
        """This element and all within it, in the order of the file."""
        yield self
        for child in self.children:
            yield from child.walk()

    def find(self, tag: str) -> list["Element"]:
        """The elements with this tag, at any depth."""
        return [element for element in self.walk() if element.tag == tag]

    def lineage(self) -> list["Element"]:
        """This element, its parent, and so on outward."""
        return [self, *(self.parent.lineage() if self.parent else ())]


class _Builder(ContentHandler):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.parser = make_parser()
        self.parser.setContentHandler(self)
        self.open = [Element("", {}, 0, None)]

    def startElement(self, name: str, attrs: AttributesImpl) -> None:  # noqa: N802
        line = self.parser.getLineNumber()
        if len(self.open) > _MAX_DEPTH:
            raise UserError(f"{self.path}, line {line}: elements nest over {_MAX_DEPTH} deep.")
        attributes = {key.rpartition(":")[2]: value for key, value in attrs.items()}
        element = Element(name.rpartition(":")[2], attributes, line, self.open[-1])
        self.open[-1].children.append(element)
        self.open.append(element)

    def endElement(self, name: str) -> None:  # noqa: N802
        self.open.pop()

    def characters(self, content: str) -> None:
        self.open[-1].texts.append(content)


def read_xml(path: Path) -> Element:
    """The document, as an element with no tag."""
    builder = _Builder(path)
    try:
        builder.parser.parse(io.StringIO(read_text(path, MAX_PEN_FILE_BYTES)))
    except SAXParseException as error:
        raise UserError(
            f"{path}, line {error.getLineNumber()}: the XML is broken ({error.getMessage()}). "
            "Correct it, or export the file again."
        ) from None
    except DefusedXmlException:
        raise UserError(
            f"{path}, line {builder.parser.getLineNumber()}: XML entities and external definitions "
            "are not read. Remove the DOCTYPE."
        ) from None
    return builder.open[0]
