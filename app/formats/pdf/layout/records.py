"""Gather the printed lines of a table into rows, where no rule says which belong together."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from app.document.headings import display_width
from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout.cells import is_amount, ran_out_of_room
from app.formats.pdf.lines import Line
from app.formats.pdf.markers import is_item
from app.formats.pdf.mending import is_cjk

# Fractions of the type size, fitted on the corpus and on tables printed by four programs.
_ROW_GAP = 0.7  # the widest gap between the lines of a cell, unless more shows that they are one
_OFF_LEVEL = 0.3  # between the middles of two lines that do not stand level
_TIGHTER = 0.15  # by which the lines of a cell are closer than rows are, if that is to show
_LABEL_SLACK = 4  # that a label which wraps may leave empty

_OVERHANG = 2  # points by which an underline may be longer than its text
_MIN_LABEL = 30  # letters, in a line of a label that wraps before a capital
_MIN_WRAPPED = 10  # letters, in a line of any other cell that does

Cells = list[list[Line]]  # the pieces of text in each column


@dataclass(slots=True)
class Record:
    """A row, as it is being gathered."""

    cells: Cells
    top: float
    bottom: float
    foot: float = 0  # of the cell that ends first
    label_span: int = 1  # the rows that its first cell names

    def add(self, other: "Record") -> None:
        for own, more in zip(self.cells, other.cells, strict=True):
            own += more
        self.top, self.bottom = min(self.top, other.top), max(self.bottom, other.bottom)


class _Piece(NamedTuple):
    """What one printed line has in one column."""

    order: int  # of drawing
    column: int
    lines: list[Line]  # side by side
    line: Line  # the widest of them
    amounts: frozenset[int]  # the columns in which its printed line has one


class _Rules:
    """The level rules of a table, by height."""

    def __init__(self, rules: Sequence[Rect]) -> None:
        self._rules = sorted(rules, key=lambda rule: rule.y)
        self._heights = [rule.y for rule in self._rules]

    def between(self, upper: float, lower: float, text: Rect) -> list[Rect]:
        """Return the rules between two heights that run over or under ``text``."""
        found = slice(bisect_right(self._heights, upper), bisect_right(self._heights, lower))
        return [rule for rule in self._rules[found] if rule.across(text) > 0]

    def part(self, upper: Rect, lower: Rect) -> bool:
        """Tell whether a rule runs between two lines, and is more than the first's underline."""
        return any(
            rule.across(upper) < rule.width - _OVERHANG or rule.top > upper.bottom
            for rule in self.between(upper.y, lower.y, lower)
        )


def gather_records(printed: Sequence[Cells], level_rules: Sequence[Rect]) -> list[Record]:
    """Return the rows that a table's body makes.

    Most programs draw a table cell by cell, so the order of drawing shows which lines are one
    cell. The rest is told from where the lines stand, and from their words.
    """
    if not printed:
        return []
    rules, pieces = _Rules(level_rules), _in_drawn_order(printed)
    cells = list(_drawn_cells(pieces, rules))
    by_cell = len(cells) < len(pieces)
    records = _level_with_each_other(cells, len(printed[0]))
    bands = list(_bands(records, rules))
    records = [
        record
        for band in bands
        for record in _round_labels(band, by_cell=by_cell, is_ruled_off=len(bands) > 1)
    ]
    return _with_wrapped_lines(records, rules, by_cell=by_cell)


def _in_drawn_order(printed: Sequence[Cells]) -> list[_Piece]:
    pieces = []
    for row in printed:
        amounts = frozenset(n for n, cell in enumerate(row) if cell and is_amount(cell[0].text))
        pieces += [
            _Piece(
                cell[0].runs[0].order,
                n,
                cell,
                cell[0] if len(cell) == 1 else _widest(cell),
                amounts,
            )
            for n, cell in enumerate(row)
            if cell
        ]
    return sorted(pieces, key=lambda piece: piece.order)


def _widest(lines: list[Line]) -> Line:
    return max(lines, key=lambda line: line.rect.width)


def _drawn_cells(pieces: list[_Piece], rules: _Rules) -> Iterator[list[_Piece]]:
    """Group the lines that the order of drawing shows to be one cell."""
    sweeps: list[list[_Piece]] = []  # each goes from left to right
    for piece in pieces:
        if sweeps and piece.column >= sweeps[-1][-1].column:
            sweeps[-1].append(piece)
        else:
            sweeps.append([piece])
    for sweep in sweeps:
        for _, group in groupby(sweep, key=lambda piece: piece.column):
            stack = list(group)
            cell = stack[:1]
            for upper, lower in pairwise(stack):
                # One sweep may be a whole table that is drawn column by column.
                is_row = len(sweeps) > 1 or len({len(p.amounts) for p in sweep}) > 1
                if not (is_row and _is_one_cell(upper, lower, stack, sweep, rules)):
                    yield cell
                    cell = []
                cell.append(lower)
            yield cell


