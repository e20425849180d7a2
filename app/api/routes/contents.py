"""What was read from a document, and the original that it came from."""

import asyncio
from functools import partial
from typing import Annotated, Any, Literal
from urllib.parse import quote
from uuid import UUID

from fastapi import APIRouter, Path, Query, Response

from app.api.dependencies import Mulu, Paging, Reading, Visible, Who
from app.api.schemas.base import Listing, listing
from app.api.schemas.contents import BlockOut, ChunkOut, PlaceOut, SectionOut, TreeOut, nest
from app.document.amendments import Correction, amend
from app.document.canonical import LaidBlock, places_between
from app.document.reading import Coverage
from app.errors import NotFound
from app.indexing.parsing import render_pdf_page
from app.store import chunks, images, revisions, trees
from app.store.documents import get_document
from app.store.revisions import END
from app.store.rows import Page

router = APIRouter(prefix="/documents/{document_id}", tags=["contents"])

MARKDOWN = "text/markdown"
Offset = Annotated[int, Query(ge=0, lt=END)]


def _produces(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {}}}}


@router.get("/tree", response_model=TreeOut, responses=_produces(MARKDOWN))
async def get_tree(
    document: Visible, connection: Reading, format: Literal["json", "markdown"] = "json"
) -> Response:
    """The section tree, as JSON or as a Markdown outline."""
    tree = await trees.get_tree(connection, document.require_live())
    nodes = await trees.list_nodes(connection, document.doc_key)
    if format == "markdown":
        lines = (
            f"{'  ' * (n.node_level - 1)}- {n.title}"
            + (f" (p. {n.page_start})" * bool(n.page_start))
            for n in nodes[1:]
        )
        return Response("\n".join([f"# {tree.title}", "", *lines, ""]), media_type=MARKDOWN)
    encoded = await asyncio.to_thread(lambda: TreeOut.of(tree, nodes).model_dump_json())
    return Response(encoded, media_type="application/json")


@router.get("/content", response_class=Response, responses=_produces(MARKDOWN))
async def get_content(document: Visible, connection: Reading) -> Response:
    """The canonical text, which all offsets count code points in."""
    return Response(
        await revisions.get_text(connection, document.require_live()), media_type=MARKDOWN
    )


@router.get("/chunks")
async def list_chunks(document: Visible, connection: Reading, paging: Paging) -> Listing[ChunkOut]:
    """The chunks, in reading order."""
    document.require_live()
    page = await chunks.list_chunks(
        connection, document.doc_key, limit=paging.limit, cursor=paging.cursor
    )
    return listing(page, ChunkOut.model_validate)


@router.get("/nodes/{node_id}")
async def get_section(node_id: UUID, document: Visible, connection: Reading) -> SectionOut:
    """One section, with its text and its subsections."""
    live = document.require_live()
    node = await trees.get_node(connection, document.doc_key, node_id)
    text = await revisions.get_text(connection, live, node.char_start, node.char_end)
    return SectionOut(**dict(nest(await trees.list_subtree(connection, node))), content=text)


@router.get("/blocks")
async def list_blocks(
    document: Visible, connection: Reading, paging: Paging, start: Offset = 0, end: Offset = END - 1
) -> Listing[BlockOut]:
    """The headings, paragraphs, lists, tables, code and figures in a range of the text."""
    live, start = document.require_live(), paging.cursor or start
    amendments = (await revisions.get_revision(connection, live)).amendments
    if amendments.corrections or amendments.proposed:
        whole, _ = await asyncio.to_thread(
            amend, await revisions.get_canonical(connection, live), amendments
        )
        blocks = [b for b in whole.blocks if (b.end > start or b.start == start) and b.start < end]
    else:
        blocks = list(await revisions.get_blocks(connection, live, start, end, paging.limit + 1))
    # A proposed heading starts where its first paragraph does, so no page may end between them.
    stop = next(
        (n for n in range(paging.limit, len(blocks)) if blocks[n].start > blocks[n - 1].start), None
    )
    page = Page(blocks[:stop], blocks[stop].start if stop else None)
    first, last = (page.items[0].start, page.items[-1].end) if blocks else (0, 0)
    text = await revisions.get_text(connection, live, first, last)
    return listing(
        page, lambda block: _block_out(block, text[block.start - first : block.end - first])
    )


def _block_out(block: LaidBlock, text: str) -> BlockOut:
    places = [mark.place for mark in block.marks]
    return BlockOut(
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


@router.get("/places")
async def list_places(
    document: Visible, connection: Reading, start: Offset, end: Offset
) -> Listing[PlaceOut]:
    """Where a range of the text is in the original: pages and boxes, or sheet rows."""
    blocks = await revisions.get_blocks(connection, document.require_live(), start, end, limit=1000)
    return Listing(items=[PlaceOut.model_validate(p) for p in places_between(blocks, start, end)])


@router.get("/coverage")
async def get_coverage(document: Visible, connection: Reading) -> Coverage:
    """What was read, where the outline came from, and everything that was skipped."""
    return await revisions.get_coverage(connection, document.require_live())


@router.get("/outline")
async def list_corrections(document: Visible, connection: Reading) -> Listing[Correction]:
    """The corrections that have been made to the outline."""
    revision = await revisions.get_revision(connection, document.require_live())
    return Listing(items=list(revision.amendments.corrections))


@router.get("/file", response_class=Response, responses=_produces("*/*"))
async def get_file(document: Visible, connection: Reading) -> Response:
    """The original bytes."""
    data = await revisions.get_file(connection, document.id, document.sha256)
    disposition = f"attachment; filename*=UTF-8''{quote(document.filename, safe='')}"
    # Set as a header, since no charset may be added: the bytes keep their own encoding.
    return Response(
        data, headers={"Content-Disposition": disposition, "Content-Type": document.media_type}
    )


@router.get("/images/{image_id}", response_class=Response, responses=_produces("image/*"))
async def get_image(
    image_id: Annotated[str, Path(pattern=r"^[0-9a-f]{1,64}$")],
    document: Visible,
    connection: Reading,
) -> Response:
    """The picture of a figure."""
    image = await images.get_image(connection, document.id, image_id)
    return Response(image.data, media_type=image.media_type)


@router.get("/pages/{number}", response_class=Response, responses=_produces("image/png"))
async def get_page(document_id: UUID, number: int, mulu: Mulu, who: Who) -> Response:
    """A page of a PDF, as PNG."""
    async with mulu.database.reading() as connection:
        document = await get_document(connection, document_id, who.access)
        document.require_live()
        if document.format != "pdf" or not 1 <= number <= (document.total_pages or 0):
            message = (
                f"{document.filename} has no page image {number}. Only a PDF's pages have one."
            )
            raise NotFound(message, code="page_not_found")
        data = await revisions.get_file(connection, document.id, document.sha256)
    png = await mulu.sandbox.run(partial(render_pdf_page, data, number))
    return Response(png, media_type="image/png")
