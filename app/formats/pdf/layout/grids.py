"""Read the tables whose cells are drawn with rules."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from app.formats.pdf.elements import Table
from app.formats.pdf.geometry import Rect, clusters
from app.formats.pdf.layout import doubts
from app.formats.pdf.layout.cells import holds_data
from app.formats.pdf.layout.gaps import cells_of
from app.formats.pdf.layout.grid_rows import RuledCell, count_header_rows, grid_rows
from app.formats.pdf.layout.overflow import fill_cells
from app.formats.pdf.lines import lines_of, make_line
from app.formats.pdf.page import Page, Run

# These follow from how tables, charts and page borders are drawn, and were not fitted.
SNAP = 3.0  # points; rules this close are one, as in a double border
_INNER = 2 * SNAP  # points from a box's side: an upright rule further in parts two columns
_JOINT = 1.0  # points between two pieces of a rule, where another crosses it
_MAX_CELLS = 10_000  # a finer mesh is graph paper
_DRAWN = 0.7  # of a cell's side, which a rule must cover to close it
_MAX_RAGGED = 0.2  # of the mesh, in cells that are not rectangles; a diagram has more
_MIN_FILLED = 0.25  # of the cells of a table with no header; a chart's gridlines have fewer
_MAX_CROWDED = 0.2  # of a grid's lines, that hold several amounts; more shows columns with no walls
_MIN_LEVEL = 0.2  # of the runs; with fewer the table is printed sideways, not just its headers
_FRAME_HEIGHT = 0.6  # of the page: the least that a border round its text takes
_FRAME_CELLS = 4  # the most in such a border: two columns, a head and a foot
_FRAME_LINES = 20  # in each of its columns, at the least

_FIGURE_ENDS = "0123456789)%"

_Cell = tuple[int, int]  # row and column


@dataclass(frozen=True, slots=True)
class _Axis:
    """Where the rules of one direction lie, and which stretches of each are drawn."""

    positions: list[float]
    stretches: list[list[tuple[float, float]]]  # in order, and apart

    def drawn(self, index: int, start: float, end: float) -> bool:
        covered = 0.0
        for low, high in self.stretches[index]:
            if low <= start and end <= high:
                return True
            if low < end and start < high:
                covered += min(high, end) - max(low, start)
        return covered > _DRAWN * (end - start)

    def closes(self, index: int, start: float, end: float) -> bool:
        """Tell whether a rule is drawn between two walls and meets one, as no underline does."""
        for low, high in self.stretches[index]:
            if low - SNAP <= start <= high + SNAP or low - SNAP <= end <= high + SNAP:
                return self.drawn(index, start, end)
        return False

    def only_drawn(self, start: float, end: float) -> "_Axis":
        """Return the axis with only its bounds and the rules that run from ``start`` to ``end``."""
        last = len(self.positions) - 1
        kept = [n for n in range(last + 1) if n in (0, last) or self.drawn(n, start, end)]
        return _Axis([self.positions[n] for n in kept], [self.stretches[n] for n in kept])

    def between(self, position: float) -> int:
        return bisect_right(self.positions, position, 1, len(self.positions) - 1) - 1


def lattices(rules: Sequence[Rect]) -> list[tuple[Rect, list[Rect]]]:
    """Find groups of touching rules with an upright one inside, unlike a box round some text."""
    if not any(rule.height > rule.width for rule in rules):
        return []
    return [
        (bounds, group)
        for bounds, group in clusters(rules, SNAP)
        if any(
            r.height > r.width and bounds.left + _INNER < r.x < bounds.right - _INNER for r in group
        )
    ]


def find_grids(
    page: Page, before: Table | None
) -> tuple[list[Table], Sequence[Run], Sequence[Rect]]:
    """Return the ruled tables of a page, and the runs and the rules outside them.

    ``before`` is the table that ends the page before. What is left of its last row is a table too,
    though it may have text in one cell alone.
    """
    found = lattices([*page.graphics.rules, *_missing_top(page, before)])
    if not found:
        return [], page.runs, page.graphics.rules
    by_height = sorted((run.rect.y, n) for n, run in enumerate(page.runs))
    tables: list[Table] = []
    taken: set[int] = set()  # the runs and the rules, by id()
    for bounds, rules in found:
        first = bisect_left(by_height, (bounds.top, 0))
        level = by_height[first : bisect_left(by_height, (bounds.bottom, len(by_height)))]
        runs = [
            page.runs[n] for n in sorted([n for _, n in level]) if id(page.runs[n]) not in taken
        ]
        if runs and (table := _read_grid(page, bounds, rules, runs, None if first else before)):
            tables.append(table[0])
            taken.update(map(id, table[1]), map(id, rules))
    free = [rule for rule in page.graphics.rules if id(rule) not in taken]
    return tables, [run for run in page.runs if id(run) not in taken], free


def _missing_top(page: Page, before: Table | None) -> list[Rect]:
    """Return a rule to tie together the walls of a row that fills the page, and so has no ends."""
    if not before or not before.walls or len(page.graphics.rules) > 2 * len(before.walls):
        return []
    walls = sorted(rule for rule in page.graphics.rules if rule.height > page.frame.height / 2)
    if len(walls) < len(before.walls):
        return []
    return [Rect(walls[0].left, walls[0].top, walls[-1].right, walls[0].top)]


def _read_grid(
    page: Page, bounds: Rect, rules: list[Rect], runs: list[Run], before: Table | None
) -> tuple[Table, list[Run]] | None:
    """Return the table that some rules draw, if they do, and those of the runs that are in it."""
    angles = [run.angle for run in runs if bounds.left <= run.rect.x <= bounds.right]
    if angles.count(0) <= _MIN_LEVEL * len(angles) or not (mesh := _mesh(bounds, rules)):
        return None
    xs, ys, owners = mesh
    drawn = dict(_rectangles(owners, xs, ys))

    def cell_at(rect: Rect) -> Rect | None:
        x = (rect.left + rect.right) / 2
        if not bounds.left <= x <= bounds.right:
            return None
        return drawn[owners[ys.between((rect.top + rect.bottom) / 2), xs.between(x)]].rect

    contents, guessed = fill_cells(runs, cell_at)
    cells = list(drawn.values())
    for cell in cells:
        if cell.rect in contents:
            own = contents[cell.rect]
            cell.lines.extend(lines_of(own) if len(own) > 1 else [make_line(own)])
    walls = tuple(x - xs.positions[0] for x in xs.positions)
    goes_on = before is not None and len(walls) == len(before.walls) and within(walls, before.walls)
    if not (contents if goes_on else _is_table(cells) and not _is_page_frame(cells, bounds, page)):
        return None
    if _lacks_walls(cells):
        return None
    rows = tuple(grid_rows(cells, page, bounds))
    held = [run for own in contents.values() for run in own]
    order, doubt = min(run.order for run in held), doubts.ACROSS_A_WALL if guessed else ""
    return Table(page, bounds, rows, count_header_rows(rows), walls, (), order, doubt), held


def within(walls: Sequence[float], others: Sequence[float]) -> bool:
    """Tell whether each of the walls is also among the others."""
    return all(any(abs(wall - other) <= SNAP for other in others) for wall in walls)


def _mesh(bounds: Rect, rules: list[Rect]) -> tuple[_Axis, _Axis, dict[_Cell, _Cell]] | None:
    """Return the two axes and the cell that each square is part of, unless it is a drawing."""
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
    return xs, ys, owners


def _rectangles(
    owners: dict[_Cell, _Cell], xs: _Axis, ys: _Axis
) -> Iterator[tuple[_Cell, RuledCell]]:
    """Yield each cell, empty, in reading order. One of another shape is cut to its top part."""
    for corner in dict.fromkeys(owners.values()):
        top, left = corner
        bottom, right = top + 1, left + 1
        while owners.get((top, right)) == corner:
            right += 1
        while owners.get((bottom, left)) == owners.get((bottom, right - 1)) == corner:
            bottom += 1
        rect = Rect(
            xs.positions[left], ys.positions[top], xs.positions[right], ys.positions[bottom]
        )
        yield corner, RuledCell(range(top, bottom), range(left, right), rect, [])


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
    return _Axis(axis.positions, list(map(_joined, axis.stretches)))


def _joined(stretches: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Join the stretches that meet, as those do that are drawn cell by cell."""
    joined: list[tuple[float, float]] = []
    for start, end in sorted(stretches):
        if joined and start <= joined[-1][1] + _JOINT:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _merged_cells(xs: _Axis, ys: _Axis) -> dict[_Cell, _Cell]:
    """Map each square of the mesh to the top left square of the cell that it is part of."""
    owners: dict[_Cell, _Cell] = {}
    last = len(xs.positions) - 1
    for row, (top, bottom) in enumerate(pairwise(ys.positions)):
        walls = [n for n in range(last + 1) if n in (0, last) or xs.drawn(n, top, bottom)]
        for start, end in pairwise(walls):
            open_above = row and not ys.closes(row, xs.positions[start], xs.positions[end])
            owner = owners[row - 1, start] if open_above else (row, start)
            for column in range(start, end):
                owners[row, column] = owner
    return owners


