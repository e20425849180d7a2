"""Put the parts of a page in reading order, column by column."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from app.document.headings import display_width
from app.formats.pdf.elements import Figure, Table
from app.formats.pdf.geometry import enclose
from app.formats.pdf.layout.cells import is_data
from app.formats.pdf.lines import Line

Part = Line | Table | Figure

_CANDIDATES = 8  # left edges tried as the start of a column
_MAX_DEPTH = 12
_HEADER_DEPTH = 10  # times the type size: about eight lines
_SHALLOW_DEPTH = 2.6  # times the height of a line: under three lines
_MIN_PROSE = 0.6  # the share of a column's lines that must be prose
_MIN_WIDTH_RATIO = 0.6  # of the narrower column of prose to the wider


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
    margin = min((part.rect.left for part in parts), default=0) + 60
    edges = Counter(
        int(part.rect.left)
        for part in parts
        if part.rect.left > margin and (not isinstance(part, Line) or _is_phrase(part, 8))
    )
    if edges.total() < 2:
        return []
    # Bullets and numbers hang to the left of the edge that the words share.
    starts = [x for x, _ in edges.most_common(_CANDIDATES)]
    hanging = (min(p.rect.left for p in parts if p.rect.left >= x - 30) for x in starts[:3])
    return sorted({*starts, *map(int, hanging)})


def _splits_at(parts: Sequence[Part], x: float) -> Iterator[_Split]:
    """Yield the stretches of the page where a gutter just left of ``x`` parts two columns."""
    crossing = sorted(part.rect.y for part in parts if part.rect.left < x - 2 < part.rect.right + 3)
    stretches: dict[int, list[Part]] = {}
    for part in parts:
        if not part.rect.left < x - 2 < part.rect.right + 3:
            stretches.setdefault(bisect_left(crossing, part.rect.y), []).append(part)
    for stretch in stretches.values():
        if len(stretch) < 4:
            continue
        drawn = [_split(band, x) for band in _bands(stretch) if not _heads_amounts(band, parts)]
        found = [split for split in drawn if _drawn_as_columns(split)]
        yield from found
        if not found and _reads_as_columns(whole := _split(stretch, x)):
            yield whole


def _split(parts: list[Part], x: float) -> _Split:
    left = [part for part in parts if part.rect.left < x - 2]
    return _Split(left, [part for part in parts if part.rect.left >= x - 2])


def _bands(parts: list[Part]) -> Iterator[list[Part]]:
    """Cut at each white line across which the text is drawn in order.

    Columns are drawn one after the other and so stay in one band; a table falls into its rows.
    """
    parts = sorted(parts, key=lambda part: part.rect.top)
    orders = [_order(part) for part in parts]
    later = (float("inf") if order is None else order for order in reversed(orders))
    earliest_below = list(accumulate(later, min))[::-1]
    start, latest, bottom = 0, -1, float("-inf")
    for n, part in enumerate(parts):
        if n and part.rect.top > bottom - 2 and latest < earliest_below[n]:
            yield parts[start:n]
            start = n
        latest, bottom = max(latest, orders[n] or 0), max(bottom, part.rect.bottom)
    yield parts[start:]


def _order(part: Part) -> int | None:
    if isinstance(part, Line):
        return part.runs[0].order
    return part.order if isinstance(part, Table) else None


def _is_phrase(line: Line, width: int) -> bool:
    text = line.text[:60]
    long_enough = len(text) >= width or display_width(text) >= width
    return long_enough and 2 * sum(map(str.isalpha, text)) > len(text)


def _drawn_as_columns(split: _Split) -> bool:
    """Tell whether both sides hold lines of words, unlike a label beside its value or amounts."""
    if min(map(len, split)) == 0 or sum(map(len, split)) < 4:
        return False
    if _is_shallow([*split.left, *split.right]):
        return False
    left, right = (min(part.rect.left for part in side) for side in split)
    width = 8 if right - left > 200 else 14  # close together, short lines are a table's cells
    fewer, more = sorted(
        sum(_is_phrase(part, width) if isinstance(part, Line) else 3 for part in side)
        for side in split
    )
    return fewer >= 3 or (fewer >= 1 and more >= 12)


def _is_shallow(parts: list[Part]) -> bool:
    """Tell whether the parts are under three lines deep, as a table's wrapped headers are."""
    heights = sorted(part.rect.height for part in parts)
    return enclose(part.rect for part in parts).height < _SHALLOW_DEPTH * heights[len(heights) // 2]


def _heads_amounts(band: list[Part], parts: Sequence[Part]) -> bool:
    """Tell whether a band is a table's header: short lines with amounts just below.

    A table's headers wrap to several short lines, and each is drawn whole, as a column is.
    """
    lines = [part for part in band if isinstance(part, Line)]
    if len(band) < 4 or len(lines) < len(band) or any(_is_phrase(line, 40) for line in lines):
        return False
    bounds, size = enclose(line.rect for line in lines), lines[0].size
    below = (p for p in parts if isinstance(p, Line) and 0 < p.rect.y - bounds.bottom < 4 * size)
    return bounds.height < _HEADER_DEPTH * size and sum(is_data(p.spans) for p in below) >= 2


def _reads_as_columns(split: _Split) -> bool:
    """Tell whether both sides are plain prose of about the same width.

    This decides where the order of drawing says nothing, as after OCR.
    """
    widths = []
    for side in split:
        lines = [part for part in side if isinstance(part, Line)]
        prose = [line for line in lines if _is_phrase(line, 24)]
        if len(prose) < max(3, _MIN_PROSE * len(lines)):
            return False
        widths.append(enclose(line.rect for line in prose).width)
    return min(widths) > _MIN_WIDTH_RATIO * max(widths)
