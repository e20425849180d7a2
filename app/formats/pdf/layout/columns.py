"""Put the parts of a page in reading order, column by column."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from math import inf
from operator import attrgetter
from typing import NamedTuple

from app.document.headings import display_width
from app.formats.pdf.elements import Figure, Table
from app.formats.pdf.geometry import enclose
from app.formats.pdf.layout.cells import is_data
from app.formats.pdf.lines import Line

Part = Line | Table | Figure

# Fitted on the corpus of 12 PDFs.
_CANDIDATES = 8  # left edges tried as the start of a column
_HANGING_CANDIDATES = 3  # of those, tried again with what hangs to their left
_MAX_DEPTH = 12
_MIN_PARTS = 4  # in two columns together
_HEADER_DEPTH = 10  # times the type size: about eight lines
_HEADER_GAP = 4  # times the type size: from a table's header to its first amounts
_SHALLOW_DEPTH = 2.6  # times the height of a line: under three lines
_MIN_PROSE = 0.6  # the share of a column's lines that must be prose
_MIN_WIDTH_RATIO = 0.6  # of the narrower column of prose to the wider
_MIN_LINES, _LONG_COLUMN = 3, 12  # phrases in a column; one will do beside a long column
# Points.
_NARROWEST, _WIDE_APART = 60, 200  # from one column's start to the next
_MAX_HANG = 30  # of a bullet or a number
_SLACK, _MIN_GUTTER = 2, 3  # between edges that count as one; and before a column's start
# The widths of lines, in Latin letters.
_PHRASE, _LONG_PHRASE, _PROSE, _LONG_PROSE = 8, 14, 24, 40
_SAMPLE = 60  # enough to tell words from figures


class _Split(NamedTuple):
    left: list[Part]
    right: list[Part]


def reading_order(parts: Sequence[Part], depth: int = 0) -> list[list[Part]]:
    """Return an area's columns in order, with what spans them as columns of their own."""
    splits = [split for x in _column_starts(parts) for split in _splits_at(parts, x)]
    if not splits or depth > _MAX_DEPTH:
        return [list(parts)] if parts else []
    best = max(splits, key=lambda split: len(split.left) + len(split.right))
    taken = {id(part) for side in best for part in side}
    middle = enclose(part.rect for side in best for part in side).y
    above = [part for part in parts if id(part) not in taken and part.rect.y < middle]
    below = [part for part in parts if id(part) not in taken and part.rect.y >= middle]
    return [column for area in (above, *best, below) for column in reading_order(area, depth + 1)]


def _column_starts(parts: Sequence[Part]) -> list[float]:
    """Return the left edges, away from the margin, at which a column may start."""
    lefts = [part.rect.left for part in parts]
    margin = min(lefts, default=0) + _NARROWEST
    edges = Counter(
        int(left)
        for left, part in zip(lefts, parts, strict=True)
        if left > margin and (not isinstance(part, Line) or _is_phrase(part, _PHRASE))
    )
    if edges.total() < 2:
        return []
    # Bullets and numbers hang to the left of the edge that the words share.
    starts = [x for x, _ in edges.most_common(_CANDIDATES)]
    lefts.sort()
    hanging = (lefts[bisect_left(lefts, x - _MAX_HANG)] for x in starts[:_HANGING_CANDIDATES])
    return sorted({*starts, *map(int, hanging)})


def _splits_at(parts: Sequence[Part], x: float) -> Iterator[_Split]:
    """Yield the stretches of the page where a gutter just left of ``x`` parts two columns."""
    gutter = x - _SLACK
    crossing, clear = [], []
    for part in parts:
        left, top, right, bottom = part.rect
        if left < gutter < right + _MIN_GUTTER:
            crossing.append(top + bottom)
        else:
            clear.append((top + bottom, part))
    crossing.sort()
    stretches: dict[int, list[Part]] = defaultdict(list)
    for height, part in clear:
        stretches[bisect_left(crossing, height)].append(part)
    for stretch in stretches.values():
        whole = _split(stretch, gutter)
        if len(stretch) < _MIN_PARTS or not _have_phrases(whole, _PHRASE):
            continue
        drawn = (
            (band, _split(band, gutter)) for band in _bands(stretch) if len(band) >= _MIN_PARTS
        )
        found = [s for band, s in drawn if _drawn_as_columns(s) and not _heads_amounts(band, parts)]
        yield from found
        if not found and _reads_as_columns(whole):
            yield whole


