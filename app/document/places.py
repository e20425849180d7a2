"""Write places: in words, and as JSON arrays, which are a third the size of objects."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from app.document.spans import Box, Place


def pack_place(place: Place) -> list[object]:
    return [place.page, pack_box(place.box), place.sheet, place.row]


def unpack_place(packed: Sequence[Any]) -> Place:
    page, box, sheet, row = packed
    return Place(page, unpack_box(box), sheet, row)


def pack_box(box: Box | None) -> list[float] | None:
    return [round(edge, 4) for edge in box] if box else None


def unpack_box(packed: Sequence[float] | None) -> Box | None:
    if not packed:
        return None
    left, top, right, bottom = packed
    return left, top, right, bottom


def name_pages(numbers: Iterable[int], unit: str = "page") -> str:
    """Write page numbers as "page 3" or "pages 1-4, 9"."""
    ordered = sorted(set(numbers))
    stretches = [
        [number for _, number in group]
        for _, group in groupby(enumerate(ordered), key=lambda pair: pair[1] - pair[0])
    ]
    parts = (f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in stretches)
    return f"{unit}{'s' * (len(ordered) > 1)} {', '.join(parts)}"
