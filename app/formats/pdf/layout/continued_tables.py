"""Join the parts of a table that runs over pages, under one header."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

from app.document.tables.headers import MAX_HEADER_ROWS
from app.formats.pdf.elements import Table, TableCell, TableRow
from app.formats.pdf.layout import doubts
from app.formats.pdf.layout.cells import holds_data
from app.formats.pdf.layout.cut_rows import Seam, join_halves, join_merged_cells, seam_between
from app.formats.pdf.layout.grids import within

# These follow from usual margins, and from how browsers size columns; they were not fitted.
_FOOT = 0.7  # of the page's height: a table that stops above this was not cut by the page's end
_WIDTH_CHANGE = 0.15  # of a table's width, from one page to the next


def reaches_foot(table: Table, next_row: float = 0) -> bool:
    """Tell whether a table ends low on its page, or would with a row of this height added."""
    return table.rect.bottom + next_row > _FOOT * table.page.frame.height


def continues(begun: Table, table: Table) -> bool:
    """Tell whether ``table``, at the top of its page, is more of the one before it."""
    if table.page.number != begun.page.number + 1:
        return False
    first, columns = table.rows[0], _columns(begun)
    as_many = len(columns) == len(_columns(table))
    if words(begun.rows[0]) == words(first):
        return as_many or bool(_shared_walls(begun, table) or _places_among(begun, table))
    if len(begun.walls) == len(table.walls) and _shared_walls(begun, table):
        fits = True
    else:
        as_wide = abs(begun.rect.width - table.rect.width) < _WIDTH_CHANGE * table.rect.width
        fits = (as_many and as_wide) or bool(_places_among(begun, table))
    named = sum(cell.column_span for cell in first.cells if cell.lines and cell.column)
    names_all = named >= len(columns) - 1
    own_header = _has_data(begun.rows[-1]) and not _has_data(first) and names_all
    return fits and reaches_foot(begun, first.rect.height) and not own_header


def join_tables(begun: Table, table: Table) -> Table:
    """Return both parts as one table, without the header that the second repeats."""
    walls = _shared_walls(begun, table)
    begun, table = _in_same_columns(begun, table, walls)
    above, header_rows = list(begun.rows), begun.header_rows
    below = list(table.rows[_count_repeated(above, table.rows, header_rows) :])
    seam = Seam.WHOLE
    if below and len(above) > header_rows and reaches_foot(begun):
        seam = seam_between(above[header_rows:], below)
    if seam in (Seam.CUT, Seam.PERHAPS_CUT):
        join_halves(above, below, header_rows)
    elif below:
        join_merged_cells(above, below, header_rows)
    doubt = begun.doubt or table.doubt
    if seam in (Seam.PERHAPS_CUT, Seam.PERHAPS_WHOLE):
        doubt = doubts.AT_A_PAGE_END.format(page=begun.page.number)
    rows = (*above, *below)
    return Table(table.page, table.rect, rows, header_rows, walls, table.strips, doubt=doubt)


def words(row: TableRow) -> list[str]:
    return ["".join(cell.text.split()) for cell in row.cells if cell.lines]


def _columns(table: Table) -> list[int]:
    """Return the numbers of the columns that hold text."""
    return sorted({cell.column for row in table.rows for cell in row.cells if cell.lines})


def _shared_walls(begun: Table, table: Table) -> tuple[float, ...]:
    """Return the finer ruling of the two parts, if it has every wall of the other."""
    fewer, more = sorted((table.walls, begun.walls), key=len)
    return more if fewer and within(fewer, more) else ()


def _places_among(begun: Table, table: Table) -> list[int]:
    """Return the column of ``begun`` under which each of an unruled part's columns stands.

    There is none unless each has its own, as where a column is empty all down the page.
    """
    under = [
        [n for n, above in enumerate(begun.strips) if above.across(strip) > 0]
        for strip in table.strips
    ]
    places = [found[0] for found in under if len(found) == 1]
    return places if len(set(places)) == len(under) and places[:1] == [0] else []


def _in_same_columns(begun: Table, table: Table, walls: Sequence[float]) -> tuple[Table, Table]:
    """Number both parts' columns alike: by walls, by position, or else by their order."""
    if walls:
        return _by_walls(begun, walls), _by_walls(table, walls)
    if places := _places_among(begun, table):
        moved = _renumbered(table, [*places, places[-1] + 1].__getitem__)
        return begun, replace(moved, strips=begun.strips)
    return _by_order(begun), _by_order(table)


def _by_walls(table: Table, walls: Sequence[float]) -> Table:
    if len(table.walls) == len(walls):
        return table
    nearest = [min(range(len(walls)), key=lambda n: abs(walls[n] - x)) for x in table.walls]
    return _renumbered(table, nearest.__getitem__)


def _by_order(table: Table) -> Table:
    columns = _columns(table)
    if columns[-1] < len(columns):
        return table
    return _renumbered(table, lambda column: bisect_left(columns, column))


def _renumbered(table: Table, number: Callable[[int], int]) -> Table:
    def moved(cell: TableCell) -> TableCell:
        start, stop = number(cell.column), number(cell.column + cell.column_span)
        span = max(stop - start, 1) if table.walls or cell.column_span > 1 else 1
        return cell._replace(column=start, column_span=span)

    rows = tuple(row._replace(cells=list(map(moved, row.cells))) for row in table.rows)
    return replace(table, rows=rows)


def _count_repeated(above: Sequence[TableRow], below: Sequence[TableRow], header_rows: int) -> int:
    """Count the rows that repeat the header. A title, or a row of groups, has more under it."""
    count, width = 0, max(len(row.cells) for row in below)
    for old, new in zip(above[:MAX_HEADER_ROWS], below, strict=False):
        stacked = not count or len(words(below[count - 1])) < width
        if words(old) != words(new) or (count >= header_rows and (_has_data(new) or not stacked)):
            break
        count += 1
    return count


def _has_data(row: TableRow) -> bool:
    return any(len(c.lines) == 1 and holds_data(c.lines[0]) for c in row.cells if c.column)
