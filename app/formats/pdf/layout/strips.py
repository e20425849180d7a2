"""Find the columns of a table that has no walls: the strips in which its text lies."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout.cells import holds_data
from app.formats.pdf.lines import Line

_MODELS = 6  # the fullest rows, which show what spans columns; a few, since each may lack a cell


class Edges:
    """The sides of some boxes that stand in a row."""

    def __init__(self, rects: Sequence[Rect]) -> None:
        self._lefts = sorted([rect.left for rect in rects])
        self._rights = sorted([rect.right for rect in rects])

    def count_under(self, rect: Rect) -> int:
        """Count the boxes that share some of their width with ``rect``."""
        return bisect_left(self._lefts, rect.right) - bisect_right(self._rights, rect.left)


def find_strips(cells: Sequence[list[Line]]) -> list[Rect]:
    """Return the strips that the cells occupy.

    Amounts are placed first, since headers span and stray.
    """
    full = [row for row in cells if len(row) > 1]
    models = [Edges([cell.rect for cell in row]) for row in sorted(full, key=len)[-_MODELS:]]
    data = [row for row in full if any(map(holds_data, row[1:]))]
    firm = _strips(data, models) if len(data) > 1 else []
    edges = Edges(firm)
    others = [[cell for cell in row if not edges.count_under(cell.rect)] for row in full]
    return _without_slivers(sorted(firm + _strips(others, models)), full)


def _strips(rows: list[list[Line]], models: list[Edges]) -> list[Rect]:
    """Merge the cells that lie over one another, bar those that span two of a model row's."""
    strips: list[Rect] = []
    for rect in sorted([cell.rect for row in rows for cell in row]):
        if strips and rect.right <= strips[-1].right:
            continue
        if any(model.count_under(rect) > 1 for model in models):
            continue
        if strips and rect.left < strips[-1].right:
            strips[-1] = strips[-1]._replace(right=rect.right)
        else:
            strips.append(rect)
    return strips


def _without_slivers(strips: list[Rect], rows: list[list[Line]]) -> list[Rect]:
    """Merge neighbouring strips that never share a row, as a centred header and its amounts."""
    if len(strips) > 2 and _is_stray_header(strips[1], strips[2], rows):
        strips = [strips[0], enclose(strips[1:3]), *strips[3:]]
    merged = strips[:1]
    for rect in strips[1:]:
        if any(_side_by_side(row, merged[-1], rect) for row in rows):
            merged.append(rect)
        else:
            merged[-1] = enclose((merged[-1], rect))
    return merged


def _is_stray_header(strip: Rect, following: Rect, rows: list[list[Line]]) -> bool:
    """Tell whether the strip after the labels holds only the header of the amounts after it."""
    under = [n for n, row in enumerate(rows) if any(c.rect.across(strip) > 0 for c in row)]
    is_on_top = under == list(range(len(under))) and len(under) < len(rows)
    return is_on_top and not any(_side_by_side(row, strip, following) for row in rows)


def _side_by_side(row: list[Line], left: Rect, right: Rect) -> bool:
    return any(a.rect.across(left) > 0 and b.rect.across(right) > 0 for a, b in pairwise(row))
