"""Stored answers, with each citation checked against its document as it is now."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal
from uuid import UUID

from app.answer.reply import Answer, Citation
from app.document.canonical import page_range, places_between
from app.errors import NotFound
from app.store import conversations, revisions
from app.store.database import Connection
from app.store.documents import get_document
from app.store.rows import decode
from app.store.scope import Scope

SourceState = Literal["unchanged", "changed", "deleted"]


@dataclass(frozen=True, slots=True)
class Exchange:
    question: str
    answer: Answer
    source_states: tuple[SourceState, ...]  # one for each citation
    created_at: datetime


async def read_exchanges(
    connection: Connection, conversation_id: UUID, access: Scope
) -> list[Exchange]:
    exchanges = []
    for turn in await conversations.list_turns(connection, conversation_id):
        assert isinstance(turn.details, dict)
        answer = decode(Answer, {**turn.details, "text": turn.answer})
        checked = [await _recheck(connection, citation, access) for citation in answer.citations]
        answer = replace(answer, citations=tuple(citation for citation, _ in checked))
        states = tuple(state for _, state in checked)
        exchanges.append(Exchange(turn.question, answer, states, turn.created_at))
    return exchanges


async def with_pages(connection: Connection, citation: Citation) -> Citation:
    """A chunk may span pages; the quote's own are looked up in the blocks."""
    chunk, span = citation.chunk, (citation.quote_start, citation.quote_end)
    if chunk.page_start is None:
        return citation
    blocks = await revisions.get_blocks(connection, chunk.revision_id, *span)
    first, last = page_range(places_between(blocks, *span))
    return replace(
        citation, quote_page_start=first or chunk.page_start, quote_page_end=last or chunk.page_end
    )


async def _recheck(
    connection: Connection, citation: Citation, access: Scope
) -> tuple[Citation, SourceState]:
    """A passage that has only moved is unchanged, and its offsets follow it."""
    chunk = citation.chunk
    try:
        live = (await get_document(connection, chunk.document_id, access)).require_live()
    except NotFound:
        return citation, "deleted"
    if live == chunk.revision_id:
        return citation, "unchanged"
    start = await revisions.find_text(connection, live, chunk.content, chunk.char_start)
    if start is None:
        return citation, "changed"
    shift = start - chunk.char_start
    moved = replace(
        citation,
        chunk=replace(chunk, revision_id=live, char_start=start, char_end=chunk.char_end + shift),
        quote_start=citation.quote_start + shift,
        quote_end=citation.quote_end + shift,
    )
    return await with_pages(connection, moved), "unchanged"
