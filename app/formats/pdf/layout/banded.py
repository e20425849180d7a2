"""Read the tables that have level rules alone, such as the three lines of a paper's."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from app.formats.pdf.elements import Table
from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout.aligned import MAX_ROW_GAP
from app.formats.pdf.layout.aligned_rows import MAX_HEADER, build_table
from app.formats.pdf.layout.bands import (
    MAX_PADDING,
    Lines,
    Series,
    find_series,
    is_parted,
    printed_lines,
    stacks,
)
from app.formats.pdf.layout.cells import holds_data
from app.formats.pdf.layout.continued_tables import words
from app.formats.pdf.layout.gaps import CURRENCY
from app.formats.pdf.layout.grids import SNAP
from app.formats.pdf.layout.narrow_headings import shared_out
from app.formats.pdf.layout.recutting import recut
from app.formats.pdf.layout.strips import Edges, find_strips
from app.formats.pdf.lines import Line
from app.formats.pdf.markers import is_caption, is_marker
from app.formats.pdf.mending import ends_sentence
from app.formats.pdf.page import Page

# Times the type size. They were set on the corpus and on tables printed by four programs.
_ADJOINS = 0.8  # from an outer rule to a line beyond it that is still the table's
_MIN_PROSE = 18  # the width of the lines in a page's other column
_MAX_LABELS = 14  # the width of the narrowest column; if all are wider, they are prose

_MAX_STACKS = 20  # lengths of rule on a page; more are a drawing's, and each costs a pass


def find_banded(
    page: Page, pieces: list[Line], rules: Sequence[Rect], before: Table | None
) -> tuple[list[Table], list[Line]]:
    """Return the tables between level rules of one length, and the pieces outside them.

    ``before`` is the table that ends the page before, whose rest needs no rule above it.
    """
    if not rules:
        middle = _middle_part(page, pieces, before) if before and before.is_open else None
        return ([middle], []) if middle else ([], pieces)
    width = before.rect.width if before and before.strips else 0
    found = [s for s in stacks(rules) if len(s) > 1 or abs(s[0].width - width) < SNAP]
    signs = [piece.rect for piece in pieces if piece.text in CURRENCY] if found else []
    tables = []
    for stack in found[:_MAX_STACKS]:
        # A statement sets its currency signs apart, and rules its sums rather than its ends.
        if signs and any(map(enclose(stack).holds, signs)):
            continue
        for series in find_series(stack, pieces, may_go_on=abs(stack[0].width - width) < SNAP):
            table = _read(series, page, rules, before if series.opens_page else None)
            if table and not _has_cells_beside(table, pieces):
                tables.append(table)
                pieces = [piece for piece in pieces if not table.rect.holds(piece.rect)]
    return tables, pieces


def _middle_part(page: Page, pieces: list[Line], before: Table) -> Table | None:
    """Return a page with no rules as more of the table before it, if it keeps to its columns."""
    lines = recut(printed_lines(pieces), is_ruled=True)
    if not (lines and (columns := _inherited(before, before.rect, lines))):
        return None
    table = build_table(lines, columns, page, (), depth=0)
    rect = before.rect._replace(top=table.rect.top, bottom=table.rect.bottom)
    return replace(table, rect=rect, is_open=True)


def _has_cells_beside(table: Table, pieces: list[Line]) -> bool:
    """Tell whether the rules are under some columns only, of a wider table or of a form."""
    left, top, right, bottom = table.rect
    level = [p for p in pieces if top < (p.rect.top + p.rect.bottom) / 2 < bottom]
    beside = [piece for piece in level if not left <= piece.rect.x <= right]
    if not beside:
        return False
    if beside[0].rect.left < left and any(map(holds_data, table.rows[-1].cells[0].lines)):
        return True  # its labels are outside
    short = [piece for piece in beside if piece.rect.width < _MIN_PROSE * piece.size]
    return 2 * len(short) >= max(len(table.rows), len(beside) + 1)


def _read(series: Series, page: Page, rules: Sequence[Rect], before: Table | None) -> Table | None:
    """Make a table of a series of bands, and of the lines beyond that lack only an outer rule."""
    rect, bands = series.rect, series.bands
    ruled = [line for band in bands for line in band]
    lines, columns = _in_columns(ruled, rect, before)
    if len(columns) < 2:
        return None
    opening = "".join(lines[0][0].text.split())
    is_headless = before is not None and opening not in "".join(words(before.rows[0]))
    is_open = len(bands) == 1 and not is_headless
    above = _adjoining(series.above, rect, columns, upwards=True)[::-1]
    below = _adjoining(series.below, rect, columns, upwards=False, is_open=is_open)
    depth = 0 if is_headless else len(above) or _header_depth(bands, lines, columns)
    if above or below:
        lines, columns = _in_columns([*above, *ruled, *below], rect, before)
        if not (before or (is_open and not above)) and _is_statement(lines):
            return None
    if depth > 1:
        columns = find_strips([*_lowest(lines[:depth]), *lines[depth:]]) or columns
    if depth and (headings := _headings_apart(lines[depth - 1], lines[depth:])):
        lines[depth - 1] = headings
        columns = find_strips(lines)
    if not _is_table(lines, depth, columns, goes_on=before is not None):
        return None
    table = build_table(lines, columns, page, rules, depth)
    top = min(rect.top or table.rect.top, table.rect.top)
    bounds = Rect(rect.left, top, rect.right, max(rect.bottom, table.rect.bottom))
    return replace(table, rect=bounds, is_open=bool(below))


def _in_columns(lines: Lines, rect: Rect, before: Table | None) -> tuple[Lines, list[Rect]]:
    lines = recut(lines, is_ruled=True)
    return lines, (before and _inherited(before, rect, lines)) or find_strips(lines)


def _inherited(before: Table, rect: Rect, lines: Lines) -> list[Rect]:
    """Return the columns of the table's last part, if this part's text keeps within them."""
    shift = rect.left - before.rect.left
    strips = [s._replace(left=s.left + shift, right=s.right + shift) for s in before.strips]
    edges = Edges(strips)
    fits = all(edges.count_under(cell.rect) == 1 for line in lines for cell in line)
    return strips if fits else []


def _adjoining(
    pieces: list[Line], rect: Rect, columns: list[Rect], *, upwards: bool, is_open: bool = False
) -> Lines:
    """Return the lines just outside a table's rules that keep to its columns, from the nearest.

    A header may have no rule above it, and a page's end leaves none below the last rows.
    """
    edge = rect.top if upwards else rect.bottom
    gaps = [edge - p.rect.bottom if upwards else p.rect.top - edge for p in pieces]
    if not gaps or min(gaps) > (MAX_PADDING if is_open else _ADJOINS) * pieces[0].size:
        return []
    printed, edges, found = printed_lines(pieces), Edges(columns), []
    for line in reversed(printed) if upwards else printed:
        bounds = enclose([cell.rect for cell in line])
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
            found.pop()  # a note, or a short line of prose
    return found


def _header_depth(bands: list[Lines], lines: Lines, columns: list[Rect]) -> int:
    """Count the lines of the first band; and of the second, if it names what the first groups."""
    depth = len(bands[0])
    if len(bands) < 3:
        return depth
    if depth > MAX_HEADER:
        return 0
    second = lines[depth : depth + len(bands[1])]
    cells = [cell for line in second for cell in line]
    is_labelled = any(cell.rect.left < columns[0].right for cell in cells)
    has_groups = max(map(len, lines[:depth])) < len(columns) - is_labelled
    names = has_groups and max(map(len, second)) > 1 and not any(map(holds_data, cells))
    return depth + len(second) * names


def _lowest(header: Lines) -> Lines:
    """Return the headings that have none under them: a group's may stand between its columns."""
    return [
        [cell for cell in line if not any(cell.rect.across(x.rect) > 0 for x in chain(*header[n:]))]
        for n, line in enumerate(header, 1)
    ]


