"""Where each page is in the text, and which page bears which number."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from app.document.canonical import LaidBlock
from app.document.links.anchors import printed_number
from app.document.links.model import LinkKind, Target
from app.document.spans import Place
from app.document.writer import Origin

_SLACK = 0.02  # of a page's width: a link may point a little to the right of where its line starts


class Pages:
    def __init__(self, blocks: Sequence[LaidBlock]) -> None:
        self._blocks = blocks

    @cached_property
    def _origins(self) -> list[Origin]:
        return [origin for block in self._blocks for origin in block.origins if origin.place.page]

    @cached_property
    def _by_page(self) -> dict[int, list[int]]:
        """The indexes of each page's origins."""
        found: dict[int, list[int]] = {}
        for index, origin in enumerate(self._origins):
            found.setdefault(origin.place.page or 0, []).append(index)
        return found

    def at(self, offset: int) -> int | None:
        """Return the page that an offset is on."""
        count = bisect_right(self._origins, offset, key=lambda origin: origin.offset)
        return self._origins[count - 1].place.page if count else None

    def offset_of(self, spot: Place) -> int | None:
        """Return where the first text at or below a point starts."""
        x, y, *_ = spot.box or (0, 0)
        origins = [self._origins[n] for n in self._by_page.get(spot.page or 0, ())]
        below = (
            origin
            for origin in origins
            if (box := origin.place.box) and (box[1] + box[3]) / 2 >= y and box[2] > x - _SLACK
        )
        if first := next(below, None):
            return first.offset
        following = self._by_page.get((spot.page or 0) + 1)  # it points at the foot of the page
        return self._origins[following[0]].offset if following else None

    def targets(self) -> Iterator[Target]:
        """Yield each page by its printed number. One that bears none is counted from the next."""
        anchors = (anchor for block in self._blocks for anchor in block.anchors)
        numbered = ((self.at(a.offset) or 0, printed_number(a.name)) for a in anchors)
        printed = sorted({page: n for page, n in numbered if n is not None}.items()) or [(1, 1)]
        for page, indexes in self._by_page.items():
            known, number = printed[min(bisect_left(printed, (page, 0)), len(printed) - 1)]
            if (number := number + page - known) > 0:
                start, end = self._origins[indexes[0]].offset, self._end_of(indexes[-1])
                yield Target(LinkKind.SECTION, (f"page:{number}",), f"page {number}", start, end)

    def _end_of(self, index: int) -> int:
        offset = self._origins[index].offset
        block = self._blocks[bisect_right(self._blocks, offset, key=lambda b: b.start) - 1]
        return min([block.end, *(origin.offset for origin in self._origins[index + 1 : index + 2])])
