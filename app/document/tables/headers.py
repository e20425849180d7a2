"""Tell a table's header rows from its body, and find the header cells above each column."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from app.document.blocks import Cell, Row, Table
from app.document.spans import characters
from app.document.tables.units import as_unit
from app.document.tables.values import is_number, is_year
from app.document.writer import as_shown

MAX_HEADER_ROWS = 4
MAX_LABEL = 60  # characters; a category's name fits, and a paragraph does not
_MAX_GROUP_TEXT = 10_000  # characters, of a longer group name over all its columns
_SAMPLE_ROWS = 12


def count_header_rows(rows: Sequence[Row], known: int) -> int:
    """Count the ``known`` header rows, and those below them that go on naming the columns."""
    count = known
    while 0 < count < min(MAX_HEADER_ROWS, len(rows) - 1):
        row = rows[count]
        if any(map(is_figure, row.cells)):
            break
        body = rows[count + 1 : count + 1 + _SAMPLE_ROWS]
        if not (_splits_groups(rows[:count], row) or _heads_figures(rows[count - 1], row, body)):
            break
        count += 1
    return count


def header_cells(table: Table) -> dict[int, list[Cell]]:
    """Return the cells that name each column, from the top: its groups, then itself."""
    names: dict[int, list[Cell]] = {}
    for row in reversed(table.rows[: table.header_rows]):
        named = sorted(names)
        for cell in filled(row):
            below = _under(cell, named)
            size = len(characters(cell.text))
            repeats = size <= MAX_LABEL or size * len(below) <= _MAX_GROUP_TEXT
            for column in {cell.column, *(below if repeats else ())}:
                names.setdefault(column, []).insert(0, cell)
    return names


def label_of(cells: Sequence[Cell]) -> str:
    """Name a column by its header cells: "2024 / Q1"."""
    return " / ".join(as_shown(cell.text) for cell in cells)


def filled(row: Row) -> Sequence[Cell]:
    """Return the cells that hold text. Only a verbatim row has others."""
    return [cell for cell in row.cells if cell.text] if row.pipes else row.cells


def is_figure(cell: Cell) -> bool:
    """Tell a number that is data from a year, which heads columns and names rows."""
    return is_number(cell.value) and not is_year(as_shown(cell.text))


def _under(cell: Cell, columns: Sequence[int]) -> Sequence[int]:
    stop = cell.column + cell.column_span
    return columns[bisect_left(columns, cell.column) : bisect_left(columns, stop)]


def _splits_groups(header: Sequence[Row], row: Row) -> bool:
    """Tell whether the row names the columns of a cell above it that is merged across several.

    A row of data would also have cells under the headers that are not merged.
    """
    columns = [cell.column for cell in filled(row)]
    above = [
        cell
        for number, header_row in enumerate(header)
        for cell in filled(header_row)
        if number + cell.row_span == len(header)
    ]
    counts = [(cell.column_span, len(_under(cell, columns))) for cell in above]
    return any(n > 1 for _, n in counts) and not any(n for span, n in counts if span == 1)


def _heads_figures(above: Row, row: Row, body: Sequence[Row]) -> bool:
    """Tell whether the row has words or years where the rows below it have figures.

    "Free" in a first row of prices is data, so the row must also lack a name of its own, or name
    a column that the row above leaves blank.
    """
    numbers = Counter(cell.column for below in body for cell in below.cells if is_figure(cell))
    words = Counter(c.column for below in body for c in below.cells if isinstance(c.value, str))
    figures = {column for column, count in numbers.items() if column and count > words[column]}
    named = {cell.column for cell in filled(row) if cell.value is not None} & figures
    if not named:
        return False
    first = filled(row)[0]
    has_name = first.column < min(figures) and not as_unit(as_shown(first.text))
    return not has_name or bool(named - {cell.column for cell in filled(above)})
