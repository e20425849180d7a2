"""Give a book the outline of its table of contents, with its pages' other headings beneath.

A page's own levels say little about the book's: most chapters open with an <h1>, even within a
part. Many have no heading at all, only a styled paragraph or a picture.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from app.document.blocks import Block, Figure, Heading, Paragraph, heading, texts_in
from app.document.losses import letters
from app.document.reading import OutlineSource
from app.document.spans import Text, characters, joined, spans_of
from app.formats.epub.navigation import Entry
from app.formats.text import with_outline

_REACH = 3  # blocks in which a title is looked for: a number, a title and a subtitle


@dataclass(frozen=True, slots=True)
class _Listed:
    """A heading that the contents name, and the blocks that it takes the place of."""

    entry: Entry
    title: Text
    start: int
    end: int
    own_level: int | None  # in its page, if it is a heading there


def with_contents(
    chapters: Mapping[str, Sequence[Block]], entries: Sequence[Entry]
) -> tuple[list[Block], tuple[OutlineSource, ...]]:
    """Join the chapters' blocks, with a heading for each entry."""
    blocks = [block for chapter in chapters.values() for block in chapter]
    places = _places(chapters)
    found = sorted(
        ((*places[e.place], e) for e in entries if e.place in places), key=lambda f: f[0]
    )
    if len({entry.place for *_, entry in found}) < 2:  # a converter's lone "Start"
        return with_outline(blocks)
    listed: list[_Listed] = []
    for (start, end, entry), (next_start, *_) in pairwise([*found, (len(blocks), 0, entries[0])]):
        is_shared = next_start == start
        end = end if is_shared else min(end, next_start)
        start = max(start, listed[-1].end) if listed else start
        if not listed or (listed[-1].entry.place, listed[-1].entry.title) != (
            entry.place,
            entry.title,
        ):
            listed.append(_listed(entry, blocks, range(start, max(start, end)), is_shared))
    has_own = any(isinstance(block, Heading) for block in blocks)
    sources = (OutlineSource.BOOKMARKS, *[OutlineSource.MARKUP] * has_own)
    return _levelled(blocks, listed), sources


def _places(chapters: Mapping[str, Sequence[Block]]) -> dict[str, tuple[int, int]]:
    """Return the number of the block at each named place, and where its chapter ends."""
    places: dict[str, tuple[int, int]] = {}
    start = 0
    for part, blocks in chapters.items():
        end = start + len(blocks)
        for number, block in enumerate(blocks, start):
            spans = (span for text in texts_in(block) for span in spans_of(text))
            places |= {name: (number, end) for span in spans for name in span.anchors}
        if blocks:
            places[f"{part}#"] = (start, end)
        start = end
    return places


def _listed(entry: Entry, blocks: Sequence[Block], room: range, is_shared: bool) -> _Listed:
    """Find an entry's heading. ``is_shared``: the next entry leads to the same block."""
    first = next((n for n in room if not isinstance(blocks[n], Figure)), room.stop)
    near = range(first, min(first + _REACH, room.stop))
    label = letters(entry.title)
    lines: list[Heading | Paragraph] = []
    for number in near:
        if not isinstance(block := blocks[number], Heading | Paragraph):
            break
        lines.append(block)
        title = joined((line.spans for line in lines), " ")
        levels = [line.level for line in lines if isinstance(line, Heading)]
        if letters(characters(title)) == label:
            return _Listed(entry, title, first, number + 1, min(levels, default=None))
    headings = [(n, line) for n, line in enumerate(lines, first) if isinstance(line, Heading)]
    for number, line in headings:
        words = letters(line.title)
        is_alike = words == label or (not is_shared and (words in label or label in words))
        if is_alike:
            return _Listed(entry, line.spans, number, number + 1, line.level)
    if headings and headings[0][0] == first and not is_shared:
        return _Listed(entry, lines[0].spans, first, first + 1, headings[0][1].level)
    return _Listed(entry, entry.title, room.start, room.start, None)


def _levelled(blocks: Sequence[Block], listed: Sequence[_Listed]) -> list[Block]:
    result = list(blocks[: listed[0].start])
    above: list[_Listed] = []
    for each, following in zip(listed, [*listed[1:], None], strict=True):
        while above and not _holds(above[-1], each):
            above.pop()
        above.append(each)
        result.append(heading(each.title, len(above)))
        # A heading that is not listed must not take the listed ones from their parent.
        least = int(following is not None and _holds(each, following))
        for block in blocks[each.end : following.start if following else None]:
            if isinstance(block, Heading):
                deeper = max(block.level - (each.own_level or 0), least)
                block = replace(block, level=len(above) + deeper)
            result.append(block)
    return result


def _holds(outer: _Listed, inner: _Listed) -> bool:
    """Tell whether one section lies in another. Flat contents leave that to the page's levels."""
    if outer.entry.depth != inner.entry.depth:
        return outer.entry.depth < inner.entry.depth
    is_same_page = outer.entry.part == inner.entry.part
    return is_same_page and 0 < (outer.own_level or 0) < (inner.own_level or 0)
