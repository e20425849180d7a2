"""Join the parts of a table that runs over pages, keeping its header and its merged cells."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from app.document.blocks import Cell, Row
from app.document.spans import characters
from app.document.tables.headers import MAX_HEADER_ROWS
from app.formats.pdf.elements import Table
from app.formats.pdf.layout.cells import is_data
from app.formats.pdf.layout.grids import SNAP

_FOOT = 0.7  # of the page's height: a table that stops above this was not cut by the page's end
_WIDTH_CHANGE = 0.15  # of a table's width, from one page to the next


def continues(begun: Table, table: Table) -> bool:
    """Tell whether ``table``, at the top of its page, is more of the one before it."""
    if table.page.number != begun.page.number + 1:
        return False
    first = table.rows[0]
    as_many = len(begun.columns) == len(table.columns)
    if _words(begun.rows[0]) == _words(first):
        return as_many or _shared_walls(begun, table) is not None
    same_ruling = len(begun.walls) == len(table.walls) and _shared_walls(begun, table) is not None
    reached_foot = begun.rect.bottom > _FOOT * begun.page.frame.height
    as_wide = abs(begun.rect.width - table.rect.width) < _WIDTH_CHANGE * table.rect.width
    named = sum(cell.column_span for cell in first.cells if cell.text and cell.column)
    names_all = named >= len(begun.columns) - 1
    own_header = _has_data(begun.rows[-1]) and not _has_data(first) and names_all
    return (as_many or same_ruling) and reached_foot and as_wide and not own_header


def join_tables(begun: Table, table: Table) -> Table:
    """Return both parts as one table, without the header that the second repeats."""
    walls = _shared_walls(begun, table) or ()
    begun, table = _renumbered(begun, walls), _renumbered(table, walls)
    above = list(begun.rows)
    below = list(table.rows[_count_repeated(above, table.rows, begun.header_rows) :])
    if below:
        rest = [cell for cell in below[0].cells if not _lengthen(above, begun.header_rows, cell)]
        below[0] = replace(below[0], cells=rest)
    columns = tuple(sorted({*begun.columns, *table.columns}))
    return Table(table.page, table.rect, (*above, *below), begun.header_rows, columns, walls)


def _shared_walls(begun: Table, table: Table) -> tuple[float, ...] | None:
    """Return the finer ruling of the two parts, if it has every wall of the other."""
    fewer, more = sorted((table.walls, begun.walls), key=len)
    agree = all(any(abs(wall - other) <= SNAP for other in more) for wall in fewer)
    return more if fewer and agree else None


def _renumbered(table: Table, walls: Sequence[float]) -> Table:
    """Number a part's columns by ``walls``; or with none, by their order among those with text."""
    if table.walls == walls if walls else table.columns[-1] < len(table.columns):
        return table
    nearest = [_nearest(walls, wall) for wall in table.walls] if walls else []

    def number(column: int) -> int:
        return nearest[column] if walls else bisect_left(table.columns, column)

    def moved(cell: Cell) -> Cell:
        start, stop = number(cell.column), number(cell.column + cell.column_span)
        return cell._replace(column=start, column_span=max(stop - start, 1))

    rows = tuple(replace(row, cells=list(map(moved, row.cells))) for row in table.rows)
    return replace(table, rows=rows, columns=tuple(map(number, table.columns)))


def _nearest(walls: Sequence[float], position: float) -> int:
    return min(range(len(walls)), key=lambda n: abs(walls[n] - position))


def _count_repeated(above: Sequence[Row], below: Sequence[Row], header_rows: int) -> int:
    """Count the rows that repeat the header. A title, or a row of groups, has more under it."""
    count, width = 0, max(len(row.cells) for row in below)
    for old, new in zip(above[:MAX_HEADER_ROWS], below, strict=False):
        stacked = not count or len(_words(below[count - 1])) < width
        if _words(old) != _words(new) or (count >= header_rows and (_has_data(new) or not stacked)):
            break
        count += 1
    return count


def _lengthen(rows: list[Row], header_rows: int, rest: Cell) -> bool:
    """Add ``rest`` to the cell above it if the page's end cut the two apart, and tell if it did.

    The rest of a merged cell is drawn as an empty one. One of the two parts must cover several
    rows, or it may be just a blank.
    """
    upwards = (
        (n, cell)
        for n in reversed(range(header_rows, len(rows)))
        for cell in rows[n].cells
        if 0 <= rest.column - cell.column < cell.column_span
    )
    if rest.text or not (found := next(upwards, None)):
        return False
    n, cut = found
    in_line = (cut.column, cut.column_span) == (rest.column, rest.column_span)
    if not in_line or n + cut.row_span != len(rows) or cut.row_span == rest.row_span == 1:
        return False
    whole = cut._replace(row_span=cut.row_span + rest.row_span)
    rows[n] = replace(rows[n], cells=[whole if cell is cut else cell for cell in rows[n].cells])
    return True


def _has_data(row: Row) -> bool:
    return any(is_data(cell.text) for cell in row.cells if cell.column)


def _words(row: Row) -> list[str]:
    return ["".join(characters(cell.text).split()) for cell in row.cells if cell.text]
