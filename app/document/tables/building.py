"""Make a table of the rows that a reader found, however it numbers them and whatever is empty."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from app.document.blocks import Block, Cell, Row, Table, paragraph
from app.document.spans import Text, characters, on_one_line
from app.document.tables.conventions import column_readers
from app.document.tables.headers import count_header_rows, is_figure
from app.document.tables.values import read_value
from app.document.writer import as_shown


def table(
    rows: Sequence[Row], header_rows: int = 1, *, caption: Text = "", rule: str | None = None
) -> Table:
    """Tidy the rows, type their values, and find any header rows below the ``header_rows`` known.

    A column is kept if a cell starts in it, even an empty one. A row is kept if it has text of its
    own, and every row of a verbatim table is.
    """
    if rule is None:
        rows = [replace(row, cells=_with_text(row.cells)) if row.cells else row for row in rows]
    columns = sorted({cell.column for row in rows for cell in row.cells})
    numbers = [n for n, row in enumerate(rows) if rule or any(cell.text for cell in row.cells)]
    renumbered = {column: new for new, column in enumerate(columns)}
    readers = column_readers(rows)

    def fitted(cell: Cell, number: int) -> Cell:
        across = down = 1
        if cell.column_span > 1:
            across = _count_from(columns, cell.column, cell.column_span)
        if cell.row_span > 1:
            down = _count_from(numbers, number, cell.row_span)
        value = cell.value
        if value is None or (isinstance(value, float) and not math.isfinite(value)):
            value = readers.get(cell.column, read_value)(as_shown(cell.text).strip())
        return Cell(cell.text, renumbered[cell.column], down, across, value, cell.box)

    kept = tuple(
        replace(rows[n], cells=[fitted(c, n) for c in rows[n].cells if rule or c.text])
        for n in numbers
    )
    known = max(bisect_left(numbers, header_rows), min(header_rows, 1, len(kept)))
    title = as_shown(on_one_line(caption))
    return Table(kept, count_header_rows(kept, known), tuple(columns), title, rule=rule)


def titled_table(rows: Sequence[Row], header_rows: int = 1, *, caption: Text = "") -> list[Block]:
    """Make a table, after a paragraph for each opening row that is one cell across all of it."""
    whole = table(rows, header_rows, caption=caption)
    count = 0
    while count + 2 < len(whole.rows) and _is_title(whole.rows[count], whole.width):
        count += 1
    if count == 1 and _opens_first_group(whole):
        return [replace(whole, header_rows=0)]
    if not count:
        return [whole] if whole.rows else []
    titles = [paragraph(row.cells[0].text, row.place) for row in whole.rows[:count]]
    written = [n for n, row in enumerate(rows) if any(on_one_line(c.text) for c in row.cells)]
    below = written[count - 1] + 1
    return [*titles, table(rows[below:], max(header_rows - below, 1), caption=caption)]


def _with_text(cells: Sequence[Cell]) -> list[Cell]:
    """Put each cell's text on one line, since "<br>" would put stray letters into quotes."""
    lines = ((cell, on_one_line(cell.text)) for cell in cells)
    return [cell if line == cell.text else cell._replace(text=line) for cell, line in lines]


def _count_from(kept: Sequence[int], first: int, span: int) -> int:
    return bisect_left(kept, first + span) - bisect_left(kept, first)


def _opens_first_group(whole: Table) -> bool:
    """Tell whether the first row is one of several that each name the rows below them.

    A title has a header below it, which fills every column with words.
    """
    second = whole.rows[1].cells
    is_full = sum(cell.column_span for cell in second if cell.column) >= whole.width - 1
    is_header = is_full and not any(map(is_figure, second))
    return not is_header and any(_is_title(row, whole.width) for row in whole.rows[2:-1])


def _is_title(row: Row, width: int) -> bool:
    first = row.cells[0]
    return first.column_span == width > 1 and first.row_span == 1 and bool(characters(first.text))
