"""Where a line stands among the pictures and the text of its page."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from app.formats.pdf.elements import Figure, Unit
from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout.figures import sketches

_NUMBER_ONLY = re.compile(r"\D{1,8}[\d.\-–]+[:：]?")

# These follow from how pages are set, and were checked on guides made with LibreOffice and Chrome.
_REACH = 30  # points over or under a picture: a blank line and the spacing around it
_SIDE_REACH = 60  # points beside it: a gutter, and the slack of a picture in its cell
_OVERLAP = 6  # points by which a line's box may run into its neighbour's
_OFF_CENTRE = 6  # points between the middles of a picture and a line that is centred on it
_ICON_HEIGHT = 3  # times the height of the line beside it: a picture no taller adorns a heading


class Side(Enum):
    UNDER = auto()
    OVER = auto()
    BESIDE = auto()  # or on the picture itself


@dataclass(frozen=True, slots=True)
class Setting:
    side: Side | None  # of a picture, if the line is next to one
    picture: Rect | None  # the one over or under it
    above: float  # the gap over it, which is infinite if nothing is there
    below: float
    centred: bool  # on its picture or, if it has none, on the page
    opens_page: bool  # no text is higher on its page


class Surroundings:
    """Looks at each page when first asked. The units at the indexes ``ignored`` are not seen."""

    def __init__(self, units: Sequence[Unit], ignored: Collection[int]) -> None:
        self._units = units
        self._on_page: dict[int, list[Unit]] = defaultdict(list)
        self._pictures: dict[int, list[Rect]] = {}
        self._settings: dict[int, Setting] = {}
        for n, unit in enumerate(units):
            if n not in ignored:
                self._on_page[unit.page.number].append(unit)

    def side(self, index: int) -> Side | None:
        """Return the side of a picture on which a unit stands, if any."""
        neighbours = self._units[max(index - 1, 0) : index + 2]
        if self._pictures_on(self._units[index].page.number) or any(map(_is_picture, neighbours)):
            return self.setting(index).side
        return None

    def setting(self, index: int) -> Setting:
        if index not in self._settings:
            self._settings[index] = self._measure(index)
        return self._settings[index]

    def _pictures_on(self, page: int) -> list[Rect]:
        if page not in self._pictures:
            units = self._on_page[page]
            self._pictures[page] = [*map(_bounds, filter(_is_picture, units)), *sketches(units)]
        return self._pictures[page]

    def _measure(self, index: int) -> Setting:
        line, page = self._units[index].rect, self._units[index].page
        pictures = self._pictures_on(page.number)
        others = [_bounds(unit) for unit in self._on_page[page.number] if not _is_picture(unit)]
        stacked = [rect for rect in (*pictures, *others) if rect.across(line) > 0 and rect != line]
        higher = {line.top - r.bottom: r for r in stacked if r.bottom < line.top + _OVERLAP}
        lower = {r.top - line.bottom: r for r in stacked if r.top > line.bottom - _OVERLAP}
        above, below = min(higher, default=math.inf), min(lower, default=math.inf)
        near = [
            (gap, side, rects[gap])
            for gap, side, rects in ((above, Side.UNDER, higher), (below, Side.OVER, lower))
            if gap < _REACH and rects[gap] in pictures
        ]
        side: Side | None
        if near:
            _, side, picture = min(near, key=lambda one: one[0])
            # The captions of a row of pictures may have been read as one line.
            middle = enclose(p for p in pictures if p in stacked and p.down(picture) >= 0).x
        else:
            side = _beside(line, pictures) or self._over_page_break(index, above, below)
            middle = page.frame.width / 2
        centred = abs(line.x - middle) < _OFF_CENTRE
        opens_page = not any(rect.bottom < line.top for rect in others)
        return Setting(side, picture if near else None, above, below, centred, opens_page)

    def _over_page_break(self, index: int, above: float, below: float) -> Side | None:
        """Return the side of a picture from which only a page's end parts a unit."""
        units = self._units
        for side, gap, n in ((Side.OVER, below, index + 1), (Side.UNDER, above, index - 1)):
            at_break = 0 <= n < len(units) and units[n].page is not units[index].page
            if gap == math.inf and at_break and _is_picture(units[n]):
                return side
        return None


def _beside(line: Rect, pictures: list[Rect]) -> Side | None:
    level = (p for p in pictures if p.top < line.y < p.bottom and p.across(line) > -_SIDE_REACH)
    return Side.BESIDE if any(p.height > _ICON_HEIGHT * line.height for p in level) else None


def _is_picture(unit: Unit) -> bool:
    """Tell whether a unit is a figure with no caption yet, or only a number such as "Fig. 3"."""
    return isinstance(unit, Figure) and all(
        _NUMBER_ONLY.fullmatch(line.text) for line in unit.caption
    )


def _bounds(unit: Unit) -> Rect:
    if isinstance(unit, Figure):
        return enclose([unit.rect, *(line.rect for line in unit.caption)])
    return unit.rect
