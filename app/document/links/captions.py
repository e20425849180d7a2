"""The tables and figures that a caption numbers."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from app.document.blocks import Kind
from app.document.canonical import LaidBlock
from app.document.links.keys import kind_of, title_key
from app.document.links.lines import Line
from app.document.links.model import Target

_MAX_BETWEEN = 2  # short paragraphs between a caption and its table: its title, its unit
_MAX_LINE = 300


def captioned(blocks: Sequence[LaidBlock], lines: Sequence[Line]) -> Iterator[Target]:
    """Yield each numbered table and figure, with its caption.

    A caption whose table was not recognised is still a target. One that only repeats the last,
    as on the next page, lengthens that.
    """
    captions = [line for line in lines if line.step and line.step.family in ("table", "figure")]
    taken = {line.block.start for line in captions}
    held: Target | None = None
    for line in captions:
        assert line.step
        shown = _shown(blocks, line, taken)
        start, end = min(line.start, shown.start), max(line.end, shown.end)
        if held and held.keys[0] == line.step.key and start - held.end < _MAX_LINE:
            held = Target(held.kind, held.keys, held.label, held.start, end)
            continue
        if held:
            yield held
        keys = (line.step.key, *([title_key(line.title)] if line.title else ()))
        held = Target(kind_of([line.step]), keys, line.label, start, end)
    if held:
        yield held


def _shown(blocks: Sequence[LaidBlock], line: Line, captions: set[int]) -> LaidBlock:
    """Return the block that a caption is of: a table is usually below it, and a figure above."""
    if line.block.kind in (Kind.FIGURE, Kind.TABLE):
        return line.block
    own = bisect_left(blocks, line.block.start, key=lambda block: block.start)
    above = blocks[own - 1] if own else line.block
    is_table = line.step is not None and line.step.family == "table"
    if above.kind is Kind.FIGURE and not is_table:
        return above
    if is_table and above.table and above.table.caption_follows:
        return above
    for below in blocks[own + 1 : own + 2 + _MAX_BETWEEN]:
        if below.kind in (Kind.TABLE, Kind.FIGURE):
            return below
        is_title = below.kind is Kind.PARAGRAPH and below.end - below.start <= _MAX_LINE
        if not is_table or not is_title or below.start in captions:
            break
    return above if above.kind in (Kind.TABLE, Kind.FIGURE) else line.block