def _is_one_cell(
    upper: _Piece, lower: _Piece, stack: list[_Piece], sweep: list[_Piece], rules: _Rules
) -> bool:
    """Tell whether two lines are one cell, as the pen's going back up beside them shows."""
    a, b, slack = upper.line.rect, lower.line.rect, _OFF_LEVEL * lower.line.size
    if b.y < a.y + slack or upper.amounts & lower.amounts or rules.part(a, b):
        return False
    left = [p.line.rect.y for p in sweep if p.column < upper.column]
    right = [p.line.rect.y for p in sweep if p.column > upper.column]
    if (left and max(left) > a.y + slack) or (right and min(right) < b.y - slack):
        return True
    beside = left + right
    middle = (stack[0].line.rect.y + stack[-1].line.rect.y) / 2
    is_centred = bool(beside) and abs((min(beside) + max(beside)) / 2 - middle) < slack
    return is_centred and not _names_a_group(upper.line, lower.line)


def _names_a_group(label: Line, below: Line) -> bool:
    return label.text.endswith((":", "：")) or label.style.bold != below.style.bold


def _level_with_each_other(cells: list[list[_Piece]], width: int) -> list[Record]:
    """Make a row of the cells that stand side by side."""
    records: list[Record] = []
    for cell in sorted(cells, key=lambda cell: cell[-1].line.rect.bottom):
        column, first, last = cell[0].column, cell[0].line, cell[-1].line
        top = first.rect.top + _OFF_LEVEL * first.size
        start = bisect_right(records, top, key=lambda record: record.foot)
        record = next((r for r in records[start:] if not r.cells[column]), None)
        if record is None:
            record = Record([[] for _ in range(width)], first.rect.top, 0, last.rect.bottom)
            records.append(record)
        record.cells[column] = [line for piece in cell for line in piece.lines]
        record.top, record.bottom = min(record.top, first.rect.top), last.rect.bottom
    return records


def _bands(records: list[Record], rules: _Rules) -> Iterator[list[Record]]:
    """Cut the rows at each rule through the column of labels."""
    labels = [line.rect for record in records for line in record.cells[0]]
    start = 0
    if labels:
        column = enclose(labels)
        for n, (a, b) in enumerate(pairwise(records), 1):
            if rules.between((a.top + a.bottom) / 2, (b.top + b.bottom) / 2, column):
                yield records[start:n]
                start = n
    yield records[start:]


def _round_labels(band: list[Record], *, by_cell: bool, is_ruled_off: bool) -> list[Record]:
    """Give each label the lines that it is centred on, or ends, if that shares out all of them.

    They are one row if they were drawn line by line and can be one, or else rows under one label.
    """
    labels = [record.cells[0] for record in band if record.cells[0]]
    if len(labels) == len(band) and all(any(record.cells[1:]) for record in band):
        return band
    values = [_record([[], *r.cells[1:]]) for r in band if any(r.cells[1:])]
    groups = _shared_out(labels, values, centred=True)
    if not (groups and _shows_centring(labels, groups, is_ruled_off=is_ruled_off)):
        groups = [] if by_cell else _shared_out(labels, values, centred=False)
        is_low = groups and _opens_a_row(groups, is_ruled_off=is_ruled_off)
        if not (is_low and all(map(_can_be_one, groups))):
            return band
    records = []
    for label, group in zip(labels, groups, strict=True):
        first, *others = group
        if not by_cell and label[0].runs[0].order > _first_drawn(first) and _can_be_one(group):
            while others:
                first.add(others.pop(0))
        first.cells[0], first.label_span = label, 1 + len(others)
        records += [first, *others]
    return records


def _can_be_one(group: list[Record]) -> bool:
    return not any(_clash(a, b) for a, b in pairwise(group))


def _record(cells: Cells) -> Record:
    bounds = enclose(line.rect for cell in cells for line in cell)
    return Record(cells, bounds.top, bounds.bottom)


def _first_drawn(record: Record) -> int:
    return min(line.runs[0].order for cell in record.cells[1:] for line in cell)


def _shared_out(labels: Cells, values: list[Record], *, centred: bool) -> list[list[Record]]:
    groups, start = [], 0
    for label in labels:
        if start == len(values):
            return []
        foot = label[-1].rect.bottom + centred * (label[0].rect.top - values[start].top)
        slack = 2 * _OFF_LEVEL * label[0].size
        end = bisect_right(values, foot + slack, start, key=lambda record: record.bottom)
        if end == start or values[end - 1].bottom < foot - slack:
            return []
        groups.append(values[start:end])
        start = end
    return groups if start == len(values) else []


