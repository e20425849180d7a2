"""Where a slide's shapes lie, in the order of drawing, and what is under and over each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

from app.document.headings import display_width
from app.document.spans import characters
from app.formats.ooxml.colours import Theme
from app.formats.ooxml.markup import A, Element, P, attribute, children, integer, is_true
from app.formats.ooxml.paint import CLEAR, is_hidden, shape_paint
from app.formats.ooxml.text import shape_text
from app.formats.slides.layouts import Layout

_DRAWN = {P + name for name in ("sp", "pic", "graphicFrame", "grpSp", "contentPart")}
_HALF_TURN = 10_800_000  # angles count in 60,000ths of a degree
_USUAL_RADIUS = 16_667  # of 100,000 for the shorter side
_USUAL_SIZE, _HUNDREDTH = 1800, 127  # type sizes count in hundredths of a point
_LETTER, _LINE = 0.6, 1.4  # in ems: more than the usual faces take on average
_INSET = 45_720  # of text from the edge of its shape, at the least, unless the author changes it


class Rectangle(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Rectangle") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def holds(self, other: "Rectangle") -> bool:
        """Tell whether this holds the text that a shape at ``other`` has room for."""
        across = self.left - _INSET <= other.left and other.right <= self.right + _INSET
        return across and self.top - _INSET <= other.top and other.bottom <= self.bottom + _INSET


@dataclass(frozen=True, slots=True)
class Layer:
    """A shape that is not a group."""

    shape: Element
    bounds: Rectangle | None  # on the slide; None if they cannot be told
    paint: int | None
    fills_bounds: bool  # it is an upright rectangle, and has a fill
    is_hidden: bool


class _Scale(NamedTuple):
    """Maps a group's own units to the slide's: slide = offset + factor * own."""

    offset: tuple[float, float] = (0, 0)
    factor: tuple[float, float] = (1, 1)


def layers(root: Element, layout: Layout, theme: Theme) -> list[Layer]:
    """Return the shapes of a slide, a layout or a master, the lowest first."""

    def below(group: Element, scale: _Scale | None, hidden: bool) -> Iterator[Layer]:
        for shape in (one for one in children(group) if one.tag in _DRAWN):
            transform = layout.transform(shape)
            bounds = None if scale is None or transform is None else _bounds(transform, scale)
            if shape.tag == P + "grpSp":
                yield from below(shape, _inside(transform, bounds), hidden or is_hidden(shape))
                continue
            paint = shape_paint(layout.lineage(shape), theme) if shape.tag == P + "sp" else None
            fills = (
                paint != CLEAR
                and _is_rectangle(shape)
                and transform is not None
                and not _is_turned(transform)
            )
            yield Layer(shape, bounds, paint, fills, hidden or is_hidden(shape))

    trees = root.iterfind(f"{P}cSld/{P}spTree")
    return [layer for tree in trees for layer in below(tree, _Scale(), hidden=False)]


def colour_under(layer: Layer, lower: Sequence[Layer], background: int | None) -> int | None:
    """Return the one colour that a shape's text lies on, if there is one and it can be told."""
    if layer.paint != CLEAR:
        return layer.paint
    for other in reversed(lower):
        if other.paint == CLEAR or other.is_hidden:
            continue
        if other.bounds is None or layer.bounds is None:
            return None
        if other.bounds.meets(layer.bounds):
            return other.paint if other.fills_bounds and other.bounds.holds(layer.bounds) else None
    return background


def written_part(layer: Layer, frame: Rectangle) -> Rectangle:
    """Return the part of a frame that its text can reach, if that runs from the top left corner."""
    shape, body = layer.shape, layer.shape.find(f"{P}txBody/{A}bodyPr")
    is_moved = any(one.get("algn", "l") != "l" or one.get("marL") for one in shape.iter(A + "pPr"))
    is_plain_box = is_true(attribute(shape, f"*/{P}cNvSpPr", "txBox"))
    if body is None or is_moved or not is_plain_box or body.get("anchor", "t") != "t":
        return frame
    if body.get("vert", "horz") != "horz" or any(one.get("rot") for one in shape.iter(A + "xfrm")):
        return frame
    sizes = (integer(one.get("sz"), _USUAL_SIZE) for one in shape.iter(A + "rPr", A + "defRPr"))
    em = max(sizes, default=_USUAL_SIZE) * _HUNDREDTH
    lines = characters(shape_text(shape)).split("\n")
    right = frame.left + 2 * _INSET + max(map(display_width, lines)) * _LETTER * em
    if right > frame.right:  # it wraps
        return frame
    count = sum(1 for _ in shape.iter(A + "p", A + "br"))
    return frame._replace(right=right, bottom=min(frame.top + count * _LINE * em, frame.bottom))


def _is_rectangle(shape: Element) -> bool:
    """Tell whether a shape is a rectangle, with corners no rounder than they are at first."""
    for outline in shape.iterfind(f"{P}spPr/{A}prstGeom"):
        radius = (attribute(outline, f"*/{A}gd", "fmla") or "").removeprefix("val ")
        is_rounded = outline.get("prst") == "roundRect" and integer(radius) <= _USUAL_RADIUS
        return is_rounded or outline.get("prst") == "rect"
    return False


def _is_turned(transform: Element) -> bool:
    return bool(integer(transform.get("rot")) % _HALF_TURN)


def _pair(transform: Element, name: str, across: str, down: str) -> tuple[int, int]:
    found = next(transform.iterchildren(A + name), None)
    return (0, 0) if found is None else (integer(found.get(across)), integer(found.get(down)))


def _bounds(transform: Element, scale: _Scale) -> Rectangle | None:
    (x, y), (width, height) = _pair(transform, "off", "x", "y"), _pair(transform, "ext", "cx", "cy")
    if width <= 0 and height <= 0:
        return None
    left, top = scale.offset[0] + scale.factor[0] * x, scale.offset[1] + scale.factor[1] * y
    across, down = scale.factor[0] * width / 2, scale.factor[1] * height / 2
    x_centre, y_centre = left + across, top + down
    if _is_turned(transform):
        across = down = hypot(across, down)
    return Rectangle(x_centre - across, y_centre - down, x_centre + across, y_centre + down)


def _inside(transform: Element | None, bounds: Rectangle | None) -> _Scale | None:
    """Return the scale of a group's members, unless it is turned or flipped."""
    if transform is None or bounds is None or integer(transform.get("rot")):
        return None
    x, y = _pair(transform, "chOff", "x", "y")
    width, height = _pair(transform, "chExt", "cx", "cy")
    if not (width and height) or is_true(transform.get("flipH")) or is_true(transform.get("flipV")):
        return None
    factor = (bounds.right - bounds.left) / width, (bounds.bottom - bounds.top) / height
    return _Scale((bounds.left - factor[0] * x, bounds.top - factor[1] * y), factor)
