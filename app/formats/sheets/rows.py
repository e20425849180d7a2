"""A sheet's cells by row and column, and how they become the rows of a table."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import TypeAlias

from app.document.blocks import Cell, Row
from app.document.spans import NOWHERE, Place

Cells: TypeAlias = dict[int, Cell]
"""The cells of one row that hold text, by column."""

Rows: TypeAlias = dict[int, Cells]
"""The rows that hold text, by number. A cell's spans count the sheet's empty rows too."""


def table_rows(
    rows: Rows, numbers: Sequence[int], place: Callable[[int], Place] = lambda _: NOWHERE
) -> list[Row]:
    """Return the given rows, with each merged cell spanning only those of them that it covers."""

    def fitted(cell: Cell, index: int) -> Cell:
        bottom = numbers[index] + cell.row_span - 1
        return cell._replace(row_span=bisect_right(numbers, bottom) - index)

    return [
        Row(
            [c if c.row_span == 1 else fitted(c, index) for _, c in sorted(rows[number].items())],
            place(number),
        )
        for index, number in enumerate(numbers)
    ]


def split_at(rows: Rows, column: int) -> tuple[Rows, Rows]:
    """Return what lies left of a column, and the rest."""
    sides: tuple[Rows, Rows] = ({}, {})
    for number, cells in rows.items():
        for index, cell in cells.items():
            sides[index >= column].setdefault(number, {})[index] = cell
    return sides
