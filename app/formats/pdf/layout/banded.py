"""Find the tables that have level rules alone, such as the three lines of a paper's."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from app.formats.pdf.elements import Table
from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout.aligned import MAX_ROW_GAP
from app.formats.pdf.layout.aligned_rows import MAX_HEADER, build_table
from app.formats.pdf.layout.cells import holds_data, is_amount
from app.formats.pdf.layout.continued_tables import words
from app.formats.pdf.layout.gaps import CURRENCY, cells_of, recut, shared_out
from app.formats.pdf.layout.grids import SNAP
from app.formats.pdf.layout.strips import Edges, find_strips
from app.formats.pdf.lines import Line, merge
from app.formats.pdf.markers import is_caption, is_marker
from app.formats.pdf.mending import ends_sentence
from app.formats.pdf.page import Page

# These were fitted on tables printed by four programs, and checked on the corpus.
_MIN_WIDTH = 60  # points; a shorter rule is an underline or a fraction's
_SAME_HEIGHT = 0.6  # points between the pieces of one rule, up or down
_JOINT = 1.5  # points between them, across
# Times the type size.
_SAME_LINE = 0.35  # between the middles of pieces on one printed line
_MAX_PADDING = 1.8  # from a rule to the text that it closes
_ADJOINS = 0.8  # from an outer rule to a line beyond it that is still the table's
_MAX_INDENT = 3  # of a paragraph; what starts further in is in a later column
_MIN_PROSE = 18  # the width of the lines in a page's other column
_MAX_LABELS = 14  # the width of the narrowest column; if all are wider, they are prose
_MIN_REGULAR = 0.7  # of a body's lines, which keep within its columns

_Lines = list[list[Line]]  # each printed line's cells


class _Band(NamedTuple):
    """What lies between two rules."""

    top: float
    bottom: float
    pieces: list[Line]


def find_banded(
    page: Page, pieces: list[Line], rules: Sequence[Rect], before: Table | None
) -> tuple[list[Table], list[Line]]:
    """Return the tables between level rules of one length, and the pieces outside them.

    ``before`` is the table that ends the page before, whose rest needs no rule above it.
    """
    if before and before.is_open and not rules and (middle := _middle_part(page, pieces, before)):
        return [middle], []
    tables = []
    for stack in _stacks(rules):
        left, right = stack[0].left, stack[0].right
        is_alike = before and before.strips and abs(before.rect.width - (right - left)) < SNAP
        if len(stack) < 2 and not is_alike:
            continue
        bands = _bands(stack, pieces, page)
        for table in _tables(
            bands, Rect(left, 0, right, 0), page, rules, before if is_alike else None
        ):
            if not _has_cells_beside(table, pieces):
                tables.append(table)
                pieces = [piece for piece in pieces if not table.rect.holds(piece.rect)]
    return tables, pieces


def _middle_part(page: Page, pieces: list[Line], before: Table) -> Table | None:
    """Return a page with no rules as more of the table before it, if it keeps to its columns."""
    lines = recut(_printed(pieces), is_ruled=True)
    if not (lines and (columns := _inherited(before, before.rect, lines))):
        return None
    table = build_table(lines, columns, page, (), depth=0)
    rect = before.rect._replace(top=table.rect.top, bottom=table.rect.bottom)
    return replace(table, rect=rect, is_open=True)


def _has_cells_beside(table: Table, pieces: list[Line]) -> bool:
    """Tell whether the rules are under some columns only, of a wider table or of a form."""
    rect = table.rect
    beside = [p for p in pieces if rect.top < p.rect.y < rect.bottom and not rect.holds(p.rect)]
    labels = [row.cells[0] for row in table.rows[table.header_rows :] if row.cells[0].lines]
    if (
        beside
        and all(is_amount(label.text) for label in labels)
        and beside[0].rect.left < rect.left
    ):
        return True
    short = [piece for piece in beside if piece.rect.width < _MIN_PROSE * piece.size]
    return 2 * len(short) >= max(len(table.rows), len(beside) + 1)


def _stacks(rules: Sequence[Rect]) -> list[list[Rect]]:
    """Group the rules that have the same ends, each group from the top, and the longest first."""
    stacks: dict[tuple[int, int], list[Rect]] = {}
    for rule in _whole(rules):
        if rule.width >= _MIN_WIDTH:
            left, right = round(rule.left / SNAP), round(rule.right / SNAP)
            near = ((left + a, right + b) for a in (0, -1, 1) for b in (0, -1, 1))
            key = next((key for key in near if key in stacks), (left, right))
            stacks.setdefault(key, []).append(rule)
    return sorted(stacks.values(), key=lambda stack: -stack[0].width)


def _whole(rules: Sequence[Rect]) -> Iterator[Rect]:
    """Yield the rules from the top, with those that are drawn cell by cell in one piece."""
    levels: list[list[Rect]] = []
    for rule in sorted(rules, key=lambda rule: rule.top + rule.bottom):
        if not levels or rule.y - levels[-1][0].y > _SAME_HEIGHT:
            levels.append([])
        levels[-1].append(rule)
    for level in levels:
        level.sort()
        left, top, right, bottom = level[0]
        for rule in level:
            if rule.left > right + _JOINT:
                yield Rect(left, top, right, bottom)
                left = rule.left
            right = max(right, rule.right)
        yield Rect(left, top, right, bottom)


def _bands(stack: list[Rect], pieces: list[Line], page: Page) -> list[_Band]:
    """Share out the text in line with the rules. The first and last bands reach the page's ends."""
    left, right = stack[0].left, stack[0].right
    heights = [rule.y for rule in stack]
    bands = [_Band(a, b, []) for a, b in pairwise([0, *heights, page.frame.height])]
    for piece in pieces:
        if piece.rect.left < right and left < piece.rect.right:
            bands[bisect_left(heights, piece.rect.y)].pieces.append(piece)
    return bands


