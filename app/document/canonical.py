"""Lay blocks out as one Markdown text. Every offset in Mulu counts code points in this text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from app.document.blocks import NOWHERE, Block, Kind, Place
from app.document.numbering import CLAUSE, parse_label


@dataclass(frozen=True, slots=True)
class Mark:
    """The text from ``offset`` to the next mark came from ``place``."""

    offset: int
    place: Place


@dataclass(frozen=True, slots=True)
class LaidBlock:
    kind: Kind
    start: int
    end: int
    level: int = 0
    title: str = ""
    clause: int | None = None  # N of the 第N条 that the block belongs to
    image: str | None = None
    marks: tuple[Mark, ...] = ()


@dataclass(frozen=True, slots=True)
class Canonical:
    text: str
    blocks: tuple[LaidBlock, ...]


def lay_out(blocks: Iterable[Block]) -> Canonical:
    """Join blocks with blank lines, dropping those that hold no text."""
    texts: list[str] = []
    laid: list[LaidBlock] = []
    start, clause = 0, None
    for block in blocks:
        whole = block.text.rstrip()
        if not whole:
            continue
        # Blank lines go; the first line's indent stays, since it can mean a code block.
        dropped = whole.rfind("\n", 0, len(whole) - len(whole.lstrip())) + 1
        text = whole[dropped:]
        clause = _clause(block, text, clause)
        end = start + len(text)
        marks = _marks(block, start - dropped, start, end)
        laid.append(
            LaidBlock(block.kind, start, end, block.level, block.title, clause, block.image, marks)
        )
        texts.append(text)
        start = end + 2
    return Canonical("\n\n".join(texts) + "\n", tuple(laid))


def _clause(block: Block, text: str, current: int | None) -> int | None:
    """A clause runs from its label to the next label or heading."""
    opening = block.title if block.kind is Kind.HEADING else text[:40].replace("**", " ")
    label = parse_label(opening) if "第" in opening[:8] else None
    if label and label.style == CLAUSE:
        # "第五条规定的情形……" mentions a clause; an unspaced label must be the next in line.
        expected = label.number[0] in (1, (current or 0) + 1)
        if label.spaced or not label.rest or expected or block.kind is Kind.HEADING:
            return label.number[0]
    return None if block.kind is Kind.HEADING else current


def _marks(block: Block, offset: int, start: int, end: int) -> tuple[Mark, ...]:
    marks: list[Mark] = []
    for span in block.spans:
        previous = marks[-1].place if marks else NOWHERE
        if span.text.strip() and span.place != previous and offset < end:
            marks.append(Mark(max(offset, start), span.place))
        offset += len(span.text)
    return tuple(marks)


def blocks_between(blocks: Sequence[LaidBlock], start: int, end: int) -> Sequence[LaidBlock]:
    first = bisect_right(blocks, start, key=lambda block: block.end)
    return blocks[first : bisect_left(blocks, end, key=lambda block: block.start)]


def places_between(blocks: Sequence[LaidBlock], start: int, end: int) -> list[Place]:
    """Where ``text[start:end]`` came from, in order."""
    places: list[Place] = []
    for block in blocks_between(blocks, start, end):
        low = max(bisect_right(block.marks, start, key=lambda mark: mark.offset) - 1, 0)
        high = bisect_left(block.marks, end, key=lambda mark: mark.offset)
        places.extend(mark.place for mark in block.marks[low:high])
    return places


def page_range(places: Iterable[Place]) -> tuple[int | None, int | None]:
    pages = [place.page for place in places if place.page is not None]
    return (min(pages), max(pages)) if pages else (None, None)
