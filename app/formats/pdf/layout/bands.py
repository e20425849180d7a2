"""Find the series of level rules that have one length, and the text between them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout.gaps import cells_of
from app.formats.pdf.layout.grids import SNAP
from app.formats.pdf.lines import Line, merge
from app.formats.pdf.markers import is_caption

# These were fitted on tables printed by Chrome, LibreOffice, reportlab and Typst.
_MIN_WIDTH = 60  # points; a shorter rule is an underline or a fraction's
_SAME_HEIGHT = 0.6  # points between the pieces of one rule, up or down
_JOINT = 1.5  # points between them, across
# Times the type size.
_SAME_LINE = 0.35  # between the middles of pieces on one printed line
MAX_PADDING = 1.8  # from a rule to the text that it closes
_MAX_INDENT = 3  # of a paragraph; what starts further in is in a later column

Lines = list[list[Line]]  # each printed line's cells


class Series(NamedTuple):
    """Bands that follow one another between rules, each of which may hold a table's rows."""

    rect: Rect
    bands: list[Lines]
    above: list[Line]  # the text up to the next rule, or the page's end
    below: list[Line]
    opens_page: bool


class _Band(NamedTuple):
    top: float
    bottom: float
    pieces: list[Line]


def stacks(rules: Sequence[Rect]) -> list[list[Rect]]:
    """Group the rules that have the same ends, each group from the top, and the longest first."""
    found: dict[tuple[int, int], list[Rect]] = {}
    for rule in _whole(rules):
        left, right = round(rule.left / SNAP), round(rule.right / SNAP)
        near = ((left + a, right + b) for a in (0, -1, 1) for b in (0, -1, 1))
        found.setdefault(next((key for key in near if key in found), (left, right)), []).append(
            rule
        )
    return sorted(found.values(), key=lambda stack: -stack[0].width)


def _whole(rules: Sequence[Rect]) -> Iterator[Rect]:
    """Yield the long rules from the top, with those that are drawn cell by cell in one piece."""
    levels: list[list[Rect]] = []
    height = -_SAME_HEIGHT * 2
    for middle, rule in sorted([((rule.top + rule.bottom) / 2, rule) for rule in rules]):
        if not levels or middle - height > _SAME_HEIGHT:
            levels.append([])
            height = middle
        levels[-1].append(rule)
    for level in map(sorted, levels):
        left, top, right, bottom = level[0]
        for start, _, end, _ in level:
            if start > right + _JOINT:
                if right - left >= _MIN_WIDTH:
                    yield Rect(left, top, right, bottom)
                left = start
            right = end if end > right else right
        if right - left >= _MIN_WIDTH:
            yield Rect(left, top, right, bottom)


def find_series(stack: list[Rect], pieces: list[Line], *, may_go_on: bool) -> Iterator[Series]:
    """Yield each series of bands between a stack's rules.

    If a table ``may_go_on`` from the page before, its first band needs no rule above it.
    """
    ends, bands = stack[0], _bands(stack, pieces)
    first = next((n for n, band in enumerate(bands) if band.pieces), 0) if may_go_on else None
    lines = [
        _rows_in(band, ends, is_rest=n == first) if n or first == 0 else []
        for n, band in enumerate(bands[:-1])
    ]
    start = 0
    while start < len(lines):
        end = start + 1
        if lines[start]:
            while end < len(lines) and lines[end]:
                end += 1
            while end > start + 1 and start != first and not is_parted(lines[end - 1]):
                end -= 1
            rect = ends._replace(top=bands[start].top, bottom=bands[end - 1].bottom)
            above = bands[start - 1].pieces if start else []
            yield Series(
                rect, lines[start:end], above, bands[end].pieces, opens_page=start == first
            )
        start = end


def _bands(stack: list[Rect], pieces: list[Line]) -> list[_Band]:
    """Share out the text in line with the rules. The first and last bands reach the page's ends."""
    left, right = stack[0].left, stack[0].right
    heights = [rule.y for rule in stack]
    bands = [_Band(a, b, []) for a, b in pairwise([0, *heights, float("inf")])]
    for piece in pieces:
        start, top, end, bottom = piece.rect
        if start < right and left < end:
            bands[bisect_left(heights, (top + bottom) / 2)].pieces.append(piece)
    return bands


def _rows_in(band: _Band, ends: Rect, *, is_rest: bool) -> Lines:
    """Return a band's lines, unless they are the text between two tables, or a page's."""
    if not band.pieces:
        return []
    bounds, size = enclose([piece.rect for piece in band.pieces]), band.pieces[0].size
    padding = max(bounds.top - band.top if band.top else 0, band.bottom - bounds.bottom)
    juts = bounds.left < ends.left - SNAP or bounds.right > ends.right + SNAP
    if juts or padding > MAX_PADDING * size:
        return []
    lines = printed_lines(band.pieces)
    if any(len(line) <= 2 and is_caption(line[0].text) for line in lines):
        return []
    is_short = len(lines) == 1 and 2 * bounds.width < ends.width
    is_label = is_short and not lines[0][0].text.endswith((".", "。"))
    is_indented = bounds.left > ends.left + _MAX_INDENT * size
    return lines if is_label or is_indented or is_rest or is_parted(lines) else []


def is_parted(lines: Lines) -> bool:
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


def printed_lines(pieces: list[Line]) -> Lines:
    """Return the cells of each printed line. Cells centred beside others are on lines between."""
    groups: list[list[Line]] = []
    for piece in sorted(pieces, key=lambda piece: piece.rect.y):
        first = groups[-1][0] if groups else None
        if first and piece.rect.y - first.rect.y < _SAME_LINE * max(piece.size, first.size):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [cells_of(merge(group)) for group in groups]