def _is_ragged(owners: dict[_Cell, _Cell]) -> bool:
    """Tell whether much of the mesh is in cells that are not rectangles, as in a diagram."""
    squares: dict[_Cell, list[_Cell]] = defaultdict(list)
    for square, owner in owners.items():
        squares[owner].append(square)
    ragged = sum(
        len(held)
        for held in squares.values()
        if len(held) > 1
        and len({row for row, _ in held}) * len({column for _, column in held}) != len(held)
    )
    return ragged > _MAX_RAGGED * len(owners)


def _is_table(cells: Sequence[RuledCell]) -> bool:
    """Tell whether a grid has text in several columns, and a header or enough filled cells.

    A chart's gridlines leave nearly all cells empty. A blank form has its header.
    """
    filled = [cell.columns.start for cell in cells if cell.lines]
    headed = all(cell.lines for cell in cells if cell.columns.start and not cell.rows.start)
    return len(set(filled)) > 1 and (headed or len(filled) >= _MIN_FILLED * len(cells))


def _lacks_walls(cells: Sequence[RuledCell]) -> bool:
    """Tell whether walls part only groups of columns, within which white space parts amounts."""
    lines = [line for cell in cells for line in cell.lines]
    parted = (
        cells_of(line) for line in lines if len(line.runs) > 1 and line.text[-1] in _FIGURE_ENDS
    )
    crowded = sum(len(own) > 1 and sum(map(holds_data, own)) > 1 for own in parted)
    return crowded > max(1, _MAX_CROWDED * len(lines))


def _is_page_frame(cells: Sequence[RuledCell], bounds: Rect, page: Page) -> bool:
    """Tell whether a grid is a border round the page, with a rule between two columns of text."""
    lengths = [len(cell.lines) for cell in cells if cell.lines]
    is_tall = bounds.height > _FRAME_HEIGHT * page.frame.height
    return is_tall and len(lengths) <= _FRAME_CELLS and sum(n > _FRAME_LINES for n in lengths) > 1
