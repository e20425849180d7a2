"""What was read from a document, and the original that it came from."""

import asyncio
from collections.abc import Iterator
from typing import Annotated, Any, Literal
from urllib.parse import quote
from uuid import UUID

from fastapi import APIRouter, Path, Response

from app.api.dependencies import CallerDep, Offset, PagingDep, RuntimeDep, VersionQuery
from app.service import blocks, contents, files
from mulu.types import (
    Block,
    Chunk,
    Correction,
    Coverage,
    Listing,
    MadeEdit,
    Node,
    Place,
    Section,
    Tree,
)
from mulu.types.base import MAX_INTEGER

router = APIRouter(prefix="/documents/{document_id}", tags=["contents"])

MARKDOWN = "text/markdown"


def _produces(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {}}}}


@router.get("/tree", response_model=Tree, responses=_produces(MARKDOWN))
async def get_tree(
    document_id: UUID,
    runtime: RuntimeDep,
    caller: CallerDep,
    format: Literal["json", "markdown"] = "json",
    version: VersionQuery = None,
) -> Response:
    """The section tree, as JSON or as a Markdown outline."""
    tree = await contents.get_tree(runtime, caller, document_id, version=version)
    if format == "markdown":
        lines = [f"# {tree.title}", "", *_outline_lines(tree.root), ""]
        return Response("\n".join(lines), media_type=MARKDOWN)
    return Response(await asyncio.to_thread(tree.model_dump_json), media_type="application/json")


def _outline_lines(parent: Node) -> Iterator[str]:
    for node in parent.children:
        page = f" (p. {node.page_start})" if node.page_start else ""
        yield f"{'  ' * (node.node_level - 1)}- {node.title}{page}"
        yield from _outline_lines(node)


@router.get("/content", response_class=Response, responses=_produces(MARKDOWN))
async def get_content(
    document_id: UUID, runtime: RuntimeDep, caller: CallerDep, version: VersionQuery = None
) -> Response:
    """The canonical text, which all offsets count code points in."""
    return Response(
        await contents.get_content(runtime, caller, document_id, version=version),
        media_type=MARKDOWN,
    )


@router.get("/chunks")
async def list_chunks(
    document_id: UUID,
    runtime: RuntimeDep,
    caller: CallerDep,
    paging: PagingDep,
    version: VersionQuery = None,
) -> Listing[Chunk]:
    """The chunks, in reading order."""
    return await contents.list_chunks(runtime, caller, document_id, paging, version=version)


@router.get("/nodes/{node_id}")
async def get_section(
    node_id: UUID,
    document_id: UUID,
    runtime: RuntimeDep,
    caller: CallerDep,
    version: VersionQuery = None,
) -> Section:
    """One section, with its text and its subsections."""
    return await contents.get_section(runtime, caller, document_id, node_id, version=version)


@router.get("/blocks")
async def list_blocks(
    document_id: UUID,
    runtime: RuntimeDep,
    caller: CallerDep,
    paging: PagingDep,
    start: Offset = 0,
    end: Offset = MAX_INTEGER - 1,
    cells: bool = False,
    version: VersionQuery = None,
) -> Listing[Block]:
    """The headings, paragraphs, lists, tables, code and figures in a range of the text.

    With `cells`, each table is cut to its rows in the range, and brings its header and their cells.
    """
    return await blocks.list_blocks(
        runtime, caller, document_id, paging, start, end, cells=cells, version=version
    )


@router.get("/places")
async def list_places(
    document_id: UUID,
    runtime: RuntimeDep,
    caller: CallerDep,
    start: Offset,
    end: Offset,
    version: VersionQuery = None,
) -> Listing[Place]:
    """Where a range of the text is in the original: pages and boxes, or sheet rows."""
    return await contents.list_places(runtime, caller, document_id, start, end, version=version)


@router.get("/coverage")
async def get_coverage(
    document_id: UUID, runtime: RuntimeDep, caller: CallerDep, version: VersionQuery = None
) -> Coverage:
    """What was read, where the outline came from, and everything that was skipped."""
    return await contents.get_coverage(runtime, caller, document_id, version=version)


@router.get("/outline")
async def list_corrections(
    document_id: UUID, runtime: RuntimeDep, caller: CallerDep
) -> Listing[Correction]:
    """The corrections that have been made to the outline."""
    return await contents.list_corrections(runtime, caller, document_id)


@router.get("/outline/edits")
async def list_outline_edits(
    document_id: UUID, runtime: RuntimeDep, caller: CallerDep
) -> Listing[MadeEdit]:
    """The edits of the outline that can be undone, oldest first."""
    return await contents.list_outline_edits(runtime, caller, document_id)


@router.get("/file", response_class=Response, responses=_produces("*/*"))
async def get_file(
    document_id: UUID, runtime: RuntimeDep, caller: CallerDep, version: VersionQuery = None
) -> Response:
    """The original bytes."""
    file = await files.get_file(runtime, caller, document_id, version=version)
    disposition = f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"
    # Set as a header, since no charset may be added: the bytes keep their own encoding.
    return Response(
        file.data, headers={"Content-Disposition": disposition, "Content-Type": file.media_type}
    )


@router.get("/images/{image_id}", response_class=Response, responses=_produces("image/*"))
async def get_image(
    image_id: Annotated[str, Path(pattern=r"^[0-9a-f]{1,64}$")],
    document_id: UUID,
    runtime: RuntimeDep,
    caller: CallerDep,
) -> Response:
    """The picture of a figure."""
    image = await files.get_image(runtime, caller, document_id, image_id)
    return Response(image.data, media_type=image.media_type)


@router.get("/pages/{number}", response_class=Response, responses=_produces("image/png"))
async def get_page(
    document_id: UUID,
    number: int,
    runtime: RuntimeDep,
    caller: CallerDep,
    version: VersionQuery = None,
) -> Response:
    """A page of a PDF, as PNG."""
    page = await files.render_page(runtime, caller, document_id, number, version=version)
    return Response(page.data, media_type=page.media_type)
