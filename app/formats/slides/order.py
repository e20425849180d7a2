"""Put a slide's shapes in the order in which they are read. The file has the order of drawing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from app.document.blocks import Block
from app.document.spans import Span, characters

_ACROSS, _DOWN = 0, 1
_SLACK = 0.15  # of a shape's size: frames overlap a little where their text does not
_MAX_CUTS = 24


@dataclass(frozen=True, slots=True)
class Frame:
    """A shape's corner and size, as (across, down), in the units of its slide or group."""

    start: tuple[int, int] = (0, 0)
    size: tuple[int, int] = (0, 0)


@dataclass(frozen=True, slots=True)
class Shape:
    frame: Frame
    blocks: tuple[Block, ...]
    is_title: bool = False  # the title placeholder
    spans: tuple[Span, ...] = ()  # of a shape that could serve as the title
    is_table: bool = False

    @property
    def text(self) -> str:
        return characters(self.spans)


def reading_order(shapes: Sequence[Shape], cuts: int = _MAX_CUTS) -> list[Shape]:
    """Cut along the gaps: into rows, each row into columns, and so on."""
    if len(shapes) < 2 or not cuts:
        return sorted(shapes, key=lambda shape: shape.frame.start[::-1])
    parts = _with_their_headings(_bands(shapes, _DOWN))
    if len(parts) == 1:
        parts = _bands(shapes, _ACROSS)
    if len(parts) == 1:
        parts = _bands(shapes, _DOWN)
    if len(parts) == 1:
        # A backdrop bridges every gap.
        backdrop = max(shapes, key=lambda shape: shape.frame.size[0] * shape.frame.size[1])
        parts = [[backdrop], [shape for shape in shapes if shape is not backdrop]]
    return [shape for part in parts for shape in reading_order(part, cuts - 1)]


def _extent(shape: Shape, axis: int) -> tuple[float, float]:
    start, size = shape.frame.start[axis], shape.frame.size[axis]
    return start + _SLACK * size, start + (1 - _SLACK) * size


def _bands(shapes: Sequence[Shape], axis: int) -> list[list[Shape]]:
    bands: list[list[Shape]] = []
    reach = float("-inf")
    for shape in sorted(shapes, key=lambda shape: _extent(shape, axis)[0]):
        start, end = _extent(shape, axis)
        if start >= reach:
            bands.append([])
        bands[-1].append(shape)
        reach = max(reach, end)
    return bands


def _with_their_headings(rows: list[list[Shape]]) -> list[list[Shape]]:
    """Join a low row of labels to the taller shapes that it heads, to read them by column."""
    joined = [rows[0]]
    for above, row in pairwise(rows):
        is_lower = 1.5 * _height(above) < _height(row)
        if is_lower and 1 < len(above) == len(_bands([*above, *row], _ACROSS)) <= len(row):
            joined[-1] = [*joined[-1], *row]
        else:
            joined.append(row)
    return joined


def _height(row: list[Shape]) -> int:
    return max(shape.frame.size[_DOWN] for shape in row)
