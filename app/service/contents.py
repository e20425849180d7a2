"""Read what was made of a document: its tree, text, chunks and coverage."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from app.document.canonical import Canonical, cell_place, places_between
from app.document.outline_edits import list_edits
from app.runtime import Runtime
from app.service.access import Caller, open_document
from app.service.paging import Paging, listing
from app.store import chunks, revisions, trees
from app.store.blocks import get_blocks
from app.store.documents import get_document
from app.store.tables import get_rows
from mulu.types import Chunk, Correction, Coverage, Listing, MadeEdit, Node, Place, Section, Tree

MAX_PLACED_BLOCKS = 1000


async def get_tree(
    runtime: Runtime, caller: Caller, document_id: UUID, version: int | None = None
) -> Tree:
    async with open_document(runtime, caller, document_id, version) as (connection, document):
        tree = await trees.get_tree(connection, document.require_live())
        nodes = await trees.list_nodes(connection, document.doc_key)
    return Tree(**asdict(tree), root=await asyncio.to_thread(_nest, nodes))


async def get_section(
    runtime: Runtime, caller: Caller, document_id: UUID, node_id: UUID, version: int | None = None
) -> Section:
    async with open_document(runtime, caller, document_id, version) as (connection, document):
        live = document.require_live()
        node = await trees.get_node(connection, document.doc_key, node_id)
        text = await revisions.get_text(connection, live, node.char_start, node.char_end)
        nodes = await trees.list_subtree(connection, node)
    return Section(**dict(_nest(nodes)), content=text)


async def get_content(
    runtime: Runtime, caller: Caller, document_id: UUID, version: int | None = None
) -> str:
    """Return the canonical text, which all offsets count code points in."""
    async with open_document(runtime, caller, document_id, version) as (connection, document):
        return await revisions.get_text(connection, document.require_live())


async def list_chunks(
    runtime: Runtime, caller: Caller, document_id: UUID, paging: Paging, version: int | None = None
) -> Listing[Chunk]:
    async with open_document(runtime, caller, document_id, version) as (connection, document):
        document.require_live()
        page = await chunks.list_chunks(
            connection, document.doc_key, limit=paging.limit, cursor=paging.cursor
        )
    return listing(page, Chunk.model_validate)


async def list_places(
    runtime: Runtime,
    caller: Caller,
    document_id: UUID,
    start: int,
    end: int,
    version: int | None = None,
) -> Listing[Place]:
    """List where a range of the text is in the original: pages and boxes, or sheet rows.

    A range within one cell of a printed table has that cell's box.
    """
    async with open_document(runtime, caller, document_id, version) as (connection, document):
        live = document.require_live()
        blocks = await get_blocks(connection, live, start, end, limit=MAX_PLACED_BLOCKS)
        places = places_between(blocks, start, end)
        if len(blocks) == len(places) == 1 and blocks[0].table and places[0].box:
            rows = await get_rows(connection, live, start, end)
            places = [cell_place(rows, start, end, places[0].page) or places[0]]
    return Listing(items=[Place.model_validate(place) for place in places])


async def get_coverage(
    runtime: Runtime, caller: Caller, document_id: UUID, version: int | None = None
) -> Coverage:
    async with open_document(runtime, caller, document_id, version) as (connection, document):
        coverage = await revisions.get_coverage(connection, document.require_live())
    return Coverage.model_validate(coverage)


async def list_corrections(
    runtime: Runtime, caller: Caller, document_id: UUID
) -> Listing[Correction]:
    """List what has been done to each block of the newest version."""
    async with runtime.database.reading() as connection:
        document = await get_document(connection, document_id, caller.access)
        revision = await revisions.get_revision(connection, document.require_live())
    return Listing(items=[Correction.model_validate(c) for c in revision.amendments.corrections])


async def list_outline_edits(
    runtime: Runtime, caller: Caller, document_id: UUID
) -> Listing[MadeEdit]:
    async with runtime.database.reading() as connection:
        live = (await get_document(connection, document_id, caller.access)).require_live()
        amendments = (await revisions.get_revision(connection, live)).amendments
        if not amendments.corrections:
            return Listing(items=[])
        text = await revisions.get_text(connection, live)
        canonical = Canonical(text, await get_blocks(connection, live, origins=False))
    edits = await asyncio.to_thread(list_edits, canonical, amendments)
    return Listing(items=[MadeEdit.model_validate(edit) for edit in edits])


def _nest(nodes: Sequence[trees.Node]) -> Node:
    """Return the top of a subtree, given its nodes in reading order."""
    made = {node.id: Node.model_validate(node) for node in nodes}
    for node in nodes[1:]:
        assert node.parent_id is not None
        made[node.parent_id].children.append(made[node.id])
    return made[nodes[0].id]
