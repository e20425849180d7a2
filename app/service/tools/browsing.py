"""Tools that walk the library: documents, outlines, sections and pages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated
from uuid import UUID

from pydantic import Field

from app.answer.excerpts import Excerpt
from app.errors import InvalidInput
from app.service import documents
from app.service.access import open_document
from app.service.paging import Paging
from app.service.passages import section_url
from app.service.scopes import require_collection
from app.service.tools.calls import (
    AGENTS_ONLY,
    Collection,
    Collections,
    Cursor,
    DocumentName,
    Name,
    Result,
    SectionName,
    ToolCall,
    chosen,
    counted,
)
from app.service.tools.naming import open_named, section_named
from app.store import revisions
from app.store.pages import PageRun, page_runs
from app.store.rows import MAX_TIME_CURSOR, page_by_time
from app.store.trees import Node, outermost, within_sections
from mulu.types import Document, Metadata, Reply, Status

PageNumber = Annotated[int, Field(ge=1, le=10**6)]


class DocumentEntry(Reply):
    id: UUID
    filename: str
    version: int
    """The one in force today, which the other fields describe; failing that, the newest."""
    version_in_force: int | None
    aliases: list[str]
    collection: str
    status: Status
    total_pages: int | None
    summary: str | None
    metadata: Metadata


class DocumentList(Reply):
    documents: list[DocumentEntry]
    next_cursor: int | None


async def list_documents(
    call: ToolCall,
    collection: Collection = None,
    collections: Collections = None,
    name: Name | None = None,
    limit: Annotated[int, Field(ge=1, le=100)] = 20,
    cursor: Annotated[Cursor, Field(le=MAX_TIME_CURSOR)] = 0,
) -> Result:
    """List documents, or those with `name` in theirs."""
    named = chosen(collection, collections)
    await require_collection(call.runtime, call.caller, named)
    paging = Paging(limit, cursor or None)
    found = await documents.list_documents(
        call.runtime, call.caller, paging, collection=named, name=name
    )
    entries = [await _entry(call, document) for document in found.items]
    shown = page_by_time(found.items, len(call.fitting(entries)))
    reply = DocumentList(
        documents=entries[: len(shown.items)], next_cursor=shown.next_cursor or found.next_cursor
    )
    return Result(reply, f"Listed {counted(len(shown.items), 'document')}")


async def _entry(call: ToolCall, document: Document) -> DocumentEntry:
    """Describe a document as the other tools read it."""
    if document.version_in_force in (None, document.version):
        return DocumentEntry.model_validate(document)
    async with open_document(call.runtime, call.caller, document.id) as (_, in_force):
        return DocumentEntry.model_validate(in_force)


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
    document_id: UUID
    filename: str
    version: int
    metadata: Metadata
    sections: list[OutlineEntry]
    next_cursor: int | None


async def get_outline(
    call: ToolCall,
    document_id: DocumentName,
    node_id: SectionName = None,
    depth: Annotated[int, Field(ge=1, le=20)] = 2,
    summaries: Annotated[bool, AGENTS_ONLY] = True,
    cursor: Cursor = 0,
) -> Result:
    """List a document's sections, or those within one."""
    async with open_named(call, document_id) as (_, document, nodes):
        if node_id:
            nodes = within_sections(nodes, [section_named(nodes, node_id).id])
    listed = [
        node
        for top in outermost(nodes)
        for node in within_sections(nodes, [top.id])
        if node.node_level <= top.node_level + depth
    ]
    entries = call.fitting(
        OutlineEntry(
            node_id=node.id,
            level=node.node_level,
            title=node.title,
            summary=node.summary if summaries and call.is_for_agent else None,
            page_start=node.page_start,
            page_end=node.page_end,
            characters=node.char_end - node.char_start,
            subsections=node.last_descendant - node.ordinal,
        )
        for node in listed[cursor:]
    )
    stop = cursor + len(entries)
    reply = Outline(
        document_id=document.id,
        filename=document.filename,
        version=document.version,
        metadata=document.metadata,
        sections=entries,
        next_cursor=stop if stop < len(listed) else None,
    )
    summary = f"Listed {counted(len(entries), 'section')} of {document.filename}"
    report = "\n".join(map(_outline_line, entries))
    return Result(reply, summary, report=report, count=len(entries), subject=document.filename)


