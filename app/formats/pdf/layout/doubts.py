"""Say why a table's rows or columns may not be its author's."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from app.formats.pdf.elements import Table, TableCell, TableRow
from app.formats.pdf.geometry import Rect
from app.formats.pdf.layout.cells import NOTE, holds_data, is_amount
from app.formats.pdf.layout.strips import Edges
from app.formats.pdf.lines import level_with

ACROSS_A_WALL = "Some text runs across the wall between two cells, and may belong to the other."
AT_A_PAGE_END = "The rows on both sides of the end of page {page} may be one row or two."
_SEVERAL_FIGURES = "A cell holds several figures, which may belong to different rows or columns."
_GUESSED = "Its columns were told from white space, and "
_MISFIT = _GUESSED + "some rows do not fit them."
_SCATTERED = _GUESSED + "its text is too scattered to show them well."
_UNHEADED = _GUESSED + "the headers may not stand over the right ones."
_LOOSE_LINES = _GUESSED + "some lines may belong to the row above or below."

# Fitted on the tables of the corpus and of 14 other reports, judged against their printed pages.
_MIN_FILLED = 0.55  # of the cells, in rows that have more than a label

_TWO_FIGURES = re.compile(r"\d[,.]\d+[)%]* +[$€£¥(]*\d+[,.]\d")


def misfit(body: Sequence[TableRow], strips: Sequence[Rect]) -> str:
    """Return a doubt if a row's text runs over two columns, or one column has two of its cells."""
    edges = Edges(strips)
    for cells in map(_filled, body):
        for cell in cells if len(cells) > 1 else ():
            inner = cell.rect._replace(left=min(cell.rect.left + cell.lines[0].size, cell.rect.x))
            if edges.count_under(inner) > 1 or (cell.column and _is_two_abreast(cell)):
                return _MISFIT
    return ""


def _is_two_abreast(cell: TableCell) -> bool:
    return any(level_with(a.rect, b.rect) for a, b in pairwise(cell.lines))


def doubt_about(table: Table) -> str:
    """Return a sentence on what may be wrong with a whole table, or nothing."""
    header = [cell for row in table.rows[: table.header_rows] for cell in _filled(row)]
    rows = map(_filled, table.rows[table.header_rows :])
    body = [row for row in rows if row and not NOTE.fullmatch(row[0].text)]
    if table.doubt:
        return table.doubt
    if _has_crowded_figures(body):
        return _SEVERAL_FIGURES
    if table.walls or not table.strips:
        return ""
    full = [row for row in body if len(row) > 1 or row[0].column]
    columns = {cell.column for row in full for cell in row}
    is_named = len(header) >= len(columns) - 1 and all(row[0].column == 0 for row in full)
    if not is_named and sum(map(len, full)) < _MIN_FILLED * len(full) * len(columns):
        return _SCATTERED
    if _is_shifted(header, body, columns):
        return _UNHEADED
    return _LOOSE_LINES if any(map(_is_loose, body)) else ""


def _filled(row: TableRow) -> list[TableCell]:
    return [cell for cell in row.cells if cell.lines]


def _has_crowded_figures(body: list[list[TableCell]]) -> bool:
    """Tell whether a cell has several figures in a column whose other cells have one."""
    cells = [cell for row in body for cell in row if cell.column]
    crowded = {
        cell.column
        for cell in cells
        if (len(cell.lines) > 1 and sum(map(holds_data, cell.lines)) > 1)
        or (is_amount(cell.lines[0].text) and _TWO_FIGURES.search(cell.lines[0].text))
    }
    figures = Counter(c.column for c in cells if c.column in crowded and holds_data(c.lines[0]))
    every = Counter(cell.column for cell in cells if cell.column in crowded)
    return any(2 * figures[column] > every[column] for column in crowded)


def _is_shifted(header: list[TableCell], body: list[list[TableCell]], columns: set[int]) -> bool:
    """Tell whether a header has nothing under it, or figures have none, or one is in the body."""
    named = {n for cell in header for n in range(cell.column, cell.column + cell.column_span)}
    figures = {cell.column for row in body for cell in row[1:] if holds_data(cell.lines[0])}
    if named - columns - {0} or (named and figures - named):
        return True
    return any(
        row[0].column
        and not any(is_amount(cell.lines[0].text) for cell in row)
        and figures.issuperset(cell.column for cell in row)
        for row in body
    )


def _is_loose(row: list[TableCell]) -> bool:
    """Tell whether a row reads as the rest of another: words with no label, or in mid-sentence."""
    if any(is_amount(cell.lines[0].text) for cell in row[1:]):
        return False
    first = row[0].lines[0].text
    return len(row) == 1 and not is_amount(first) and (row[0].column > 0 or first[0].islower())
