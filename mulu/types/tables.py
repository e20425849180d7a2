"""A document's tables, with their cells."""

from enum import StrEnum
from uuid import UUID

from mulu.types.base import Reply


class ColumnType(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"
    BOOLEAN = "boolean"


class Column(Reply):
    name: str
    """Its name in SQL, unique in the table."""
    label: str
    """Its header cells, from the top: "2024 / Q1"."""
    type: ColumnType
    unit: str | None


class Table(Reply):
    id: UUID
    """It stays the same in later versions of the document, until the table's own text changes."""
    caption: str
    """Its title and period, from the file's own caption or the lines beside it. May be empty."""
    unit: str | None
    """The unit that is stated for the whole table."""
    node_id: UUID
    node_path: str
    page_start: int | None
    page_end: int | None
    sheet: str | None
    char_start: int
    char_end: int
    row_count: int
    """Without the header rows."""
    columns: list[Column]


class Cell(Reply):
    """A cell that holds text. A merged one is given once, at its top left corner."""

    row: int
    """From 0, the header rows included."""
    column: int
    row_span: int
    column_span: int
    text: str
    value: bool | int | float | str | None
    """5% is 5, (320) is -320, a date is in ISO 8601, and a dash is null."""
    char_start: int
    char_end: int
    page: int | None
    box: tuple[float, float, float, float] | None
    """Left, top, right and bottom, as fractions of the page."""
    sheet_row: int | None
    """The row's number in its sheet, from 1."""


class TableCells(Table):
    header_rows: int
    """How many of the first rows name the columns."""
    cells: list[Cell]
