"""Give a table that goes on from the slide before the header that it has there."""

from collections.abc import Sequence
from dataclasses import replace

from app.document.blocks import Block, Heading, Table
from app.document.tables.continuation import join_continued
from app.formats.slides.order import Shape


def ending(title: Heading, shapes: Sequence[Shape]) -> list[Block]:
    """Return what the next slide may go on from: the title, and all down to the last table."""
    last = max((index for index, shape in enumerate(shapes) if shape.is_table), default=None)
    return [] if last is None else [title, *(b for s in shapes[: last + 1] for b in s.blocks)]


def continuing(before: Sequence[Block], title: Heading | None, shapes: list[Shape]) -> list[Shape]:
    """Return a slide's shapes, its first table under the header of the one that it continues.

    ``before`` is the ``ending`` of the last slide. A slide with no title is under its title.
    """
    first = next((index for index, shape in enumerate(shapes) if shape.is_table), None)
    if not before or first is None or not isinstance(shapes[first].blocks[-1], Table):
        return shapes
    own = [block for shape in shapes[: first + 1] for block in shape.blocks]
    others = range(len(before) - 1)
    table = join_continued([*before, title or before[0], *own], fixed=others).blocks[-1]
    changed = replace(shapes[first], blocks=(*shapes[first].blocks[:-1], table))
    return [*shapes[:first], changed, *shapes[first + 1 :]]
