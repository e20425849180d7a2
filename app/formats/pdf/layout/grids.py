"""Read the tables whose cells are drawn with rules."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from app.formats.pdf.elements import Table
from app.formats.pdf.geometry import Rect, clusters
from app.formats.pdf.layout.cells import columns_with_text
from app.formats.pdf.layout.grid_rows import RuledCell, count_header_rows, grid_rows
from app.formats.pdf.lines import Line, lines_of
from app.formats.pdf.mending import Mender
from app.formats.pdf.page import Page, Run

SNAP = 3.0  # points; rules this close are one, as in a double border
_MAX_CELLS = 10_000  # a finer mesh is graph paper
_DRAWN = 0.7  # of a cell's side, which a rule must cover to close it
_FRAME_HEIGHT = 0.6  # of the page: the least that a border round its text takes

_Cell = tuple[int, int]  # row and column


@dataclass(frozen=True, slots=True)
class _Axis:
    """Where the rules of one direction lie, and which stretches of each are drawn."""

    positions: list[float]
    stretches: list[list[tuple[float, float]]]

    def drawn(self, index: int, start: float, end: float) -> bool:
        covered, reached = 0.0, start
        for low, high in sorted(self.stretches[index]):
            covered += max(0.0, min(high, end) - max(low, reached))
            reached = max(reached, high)
        return covered > _DRAWN * (end - start)

    def closes(self, index: int, start: float, end: float) -> bool:
        """Tell whether a rule is drawn between two walls and meets one, as no underline does."""
        return self.drawn(index, start, end) and any(
            low - SNAP <= wall <= high + SNAP
            for low, high in self.stretches[index]
            for wall in (start, end)
        )

    def only_drawn(self, start: float, end: float) -> "_Axis":
        """Return the axis with only its bounds and the rules that run from ``start`` to ``end``."""
        last = len(self.positions) - 1
        kept = [n for n in range(last + 1) if n in (0, last) or self.drawn(n, start, end)]
        return _Axis([self.positions[n] for n in kept], [self.stretches[n] for n in kept])

    def between(self, position: float) -> int:
        return min(max(bisect_right(self.positions, position) - 1, 0), len(self.positions) - 2)


def lattices(rules: Sequence[Rect]) -> list[tuple[Rect, list[Rect]]]:
    """Find groups of touching rules with an upright one inside, unlike a box round some text."""
    if not any(rule.height > rule.width for rule in rules):
        return []
    return [
        (bounds, group)
        for bounds, group in clusters(rules, SNAP)
        if any(r.height > r.width and bounds.left + 6 < r.x < bounds.right - 6 for r in group)
    ]


def find_grids(page: Page, mender: Mender) -> tuple[list[Table], list[Run]]:
    """Return the ruled tables of a page, and the runs outside them."""
    tables, rest = [], list(page.runs)
    for bounds, rules in lattices(page.graphics.rules):
        inside = [run for run in rest if bounds.holds(run.rect)]
        if len(inside) > 1 and (table := _read_grid(page, bounds, rules, inside, mender)):
            tables.append(table)
            rest = [run for run in rest if not bounds.holds(run.rect)]
    return tables, rest


def _read_grid(
    page: Page, bounds: Rect, rules: list[Rect], runs: list[Run], mender: Mender
) -> Table | None:
    upright = ((r.x, r.top, r.bottom) for r in rules if r.height > r.width)
    level = ((r.y, r.left, r.right) for r in rules if r.height <= r.width)
    xs, ys = _axis(upright, bounds.left, bounds.right), _axis(level, bounds.top, bounds.bottom)
    if min(len(xs.positions), len(ys.positions)) < 2:
        return None
    if len(xs.positions) * len(ys.positions) > _MAX_CELLS:
        return None
    owners = _merged_cells(xs, ys)
    if _is_ragged(owners):
        # A table inside a cell does this. Its text is then that cell's.
        ys = ys.only_drawn(bounds.left, bounds.right)
        if len(ys.positions) < 3 or _is_ragged(owners := _merged_cells(xs, ys)):
            return None
    contents: dict[_Cell, list[Run]] = defaultdict(list)
    for run in runs:
        contents[owners[ys.between(run.rect.y), xs.between(run.rect.x)]].append(run)
    cells = {cell: lines_of(held) for cell, held in contents.items()}
    if not _is_table(cells, owners) or _is_page_frame(cells, bounds, page):
        return None
    rows = tuple(grid_rows(list(_rectangles(owners, cells, xs, ys)), page, bounds, mender))
    walls = tuple(x - xs.positions[0] for x in xs.positions)
    return Table(
        page, bounds, rows, count_header_rows(rows), columns_with_text(rows), walls, runs[0].order
    )


def _rectangles(
    owners: dict[_Cell, _Cell], cells: dict[_Cell, list[Line]], xs: _Axis, ys: _Axis
) -> Iterator[RuledCell]:
    """Yield each cell in reading order. One of another shape is cut to its top rectangle."""
    for corner in sorted(set(owners.values())):
        top, left = corner
        bottom, right = top + 1, left + 1
        while owners.get((top, right)) == corner:
            right += 1
        while all(owners.get((bottom, column)) == corner for column in range(left, right)):
            bottom += 1
        rect = Rect(
            xs.positions[left], ys.positions[top], xs.positions[right], ys.positions[bottom]
        )
        yield RuledCell(range(top, bottom), range(left, right), rect, cells.get(corner, []))


def _axis(rules: Iterable[tuple[float, float, float]], low: float, high: float) -> _Axis:
    """Build an axis from the rules of one direction, merging those that lie close together.

    The bounds count as rules, since many tables are open at the sides or at a page break.
    """
    axis = _Axis([], [])
    for position, start, end in sorted([(low, 0, 0), *rules, (high, 0, 0)]):
        if not axis.positions or position - axis.positions[-1] > SNAP:
            axis.positions.append(position)
            axis.stretches.append([])
        axis.stretches[-1].append((start, end))
    return axis


def _merged_cells(xs: _Axis, ys: _Axis) -> dict[_Cell, _Cell]:
    """Map each square of the mesh to the top left square of the cell that it is part of."""
    owners: dict[_Cell, _Cell] = {}
    last = len(xs.positions) - 1
    for row, (top, bottom) in enumerate(pairwise(ys.positions)):
        walls = [n for n in range(last + 1) if n in (0, last) or xs.drawn(n, top, bottom)]
        for start, end in pairwise(walls):
            open_above = row and not ys.closes(row, xs.positions[start], xs.positions[end])
            owner = owners[row - 1, start] if open_above else (row, start)
            owners.update(((row, column), owner) for column in range(start, end))
    return owners


def _is_ragged(owners: dict[_Cell, _Cell]) -> bool:
    """Tell whether much of the mesh is in cells that are not rectangles, as in a diagram."""
    squares: dict[_Cell, list[_Cell]] = defaultdict(list)
    for square, owner in owners.items():
        squares[owner].append(square)
    ragged = sum(
        len(held)
        for held in squares.values()
        if len({row for row, _ in held}) * len({column for _, column in held}) != len(held)
    )
    return 5 * ragged > len(owners)


def _is_table(cells: dict[_Cell, list[Line]], owners: dict[_Cell, _Cell]) -> bool:
    """Tell whether a grid has text in several columns, and a header or enough filled cells.

    A chart's gridlines leave nearly all cells empty. A blank form has its header.
    """
    every = set(owners.values())
    headed = all(cell in cells for cell in every if cell[0] == 0 and cell[1] > 0)
    return len({column for _, column in cells}) > 1 and (headed or 4 * len(cells) >= len(every))


def _is_page_frame(cells: dict[_Cell, list[Line]], bounds: Rect, page: Page) -> bool:
    """Tell whether a grid is a border round the page, with a rule between two columns of text."""
    long_cells = sum(len(lines) > 20 for lines in cells.values())
    return bounds.height > _FRAME_HEIGHT * page.frame.height and len(cells) <= 4 and long_cells >= 2
