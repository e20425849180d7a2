"""Turn the cells of a ruled table into rows, in which a merged cell appears once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from app.document.tables.headers import MAX_HEADER_ROWS
from app.formats.pdf.elements import TableCell, TableRow
from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout.cells import is_amount
from app.formats.pdf.lines import Line, rows
from app.formats.pdf.page import Page

_MIN_ROWS = 3  # lines in each cell; two are too often just wrapped alike. Not fitted.


class RuledCell(NamedTuple):
    """A cell as it is drawn, with the rows and columns of the mesh that it covers."""

    rows: range
    columns: range
    rect: Rect
    lines: list[Line]


def grid_rows(cells: Sequence[RuledCell], page: Page, bounds: Rect) -> Iterator[TableRow]:
    """Yield the rows that have text of their own."""
    starting: dict[int, list[RuledCell]] = defaultdict(list)
    tops = {cell.rows.start: cell.rect.top for cell in cells if cell.lines}
    for cell in cells:
        for part in _unmerged(cell, tops):
            # An empty cell may start in an empty row, such as the rest of one that a page cut.
            first = part.rows.start if part.lines else next((n for n in part.rows if n in tops), -1)
            starting[first].append(part)
    printed = [
        (number, row)
        for number, ruled in sorted(starting.items())
        if any(cell.lines for cell in ruled)
        for row in _unruled_rows(sorted(ruled, key=lambda cell: cell.columns.start))
    ]
    numbers = [number for number, _ in printed]
    for n, (number, row) in enumerate(printed):
        made = [
            TableCell(
                cell.lines,
                cell.columns.start,
                cell.rect,
                bisect_left(numbers, cell.rows.stop) - n if cell.rows.stop > number else 1,
                len(cell.columns),
            )
            for cell in row
        ]
        lowest = min((cell.rect for cell in row), key=lambda rect: rect.bottom)
        yield TableRow(made, page, Rect(bounds.left, lowest.top, bounds.right, lowest.bottom))


def count_header_rows(rows: Sequence[TableRow]) -> int:
    """Count the rows down to the end of a header whose cells are merged down or split beneath.

    The ruling shows such a header even where it holds figures, or heads a form with no entries.
    """
    first = next((n for n, row in enumerate(rows) if len(row.cells) > 1), 0)
    cells = [cell for cell in rows[first].cells if cell.lines]
    depth = max(cell.row_span for cell in cells)
    below = [cell.column for row in rows[first + 1 : first + depth] for cell in row.cells]
    split = [
        len({column for column in below if 0 <= column - cell.column < cell.column_span}) > 1
        for cell in cells
        if cell.row_span < depth
    ]
    return first + depth if split and all(split) and depth <= MAX_HEADER_ROWS else 1


def _unmerged(cell: RuledCell, tops: dict[int, float]) -> list[RuledCell]:
    """Part a stack of amounts, each beside a row of its own, which only lack their rules."""
    if len(cell.rows) < 2 or not _is_stack(cell):
        return [cell]
    beside = [number for number in cell.rows if number in tops]
    numbers = [max(n for n in beside if n == beside[0] or tops[n] < x.rect.y) for x in cell.lines]
    if len(set(numbers)) < len(numbers):
        return [cell]
    return [
        _part(cell, [line], line.rect)._replace(rows=range(number, number + 1))
        for number, line in zip(numbers, cell.lines, strict=True)
    ]


def _unruled_rows(cells: list[RuledCell]) -> Iterator[list[RuledCell]]:
    """Yield a row for each line of a stack: some tables rule their columns but not their rows."""
    end = min(cell.rows.stop for cell in cells if cell.lines)
    own = [cell for cell in cells if cell.rows.stop <= end]
    stacks = [cell for cell in own if cell is not cells[0] and _is_stack(cell)]
    is_stacked = stacks and sum(len(cell.lines) >= len(stacks[0].lines) for cell in own) > 1
    if not (is_stacked or _is_drawn_as_rows(own)):
        yield cells
        return
    merged = [cell for cell in cells if cell.rows.stop > end]
    for row in rows(line for cell in own for line in cell.lines):
        band = enclose(line.rect for line in row)
        parts = [_part(cell, [line for line in cell.lines if line in row], band) for cell in own]
        yield sorted(merged + parts, key=lambda cell: cell.columns.start)
        merged = []


def _is_drawn_as_rows(cells: list[RuledCell]) -> bool:
    """Tell whether cells have equally many lines, drawn across them all and each a fresh start."""
    stacks = [cell.lines for cell in cells if cell.lines]
    if len(stacks) < 2 or len(stacks[0]) < _MIN_ROWS or len(set(map(len, stacks))) > 1:
        return False
    is_across = stacks[-1][0].runs[0].order < stacks[0][1].runs[0].order
    wraps = any(b.text[0].islower() > a.text[0].islower() for s in stacks for a, b in pairwise(s))
    return is_across and not wraps


def _is_stack(cell: RuledCell) -> bool:
    return len(cell.lines) > 1 and all(is_amount(line.text) for line in cell.lines)


def _part(cell: RuledCell, lines: list[Line], band: Rect) -> RuledCell:
    """Cut some lines out of a cell. They cover no whole row of the mesh."""
    return RuledCell(
        range(0), cell.columns, cell.rect._replace(top=band.top, bottom=band.bottom), lines
    )
