"""Read what was made of a document: its tree, text, chunks and blocks."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from app.document.amendments import amend
from app.document.canonical import LaidBlock, places_between
from app.runtime import Runtime
from app.service.access import Caller, open_document
from app.service.paging import Paging, listing
from app.store import chunks, revisions, trees
from app.store.blocks import get_blocks, get_canonical
from app.store.database import Connection
from app.store.rows import Page
from mulu.types import Block, Chunk, Correction, Coverage, Listing, Node, Place, Section, Tree

MAX_PLACED_BLOCKS = 1000


async def get_tree(runtime: Runtime, caller: Caller, document_id: UUID) -> Tree:
    async with open_document(runtime, caller, document_id) as (connection, document):
        tree = await trees.get_tree(connection, document.require_live())
        nodes = await trees.list_nodes(connection, document.doc_key)
    return Tree(**asdict(tree), root=await asyncio.to_thread(_nest, nodes))


async def get_section(
    runtime: Runtime, caller: Caller, document_id: UUID, node_id: UUID
) -> Section:
    async with open_document(runtime, caller, document_id) as (connection, document):
        live = document.require_live()
        node = await trees.get_node(connection, document.doc_key, node_id)
        text = await revisions.get_text(connection, live, node.char_start, node.char_end)
        nodes = await trees.list_subtree(connection, node)
    return Section(**dict(_nest(nodes)), content=text)


async def get_content(runtime: Runtime, caller: Caller, document_id: UUID) -> str:
    """Return the canonical text, which all offsets count code points in."""
    async with open_document(runtime, caller, document_id) as (connection, document):
        return await revisions.get_text(connection, document.require_live())


async def list_chunks(
    runtime: Runtime, caller: Caller, document_id: UUID, paging: Paging
) -> Listing[Chunk]:
    async with open_document(runtime, caller, document_id) as (connection, document):
        document.require_live()
        page = await chunks.list_chunks(
            connection, document.doc_key, limit=paging.limit, cursor=paging.cursor
        )
    return listing(page, Chunk.model_validate)


async def list_blocks(
    runtime: Runtime, caller: Caller, document_id: UUID, paging: Paging, start: int, end: int
) -> Listing[Block]:
    """List the blocks in a range of the text. The cursor is an offset in it."""
    async with open_document(runtime, caller, document_id) as (connection, document):
        live = document.require_live()
        page = await _page_of_blocks(connection, live, paging.cursor or start, end, paging.limit)
        first, last = (page.items[0].start, page.items[-1].end) if page.items else (0, 0)
        text = await revisions.get_text(connection, live, first, last)
    return listing(page, lambda block: _block(block, text[block.start - first : block.end - first]))


async def list_places(
    runtime: Runtime, caller: Caller, document_id: UUID, start: int, end: int
) -> Listing[Place]:
    """List where a range of the text is in the original: pages and boxes, or sheet rows."""
    async with open_document(runtime, caller, document_id) as (connection, document):
        live = document.require_live()
        blocks = await get_blocks(connection, live, start, end, limit=MAX_PLACED_BLOCKS)
    return Listing(items=[Place.model_validate(p) for p in places_between(blocks, start, end)])


async def get_coverage(runtime: Runtime, caller: Caller, document_id: UUID) -> Coverage:
    async with open_document(runtime, caller, document_id) as (connection, document):
        coverage = await revisions.get_coverage(connection, document.require_live())
    return Coverage.model_validate(coverage)


async def list_corrections(
    runtime: Runtime, caller: Caller, document_id: UUID
) -> Listing[Correction]:
    async with open_document(runtime, caller, document_id) as (connection, document):
        revision = await revisions.get_revision(connection, document.require_live())
    return Listing(items=[Correction.model_validate(c) for c in revision.amendments.corrections])


def _nest(nodes: Sequence[trees.Node]) -> Node:
    """Return the top of a subtree, given its nodes in reading order."""
    made = {node.id: Node.model_validate(node) for node in nodes}
    for node in nodes[1:]:
        assert node.parent_id is not None
        made[node.parent_id].children.append(made[node.id])
    return made[nodes[0].id]


async def _page_of_blocks(
    connection: Connection, revision_id: UUID, start: int, end: int, limit: int
) -> Page[LaidBlock]:
    """Return the first blocks of a range, as corrections and proposed headings leave them."""
    amendments = (await revisions.get_revision(connection, revision_id)).amendments
    if amendments.corrections or amendments.proposed:
        canonical = await get_canonical(connection, revision_id)
        whole, _ = await asyncio.to_thread(amend, canonical, amendments)
        blocks = [b for b in whole.blocks if (b.end > start or b.start == start) and b.start < end]
    else:
        blocks = list(await get_blocks(connection, revision_id, start, end, limit + 1))
    # A proposed heading starts where its first paragraph does, so no page may end between them.
    stop = next(
        (n for n in range(limit, len(blocks)) if blocks[n].start > blocks[n - 1].start), None
    )
    return Page(blocks[:stop], blocks[stop].start if stop else None)


def _block(block: LaidBlock, text: str) -> Block:
    places = [origin.place for origin in block.origins]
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
    )
