"""Places as JSON arrays, which are a third the size of objects."""

from collections.abc import Sequence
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
