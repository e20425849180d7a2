"""Make blocks of a table in a Word file or on a slide, with the header rows that it states."""

from collections.abc import Sequence

from app.document.blocks import Block, Row
from app.document.spans import Text
from app.document.tables.building import table, titled_table
from app.document.tables.headers import is_figure


def table_blocks(rows: Sequence[Row], header_rows: int, caption: Text = "") -> list[Block]:
    """Return the table, after its title rows. ``header_rows`` is 0 if the file marks none.

    Most authors mark no header, so the first row is still taken for one unless it reads as data.
    """
    return titled_table(rows, header_rows or int(not _opens_with_data(rows)), caption=caption)


def _opens_with_data(rows: Sequence[Row]) -> bool:
    """Tell whether the first two rows have their figures in the same columns."""
    opening = table(rows[:2], header_rows=0).rows
    figures = [{cell.column for cell in row.cells if is_figure(cell)} for row in opening]
    return len(figures) == 2 and bool(figures[0]) and figures[0] == figures[1]