def _shows_centring(labels: Cells, groups: list[list[Record]], *, is_ruled_off: bool) -> bool:
    """Tell centred labels from those at the top of their rows, which may fall alike by chance."""
    return _opens_a_row(groups, is_ruled_off=is_ruled_off) or any(
        len(group) % 2 == 0 or (len(group) > 1 and label[0].runs[0].order < _first_drawn(group[0]))
        for label, group in zip(labels, groups, strict=True)
    )


def _opens_a_row(groups: list[list[Record]], *, is_ruled_off: bool) -> bool:
    """Tell whether the lines above the first label are its own, and not the rest of a cut row."""
    first, *others = groups
    if len(first) < 2 or not others:
        return len(first) > 1 and is_ruled_off
    closer = (others[0][0].top - first[-1].bottom) - (first[1].top - first[0].bottom)
    return closer > _TIGHTER * _last(first[0]).size or any(len(group) > 1 for group in others)


def _clash(upper: Record, lower: Record) -> bool:
    """Tell whether an amount stands under something, which makes it another row's."""
    return any(
        old and new and is_amount(new[0].text)
        for old, new in zip(upper.cells[1:], lower.cells[1:], strict=True)
    )


def _with_wrapped_lines(records: list[Record], rules: _Rules, *, by_cell: bool) -> list[Record]:
    """Add to each row the lines under it that are more of its cells."""
    columns = [
        enclose([line.rect for cell in column for line in cell] or [Rect(0, 0, 0, 0)])
        for column in zip(*(record.cells for record in records), strict=True)
    ]
    sure = (
        b.top - a.bottom
        for a, b in pairwise(records)
        if (b.cells[0] and _clash(a, b)) or all(b.cells)
    )
    row_gap = min(sure, default=0.0)
    whole, spanned = records[:1], records[0].label_span - 1
    for record in records[1:]:
        row = whole[-1]
        if not spanned and _goes_on(row, record, columns, rules, row_gap, by_cell=by_cell):
            row.add(record)
            row.label_span = record.label_span
        else:
            whole.append(record)
        spanned = max(spanned, record.label_span) - 1
    return whole


def _goes_on(
    row: Record,
    more: Record,
    columns: list[Rect],
    rules: _Rules,
    row_gap: float,
    *,
    by_cell: bool,
) -> bool:
    column, first = next((n, cell[0]) for n, cell in enumerate(more.cells) if cell)
    gap, size = more.top - row.bottom, first.size
    if _clash(row, more) or rules.part(_last(row).rect, first.rect):
        return False
    is_tight = gap < row_gap - _TIGHTER * size
    is_close = is_tight or gap <= _ROW_GAP * size
    if more.cells[0]:
        is_next = is_close and bool(row.cells[0])
        return is_next and _label_wraps(row, more, columns[0], is_tight=is_tight)
    if not any(row.cells[1:]) or is_amount(first.text):
        return is_close and not any(row.cells[1:])
    stacked = [
        _wraps(old[-1], new[0], strip)
        for old, new, strip in zip(row.cells, more.cells, columns, strict=True)
        if old and new
    ]
    if not is_close:
        return False
    if by_cell and not is_tight:
        return len(stacked) < 2 and (all(stacked) or not any(row.cells[column + 1 :]))
    return is_tight or len(stacked) < 2 or any(stacked)


def _last(record: Record) -> Line:
    return max((cell[-1] for cell in record.cells if cell), key=lambda line: line.rect[::-1])


def _wraps(line: Line, rest: Line, column: Rect) -> bool:
    if rest.text[0].islower() and not line.text[0].islower():
        return True
    return display_width(line.text) >= _MIN_WRAPPED and ran_out_of_room(line, rest, column.width)


def _label_wraps(row: Record, more: Record, column: Rect, *, is_tight: bool) -> bool:
    """Tell whether the label of ``more`` is the rest of that of the row above."""
    label, rest = row.cells[0][-1], more.cells[0][0]
    if _names_a_group(label, rest):
        return False
    width, has_no_room = display_width(label.text), ran_out_of_room(label, rest, column.width)
    is_full = width > _MIN_LABEL and label.rect.right > column.right - _LABEL_SLACK * label.size
    if any(row.cells[1:]):
        is_sparser = sum(map(bool, more.cells)) < sum(map(bool, row.cells))
        if rest.text[0].islower() and not row.cells[0][0].text.islower():
            is_long = width > _MIN_LABEL and not rest.text.endswith(":")
            return is_full or (is_sparser and (has_no_room or is_long))
        return is_tight and is_sparser and has_no_room
    if is_cjk(label.text[-1]):
        return has_no_room and width >= _MIN_WRAPPED and not is_item(rest.text)
    if rest.text[0].islower() or (is_full and rest.rect.left >= label.rect.left):
        return True
    return is_tight and has_no_room and label.text[-1].islower()
