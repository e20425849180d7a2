"""The blocks that every reader yields: a document's structure, before it is written as Markdown.

A block read from Markdown is ``verbatim``: it remembers how its author spelt it, and is written
back the same, so that quotes match the file.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from typing import ClassVar, NamedTuple, TypeAlias

from app.document.spans import (
    NOWHERE,
    Box,
    Place,
    Span,
    Text,
    characters,
    clean,
    cleaned,
    on_one_line,
    one_line,
    spans_of,
)
from app.document.writer import as_shown


class Kind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    LIST = "list"
    TABLE = "table"
    CODE = "code"
    FIGURE = "figure"


@dataclass(frozen=True, slots=True)
class Heading:
    kind: ClassVar[Kind] = Kind.HEADING
    spans: tuple[Span, ...]
    level: int  # from 1; gaps are allowed
    title: str  # its name in the tree
    verbatim: bool = False


@dataclass(frozen=True, slots=True)
class Paragraph:
    kind: ClassVar[Kind] = Kind.PARAGRAPH
    spans: tuple[Span, ...]
    verbatim: bool = False


@dataclass(frozen=True, slots=True)
class Item:
    """An item of a list. One with no marker is more text of the last item of its level."""

    text: Text
    marker: str = "- "  # with the space after it, if there is one: "3. ", "（一）"
    level: int = 1
    opening: str | None = None  # verbatim: all that parts its text from that of the item before


@dataclass(frozen=True, slots=True)
class List:
    kind: ClassVar[Kind] = Kind.LIST
    items: tuple[Item, ...]


Value: TypeAlias = bool | int | float | date | str | None
"""What a cell holds. 5% is 5, ¥12万 is 120000, and a dash is None."""


class Cell(NamedTuple):
    """A cell, at the top left corner of all that it covers."""

    text: Text
    column: int
    row_span: int = 1
    column_span: int = 1
    value: Value = None  # where the file does not state it, `table` reads it from the text
    box: Box | None = None  # on its row's page


@dataclass(frozen=True, slots=True)
class Row:
    cells: Sequence[Cell]  # those that start in it, from left to right
    place: Place = NOWHERE
    pipes: Sequence[str] = ()  # verbatim: what stands before each cell, and after the last

    @classmethod
    def of(cls, texts: Iterable[Text], place: Place = NOWHERE) -> "Row":
        """Make a row with one cell in each column."""
        return cls([Cell(text, column) for column, text in enumerate(texts)], place)


@dataclass(frozen=True, slots=True)
class Table:
    """Made by ``tables.building``. The header rows are the first of ``rows``."""

    kind: ClassVar[Kind] = Kind.TABLE
    rows: tuple[Row, ...]
    header_rows: int
    source_columns: tuple[int, ...]  # the reader's number for each column, such as a sheet's
    caption: str = ""  # its title and period, which are also in the paragraphs beside it
    unit: str | None = None
    rule: str | None = None  # verbatim: the line under its first row
    unwritten: int = 0  # how many of the last rows are data only, and get no place in the text
    is_whole: bool = True  # false if more rows may follow that were not read
    doubt: str = ""  # a sentence on why its rows or columns may not be the author's

    @property
    def width(self) -> int:
        return len(self.source_columns)

    @property
    def body(self) -> Sequence[Row]:
        return self.rows[self.header_rows :]


@dataclass(frozen=True, slots=True)
class Code:
    kind: ClassVar[Kind] = Kind.CODE
    spans: tuple[Span, ...]  # they bring their own newlines
    language: str = ""
    verbatim: bool = False  # with its fences or its indent


@dataclass(frozen=True, slots=True)
class Figure:
    kind: ClassVar[Kind] = Kind.FIGURE
    image: str | None  # an Image.id; None if its bytes are not held
    place: Place = NOWHERE
    alt: str = ""
    lines: tuple[Text, ...] = ()  # its caption, the text in it, and a model's description
    link: str | None = None  # verbatim: ![alt](address)


Block: TypeAlias = Heading | Paragraph | List | Table | Code | Figure


def heading(title: Text, level: int, place: Place = NOWHERE) -> Heading:
    spans = spans_of(on_one_line(title), place)
    return Heading(spans, level, as_shown(spans))


def paragraph(text: Text, place: Place = NOWHERE) -> Paragraph:
    return Paragraph(cleaned(text, place))


def code(text: Text, place: Place = NOWHERE, *, language: str = "") -> Code:
    return Code(cleaned(text, place), one_line(language).replace("`", ""))


def figure(
    image: str | None, place: Place = NOWHERE, *, alt: str = "", caption: Text = ""
) -> Figure:
    line = on_one_line(caption)
    return Figure(image, place, one_line(alt), (line,) if line else ())


def texts_in(block: Block) -> Iterable[Text]:
    match block:
        case List():
            return (item.text for item in block.items)
        case Table():
            return (cell.text for row in block.rows for cell in row.cells)
        case Figure():
            return (block.alt, *block.lines)
        case _:
            return (block.spans,)


def has_text(block: Block) -> bool:
    return any(clean(characters(text)).strip() for text in texts_in(block))


def holds_something(block: Block) -> bool:
    """Tell whether a block gets a place in the text. A figure does even with no words."""
    match block:
        case Figure():
            return True
        case Table() if block.rule is not None:
            return True
        case List() if any(item.opening for item in block.items):
            return True
    return has_text(block)


def anchored(block: Block, names: Sequence[str]) -> Block | None:
    """Return the block with names for where its words start, or None if it has no such place."""

    def named(text: Text) -> tuple[Span, ...]:
        return tuple(replace(span, anchors=(*names, *span.anchors)) for span in spans_of(text))

    match block:
        case Heading() | Paragraph() | Code():
            return replace(block, spans=named(block.spans))
        case Figure() if block.lines:
            return replace(block, lines=(named(block.lines[0]), *block.lines[1:]))
        case Table() if block.rows:
            first, *others = block.rows
            cells = [c._replace(text=named(c.text)) if c.text else c for c in first.cells]
            return replace(block, rows=(replace(first, cells=cells), *others))
    return None


def placed_at(block: Block, place: Place) -> Block:
    """Return the block with all of it at one place, such as the page that it is inserted on."""

    def moved(text: Text) -> tuple[Span, ...]:
        return tuple(replace(span, place=place) for span in spans_of(text))

    match block:
        case List():
            return List(tuple(replace(item, text=moved(item.text)) for item in block.items))
        case Table():
            return replace(block, rows=tuple(replace(row, place=place) for row in block.rows))
        case Figure():
            return replace(block, place=place, lines=tuple(map(moved, block.lines)))
        case _:
            return replace(block, spans=moved(block.spans))
