"""Cells that are addressed by row and column, with merged ranges, as in a ruled table."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from app.document.blocks import Cell, Row
from app.document.spans import NOWHERE, Place

Cells = dict[int, str]
"""The cells of one row that hold text, by column."""


@dataclass(frozen=True, slots=True)
class Merge:
    """A merged range, with both ends included. Its text is in its top left cell."""

    top: int
    left: int
    bottom: int
    right: int


class Grid:
    """Rows that hold text, by number, and the merged ranges whose first cell holds text."""

    def __init__(self, rows: dict[int, Cells], merges: Iterable[Merge] = ()) -> None:
        self.rows = rows
        self._merges: dict[int, list[Merge]] = {}
        for merge in merges:
            if merge.left in rows.get(merge.top, ()):
                self._merges.setdefault(merge.top, []).append(merge)

    def merges_from(self, row: int) -> list[Merge]:
        return self._merges.get(row, [])

    def splits_groups(self, row: int, below: int) -> bool:
        """Whether ``below`` names the columns of cells that ``row`` merges across several.

        A row of data would also have cells under the headers that are not merged.
        """
        groups = {m.left: m for m in self.merges_from(row) if m.right > m.left}
        cells = sorted(self.rows[below])
        if any(column in self.rows[below] for column in self.rows[row] if column not in groups):
            return False
        return any(
            group.bottom + 1 == below and len(_covered(cells, group)) > 1
            for group in groups.values()
        )

    def table_rows(
        self, numbers: Sequence[int], place: Callable[[int], Place] = lambda _: NOWHERE
    ) -> list[Row]:
        """Return the given rows, with each merged range as one cell."""
        rows = []
        for index, number in enumerate(numbers):
            spans = {
                m.left: (bisect_right(numbers, m.bottom) - index, m.right - m.left + 1)
                for m in self.merges_from(number)
            }
            cells = sorted(self.rows[number].items())
            rows.append(Row([Cell(t, c, *spans.get(c, (1, 1))) for c, t in cells], place(number)))
        return rows


def _covered(columns: Sequence[int], merge: Merge) -> Sequence[int]:
    return columns[bisect_left(columns, merge.left) : bisect_right(columns, merge.right)]
