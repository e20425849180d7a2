"""Rectangles, and the turns between a page's own space, its text's, and the reader's."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from app.document.spans import Box

Matrix = tuple[float, float, float, float, float, float]

_STEPS = 10_000  # across a page, in a stored box: under a tenth of a point each


class Rect(NamedTuple):
    """In points, with y growing downwards."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Rect") -> bool:
        """Tell whether the centre of ``other`` is inside."""
        left, top, right, bottom = other
        return self[1] <= (top + bottom) / 2 <= self[3] and self[0] <= (left + right) / 2 <= self[2]

    def across(self, other: "Rect") -> float:
        """Return the width that the two share, or minus the gap between them."""
        (a, _, b, _), (c, _, d, _) = self, other
        return (b if b < d else d) - (a if a > c else c)

    def down(self, other: "Rect") -> float:
        """Return the height that the two share, or minus the gap between them."""
        (_, a, _, b), (_, c, _, d) = self, other
        return (b if b < d else d) - (a if a > c else c)

    def near(self, other: "Rect", reach: float) -> bool:
        return self.down(other) >= -reach and self.across(other) >= -reach


def enclose(rects: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return Rect(min(lefts), min(tops), max(rights), max(bottoms))


def clusters(rects: Iterable[Rect], reach: float) -> list[tuple[Rect, list[Rect]]]:
    """Group rectangles whose bounds come within ``reach``; each group comes with its bounds."""
    closed: list[tuple[Rect, list[Rect]]] = []
    active: list[tuple[Rect, list[Rect]]] = []
    for rect in sorted(rects, key=lambda rect: rect.top):
        bounds, members, apart = rect, [rect], []
        for other, others in active:
            if other.bottom < rect.top - reach:
                closed.append((other, others))
            elif other.across(bounds) >= -reach:
                others.extend(members)
                bounds, members = enclose((other, bounds)), others
            else:
                apart.append((other, others))
        active = [*apart, (bounds, members)]
    return closed + active


def compose(first: Matrix, then: Matrix) -> Matrix:
    a, b, c, d, e, f = first
    g, h, i, j, k, m = then
    return (
        a * g + b * i,
        a * h + b * j,
        c * g + d * i,
        c * h + d * j,
        e * g + f * i + k,
        e * h + f * j + m,
    )


def transform(matrix: Matrix, x0: float, y0: float, x1: float, y1: float) -> Rect:
    """Return the bounds of a transformed rectangle."""
    a, b, c, d, e, f = matrix
    x, y = (a * (x0 + x1) + c * (y0 + y1)) / 2 + e, (b * (x0 + x1) + d * (y0 + y1)) / 2 + f
    across = (abs(a * (x1 - x0)) + abs(c * (y1 - y0))) / 2
    down = (abs(b * (x1 - x0)) + abs(d * (y1 - y0))) / 2
    return Rect(x - across, y - down, x + across, y + down)


@dataclass(frozen=True, slots=True)
class Frame:
    """The visible page, turned so that its text is upright. Layout is worked out in this frame."""

    crop: tuple[float, float, float, float]  # left, bottom, right, top, in the page's own space
    turns: int  # clockwise quarter turns that make the text upright
    shown_turns: int  # those that a viewer applies
    mirrored: bool = False  # after the turns, so that right-to-left text starts at the left

    @property
    def width(self) -> float:
        return self.crop[2 + self.turns % 2] - self.crop[self.turns % 2]

    @property
    def height(self) -> float:
        return self.crop[3 - self.turns % 2] - self.crop[1 - self.turns % 2]

    @property
    def matrix(self) -> Matrix:
        """From the page's own space into this frame."""
        left, bottom, right, top = self.crop
        turned = (
            (1, 0, 0, -1, -left, top),
            (0, 1, 1, 0, -bottom, -left),
            (-1, 0, 0, 1, right, -bottom),
            (0, -1, -1, 0, top, right),
        )[self.turns]
        return compose(turned, (-1, 0, 0, 1, self.width, 0)) if self.mirrored else turned

    @property
    def shown_angle(self) -> int:
        """The angle, in this frame, of text that a viewer shows level."""
        return (self.shown_turns - self.turns) % 4 * 90

    def turned_back(self, rect: Rect) -> Rect:
        """Convert a rectangle of this frame to points of the page that a viewer shows."""
        width, height = (
            (self.height, self.width) if self.shown_angle % 180 else (self.width, self.height)
        )
        left, top, right, bottom = self.shown(rect)
        return Rect(left * width, top * height, right * width, bottom * height)

    def shown(self, rect: Rect) -> Box:
        """Convert a rectangle of this frame to fractions of the page that a viewer shows."""
        width, height = self.width, self.height
        left, top, right, bottom = rect
        left, top, right, bottom = left / width, top / height, right / width, bottom / height
        if self.mirrored:
            left, right = 1 - right, 1 - left
        for _ in range((self.shown_turns - self.turns) % 4):
            left, top, right, bottom = 1 - bottom, left, 1 - top, right
        return _on_page(left), _on_page(top), _on_page(right), _on_page(bottom)


def _on_page(fraction: float) -> float:
    """Keep a fraction between 0 and 1, and round it."""
    return int(fraction * _STEPS + 0.5) / _STEPS if 0 < fraction < 1 else float(fraction >= 1)
