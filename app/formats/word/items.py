"""What the walk through a Word file finds, before headings, lists and captions are told apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from app.document.blocks import Block, Row
from app.document.spans import Mark, Place, Span, one_line
from app.document.writer import as_shown
from app.formats.word.lists import Marker
from app.formats.word.styles import Format


class Look(NamedTuple):
    """How a whole paragraph appears. The greater of two looks is the more prominent."""

    size: float
    bold: bool
    centred: bool


class Paragraph(NamedTuple):  # which is quicker to make, and a file has thousands
    spans: tuple[Span, ...]  # with the number in front, but no bullet
    words: tuple[Span, ...]  # the same without link targets and references to notes
    text: str  # the words as `unstruck_text` gives them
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
    def title(self) -> str:
        """Its name, if it is a heading or the document's title."""
        return one_line(as_shown(self.words))


def unstruck_text(words: Sequence[Span]) -> str:
    """Return words as the rules for headings and captions read them.

    A struck 第二章 still opens a chapter, while a raised 1 at the start of a line numbers nothing.
    """
    if not [span for span in words if span.marks]:
        return "".join([span.text for span in words]).strip()
    return as_shown([replace(span, marks=span.marks - {Mark.STRUCK}) for span in words]).strip()


@dataclass(frozen=True, slots=True)
class Table:
    rows: tuple[Row, ...]
    header_rows: int  # 0 if the file marks none
    has_header: bool = False  # its first row is set to repeat, or looks unlike the next
    doubt: str = ""
    follows_break: bool = False  # of a page or a section, just after another table


@dataclass(frozen=True, slots=True)
class Chart:
    blocks: tuple[Block, ...]


@dataclass(frozen=True, slots=True)
class Picture:
    image: str | None
    alt: str
    place: Place


Item: TypeAlias = Paragraph | Table | Chart | Picture | Block


def boxed(items: Sequence[Item]) -> list[Item]:
    return [item._replace(boxed=True) if isinstance(item, Paragraph) else item for item in items]
