"""A document as it is stored: one Markdown text, and where in it each block and its parts lie.

Every offset in Mulu counts code points in this text. ``serialiser.lay_out`` makes it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from app.document.blocks import Kind
from app.document.spans import Place
from app.document.tables.laid import LaidRow, LaidTable
from app.document.writer import LaidAnchor, LaidLink, LaidMark, Origin

PICTURE_ADDRESS = r"\]\(images/\w+\)"
"""A pattern for what follows a stored picture's words in the text."""


@dataclass(frozen=True, slots=True)
class LaidItem:
    """An item of a list, without the items nested in it."""

    start: int  # of its marker
    text_start: int
    end: int
    marker: str  # empty for more text of the last item of its level
    level: int  # from 1


@dataclass(frozen=True, slots=True)
class LaidBlock:
    kind: Kind
    start: int
    end: int
    level: int = 0
    title: str = ""
    clause: int | None = None  # N of the 第N条 that the block belongs to
    image: str | None = None
    origins: tuple[Origin, ...] = ()
    marks: tuple[LaidMark, ...] = ()
    items: tuple[LaidItem, ...] = ()  # none if the list was read by a release that kept none
    table: LaidTable | None = None
    links: tuple[LaidLink, ...] = ()
    anchors: tuple[LaidAnchor, ...] = ()


@dataclass(frozen=True, slots=True)
class Canonical:
    text: str
    blocks: tuple[LaidBlock, ...]


def blocks_between(blocks: Sequence[LaidBlock], start: int, end: int) -> Sequence[LaidBlock]:
    first = bisect_right(blocks, start, key=lambda block: block.end)
    return blocks[first : bisect_left(blocks, end, key=lambda block: block.start)]


def places_between(blocks: Sequence[LaidBlock], start: int, end: int) -> list[Place]:
    """Return where ``text[start:end]`` came from, in order."""
    places: list[Place] = []
    for block in blocks_between(blocks, start, end):
        low = max(bisect_right(block.origins, start, key=lambda origin: origin.offset) - 1, 0)
        high = bisect_left(block.origins, end, key=lambda origin: origin.offset)
        places.extend(origin.place for origin in block.origins[low:high])
    return places


def cell_place(rows: Iterable[LaidRow], start: int, end: int, page: int | None) -> Place | None:
    """Return the place of the cell that holds a range, if it has a box on that page."""
    for row in (row for row in rows if row.place.page == page):
        for cell in row.cells:
            if cell.box and cell.start <= start and end <= cell.end:
                return replace(row.place, box=cell.box)
    return None


def page_range(places: Iterable[Place]) -> tuple[int | None, int | None]:
    pages = [place.page for place in places if place.page is not None]
    return (min(pages), max(pages)) if pages else (None, None)
