"""Cut sections into chunks along the document's own structure.

Blocks are first broken into pieces that may not be cut further, and the pieces are then packed.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock, blocks_between, page_range, places_between
from app.document.sentences import Range, sentences, trimmed
from app.document.tables.context import missing_context
from app.document.tables.laid import LaidTable
from app.document.tree import Section
from app.errors import InvalidInput

CHUNKER_VERSION = 4  # raise it when the same blocks would give other chunks, or other links

_LINE = re.compile(r"[^\n]+")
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
        """Return the settings given, with defaults for the rest that do not contradict them."""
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
    header: str | None = None  # what it lacks of its tables' captions, headers and row groups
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
    continues: bool = False  # a later part of a block that had to be cut
    opens_table: bool = False  # a table starts in it
    within_table: bool = False  # it starts below a table's header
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


def chunk_at(chunks: Sequence[Chunk], offset: int) -> int:
    """Return the number of the first chunk that ends after an offset, or else of the last.

    For a heading's start, that is the first chunk of its section or of its subsections.
    """
    return min(bisect_right(chunks, offset, key=lambda chunk: chunk.end), len(chunks) - 1)


def split_text(text: str, size: int) -> list[str]:
    """Return parts of at most ``size`` characters, cut between sentences where possible."""
    return [text[start:end] for start, end in _group(text, sentences(text), size, size)]


def _pieces(text: str, blocks: Sequence[LaidBlock], settings: ChunkSettings) -> list[_Piece]:
    pieces: list[_Piece] = []
    for clause, group in groupby(blocks, key=lambda block: block.clause):
        run = list(group)
        if clause is not None and run[-1].end - run[0].start <= settings.size:
            has_table = any(block.table for block in run)  # a clause's paragraphs stay together
            pieces.append(_Piece(run[0].start, run[-1].end, opens_table=has_table))
            continue
        for block in run:
            first, *later = _split_block(text, block, settings)
            # The lines that say what a table is go with it, and never with the table before.
            while block.table and pieces and pieces[-1].start >= block.table.lead_start:
                if first.end - pieces[-1].start > settings.maximum:
                    break
                first = replace(pieces.pop(), end=first.end)
            pieces.append(replace(first, opens_table=block.table is not None))
            pieces.extend(replace(piece, continues=True) for piece in later)
    return pieces


def _split_block(text: str, block: LaidBlock, settings: ChunkSettings) -> list[_Piece]:
    start, end = block.start, block.end
    whole_up_to = settings.maximum if block.kind in (Kind.LIST, Kind.CODE) else settings.size
    if end - start <= whole_up_to:
        return [_Piece(start, end)]
    match block.kind:
        case Kind.TABLE if block.table:
            ranges = _group(
                text, _rows(block, block.table, settings.maximum), settings.size, settings.maximum
            )
            return [_Piece(*r, within_table=n > 0) for n, r in enumerate(ranges)]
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


def _rows(block: LaidBlock, table: LaidTable, maximum: int) -> list[Range]:
    """Return the rows, with those that belong together joined where they fit.

    The header goes with the first row, since alone it would say nothing.
    """
    runs = [(block.start, block.start + len(table.head))]
    first = max(table.header_rows, 1)
    for row in table.rows[first:]:
        if (row.tied or row.number == first) and row.end - runs[-1][0] <= maximum:
            runs[-1] = (runs[-1][0], row.end)
        else:
            runs.append((row.start, row.end))
    return runs


def _lines(text: str, start: int, end: int) -> list[Range]:
    return [line.span() for line in _LINE.finditer(text, start, end) if line[0].strip()]


def _list_items(text: str, block: LaidBlock, maximum: int) -> Iterator[Range]:
    """Yield each top-level item with what is nested in it, or the sentences of a long one."""
    cuts = [item.start for item in block.items[1:] if item.level == 1 and item.marker]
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
    """Cut by length, as a last resort, at the best break in the second half of each stretch."""
    while end - start > size:
        found = (list(p.finditer(text, start + size // 2, start + size)) for p in _SOFT_BREAKS)
        stop = next((matches[-1].end() for matches in found if matches), start + size)
        yield from trimmed(text, start, stop)
        start = stop
    yield from trimmed(text, start, end)


def _pack(text: str, pieces: Iterable[_Piece], settings: ChunkSettings) -> list[_Piece]:
    def is_small(current: _Piece, piece: _Piece) -> bool:
        fits = piece.end - current.start <= settings.maximum
        return fits and min(piece.length, current.length) < settings.minimum

    packed = _joined(pieces, lambda a, b: _belong_together(text, a, b, settings))
    return _joined(packed, is_small)


def _joined(pieces: Iterable[_Piece], joins: Callable[[_Piece, _Piece], bool]) -> list[_Piece]:
    """Join neighbours. One table's last rows never join the next, whose header they would take."""
    joined: list[_Piece] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        if last and not (last.within_table and piece.opens_table) and joins(last, piece):
            joined[-1] = replace(
                last, end=piece.end, opens_table=last.opens_table or piece.opens_table
            )
        else:
            joined.append(piece)
    return joined


def _belong_together(text: str, current: _Piece, piece: _Piece, settings: ChunkSettings) -> bool:
    joined = piece.end - current.start
    if current.length < settings.minimum:
        return joined <= settings.maximum
    if piece.continues:
        return False
    introduces = text[current.end - 1] in ":：" and current.length <= settings.size
    return joined <= (settings.maximum if introduces else settings.size)


def _overlapped_start(text: str, piece: _Piece, settings: ChunkSettings) -> int:
    """Return where a chunk starts. Only a cut through a paragraph loses context, and overlaps."""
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
        missing_context(canonical.blocks, piece.start, piece.end),
        *page_range(places),
        sheet=next((place.sheet for place in places if place.sheet is not None), None),
        row_start=min(rows, default=None),
        row_end=max(rows, default=None),
        clauses=tuple(dict.fromkeys(clause for clause in clauses if clause is not None)),
    )
