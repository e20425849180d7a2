"""Find the tables that are set out by white space alone, as financial statements are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout.cells import is_amount, is_data
from app.formats.pdf.lines import GUTTER, Line, make_line
from app.formats.pdf.markers import BULLET, is_caption, is_marker, label_of
from app.formats.pdf.page import Run

_CURRENCY = ("$", "€", "£", "¥", "￥")
_SUFFIX = re.compile(r"[)%]+|pts?")
_LEADER = re.compile(r"(?:\s?[.…·]){4,}\s*$")
_MAX_LABELS = 6  # lines in a row with nothing beside them
_CHARACTER_WIDTH = 0.5  # of the type size: the estimate for a digit, a sign or a letter
_AMOUNT_GAP = 0.45  # of the type size: the least gap between two amounts in different cells
_MAX_ROW_GAP = 2.6  # times the type size: a taller gap ends the table
_MAX_WRAP_GAP = 0.7  # of the type size: the tallest gap between the lines of one cell
_HEADING_SIZE = 1.12  # times the size of the lines around: anything larger is a heading
_MAX_HEADER_GAP = 1.2  # times the type size: the tallest gap under a line of the header
_MAX_HEADER_SIZE = 1.1  # times the size of the line below it


@dataclass(frozen=True, slots=True)
class AlignedTable:
    """Lines ``start`` to ``end`` of a column are a table."""

    start: int
    end: int
    cells: list[list[Line]]  # of each line
    columns: list[Rect]


def find_aligned(lines: Sequence[Line], rules: Sequence[Rect]) -> Iterator[AlignedTable]:
    cells = [cells_of(line) for line in lines]
    start = floor = 0
    while start < len(lines):
        if not _opens_table(cells[start]):
            start += 1
            continue
        end = _table_end(lines, cells, start)
        columns = _columns(cells[start:end])
        if not _is_table(cells[start:end], columns, rules):
            start += 1 if end - start < 30 else end - start
            continue
        while start > floor and _is_header_line(lines[start - 1], lines[start], columns):
            start -= 1
        yield AlignedTable(start, end, cells[start:end], columns)
        start = floor = end


def cells_of(line: Line) -> list[Line]:
    """Cut a line at its wide gaps. Signs stay with their amounts, and bullets with their text."""
    if len(line.runs) == 1 or line.style.mono:
        return [line]
    runs = [bare for run in line.runs for bare in _without_leader(run)] or list(line.runs)
    if not line.text.endswith(_CURRENCY):  # as it would if signs followed their amounts
        runs = [part for run in runs for part in _apart_from_next_sign(run)]
    groups = [[runs[0]]]
    for before, run in pairwise(runs):
        if _is_cell_break(before, run, line.size):
            groups.append([run])
        else:
            groups[-1].append(run)
    return [line] if len(groups) == 1 else [make_line(group) for group in groups]


def _without_leader(run: Run) -> Iterator[Run]:
    text = _LEADER.sub("", run.text) if run.text.endswith((".", "…", "·")) else run.text
    if text == run.text:
        yield run
    elif text:
        right = min(run.rect.right, run.rect.left + _CHARACTER_WIDTH * len(text) * run.style.size)
        yield run._replace(text=text, rect=run.rect._replace(right=right))


def _apart_from_next_sign(run: Run) -> tuple[Run, ...]:
    """Split a trailing currency sign from the amount before it.

    In narrow columns, the sign of one amount touches the amount before it.
    """
    amount, sign = run.text[:-1].rstrip(), run.text[-1]
    if sign not in _CURRENCY or not _ends_amount(amount):
        return (run,)
    edge = run.rect.right - _CHARACTER_WIDTH * run.style.size
    return (
        run._replace(text=amount, rect=run.rect._replace(right=edge)),
        run._replace(text=sign, rect=run.rect._replace(left=edge)),
    )


def _ends_amount(text: str) -> bool:
    return is_amount(text) or _SUFFIX.fullmatch(text) is not None


def _is_cell_break(before: Run, run: Run, size: float) -> bool:
    gap = (run.rect.left - before.rect.right) / size
    if before.text in _CURRENCY or _SUFFIX.fullmatch(run.text):
        return gap > 12
    if gap > GUTTER:
        return not (
            len(before.text) == 1 and not is_amount(before.text) and _is_bullet(before.text)
        )
    if run.text in _CURRENCY:
        return _ends_amount(before.text)
    return gap > _AMOUNT_GAP and is_amount(before.text) and is_amount(run.text)


def _is_bullet(text: str) -> bool:
    return bool(BULLET.match(text)) or "\ue000" <= text <= "\uf8ff"


def _opens_table(cells: list[Line]) -> bool:
    return len(cells) > 1 and not _is_numbered_text(cells)


def _is_numbered_text(cells: list[Line]) -> bool:
    return len(cells) == 2 and is_marker(cells[0].text) and not is_amount(cells[1].text)


def _table_end(lines: Sequence[Line], cells: list[list[Line]], start: int) -> int:
    """Follow the table down, through wrapped cells and the labels of groups of rows."""
    end, model = start + 1, cells[start]
    for n in range(start + 1, len(lines)):
        line, gap = lines[n], -lines[n].rect.down(lines[n - 1].rect)
        if gap > _MAX_ROW_GAP * line.size or n - end >= _MAX_LABELS or is_caption(line.text):
            break
        if len(cells[n]) == 1 and line.text.endswith((".", "。")) and not _is_wrapped(line, model):
            break
        if _opens_table(cells[n]) or (len(cells[n]) > 1 and _lines_up(cells[n], model)):
            if n > end and _starts_afresh(cells[n], cells[start:end]):
                break
            end, model = n + 1, max(cells[n], model, key=len)
        elif _crosses_columns(line, model) or _is_heading(
            line, [lines[end - 1], *lines[n + 1 : n + 2]]
        ):
            break
        elif n == end and gap < _MAX_WRAP_GAP * line.size and _is_wrapped(line, model):
            end = n + 1
    return end


def _is_heading(line: Line, neighbours: list[Line]) -> bool:
    """Tell whether a line is a heading, by a bold section number or by its size.

    Headers are often smaller than the rows, so a label is compared with both neighbours.
    """
    label = label_of(line.text) if line.style.bold else None
    is_division = label is not None and (len(label.number) > 1 or label.style[0].islower())
    return is_division or line.size > _HEADING_SIZE * max(other.size for other in neighbours)


def _lines_up(cells: list[Line], model: list[Line]) -> bool:
    second = cells[1].rect
    return not _crosses_columns(cells[1], model) and any(
        abs(c.rect.left - second.left) < 2 for c in model
    )


def _starts_afresh(row: list[Line], above: list[list[Line]]) -> bool:
    """Tell whether a row opens a second table, as bold headers after a row of amounts do."""
    amounts_above = any(is_data(cell.spans) for cell in above[-1][1:])
    return amounts_above and all(cell.style.bold and not is_data(cell.spans) for cell in row)


def _crosses_columns(line: Line, model: list[Line]) -> bool:
    """Tell whether a line runs from a row's first cell into another, as prose would."""
    crossed = [cell for cell in model if cell.rect.across(line.rect) > 0]
    from_left = line.rect.left < model[0].rect.right
    return from_left and any(cell is not model[0] for cell in crossed)


