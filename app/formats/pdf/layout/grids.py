"""Read the tables whose cells are drawn with rules."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from app.document.spans import characters
from app.document.tables.building import table
from app.document.tables.groups import group_rows
from app.document.tables.headers import header_cells, label_of
from app.formats.grid import Grid, Merge
from app.formats.pdf.elements import Row, Table
from app.formats.pdf.geometry import Rect, clusters, enclose
from app.formats.pdf.layout.cells import is_amount, is_data
from app.formats.pdf.lines import Line, lines_of, rows
from app.formats.pdf.mending import Mender, is_cjk
from app.formats.pdf.page import Page, Run

_SNAP = 3.0  # points; rules this close are one, as in a double border
_MAX_CELLS = 10_000  # a finer mesh is graph paper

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
        return covered > 0.7 * (end - start)

    def only_drawn(self, start: float, end: float) -> "_Axis":
        """The bounds, and the rules that run all the way."""
        last = len(self.positions) - 1
        kept = [n for n in range(last + 1) if n in (0, last) or self.drawn(n, start, end)]
        return _Axis([self.positions[n] for n in kept], [self.stretches[n] for n in kept])

    def between(self, position: float) -> int:
        return min(max(bisect_right(self.positions, position) - 1, 0), len(self.positions) - 2)


def lattices(rules: Sequence[Rect]) -> list[tuple[Rect, list[Rect]]]:
    """Groups of touching rules that have an upright one inside, unlike a box round some text."""
    if not any(rule.height > rule.width for rule in rules):
        return []
    return [
        (bounds, group)
        for bounds, group in clusters(rules, _SNAP)
        if any(r.height > r.width and bounds.left + 6 < r.x < bounds.right - 6 for r in group)
    ]


def find_grids(page: Page, mender: Mender) -> tuple[list[Table], list[Run]]:
    """The ruled tables of a page, and the runs outside them."""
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
    return Table(page, bounds, tuple(_rows(page, bounds, cells, owners, mender)), runs[0].order)


def _rows(
    page: Page,
    bounds: Rect,
    cells: dict[_Cell, list[Line]],
    owners: dict[_Cell, _Cell],
    mender: Mender,
) -> Iterator[Row]:
    """Merged cells are flattened as in a sheet: one header row, and labels in each row."""
    columns = sorted({column for _, column in cells})
    printed = [
        (row, lines)
        for row in sorted({row for row, _ in cells})
        for lines in _unruled_rows([cells.get((row, column), []) for column in columns])
    ]
    texts = {
        n: {c: _cell_text(cell, mender) for c, cell in zip(columns, lines, strict=True) if cell}
        for n, (_, lines) in enumerate(printed)
    }
    grid = Grid(texts, _merges(cells, owners, [row for row, _ in printed]))
    # A lone cell from the left edge is the table's title, and no group of columns.
    grouped = len(texts) > 2 and list(texts[0]) != columns[:1] and grid.splits_groups(0, 1)
    depth = 2 if grouped and not any(map(is_data, texts[1].values())) else 1
    made = table(grid.table_rows(list(texts)), depth)
    names, depth = header_cells(made), made.header_rows
    lines_of_text = [(0, [label_of(names.get(c, ())) for c in range(made.width)])]
    for n, (row, grouping) in enumerate(
        zip(made.body, group_rows(made, names), strict=True), depth
    ):
        shown = {cell.column: characters(cell.text) for cell in (*grouping.repeated, *row.cells)}
        lines_of_text.append((n, [shown.get(c, "") for c in range(made.width)]))
    for n, words in lines_of_text:
        own = printed[n : n + 1 if n else depth]
        rect = enclose(line.rect for _, lines in own for cell in lines for line in cell)
        yield Row(words, page.place(bounds._replace(top=rect.top, bottom=rect.bottom)))


def _merges(
    cells: dict[_Cell, list[Line]], owners: dict[_Cell, _Cell], printed: list[int]
) -> Iterator[Merge]:
    """``printed`` has the row of the mesh that each row of text lies in."""
    corners = {owner: square for square, owner in sorted(owners.items()) if square != owner}
    for (top, left), (bottom, right) in corners.items():
        lines = cells.get((top, left), [])
        # More lines than a label has are rows that merely lack their rules.
        if lines and len(lines) <= (1 if is_amount(lines[0].text) else 4):
            yield Merge(bisect_left(printed, top), left, bisect_right(printed, bottom) - 1, right)


def _cell_text(lines: list[Line], mender: Mender) -> str:
    """A line that stops well short was ended by the author, and must not run into the next."""
    widest = max((line.rect.width for line in lines), default=0)
    pieces = mender.pieces([line.text for line in lines])
    ended = (line.rect.width < widest - 3 * line.size and is_cjk(line.text[-1]) for line in lines)
    return "".join(piece + " " * short for piece, short in zip(pieces, ended, strict=True))


def _axis(rules: Iterable[tuple[float, float, float]], low: float, high: float) -> _Axis:
    """The bounds count as rules, since many tables are open at the sides or at a page break."""
    axis = _Axis([], [])
    for position, start, end in sorted([(low, 0, 0), *rules, (high, 0, 0)]):
        if not axis.positions or position - axis.positions[-1] > _SNAP:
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
            open_above = row and not ys.drawn(row, xs.positions[start], xs.positions[end])
            owner = owners[row - 1, start] if open_above else (row, start)
            owners.update(((row, column), owner) for column in range(start, end))
    return owners


def _is_ragged(owners: dict[_Cell, _Cell]) -> bool:
    """Whether much of the mesh is in cells that are not rectangles, as round a diagram's boxes."""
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
    """A chart's gridlines leave nearly all cells empty. A blank form has its header."""
    every = set(owners.values())
    headed = all(cell in cells for cell in every if cell[0] == 0 and cell[1] > 0)
    return len({column for _, column in cells}) > 1 and (headed or 4 * len(cells) >= len(every))


def _is_page_frame(cells: dict[_Cell, list[Line]], bounds: Rect, page: Page) -> bool:
    """A border round the page, with a rule between two columns of text."""
    long_cells = sum(len(lines) > 20 for lines in cells.values())
    return bounds.height > 0.6 * page.frame.height and len(cells) <= 4 and long_cells >= 2


def _unruled_rows(cells: list[list[Line]]) -> Iterator[list[list[Line]]]:
    """Statements rule their columns but not their rows: each amount in a stack is a row."""
    stacks = [cell for cell in cells[1:] if len(cell) > 1 and all(is_amount(x.text) for x in cell)]
    if not stacks or sum(len(cell) >= len(stacks[0]) for cell in cells) < 2:
        yield cells
        return
    for row in rows(line for cell in cells for line in cell):
        yield [[line for line in cell if line in row] for cell in cells]
