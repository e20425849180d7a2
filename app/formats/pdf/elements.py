"""What a page is found to hold: lines and passages of text, tables, figures and titles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.document.reading import OutlineSource
from app.document.spans import Place, Span, characters
from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.lines import Line
from app.formats.pdf.page import Page, Style


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    """A stretch of a page that is read from top to bottom."""

    page: Page
    left: float
    right: float

    @property
    def width(self) -> float:
        return self.right - self.left


@dataclass(frozen=True, slots=True)
class Text:
    line: Line
    column: Column
    in_contents: bool = False  # it belongs to a printed table of contents
    run_in: bool = False  # it is a title that shares its printed line with the text after it

    @property
    def page(self) -> Page:
        return self.column.page

    @property
    def rect(self) -> Rect:
        return self.line.rect

    @property
    def place(self) -> Place:
        return self.page.place(self.line.rect)


class TableCell(NamedTuple):
    lines: Sequence[Line]
    column: int
    rect: Rect  # its walls; or with none, the room that its text has
    row_span: int = 1
    column_span: int = 1
    rest: tuple[tuple[Place, "TableCell"], ...] = ()  # its parts on later pages

    @property
    def every_line(self) -> Sequence[Line]:
        if not self.rest:
            return self.lines
        return [*self.lines, *(line for _, part in self.rest for line in part.lines)]

    @property
    def text(self) -> str:
        """Its characters: for layout, and not for showing."""
        return " ".join([line.text for line in self.every_line])


class TableRow(NamedTuple):
    cells: Sequence[TableCell]  # those that start in it, even empty ones
    page: Page
    rect: Rect


@dataclass(frozen=True, slots=True)
class Table:
    """``page`` and ``rect`` are those of its last part, if it runs over pages."""

    page: Page
    rect: Rect
    rows: tuple[TableRow, ...]
    header_rows: int
    walls: tuple[float, ...] = ()  # if it is a grid: its columns' edges, in points from its left
    strips: tuple[Rect, ...] = ()  # if it is not: where each column's text lies
    order: int = 0  # where its text comes in the order of drawing
    doubt: str = ""  # why its rows or columns may not be the author's
    is_open: bool = False  # it has a rule above its rows, and none yet below them


@dataclass(frozen=True, slots=True)
class Figure:
    page: Page
    rect: Rect
    caption: tuple[Line, ...] = ()
    labels: tuple[Line, ...] = ()  # the text inside a drawing
    drawn: bool = False  # made of paths, or of several images, so it has no bytes of its own


@dataclass(frozen=True, slots=True)
class Title:
    """A heading."""

    spans: tuple[Span, ...]
    page: Page
    rect: Rect
    style: Style
    source: OutlineSource
    level: int = 0  # from 1, once it is known
    indent: float | None = None  # of its entry in the main table of contents

    @property
    def text(self) -> str:
        return characters(self.spans)


@dataclass(frozen=True, slots=True)
class Passage:
    """The lines of one paragraph, list item or listing, which may run over pages."""

    texts: tuple[Text, ...]
    text: str  # as a line's is: for layout, and not for showing
    is_code: bool = False

    @property
    def style(self) -> Style:
        if len(self.texts) == 1:
            return self.texts[0].line.style
        return max(self.texts[:3], key=lambda text: len(text.line.text)).line.style

    @property
    def page(self) -> Page:
        return self.texts[0].page

    @property
    def rect(self) -> Rect:
        """Its bounds on its first page."""
        if len(self.texts) == 1:
            return self.texts[0].line.rect
        return enclose(text.rect for text in self.texts if text.page is self.page)


Element = Text | Table | Figure | Title
Unit = Passage | Table | Figure | Title