def _tables(
    bands: list[_Band], ends: Rect, page: Page, rules: Sequence[Rect], before: Table | None
) -> Iterator[Table]:
    """Yield a table for each series of bands that hold rows."""
    last = len(bands) - 1
    first = next((n for n, band in enumerate(bands) if band.pieces), 0) if before else None
    lines = [
        _rows_in(band, ends, is_rest=n == first) if 0 < n < last or n == first == 0 else []
        for n, band in enumerate(bands)
    ]
    start = 0
    while start < last:
        if not lines[start]:
            start += 1
            continue
        end = start + 1
        while end < last and (lines[end] or _is_double_rule(bands[end])):
            end += 1
        is_first = start == first
        while end > start + 1 and not is_first and not _is_parted(lines[end - 1]):
            end -= 1
        while (
            start < end - 1
            and not is_first
            and len(lines[start]) > 1
            and not _is_parted(lines[start])
        ):
            start += 1
        body = [own for own in lines[start:end] if own]
        outside = bands[start - 1] if start else None, bands[end]
        rect = ends._replace(top=bands[start].top, bottom=bands[end - 1].bottom)
        if table := _read(body, outside, rect, page, rules, before if is_first else None):
            yield table
        start = end


def _is_double_rule(band: _Band) -> bool:
    return not band.pieces and band.bottom - band.top < 2 * SNAP


def _is_parted(lines: _Lines) -> bool:
    """Tell whether some of the text stands to the right of some other."""
    if any(len(line) > 1 for line in lines):
        return True
    rects = sorted(run.rect for line in lines for run in line[0].runs)
    reach = rects[0].right if rects else 0
    for rect in rects:
        if rect.left > reach + SNAP:
            return True
        reach = max(reach, rect.right)
    return False


def _rows_in(band: _Band, ends: Rect, *, is_rest: bool) -> _Lines:
    """Return a band's lines, unless they are the text between two tables, or a page's."""
    if not band.pieces:
        return []
    bounds, size = enclose([piece.rect for piece in band.pieces]), band.pieces[0].size
    if bounds.left < ends.left - SNAP or bounds.right > ends.right + SNAP:
        return []
    if (
        max(bounds.top - (band.top or bounds.top), band.bottom - bounds.bottom)
        > _MAX_PADDING * size
    ):
        return []
    lines = _printed(band.pieces)
    if any(len(line) < 3 and is_caption(line[0].text) for line in lines):
        return []
    is_label = (
        len(lines) == 1 and 2 * bounds.width < ends.width and lines[0][0].text[-1] not in ".。"
    )
    is_indented = bounds.left > ends.left + _MAX_INDENT * size
    return lines if is_label or is_indented or is_rest or _is_parted(lines) else []


def _printed(pieces: list[Line]) -> _Lines:
    """Return the cells of each printed line. Cells centred beside others are on lines between."""
    groups: list[list[Line]] = []
    for piece in sorted(pieces, key=lambda piece: piece.rect.y):
        first = groups[-1][0] if groups else None
        if first and piece.rect.y - first.rect.y < _SAME_LINE * max(piece.size, first.size):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [cells_of(merge(group)) for group in groups]


def _read(
    bands: list[_Lines],
    outside: tuple[_Band | None, _Band],
    rect: Rect,
    page: Page,
    rules: Sequence[Rect],
    before: Table | None,
) -> Table | None:
    """Make a table of some bands, and of the lines outside them that lack only an outer rule."""
    lines = recut([line for band in bands for line in band], is_ruled=True)
    columns = find_strips(lines)
    if before and (inherited := _inherited(before, rect, lines)):
        columns = inherited
    if len(columns) < 2 or (_has_signs(lines) and _is_statement(lines)):
        return None
    is_headless = before and _squeezed(lines[0][0]) not in "".join(words(before.rows[0]))
    is_open = len(bands) == 1 and not is_headless
    above = _adjoining(outside[0], rect, columns, upwards=True)[::-1] if outside[0] else []
    below = _adjoining(outside[1], rect, columns, upwards=False, is_open=is_open)
    depth = len(above) or len(bands[0])
    if is_headless or (depth > MAX_HEADER and len(bands) > 2):
        depth = 0
    elif (
        len(bands) > 2
        and not above
        and _is_subheader(lines[depth : depth + len(bands[1])], lines[:depth], columns)
    ):
        depth += len(bands[1])
    if above or below:
        lines = recut([*above, *(line for band in bands for line in band), *below], is_ruled=True)
        columns = (before and _inherited(before, rect, lines)) or find_strips(lines)
        if not before and (above or len(bands) > 1) and _is_statement(lines):
            return None
    if depth and len(strips := find_strips(lines[depth:])) > len(lines[depth - 1]):
        headings = [part for piece in lines[depth - 1] for part in shared_out(piece, strips)]
        if len(headings) > len(lines[depth - 1]):
            lines[depth - 1] = headings
            columns = find_strips(lines)
    if not _is_table(lines, depth, columns, goes_on=before is not None):
        return None
    table = build_table(lines, columns, page, rules, depth)
    top = min(rect.top, table.rect.top) if outside[0] else table.rect.top
    bounds = Rect(rect.left, top, rect.right, max(rect.bottom, table.rect.bottom))
    return replace(table, rect=bounds, is_open=bool(below))


