"""Tell tables that lay out a page from tables of data, and find the rows that open sections."""

from app.document.tables.values import is_number, read_value
from app.formats.html.tree import HEADINGS, Element, all_text, row_cells, table_rows

_MAX_CELL_LENGTH = 2000  # a longer cell in a table of a few rows is a column of the page
_FEW_ROWS = 3


def is_layout(table: Element) -> bool:
    if table.get("role") in ("presentation", "none"):
        return True
    rows = [row_cells(row) for row in table_rows(table)]
    cells = [cell for row in rows for cell in row]
    if _has_heading(table) and _holds_sections(rows):
        return True
    if any(cell.tag == "th" for cell in cells):
        return False
    if max(map(len, rows), default=0) < 2:
        return True
    holds_blocks = next(table.iterdescendants("table", "pre"), None) is not None
    is_long = any(len(all_text(cell)) > _MAX_CELL_LENGTH for cell in cells)
    return (len(rows) == 1 and holds_blocks) or (len(rows) <= _FEW_ROWS and is_long)


def section_rows(table: Element, rows: list[Element]) -> set[Element]:
    """Return the rows of a table of data that hold one heading and nothing else."""
    if not _has_heading(table):
        return set()
    filled = {row: _filled(row_cells(row)) for row in rows}
    return {row for row, cells in filled.items() if len(cells) == 1 and _is_heading(cells[0])}


def _holds_sections(rows: list[list[Element]]) -> bool:
    """Tell whether a table's headings head running text, rather than label its data."""
    rows = list(filter(None, map(_filled, rows)))
    # Neither a heading that has its row to itself nor a first row of headings says which it is.
    rows = [row for row in rows if len(row) > 1 or not _is_heading(row[0])]
    body = rows[1:] if len(rows) > 1 and all(map(_is_label, rows[0])) else rows
    if not any(len(row) > 1 for row in rows):
        return True
    if not any(_has_heading(cell) for row in body for cell in row):
        return False
    with_figures = sum(any(map(_is_figure, row)) for row in body if len(row) > 1)
    return body is rows and (len(body) == 1 or 2 * with_figures <= len(body))


def _filled(cells: list[Element]) -> list[Element]:
    return [cell for cell in cells if all_text(cell).strip()]


def _has_heading(element: Element) -> bool:
    return next(element.iter(*HEADINGS), None) is not None


def _is_heading(cell: Element) -> bool:
    first = next(cell.iter(*HEADINGS), None)
    return first is not None and all_text(first).split() == all_text(cell).split()


def _is_label(cell: Element) -> bool:
    return _is_heading(cell) or (cell.tag == "th" and not _has_heading(cell))


def _is_figure(cell: Element) -> bool:
    return not _has_heading(cell) and is_number(read_value(all_text(cell).strip()))
