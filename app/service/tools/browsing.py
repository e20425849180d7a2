"""Tools that walk the library: documents, outlines, sections and pages."""

from collections.abc import Iterator, Sequence
from typing import Annotated
from uuid import UUID

from pydantic import Field

from app.errors import InvalidInput
from app.service import documents
from app.service.access import open_document
from app.service.paging import Paging
from app.service.passages import section_url
from app.service.scopes import require_collection
from app.service.tools.calls import (
    MAX_REPLY,
    Collection,
    Collections,
    Cursor,
    ToolCall,
    chosen,
    cut,
    fitting,
)
from app.store import revisions, trees
from app.store.pages import PageRun, page_runs
from app.store.rows import MAX_TIME_CURSOR, page_by_time
from mulu.types import Reply, Status
from mulu.types.base import Text

Name = Annotated[Text, Field(max_length=255)]
PageNumber = Annotated[int, Field(ge=1, le=10**6)]


class DocumentEntry(Reply):
    id: UUID
    filename: str
    aliases: list[str]
    collection: str
    status: Status
    total_pages: int | None
    summary: str | None


class DocumentList(Reply):
    documents: list[DocumentEntry]
    next_cursor: int | None


async def list_documents(
    call: ToolCall,
    collection: Collection = None,
    collections: Collections = None,
    name: Annotated[Name | None, Field(description="Part of a file name or alias.")] = None,
    limit: Annotated[int, Field(ge=1, le=100)] = 20,
    cursor: Annotated[Cursor, Field(le=MAX_TIME_CURSOR)] = 0,
) -> DocumentList:
    """List the documents, newest first, each with its summary."""
    named = chosen(collection, collections)
    await require_collection(call.runtime, call.caller, named)
    paging = Paging(limit, cursor or None)
    found = await documents.list_documents(
        call.runtime, call.caller, paging, collection=named, name=name
    )
    entries = [DocumentEntry.model_validate(document) for document in found.items]
    shown = page_by_time(found.items, len(fitting(entries)))
    return DocumentList(
        documents=entries[: len(shown.items)], next_cursor=shown.next_cursor or found.next_cursor
    )


class OutlineEntry(Reply):
    node_id: UUID
    level: int
    title: str
    summary: str | None
    page_start: int | None
    page_end: int | None
    characters: int
    subsections: int
    """At any depth below it, listed or not."""


class Outline(Reply):
    filename: str
    sections: list[OutlineEntry]
    next_cursor: int | None


async def get_outline(
    call: ToolCall,
    document_id: UUID,
    node_id: Annotated[UUID | None, Field(description="Start here, not at the root.")] = None,
    depth: Annotated[int, Field(ge=1, le=20, description="Levels to list below it.")] = 2,
    summaries: bool = True,
    cursor: Cursor = 0,
) -> Outline:
    """Get a document's sections in reading order, with their summaries and pages."""
    async with open_document(call.runtime, call.caller, document_id) as (connection, document):
        document.require_live()
        if node_id is None:
            nodes = await trees.list_nodes(connection, document.doc_key)
        else:
            top = await trees.get_node(connection, document.doc_key, node_id)
            nodes = await trees.list_subtree(connection, top)
    listed = [node for node in nodes if node.node_level <= nodes[0].node_level + depth]
    entries = fitting(
        OutlineEntry(
            node_id=node.id,
            level=node.node_level,
            title=node.title,
            summary=node.summary if summaries else None,
            page_start=node.page_start,
            page_end=node.page_end,
            characters=node.char_end - node.char_start,
            subsections=node.last_descendant - node.ordinal,
        )
        for node in listed[cursor:]
    )
    stop = cursor + len(entries)
    return Outline(
        filename=document.filename,
        sections=entries,
        next_cursor=stop if stop < len(listed) else None,
    )


class SectionText(Reply):
    filename: str
    node_path: str
    page_start: int | None
    page_end: int | None
    url: str
    text: str
    next_cursor: int | None


async def read_section(
    call: ToolCall, document_id: UUID, node_id: UUID, cursor: Cursor = 0
) -> SectionText:
    """Read a section with its subsections, as Markdown. The root section is the whole document."""
    async with open_document(call.runtime, call.caller, document_id) as (connection, document):
        live = document.require_live()
        node = await trees.get_node(connection, document.doc_key, node_id)
        start = node.char_start + cursor
        end = min(node.char_end, start + MAX_REPLY + 1)
        text = cut(await revisions.get_text(connection, live, start, end), MAX_REPLY)
    return SectionText(
        filename=document.filename,
        node_path=node.node_path,
        page_start=node.page_start,
        page_end=node.page_end,
        url=section_url(call.site_url, document_id, node_id),
        text=text,
        next_cursor=cursor + len(text) if start + len(text) < node.char_end else None,
    )


class PageText(Reply):
    page: int
    text: str


class Pages(Reply):
    filename: str
    pages: list[PageText]
    """A page with no text is left out."""
    next_cursor: int | None


async def read_pages(
    call: ToolCall,
    document_id: UUID,
    page_start: PageNumber,
    page_end: Annotated[PageNumber | None, Field(description="Inclusive.")] = None,
    cursor: Cursor = 0,
) -> Pages:
    """Read pages of a PDF, or slides of a deck, by their physical numbers from 1."""
    last = page_end or page_start
    async with open_document(call.runtime, call.caller, document_id) as (connection, document):
        live = document.require_live()
        if not document.total_pages:
            raise InvalidInput(f"{document.filename} has no pages. Use read_section.")
        if page_start > min(last, document.total_pages):
            raise InvalidInput(f"Give a rising range of pages within 1–{document.total_pages}.")
        runs = [r for r in await page_runs(connection, live, page_start, last) if r.end > cursor]
        start = max(cursor, runs[0].start) if runs else 0
        text = cut(
            await revisions.get_text(connection, live, start, start + MAX_REPLY + 1), MAX_REPLY
        )
    pages = fitting(_by_page(runs, text, start))
    stop = min(runs[len(pages) - 1].end, start + len(text)) if pages else 0
    more = bool(pages) and stop < runs[-1].end
    return Pages(filename=document.filename, pages=pages, next_cursor=stop if more else None)


def _by_page(runs: Sequence[PageRun], text: str, start: int) -> Iterator[PageText]:
    """Split a text, which begins at the offset ``start``, by page."""
    for run in runs:
        if run.start < start + len(text):
            yield PageText(page=run.page, text=text[max(run.start - start, 0) : run.end - start])