def _squeezed(line: Line) -> str:
    return "".join(line.text.split())


def _inherited(before: Table, rect: Rect, lines: _Lines) -> list[Rect]:
    """Return the columns of the table's last part, if this part's text keeps within them."""
    shift = rect.left - before.rect.left
    strips = [s._replace(left=s.left + shift, right=s.right + shift) for s in before.strips]
    edges = Edges(strips)
    fits = all(edges.count_under(cell.rect) == 1 for line in lines for cell in line)
    return strips if fits else []


def _adjoining(
    band: _Band, rect: Rect, columns: list[Rect], *, upwards: bool, is_open: bool = False
) -> _Lines:
    """Return the lines just outside a table's rules that keep to its columns, from the nearest.

    A header may have no rule above it, and a page's end leaves none below the last rows.
    """
    edge, edges, found = rect.top if upwards else rect.bottom, Edges(columns), []
    nearest = min((-piece.rect.down(rect) for piece in band.pieces), default=None)
    if nearest is None or nearest > (_MAX_PADDING if is_open else _ADJOINS) * band.pieces[0].size:
        return []
    printed = _printed(band.pieces)
    for line in reversed(printed) if upwards else printed:
        bounds = enclose(cell.rect for cell in line)
        gap = edge - bounds.bottom if upwards else bounds.top - edge
        is_inside = rect.left - SNAP < bounds.left and bounds.right < rect.right + SNAP
        is_prose = any(edges.count_under(run.rect) > 1 for run in line[0].runs)
        reach = MAX_ROW_GAP if is_open else _ADJOINS
        if gap > reach * line[0].size or not is_inside or is_prose or is_caption(line[0].text):
            break
        found.append(line)
        edge = bounds.top if upwards else bounds.bottom
    if upwards or len(found) < len(printed) or not any(len(line) > 1 for line in found):
        while found and len(found[-1]) < 2 and found[-1][0].rect.left < columns[0].right:
            found.pop()
    return found


def _is_subheader(lines: _Lines, header: _Lines, columns: list[Rect]) -> bool:
    """Tell whether the second band names the columns that the first only groups."""
    cells = [cell for line in lines for cell in line]
    is_labelled = any(cell.rect.left < columns[0].right for cell in cells)
    named = max(map(len, header))
    return (
        not any(map(holds_data, cells))
        and named < len(columns) - 1 + (not is_labelled)
        and max(map(len, lines)) > 1
    )


def _has_signs(lines: _Lines) -> bool:
    """Tell whether currency signs stand apart from their amounts, as in a financial statement."""
    return any(cell.runs[0].text in CURRENCY for line in lines for cell in line)


def _is_statement(lines: _Lines) -> bool:
    """Tell whether most values are amounts. A statement rules its sums, and not its ends."""
    values = [cell for line in lines for cell in line[1:]]
    return 2 * sum(map(holds_data, values)) > len(values)


def _is_table(lines: _Lines, depth: int, columns: list[Rect], *, goes_on: bool) -> bool:
    """Tell a header and rows from the columns of a page, a list, or a note between two rules."""
    body = lines[depth:]
    if not body or depth > 2 * MAX_HEADER or len(columns) < 2:
        return False
    if depth and not _is_parted(lines[:depth]):
        return False
    edges = Edges(columns)
    across = [line[0] for line in lines if len(line) == 1 and line[0].rect.left < columns[0].right]
    prose = [line for line in across if edges.count_under(line.rect) > 1]
    if (
        prose
        and (prose[0] is lines[0][0] or any(ends_sentence(x.text) for x in prose))
        and (goes_on or _is_statement(body))
    ):
        return False
    regular = sum(all(edges.count_under(cell.rect) <= 1 for cell in line) for line in body)
    size = median(line[0].size for line in body)
    is_list = len(columns) == 2 and is_marker(lines[0][0].text)
    is_prose = min(column.width for column in columns) > _MAX_LABELS * size and depth > 2
    return regular >= _MIN_REGULAR * len(body) and (goes_on or not (is_list or is_prose))