def _split(parts: list[Part], gutter: float) -> _Split:
    left = [part for part in parts if part.rect.left < gutter]
    return _Split(left, [part for part in parts if part.rect.left >= gutter])


def _bands(parts: list[Part]) -> Iterator[list[Part]]:
    """Cut at each white line across which the text is drawn in order.

    Columns are drawn one after the other and so stay in one band; a table falls into its rows.
    """
    parts = sorted(parts, key=attrgetter("rect.top"))
    orders = list(map(_order, parts))
    later = [inf if order is None else order for order in reversed(orders)]
    earliest_below = list(accumulate(later, min))[::-1]
    start, latest, lowest = 0, -1, -inf
    for n, (part, order) in enumerate(zip(parts, orders, strict=True)):
        _, top, _, bottom = part.rect
        if n and top > lowest - _SLACK and latest < earliest_below[n]:
            yield parts[start:n]
            start = n
        if order and order > latest:
            latest = order
        lowest = bottom if bottom > lowest else lowest
    yield parts[start:]


def _order(part: Part) -> int | None:
    if isinstance(part, Line):
        return part.runs[0].order
    return part.order if isinstance(part, Table) else None


def _is_phrase(line: Line, width: int) -> bool:
    return _phrase_width(line.text[:_SAMPLE]) >= width


@lru_cache(maxsize=1024)
def _phrase_width(text: str) -> int:
    """Return the width of text that is mostly letters, and otherwise 0."""
    if 2 * sum(map(str.isalpha, text)) <= len(text):
        return 0
    return len(text) if text.isascii() else max(len(text), display_width(text))


def _have_phrases(split: _Split, width: int) -> bool:
    """Tell whether both sides hold lines of words, unlike a label beside its value or amounts."""
    if not all(split):
        return False
    fewer, more = sorted(
        sum([_is_phrase(part, width) if isinstance(part, Line) else _MIN_LINES for part in side])
        for side in split
    )
    return fewer >= _MIN_LINES or (fewer >= 1 and more >= _LONG_COLUMN)


def _drawn_as_columns(split: _Split) -> bool:
    if not all(split):
        return False
    left, right = (min([part.rect.left for part in side]) for side in split)
    # Close together, short lines are a table's cells.
    width = _PHRASE if right - left > _WIDE_APART else _LONG_PHRASE
    return _have_phrases(split, width) and not _is_shallow([*split.left, *split.right])


def _is_shallow(parts: list[Part]) -> bool:
    """Tell whether the parts are under three lines deep, as a table's wrapped headers are."""
    heights = sorted(part.rect.height for part in parts)
    return enclose(part.rect for part in parts).height < _SHALLOW_DEPTH * heights[len(heights) // 2]


def _heads_amounts(band: list[Part], parts: Sequence[Part]) -> bool:
    """Tell whether a band is a table's header: short lines with amounts just below.

    A table's headers wrap to several short lines, and each is drawn whole, as a column is.
    """
    lines = [part for part in band if isinstance(part, Line)]
    if len(lines) < len(band) or any(_is_phrase(line, _LONG_PROSE) for line in lines):
        return False
    bounds, size = enclose(line.rect for line in lines), lines[0].size
    reach = bounds.bottom + _HEADER_GAP * size
    below = (p for p in parts if isinstance(p, Line) and bounds.bottom < p.rect.y < reach)
    return bounds.height < _HEADER_DEPTH * size and sum(is_data(p.spans) for p in below) >= 2


def _reads_as_columns(split: _Split) -> bool:
    """Tell whether both sides are plain prose of about the same width.

    This decides where the order of drawing says nothing, as after OCR.
    """
    widths = []
    for side in split:
        lines = [part for part in side if isinstance(part, Line)]
        prose = [line for line in lines if _is_phrase(line, _PROSE)]
        if len(prose) < max(_MIN_LINES, _MIN_PROSE * len(lines)):
            return False
        widths.append(enclose(line.rect for line in prose).width)
    return min(widths) > _MIN_WIDTH_RATIO * max(widths)