def _outline_line(entry: OutlineEntry) -> str:
    page = f"page {entry.page_start}, " if entry.page_start else ""
    return f"{'  ' * entry.level}{entry.title} ({page}{entry.characters} characters)"


class SectionText(Reply):
    filename: str
    version: int
    node_path: str
    page_start: int | None
    page_end: int | None
    url: str
    text: str
    next_cursor: int | None


async def read_section(
    call: ToolCall, document_id: DocumentName, node_id: SectionName = None, cursor: Cursor = 0
) -> Result:
    """Read a section or, with no node_id, a whole document."""
    async with open_named(call, document_id) as (connection, document, nodes):
        node = section_named(nodes, node_id) if node_id else _the_whole(nodes)
        start = node.char_start + cursor
        end = min(node.char_end, start + call.room + 1)
        text = call.cut(await revisions.get_text(connection, document.require_live(), start, end))
    version = document.version if document.has_other_versions else None
    reply = SectionText(
        filename=document.filename,
        version=document.version,
        node_path=node.node_path,
        page_start=node.page_start,
        page_end=node.page_end,
        url=section_url(call.site_url, document.id, node.id, version),
        text=text,
        next_cursor=cursor + len(text) if start + len(text) < node.char_end else None,
    )
    summary = f"Read {counted(len(text), 'character')} of {node.node_path}"
    excerpt = Excerpt(document.id, document.version, start, start + len(text))
    return Result(reply, summary, [excerpt], count=len(text), subject=node.node_path)


def _the_whole(nodes: Sequence[Node]) -> Node:
    top, *others = outermost(nodes)
    if others:
        paths = "; ".join(node.node_path for node in (top, *others))
        raise InvalidInput(f"Give a node_id. The question is about these sections: {paths}.")
    return top


class PageText(Reply):
    page: int
    text: str


class Pages(Reply):
    filename: str
    version: int
    pages: list[PageText]
    """A page with no text is left out."""
    next_cursor: int | None


async def read_pages(
    call: ToolCall,
    document_id: DocumentName,
    page_start: PageNumber,
    page_end: PageNumber | None = None,
    cursor: Cursor = 0,
) -> Result:
    """Read pages or slides, by physical numbers from 1."""
    last = page_end or page_start
    async with open_named(call, document_id) as (connection, document, nodes):
        live = document.require_live()
        if not document.total_pages:
            raise InvalidInput(f"{document.filename} has no pages. Use read_section.")
        if page_start > min(last, document.total_pages):
            raise InvalidInput(f"Give a rising range of pages within 1–{document.total_pages}.")
        runs = [*_clipped(await page_runs(connection, live, page_start, last), nodes, cursor)]
        start = runs[0].start if runs else 0
        text = call.cut(await revisions.get_text(connection, live, start, start + call.room + 1))
    end = start + len(text)
    read = [replace(run, end=min(run.end, end)) for run in runs if run.start < end]
    pages = call.fitting(
        PageText(page=r.page, text=text[r.start - start : r.end - start]) for r in read
    )
    stop = read[len(pages) - 1].end if pages else 0
    more = bool(pages) and stop < runs[-1].end
    reply = Pages(
        filename=document.filename,
        version=document.version,
        pages=pages,
        next_cursor=stop if more else None,
    )
    count = len({page.page for page in pages})
    summary = f"Read {counted(count, 'page')} of {document.filename}"
    return Result(
        reply,
        summary,
        [Excerpt(document.id, document.version, r.start, r.end) for r in read[: len(pages)]],
        count=count,
        subject=document.filename,
    )


def _clipped(runs: Sequence[PageRun], nodes: Sequence[Node], cursor: int) -> Iterator[PageRun]:
    """Yield the parts of the runs that lie within these sections, and after the cursor."""
    tops = outermost(nodes)
    for run in runs:
        for top in tops:
            start, end = max(run.start, top.char_start, cursor), min(run.end, top.char_end)
            if start < end:
                yield PageRun(run.page, start, end)
