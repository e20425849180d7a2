"""Turn the printed lines of a table that has no walls into its header and rows."""

import re
from collections.abc import Sequence
from itertools import takewhile

from app.formats.pdf.elements import Table, TableCell, TableRow
from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout.aligned_headers import Header, header_rows
from app.formats.pdf.layout.cells import holds_data, ran_out_of_room
from app.formats.pdf.layout.doubts import misfit
from app.formats.pdf.layout.records import Cells, Record, gather_records
from app.formats.pdf.lines import Line
from app.formats.pdf.page import Page

# These were fitted on the financial statements and the paper in the corpus.
MAX_HEADER = 6  # printed lines
_RULE_REACH = 6  # points from a table's text to its outermost rules
_HEADER_GAP = 0.5  # of the type size: the widest gap between the lines of a header

_MEASURE = re.compile(r"\d+\.\d+ ?[^\W\d]+")  # "5.2 years"
_ENDS_PROSE = re.compile(r" [a-z]+ [a-z]{3,}\.$|。$")
_NOTE_MARK = re.compile(r"\(\d\)")  # among words; among amounts it is a small loss


def build_table(
    lines: Sequence[list[Line]],
    columns: Sequence[Rect],
    page: Page,
    level_rules: Sequence[Rect],
    depth: int | None = None,
) -> Table:
    """Make a table of each line's pieces. ``depth`` of the lines are its header, if it is known."""
    bounds = _bounds(lines)
    reach = bounds.top - _RULE_REACH, bounds.bottom + _RULE_REACH
    rules = [
        r for r in level_rules if reach[0] <= r.top <= reach[1] and r.near(bounds, _RULE_REACH)
    ]
    printed = [_into_columns(line, columns) for line in lines]
    if depth is None:
        depth = _header_depth(printed)
        depth = _first_row_depth(printed, rules) if depth == 1 and printed[0][0] else depth
    body = gather_records(printed[depth:], rules)
    head = header_rows(printed[:depth], columns, rules)
    rows = [_header_row(headers, page) for headers in head] + [_row(r, page) for r in body]
    order = min(line[0].runs[0].order for line in lines)
    doubt = misfit(rows[len(head) :], columns)
    return Table(page, bounds, tuple(rows), len(head), (), tuple(columns), order, doubt)


def _header_row(headers: list[Header], page: Page) -> TableRow:
    cells = [
        TableCell(h.lines, h.columns.start, h.rect, h.row_span, len(h.columns)) for h in headers
    ]
    return TableRow(cells, page, enclose(cell.rect for cell in cells))


def _row(record: Record, page: Page) -> TableRow:
    rect = _bounds(record.cells)
    cells = [
        TableCell(
            lines,
            n,
            lines[0].rect if len(lines) == 1 else _bounds([lines]) if lines else rect,
            1 if n else record.label_span,
        )
        for n, lines in enumerate(record.cells)
    ]
    return TableRow(cells, page, rect)


def _bounds(row: Sequence[list[Line]]) -> Rect:
    return enclose([piece.rect for cell in row for piece in cell])


def _into_columns(line: list[Line], columns: Sequence[Rect]) -> Cells:
    row: Cells = [[] for _ in columns]
    for cell in line:
        left, _, right, _ = cell.rect
        overlaps = [
            (right if right < end else end) - (left if left > start else start)
            for start, _, end, _ in columns
        ]
        row[0 if overlaps[0] > 0 and left < columns[0].x else overlaps.index(max(overlaps))].append(
            cell
        )
    return row


def _header_depth(printed: list[Cells]) -> int:
    """Count the printed lines of the header.

    Headers stack up over the amounts, and end on the first line that has a label.
    """
    has_amounts = any(holds_data(x) for line in printed for cell in line[1:] for x in cell)
    for n, line in enumerate(printed[: 2 * MAX_HEADER if has_amounts else MAX_HEADER]):
        values = [piece for cell in line[1:] for piece in cell]
        figures = [x for x in values if holds_data(x) or _MEASURE.fullmatch(x.text)]
        has_figures = bool(figures) and (
            len(figures) == len(values) or not all(_NOTE_MARK.fullmatch(x.text) for x in figures)
        )
        if not line[0] and any(_ENDS_PROSE.search(piece.text) for piece in values):
            return 0  # the rest of a row that a page's end has cut
        if has_figures or (line[0] and not values):
            return n
        if line[0]:
            while n + 2 < len(printed) and _header_wraps(printed[n], printed[n + 1]):
                n += 1
            return n + 1
    return 1


def _first_row_depth(printed: list[Cells], rules: Sequence[Rect]) -> int:
    """Count the printed lines of the first row, if its cells wrap and other rows follow."""
    if any(holds_data(piece) for line in printed[1:2] for cell in line[1:] for piece in cell):
        return 1
    first, *others = gather_records(printed[: 2 * MAX_HEADER], rules)
    for n, cell in enumerate(first.cells):
        room = max((piece.rect.width for line in printed for piece in line[n]), default=0)
        if len(cell) > 1 and not ran_out_of_room(cell[0], cell[1], room):
            return 1
    own = {id(piece) for cell in first.cells for piece in cell}
    is_own = (all(id(piece) in own for cell in line for piece in cell) for line in printed)
    return max(1, sum(takewhile(bool, is_own))) if others else 1


def _header_wraps(line: Cells, below: Cells) -> bool:
    pieces = [piece for cell in below for piece in cell]
    close = -_bounds(line).down(_bounds(below)) < _HEADER_GAP * pieces[0].size
    if not close or not any(below[1:]) or any(map(holds_data, pieces)):
        return False
    return not below[0] or all(piece.style.bold for piece in pieces)
