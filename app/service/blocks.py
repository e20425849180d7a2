"""List a document's blocks, each with its marks, and its items or its table's cells."""

import asyncio
from collections.abc import Iterable, Sequence
from uuid import UUID

from app.document.amendments import amend
from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock, places_between
from app.document.spans import Place
from app.document.writer import LaidMark
from app.runtime import Runtime
from app.service.access import Caller, open_document
from app.service.block_tables import served_table
from app.service.paging import Paging, listing
from app.store import revisions
from app.store.blocks import get_blocks
from app.store.database import Connection
from app.store.rows import Page
from app.store.table_excerpts import TableExcerpt, get_excerpts
from mulu.types import Block, Listing, ListItem, MarkedRun


async def list_blocks(
    runtime: Runtime,
    caller: Caller,
    document_id: UUID,
    paging: Paging,
    start: int,
    end: int,
    *,
    cells: bool = False,
    version: int | None = None,
) -> Listing[Block]:
    """List the blocks in a range of the text. The cursor is an offset in it.

    With ``cells``, each table is cut to its rows in the range, and brings their cells.
    """
    start = paging.cursor or start
    async with open_document(runtime, caller, document_id, version) as (connection, document):
        live = document.require_live()
        page = await _page_of_blocks(connection, live, start, end, paging.limit)
        excerpts = await get_excerpts(connection, live, page.items, start, end) if cells else {}
        parts = [excerpts.get(b.start, b) if b.kind is Kind.TABLE else b for b in page.items]
        first, last = (parts[0].start, parts[-1].end) if parts else (0, 0)
        text = await revisions.get_text(connection, live, first, last)
        placed = await _with_origins(connection, live, parts)

    def served(part: LaidBlock | TableExcerpt) -> Block:
        own = text[part.start - first : part.end - first]
        if isinstance(part, TableExcerpt):
            return _table_block(part, own)
        return _block(part, own, places_between(placed, part.start, max(part.end, part.start + 1)))

    return await asyncio.to_thread(listing, Page(parts, page.next_cursor), served)


async def _page_of_blocks(
    connection: Connection, revision_id: UUID, start: int, end: int, limit: int
) -> Page[LaidBlock]:
    """Return the first blocks of a range, as corrections and proposed headings leave them.

    They come without origins and table rows, of which a large sheet has very many.
    """
    amendments = (await revisions.get_revision(connection, revision_id)).amendments
    if amendments.corrections or amendments.proposed:
        text = await revisions.get_text(connection, revision_id)
        canonical = Canonical(text, await get_blocks(connection, revision_id, origins=False))
        whole, _ = await asyncio.to_thread(amend, canonical, amendments)
        blocks = [b for b in whole.blocks if (b.end > start or b.start == start) and b.start < end]
    else:
        blocks = [*await get_blocks(connection, revision_id, start, end, limit + 1, origins=False)]
    # A proposed heading starts where its first paragraph does, so no page may end between them.
    stop = next(
        (n for n in range(limit, len(blocks)) if blocks[n].start > blocks[n - 1].start), None
    )
    return Page(blocks[:stop], blocks[stop].start if stop else None)


async def _with_origins(
    connection: Connection, revision_id: UUID, parts: Sequence[LaidBlock | TableExcerpt]
) -> Sequence[LaidBlock]:
    """Return the stored blocks under those parts that are whole. An excerpt's rows place it."""
    whole = [part for part in parts if isinstance(part, LaidBlock)]
    if not whole:
        return ()
    end = max(whole[-1].end, whole[-1].start + 1)
    return await get_blocks(connection, revision_id, whole[0].start, end)


def _block(block: LaidBlock, text: str, places: Sequence[Place]) -> Block:
    return Block(
        kind=block.kind,
        char_start=block.start,
        char_end=block.end,
        text=text,
        title=block.title,
        image=block.image,
        page=places[0].page if places else None,
        sheet=places[0].sheet if places else None,
        rows=[place.row for place in places if place.row is not None],
        marks=marked_runs(block.marks),
        items=[
            ListItem(
                level=item.level,
                marker=item.marker,
                char_start=item.start,
                text_start=item.text_start,
                char_end=item.end,
            )
            for item in block.items
        ],
    )


def _table_block(excerpt: TableExcerpt, text: str) -> Block:
    lines = {row.start: row.place for row in reversed(excerpt.rows) if row.start >= excerpt.start}
    block = LaidBlock(Kind.TABLE, excerpt.start, excerpt.end, marks=excerpt.marks)
    served = _block(block, text, [lines[start] for start in sorted(lines)])
    return served.model_copy(update={"table": served_table(excerpt, text)})


def marked_runs(marks: Iterable[LaidMark]) -> list[MarkedRun]:
    return [
        MarkedRun(
            mark=mark.mark,
            char_start=mark.start,
            char_end=mark.end,
            text_start=mark.text_start,
            text_end=mark.text_end,
        )
        for mark in marks
    ]
