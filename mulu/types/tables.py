"""A document's tables, with their cells, and queries over them."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, Field, JsonValue

from mulu.types.base import Notice, Reply, RequestBody, T, Text, VersionNumber

MAX_QUERY_TABLES = 16
MAX_QUERY_ROWS = 10_000
MAX_SQL = 20_000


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
    """Without the header rows, and with those that `max_rows` kept out of the text."""
    total_row_count: int = 0
    """Of those, the totals and subtotals."""
    is_whole: bool = True
    """False if its sheet was too large to read to the end. It then cannot be queried."""
    doubt: str | None = None
    """Why its rows or columns may not be the author's, if the reader was unsure of them."""
    columns: Sequence[Column]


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
    """The same as `char_start` in a row that `max_rows` kept out of the text."""
    page: int | None
    box: tuple[float, float, float, float] | None
    """Left, top, right and bottom, as fractions of the page."""
    sheet_row: int | None
    """The row's number in its sheet, from 1."""


class TableCells(Table):
    header_rows: int
    """How many of the first rows name the columns."""
    cells: list[Cell]
    total_rows: list[int] = Field(default_factory=list)
    """The `row` of each total or subtotal."""


class GridColumn(Column):
    texts: list[str]
    """One for each row below the header. A label that is merged down stands in each of its rows,
    and an amount only in its first."""
    values: list[bool | int | float | str | None]
    """Likewise, in the column's type and unit, or else null. Empty for a column of text."""
    units: list[str]
    """Those that its figures are written with. Several, as in 980 g and 2 kg, are not converted."""


class Merge(Reply):
    row: int
    """From 0, the header rows included."""
    column: int
    row_span: int
    column_span: int


class TableGrid(Table):
    """A whole table by its columns, in a small part of the room that its cells take."""

    columns: list[GridColumn]
    header_rows: int
    header: list[Cell]
    merges: list[Merge]
    """The merged cells below the header."""
    groups: list[str]
    """For each row below the header: its row group, which may be empty."""
    sheet_rows: list[int | None]
    """Likewise: its number in its sheet."""
    total_rows: list[int]
    """The `row` of each total or subtotal."""


def distinct_names(tables: dict[str, T]) -> dict[str, T]:
    if len({name.lower() for name in tables}) < len(tables):
        raise ValueError("must have names that differ in more than case")
    return tables


TableName = Annotated[str, Field(pattern=r"^[^\W\d]\w*$", max_length=60)]
Sql = Annotated[Text, Field(min_length=1, max_length=MAX_SQL)]


class TableQuery(RequestBody):
    tables: Annotated[
        dict[TableName, UUID],
        Field(min_length=1, max_length=MAX_QUERY_TABLES),
        AfterValidator(distinct_names),
    ]
    """Each table's id, by the name that the SQL calls it."""
    sql: Sql
    """One SELECT, in DuckDB's dialect."""
    limit: Annotated[int, Field(ge=1, le=MAX_QUERY_ROWS)] = 1000
    """The most rows to return."""
    document_id: UUID | None = None
    version: VersionNumber | None = None
    """With `document_id`: the version that the tables are from, if not the one in force."""


class QueryResult(Reply):
    columns: list[str]
    rows: list[list[JsonValue]]
    """A date is in ISO 8601. A decimal with more digits than JSON keeps is a string."""
    truncated: bool
    """The result has more rows than `limit`."""
    notices: list[Notice]
