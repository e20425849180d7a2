"""Flatten merged cells, so that each row of a table can be read without its neighbours."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Cells = dict[int, str]
"""The cells of one row that hold text, by column."""

MAX_HEADER_ROWS = 4
_MAX_LABEL = 60  # characters; a category's name fits, and a paragraph does not
_MAX_CARRIED = 16  # labels in one row; more are not categories
_MAX_GROUP_TEXT = 10_000  # characters, of a long group name over all its columns
_SPARSE = 16  # a table is sparse if under one cell in this many is filled
_SMALL_TABLE = 4096  # cells; up to this, even a sparse table is written in full


def carried_down(text: str) -> str:
    """What later rows show of a cell that is merged down: a label, but no longer text."""
    return text if len(text) <= _MAX_LABEL else ""


def line_up(rows: Sequence[Cells], columns: Sequence[int]) -> list[list[str]]:
    """Each row's texts, one for each column. The first row is the header.

    In a large, sparse table the gaps would far outweigh the text. Its rarely used columns are then
    gathered into a last one, where each value follows its column's name.
    """
    if len(rows) * len(columns) <= max(_SMALL_TABLE, _SPARSE * sum(map(len, rows))):
        return [[cells.get(column, "") for column in columns] for cells in rows]
    header, *body = rows
    uses = Counter(column for cells in body for column in cells)
    kept = dict.fromkeys(c for c in columns if c == columns[0] or _SPARSE * uses[c] >= len(rows))
    names = {column: name[:_MAX_LABEL] for column, name in header.items()}
    unsaid = {c: name for c, name in header.items() if not uses[c] or name != names[c]}

    def written(cells: Cells, others: Cells, labels: Cells) -> list[str]:
        rest = (
            f"{labels[column]}: {text}" if column in labels else text
            for column, text in sorted(others.items())
            if column not in kept
        )
        return [*(cells.get(column, "") for column in kept), "; ".join(rest)]

    return [written(header, unsaid, {}), *(written(cells, cells, names) for cells in body)]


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

    def split_at(self, column: int) -> tuple["Grid", "Grid"]:
        """What lies left of a column, and the rest."""
        sides: tuple[dict[int, Cells], dict[int, Cells]] = ({}, {})
        for number, cells in self.rows.items():
            for index, text in cells.items():
                sides[index >= column].setdefault(number, {})[index] = text
        merges = [merge for merges in self._merges.values() for merge in merges]
        return Grid(sides[0], merges), Grid(sides[1], merges)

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

    def flatten(self, numbers: Sequence[int], header_rows: int = 1) -> list[tuple[int, list[str]]]:
        """The given rows under one header row, without the columns that are empty in all."""
        columns = sorted({column for number in numbers for column in self.rows[number]})
        rows = [(numbers[0], self._header(numbers[:header_rows], columns))]
        rows.extend(self._body(numbers[header_rows:]))
        lines = line_up([cells for _, cells in rows], columns)
        return [(number, line) for (number, _), line in zip(rows, lines, strict=True)]

    def _header(self, numbers: Sequence[int], columns: Sequence[int]) -> Cells:
        """Name each column by its groups and itself: "2024 / Q1"."""
        header: Cells = {}
        for number in reversed(numbers):
            cells = dict(self.rows[number])
            for merge in self.merges_from(number):
                name, covered = cells[merge.left], _covered(columns, merge)
                if carried_down(name) or len(name) * len(covered) <= _MAX_GROUP_TEXT:
                    for column in filter(header.__contains__, covered):
                        cells.setdefault(column, name)
            for column, text in cells.items():
                header[column] = f"{text} / {header[column]}" if column in header else text
        return header

    def _body(self, numbers: Sequence[int]) -> list[tuple[int, Cells]]:
        rows = []
        reaching: dict[int, Merge] = {}
        for number in numbers:
            reaching = {left: merge for left, merge in reaching.items() if merge.bottom >= number}
            repeated = {left: self.rows[merge.top][left] for left, merge in reaching.items()}
            rows.append((number, repeated | self.rows[number]))
            for merge in self.merges_from(number):
                goes_down = merge.bottom > number and len(reaching) < _MAX_CARRIED
                if goes_down and carried_down(self.rows[number][merge.left]):
                    reaching[merge.left] = merge
        return rows


def _covered(columns: Sequence[int], merge: Merge) -> Sequence[int]:
    return columns[bisect_left(columns, merge.left) : bisect_right(columns, merge.right)]
