"""Find a chunk's units: the clauses, lists and tables that lose their sense when cut."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from app.document.blocks import Kind
from app.document.canonical import LaidBlock
from app.document.numbering import parse_label
from app.document.references import title_references
from app.document.sentences import Range
from app.store.blocks import get_blocks
from app.store.chunks import StoredChunk, chunks_at
from app.store.database import Connection

UNIT_LENGTH = 3000  # characters; a longer clause, list or table is shown only where it matched
REACH = 15  # chunks on either side, which hold more than that

_STEP_STYLES = ("1.", "1)", "(1)", "①", "一、", "(一)")
_WITHIN_A_STEP = (Kind.FIGURE, Kind.CODE)


async def load_units(
    connection: Connection, chunks: Sequence[StoredChunk]
) -> list[list[StoredChunk]]:
    """Return each chunk with the other chunks of each unit that it holds a part of."""
    reaches = [range(c.address - min(REACH, c.chunk_index), c.address + REACH + 1) for c in chunks]
    found = await chunks_at(connection, [*{at for reach in reaches for at in reach}])
    runs = []
    for chunk, reach in zip(chunks, reaches, strict=True):
        run = [found[at] for at in reach if at in found and same_section(chunk, found[at])]
        if len(run) > 1:
            span = run[0].char_start, run[-1].char_end
            blocks = await get_blocks(connection, chunk.revision_id, *span, origins=False)
            run = with_units(chunk, run, blocks)
        runs.append(run or [chunk])  # its revision may have gone meanwhile
    return runs


def with_units(
    chunk: StoredChunk, near: Sequence[StoredChunk], blocks: Sequence[LaidBlock]
) -> list[StoredChunk]:
    """Return the run of chunks that completes a chunk's units.

    ``near`` are consecutive chunks of its section, and ``blocks`` are those that they overlap.
    """
    start, end = chunk.char_start + chunk.overlap, chunk.char_end
    touched = [(start, end), *((a, b) for a, b in _units(near, blocks) if a < end and b > start)]
    low, high = min(a for a, _ in touched), max(b for _, b in touched)
    return [c for c in near if c.char_end > low and c.char_start + c.overlap < high]


def same_section(chunk: StoredChunk, other: StoredChunk) -> bool:
    return (chunk.revision_id, chunk.node_id) == (other.revision_id, other.node_id)


def is_listed(block: LaidBlock, opening: str) -> bool:
    """Tell whether a block is a list, or a paragraph that its author numbered as a step."""
    if block.kind is not Kind.PARAGRAPH:
        return block.kind is Kind.LIST
    label = parse_label(opening[: min(block.end - block.start, 40)])
    return label is not None and label.style in _STEP_STYLES


def _units(chunks: Sequence[StoredChunk], blocks: Sequence[LaidBlock]) -> list[Range]:
    """Return the units that lie within the chunks, and are not too long."""
    low, high = chunks[0].char_start, chunks[-1].char_end
    found = [*_clauses(blocks), *_lists(chunks, blocks), *_tables_and_listings(blocks)]
    if any(ref.startswith("§clause") for ref in title_references(chunks[0].node_title)):
        found.append((low, high))
    return [(a, b) for a, b in found if low <= a and b <= high and b - a <= UNIT_LENGTH]


def _clauses(blocks: Sequence[LaidBlock]) -> Iterator[Range]:
    for clause, group in groupby(blocks, lambda block: block.clause):
        if clause is not None:
            run = list(group)
            yield run[0].start, run[-1].end


def _lists(chunks: Sequence[StoredChunk], blocks: Sequence[LaidBlock]) -> Iterator[Range]:
    """Yield each run of steps, from the end of the paragraph that introduces it."""
    start = end = None
    for before, block in zip((None, *blocks), blocks, strict=False):
        if is_listed(block, _text_from(chunks, block.start)):
            if start is None:
                start = before.end - 1 if before and before.kind is Kind.PARAGRAPH else block.start
            end = block.end
        elif start is not None and end is not None and block.kind not in _WITHIN_A_STEP:
            yield start, end
            start = None
    if start is not None and end is not None:
        yield start, end


def _tables_and_listings(blocks: Sequence[LaidBlock]) -> Iterator[Range]:
    for block in blocks:
        if block.kind in (Kind.TABLE, Kind.CODE):
            yield block.table.lead_start if block.table else block.start, block.end


def _text_from(chunks: Sequence[StoredChunk], offset: int) -> str:
    holders = (chunk for chunk in chunks if chunk.char_start <= offset < chunk.char_end)
    return next((chunk.content[offset - chunk.char_start :] for chunk in holders), "")
