"""The names of anchors that a reader makes up, for places that a file gives no name."""

import re

from app.document.spans import Place

_PRINTED_PAGE = "@page "
_SPOT = re.compile(r"@(\d{1,6}),([01]\.\d+),([01]\.\d+)")


def printed_page(number: int) -> str:
    """Return the name of an anchor on the page that has this number printed on it."""
    return f"{_PRINTED_PAGE}{number}"


def printed_number(anchor: str) -> int | None:
    number = anchor.removeprefix(_PRINTED_PAGE)
    return int(number) if number != anchor and number.isdecimal() and len(number) < 7 else None


def spot(page: int, x: float, y: float) -> str:
    """Return the name of a point on a page, in fractions of it. No anchor need be set there."""
    return f"@{page},{min(max(x, 0), 1):.3f},{min(max(y, 0), 1):.3f}"


def spot_place(anchor: str) -> Place | None:
    if not (match := _SPOT.fullmatch(anchor)):
        return None
    x, y = float(match[2]), float(match[3])
    return Place(int(match[1]), (x, y, x, y))
