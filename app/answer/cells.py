"""Say where the cells behind a computation are in the text, and what they are called. Pure."""

from collections.abc import Container, Iterable, Sequence

from app.document.sentences import Range
from app.document.spans import one_line, shortened
from app.document.tables.laid import LaidCell, LaidRow, LaidTable
from app.document.tables.values import is_number

MAX_NAME = 60  # characters, of each part of a label


def label_from(names: Iterable[str]) -> str:
    """Join the names of a row and a column, or of a file and its table."""
    said = (shortened(one_line(name), MAX_NAME) for name in names)
    return " · ".join(dict.fromkeys(filter(None, said)))


def cell_label(table: LaidTable, group: str, row: Sequence[LaidCell], cell: LaidCell) -> str:
    """Name a cell by its row's group, its row's first name, and its column."""
    naming = (c for c in row if c.column < cell.column and not (c.column and is_number(c.value)))
    column = [own.label for own in table.columns[cell.column : cell.column + 1]]
    return label_from([group, next((c.text for c in naming), ""), *column])


def ranges_of(rows: Iterable[LaidRow], columns: Container[int]) -> tuple[Range, ...]:
    """Return the rows' cells in some columns; with no columns, the whole rows."""
    if not columns:
        return tuple((row.start, row.end) for row in rows)
    return tuple((c.start, c.end) for row in rows for c in row.cells if c.column in columns)
