"""Turn the printed lines of an unruled table into its header and rows."""

from collections.abc import Sequence
from itertools import pairwise

from app.document.blocks import Cell, Row
from app.formats.pdf.elements import Table
from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout.aligned import AlignedTable
from app.formats.pdf.layout.aligned_headers import Header, header_rows
from app.formats.pdf.layout.cells import columns_with_text, is_amount, is_data
from app.formats.pdf.lines import Line, running_text
from app.formats.pdf.mending import Mender
from app.formats.pdf.page import Page

_MAX_HEADER = 6  # printed lines
_FULL_RULE = 0.9  # of the table's width
# The widest gaps between the lines of one row, as fractions of the type size.
_RULED_HEADER_GAP, _HEADER_GAP, _ROW_GAP = 0.3, 0.5, 0.7

_Cells = list[list[Line]]  # the pieces of text in each column of a row


def build_table(found: AlignedTable, page: Page, mender: Mender) -> Table:
    columns = found.columns
    bounds = enclose(cell.rect for line in found.cells for cell in line)
    rules = [r for r in page.graphics.rules if r.width > r.height and r.near(bounds, 6)]
    printed = [_into_columns(line, columns) for line in found.cells]
    depth = max(_header_depth(printed), _ruled_header_depth(printed, bounds, rules))
    body: list[_Cells] = []
    for line in printed[depth:]:
        if body and _continues(body[-1], line, columns, rules):
            body[-1] = [above + below for above, below in zip(body[-1], line, strict=True)]
        else:
            body.append(line)
    head = header_rows(printed[:depth], columns, rules)
    rows = [_header_row(headers, page, mender) for headers in head]
    rows += [_row(cells, page, mender) for cells in body]
    # Amounts in the first row make it a record, unless its type sets it apart.
    count = len(head) or int(_is_bold(body[0]) and not all(map(_is_bold, body)))
    return Table(page, bounds, tuple(rows), count, columns_with_text(rows))


def _header_row(headers: list[Header], page: Page, mender: Mender) -> Row:
    cells = [
        _cell(header.lines, header.columns.start, page, mender)._replace(
            row_span=header.row_span, column_span=len(header.columns)
        )
        for header in headers
    ]
    return Row(cells, page.place(_bounds([header.lines for header in headers])))


def _row(cells: _Cells, page: Page, mender: Mender) -> Row:
    made = [_cell(lines, column, page, mender) for column, lines in enumerate(cells)]
    return Row(made, page.place(_bounds(cells)))


def _cell(lines: list[Line], column: int, page: Page, mender: Mender) -> Cell:
    box = page.frame.shown(_bounds([lines])) if lines else None
    return Cell(running_text(lines, mender), column, box=box)


def _is_bold(row: _Cells) -> bool:
    return all(piece.style.bold for cell in row for piece in cell)


def _bounds(row: _Cells) -> Rect:
    return enclose(piece.rect for cell in row for piece in cell)


def _into_columns(line: list[Line], columns: list[Rect]) -> _Cells:
    row: _Cells = [[] for _ in columns]
    for cell in line:
        overlaps = [cell.rect.across(column) for column in columns]
        row[0 if overlaps[0] > 0 else overlaps.index(max(overlaps))].append(cell)
    return row


def _header_depth(printed: list[_Cells]) -> int:
    """Count the printed lines of the header.

    Headers stack up over the amounts, and end on the first line that has a label.
    """
    has_amounts = any(is_data(x.spans) for line in printed for cell in line[1:] for x in cell)
    for n, line in enumerate(printed[:_MAX_HEADER]):
        values = [piece for cell in line[1:] for piece in cell]
        if any(is_data(piece.spans) for piece in values) or (line[0] and not values):
            return n
        if line[0] and n > 2 and not has_amounts:
            break  # with no amounts under them, these are the wrapped lines of a row
        if line[0]:
            while n + 2 < len(printed) and _header_wraps(printed[n], printed[n + 1]):
                n += 1
            return n + 1
    return 1


def _ruled_header_depth(printed: list[_Cells], bounds: Rect, rules: Sequence[Rect]) -> int:
    """Count the close lines of words above the first rule across the table: its wrapped header."""
    across = [rule.y for rule in rules if rule.across(bounds) > _FULL_RULE * bounds.width]
    for n, (line, below) in enumerate(pairwise(printed[:4]), 1):
        pieces = [piece for cell in line for piece in cell]
        if not any(line[1:]) or any(is_data(piece.spans) for piece in pieces):
            break
        upper, lower = _bounds(line), _bounds(below)
        if any(upper.y < y < lower.y for y in across):
            return n if len(printed) >= 3 * n else 0
        if -upper.down(lower) > _RULED_HEADER_GAP * pieces[0].size:
            break
    return 0


def _header_wraps(line: _Cells, below: _Cells) -> bool:
    pieces = [piece for cell in below for piece in cell]
    close = -_bounds(line).down(_bounds(below)) < _HEADER_GAP * pieces[0].size
    if not close or not any(below[1:]) or any(is_data(piece.spans) for piece in pieces):
        return False
    return not below[0] or all(piece.style.bold for piece in pieces)


def _continues(row: _Cells, line: _Cells, columns: list[Rect], rules: Sequence[Rect]) -> bool:
    """Tell whether a printed line is the rest of the row above."""
    above, below = _bounds(row), _bounds(line)
    first = next(cell[0] for cell in line if cell)
    clash = any(
        old and new and is_amount(new[0].text) for old, new in zip(row[1:], line[1:], strict=True)
    )
    if clash or below.top - above.bottom > _ROW_GAP * first.size:
        return False
    if any(above.bottom - 3 < r.y < below.top + 3 and r.across(first.rect) > 0 for r in rules):
        return False
    if not line[0]:
        return not is_amount(first.text) or not any(row[1:])
    return bool(row[0]) and _label_wraps(row, first, columns[0])


def _label_wraps(row: _Cells, rest: Line, column: Rect) -> bool:
    label = row[0][-1]
    if label.text.endswith(":") or label.style.bold != rest.style.bold:
        return False
    filled = label.rect.right > column.right - 4 * label.size and len(label.text) > 30
    if any(row[1:]):
        return rest.text[0].islower() and not label.text[0].islower() and filled
    return rest.text[0].islower() or (filled and rest.rect.left >= label.rect.left)
