"""What the walk through a Word file finds, before headings, lists and captions are told apart."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from app.document.blocks import Block, Row
from app.document.spans import Place, Span
from app.formats.word.lists import Marker
from app.formats.word.styles import Format


class Look(NamedTuple):
    """How a whole paragraph appears. The greater of two looks is the more prominent."""

    size: float
    bold: bool
    centred: bool


@dataclass(frozen=True, slots=True)
class Paragraph:
    spans: tuple[Span, ...]  # Markdown, one span a page, with the number in front but no bullet
    text: str  # the same without link targets and note marks
    format: Format
    look: Look
    marker: Marker | None = None
    monospaced: bool = False
    coloured: bool = False
    in_contents: bool = False  # inside a contents field
    has_page_number: bool = False
    boxed: bool = False  # in a text box, or a table of one cell

    @property
    def place(self) -> Place:
        return self.spans[0].place

    @property
    def markdown(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True, slots=True)
class Table:
    rows: tuple[Row, ...]


@dataclass(frozen=True, slots=True)
class Picture:
    image: str | None
    alt: str
    place: Place


Item: TypeAlias = Paragraph | Table | Picture | Block
