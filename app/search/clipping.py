"""Cut hits to a scope's tables. A chunk may hold a table together with prose, or with others."""

from collections.abc import Sequence
from dataclasses import replace

from app.document.canonical import page_range, places_between
from app.document.tables.context import missing_context
from app.search.results import Hit
from app.store.blocks import get_blocks, get_structure
from app.store.chunks import StoredChunk, cut_chunk
from app.store.database import Connection
from app.store.scope import Scope
from app.store.tables import StoredTable, chosen_tables


async def clip_to_tables(connection: Connection, scope: Scope, hits: Sequence[Hit]) -> list[Hit]:
    """Return a hit for each part that is in a chosen table; if none is chosen, the hits.

    A part is left out if the query's words are only in the rest of its chunk. Summaries are too,
    since they tell of more than the table.
    """
    if scope.table_ids is None:
        return list(hits)
    tables, parts = await chosen_tables(connection, scope), []
    for hit in hits:
        for table in (table for table in tables if table.overlaps(hit.chunk)):
            chunk = await _clipped(connection, hit.chunk, table)
            part = replace(hit, chunk=chunk, section_summary=None, document_summary=None)
            if part.matches or not hit.matches:
                parts.append(part)
    return parts


async def _clipped(connection: Connection, chunk: StoredChunk, table: StoredTable) -> StoredChunk:
    """Return the table's part of a chunk, with the header, pages and rows of that part alone."""
    part = cut_chunk(chunk, *table.extent)
    if part.content == chunk.content:
        return chunk
    span = part.char_start, part.char_end
    blocks = await get_blocks(connection, chunk.revision_id, *span)
    places = places_between(blocks, *span)
    rows = [place.row for place in places if place.row is not None]
    page_start, page_end = page_range(places)
    return replace(
        part,
        header=missing_context(await get_structure(connection, chunk.revision_id, *span), *span),
        page_start=page_start,
        page_end=page_end,
        row_start=min(rows, default=None),
        row_end=max(rows, default=None),
        clauses=tuple(dict.fromkeys(block.clause for block in blocks if block.clause is not None)),
    )