def _headings_apart(header: list[Line], body: Lines) -> list[Line]:
    """Return a header's line cut anew, if any of its pieces is the headings of several columns."""
    if len(header) >= max(map(len, body), default=0):
        return []
    strips = find_strips(body)
    headings = [part for piece in header for part in shared_out(piece, strips)]
    return headings if len(headings) > len(header) else []


def _is_statement(lines: Lines) -> bool:
    """Tell whether most of the values are amounts."""
    values = [cell for line in lines for cell in line[1:]]
    return 2 * sum(map(holds_data, values)) > len(values)


def _is_table(lines: Lines, depth: int, columns: list[Rect], *, goes_on: bool) -> bool:
    """Tell a header and rows from the columns of a page, a list, or a note between two rules."""
    body = lines[depth:]
    if not body or depth > 2 * MAX_HEADER or len(columns) < 2:
        return False
    if depth and not is_parted(lines[:depth]):
        return False
    edges = Edges(columns)
    alone = [line[0] for line in lines if len(line) == 1 and line[0].rect.left < columns[0].right]
    across = [line for line in alone if edges.count_under(line.rect) > 1]
    has_prose = any(line is lines[0][0] or ends_sentence(line.text) for line in across)
    if has_prose and (goes_on or _is_statement(body)):
        return False
    is_list = len(columns) == 2 and is_marker(lines[0][0].text)
    is_prose = depth > 2 and min(c.width for c in columns) > _MAX_LABELS * body[0][0].size
    return goes_on or not (is_list or is_prose)
