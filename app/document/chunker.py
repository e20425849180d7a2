"""Cut sections into chunks along the document's own structure.

Blocks are first broken into pieces that may not be cut further, and the pieces are then packed.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock, blocks_between, page_range, places_between
from app.document.sentences import Range, sentences, trimmed
from app.document.tree import Section
from app.errors import InvalidInput

CHUNKER_VERSION = 1  # raise it when the same blocks would give other chunks
MAX_HEADER = 2000

_LINE = re.compile(r"[^\n]+")
_ITEM_BREAK = re.compile(r"\n(?=\S)")
_RULE_ROW = re.compile(r"[\s|:]*-[\s|:-]*")
# Where text may be cut when no sentence ends in reach, best first.
_SOFT_BREAKS = [re.compile(p) for p in (r"[。！？；\n]|[.!?] | \| ", r"[，、：]|[,;:] ", r"\s")]


@dataclass(frozen=True, slots=True)
class ChunkSettings:
    size: int = 400
    overlap: int = 50
    minimum: int = 120
    maximum: int = 800

    def __post_init__(self) -> None:
        if not 20 <= self.size <= self.maximum <= 20_000:
            raise InvalidInput(
                f"chunk_size ({self.size}) must be at least 20 and at most max_chunk_size "
                f"({self.maximum}), which must be at most 20000."
            )
        if not 0 <= self.overlap < self.size:
            raise InvalidInput(
                f"chunk_overlap ({self.overlap}) must be from 0 to below chunk_size ({self.size})."
            )
        if not 0 <= self.minimum <= self.size:
            raise InvalidInput(
                f"min_chunk_size ({self.minimum}) must be from 0 to chunk_size ({self.size})."
            )

    @classmethod
    def fitted(
        cls, size: int | None, overlap: int | None, minimum: int | None, maximum: int | None
    ) -> "ChunkSettings":
        """The settings given, with defaults for the rest that do not contradict them."""
        usual = cls()
        size = min(usual.size, maximum or usual.size) if size is None else size
        return cls(
            size,
            min(usual.overlap, size // 4) if overlap is None else overlap,
            min(usual.minimum, size // 3) if minimum is None else minimum,
            min(2 * size, 20_000) if maximum is None else maximum,
        )


@dataclass(frozen=True, slots=True)
class Chunk:
    section: int
    start: int
    end: int
    header: str | None = None  # the header row, for a later piece of a table
    page_start: int | None = None
    page_end: int | None = None
    sheet: str | None = None
    row_start: int | None = None
    row_end: int | None = None
    clauses: tuple[int, ...] = ()
    overlap: int = 0  # characters at its start that repeat the chunk before


@dataclass(frozen=True, slots=True)
class _Piece:
    start: int
    end: int
    header: str | None = None
    continues: bool = False  # a later part of a block that had to be cut
    overlap_from: int | None = None  # in prose: the earliest offset that an overlap may reach

    @property
    def length(self) -> int:
        return self.end - self.start


def chunk_document(
    canonical: Canonical, sections: Sequence[Section], settings: ChunkSettings
) -> tuple[Chunk, ...]:
    chunks = []
    for section in sections:
        body = section.body_blocks
        if not body and section.ordinal and section.last_descendant == section.ordinal:
            body = range(body.start - 1, body.start)  # a title alone must be findable too
        blocks = [b for b in canonical.blocks[body.start : body.stop] if b.end > b.start]
        for piece in _pack(canonical.text, _pieces(canonical.text, blocks, settings), settings):
            start = _overlapped_start(canonical.text, piece, settings)
            chunk = _locate(canonical, section, replace(piece, start=start))
            chunks.append(replace(chunk, overlap=max(piece.start - start, 0)))
    return tuple(chunks)


def split_text(text: str, size: int) -> list[str]:
    """Parts of at most ``size`` characters, cut between sentences where possible."""
    return [text[start:end] for start, end in _group(text, sentences(text), size, size)]


def _pieces(text: str, blocks: Sequence[LaidBlock], settings: ChunkSettings) -> Iterator[_Piece]:
    for clause, group in groupby(blocks, key=lambda block: block.clause):
        run = list(group)
        if clause is not None and run[-1].end - run[0].start <= settings.size:
            yield _Piece(run[0].start, run[-1].end)  # a clause's paragraphs stay together
            continue
        for block in run:
            first, *later = _split_block(text, block, settings)
            yield first
            yield from (replace(piece, continues=True) for piece in later)


def _split_block(text: str, block: LaidBlock, settings: ChunkSettings) -> list[_Piece]:
    start, end = block.start, block.end
    whole_up_to = settings.maximum if block.kind in (Kind.LIST, Kind.CODE) else settings.size
    if end - start <= whole_up_to:
        return [_Piece(start, end)]
    match block.kind:
        case Kind.TABLE:
            return _split_table(text, block, settings)
        case Kind.CODE:
            lines = _lines(text, start, end)
            return [_Piece(*r) for r in _group(text, lines, settings.maximum, settings.maximum)]
        case Kind.LIST:
            items = _list_items(text, block, settings.maximum)
            return [_Piece(*r) for r in _group(text, items, settings.size, settings.maximum)]
        case _:
            # Equal parts, so that 410 characters do not become 400 and 10.
            even = (end - start) // math.ceil((end - start) / settings.size)
            room = max(settings.size, settings.maximum - settings.overlap)
            ranges = _group(text, sentences(text, start, end), settings.size, room, enough=even)
            return [_Piece(*r, overlap_from=start) for r in ranges]


def _split_table(text: str, block: LaidBlock, settings: ChunkSettings) -> list[_Piece]:
    rows = _lines(text, block.start, block.end)
    header = text[rows[0][0] : rows[0][1]].strip()[:MAX_HEADER]
    head = 2 if len(rows) > 1 and _RULE_ROW.fullmatch(text, *rows[1]) else 1
    # The header goes with the first row where they fit: alone it would say nothing.
    for count in (head + 1, head):
        if len(rows) >= count and rows[count - 1][1] - block.start <= settings.maximum:
            rows[:count] = [(block.start, rows[count - 1][1])]
            break
    ranges = _group(text, rows, settings.size, settings.maximum)
    return [_Piece(*r, header=header if n else None) for n, r in enumerate(ranges)]


def _lines(text: str, start: int, end: int) -> list[Range]:
    return [line.span() for line in _LINE.finditer(text, start, end) if line[0].strip()]


def _list_items(text: str, block: LaidBlock, maximum: int) -> Iterator[Range]:
    """Top-level items with what is nested in them; the sentences of one that is too long."""
    cuts = [match.end() for match in _ITEM_BREAK.finditer(text, block.start, block.end)]
    for start, end in zip([block.start, *cuts], [*cuts, block.end], strict=True):
        yield from (sentences if end - start > maximum else trimmed)(text, start, end)


def _group(
    text: str, units: Iterable[Range], size: int, maximum: int, *, enough: int | None = None
) -> list[Range]:
    """Join neighbouring units up to ``size``. Only a unit over ``maximum`` is ever cut."""
    groups: list[Range] = []
    for unit in units:
        for start, end in _cut(text, *unit, size) if unit[1] - unit[0] > maximum else [unit]:
            full = not groups or groups[-1][1] - groups[-1][0] >= (enough or size)
            if full or end - groups[-1][0] > size:
                groups.append((start, end))
            else:
                groups[-1] = (groups[-1][0], end)
    return groups


def _cut(text: str, start: int, end: int, size: int) -> Iterator[Range]:
    """The last resort: cut by length, at the best break in the second half of each stretch."""
    while end - start > size:
        found = (list(p.finditer(text, start + size // 2, start + size)) for p in _SOFT_BREAKS)
        stop = next((matches[-1].end() for matches in found if matches), start + size)
        yield from trimmed(text, start, stop)
        start = stop
    yield from trimmed(text, start, end)


def _pack(text: str, pieces: Iterable[_Piece], settings: ChunkSettings) -> list[_Piece]:
    packed: list[_Piece] = []
    for piece in pieces:
        if packed and _belong_together(text, packed[-1], piece, settings):
            packed[-1] = replace(packed[-1], end=piece.end)
        else:
            packed.append(piece)
    merged: list[_Piece] = []
    for piece in packed:
        small = merged and min(piece.length, merged[-1].length) < settings.minimum
        if small and piece.end - merged[-1].start <= settings.maximum:
            merged[-1] = replace(merged[-1], end=piece.end)
        else:
            merged.append(piece)
    return merged


def _belong_together(text: str, current: _Piece, piece: _Piece, settings: ChunkSettings) -> bool:
    joined = piece.end - current.start
    if current.length < settings.minimum:
        return joined <= settings.maximum
    if piece.continues:
        return False
    introduces = text[current.end - 1] in ":：" and current.length <= settings.size
    return joined <= (settings.maximum if introduces else settings.size)


def _overlapped_start(text: str, piece: _Piece, settings: ChunkSettings) -> int:
    """Only a cut through a paragraph overlaps, since only there is context lost."""
    if not piece.continues or piece.overlap_from is None:
        return piece.start
    earliest = max(piece.start - settings.overlap, piece.end - settings.maximum, piece.overlap_from)
    breaks = (pattern.search(text, earliest, piece.start - 2) for pattern in _SOFT_BREAKS)
    start = next((found.end() for found in breaks if found), earliest)
    return trimmed(text, start, piece.end)[0][0]


def _locate(canonical: Canonical, section: Section, piece: _Piece) -> Chunk:
    places = places_between(canonical.blocks, piece.start, piece.end)
    rows = [place.row for place in places if place.row is not None]
    clauses = (block.clause for block in blocks_between(canonical.blocks, piece.start, piece.end))
    return Chunk(
        section.ordinal,
        piece.start,
        piece.end,
        piece.header,
        *page_range(places),
        sheet=next((place.sheet for place in places if place.sheet is not None), None),
        row_start=min(rows, default=None),
        row_end=max(rows, default=None),
        clauses=tuple(dict.fromkeys(clause for clause in clauses if clause is not None)),
    )