def _is_wrapped(line: Line, model: list[Line]) -> bool:
    return line.rect.left > model[0].rect.right or line.text[0].islower()


def _is_header_line(line: Line, below: Line, columns: list[Rect]) -> bool:
    """Tell whether a line stands just over the columns of amounts, as "Year ended 31 May" does."""
    close = (
        -line.rect.down(below.rect) < _MAX_HEADER_GAP * line.size
        and line.size < _MAX_HEADER_SIZE * below.size
    )
    return close and line.rect.left > columns[0].right and not is_caption(line.text)


def _columns(cells: list[list[Line]]) -> list[Rect]:
    """Return the strips that the cells occupy.

    Amounts are placed first, since headers span and stray.
    """
    full = [row for row in cells if len(row) > 1]
    models = sorted(full, key=len)[-6:]
    data = [row for row in full if any(is_data(cell.spans) for cell in row[1:])]
    firm = _strips(data, models) if len(data) > 1 else []
    others = [[c for c in row if all(c.rect.across(strip) <= 0 for strip in firm)] for row in full]
    return _without_slivers(sorted(firm + _strips(others, models)), full)


def _strips(rows: list[list[Line]], models: list[list[Line]]) -> list[Rect]:
    """Merge the cells that lie over one another, bar those that span two of a model row's."""
    strips: list[Rect] = []
    for rect in sorted(cell.rect for row in rows for cell in row):
        if any(sum(rect.across(other.rect) > 0 for other in model) > 1 for model in models):
            continue
        if strips and rect.left < strips[-1].right:
            strips[-1] = enclose((strips[-1], rect))
        else:
            strips.append(rect)
    return strips


def _without_slivers(strips: list[Rect], rows: list[list[Line]]) -> list[Rect]:
    """Merge neighbouring strips that never share a row, as a centred header and its amounts."""
    merged = strips[:1]
    for rect in strips[1:]:
        if any(_side_by_side(row, merged[-1], rect) for row in rows):
            merged.append(rect)
        else:
            merged[-1] = enclose((merged[-1], rect))
    return merged


def _side_by_side(row: list[Line], left: Rect, right: Rect) -> bool:
    return any(a.rect.across(left) > 0 and b.rect.across(right) > 0 for a, b in pairwise(row))


def _is_table(cells: list[list[Line]], columns: list[Rect], rules: Sequence[Rect]) -> bool:
    """Tell whether rows of cells line up as a table's do.

    Wide gaps also come from justification and formulas, but those do not line up.
    """
    full = [row for row in cells if len(row) > 1]
    if len(full) < 2 or len(columns) < 2:
        return False
    regular = sum(
        all(sum(cell.rect.across(column) > 0 for column in columns) == 1 for cell in row)
        for row in full
    )
    if regular < max(2, len(full) / 2) and not _has_amounts(full, 3):
        return False
    bounds = enclose(cell.rect for row in cells for cell in row)
    ruled = any(rule.width > bounds.width / 2 and rule.near(bounds, 8) for rule in rules)
    return _has_amounts(full, 2) or (_edges_agree(full) and (len(full) > 2 or ruled))


def _has_amounts(rows: list[list[Line]], least: int) -> bool:
    return sum(is_amount(cell.text) for row in rows for cell in row[1:]) >= least


def _edges_agree(rows: list[list[Line]]) -> bool:
    def agree(a: Rect, b: Rect) -> bool:
        return min(abs(a.left - b.left), abs(a.x - b.x), abs(a.right - b.right)) < 3

    pairs = list(pairwise(rows))
    agreeing = sum(any(agree(a[1].rect, cell.rect) for cell in b[1:]) for a, b in pairs)
    return 2 * agreeing >= len(pairs) or min(map(len, rows)) == max(map(len, rows)) > 2
