"""Stored answers, with each citation checked against its document as it is now."""

from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from app.answer.citing import with_pages
from app.answer.reply import Answer, Citation
from app.errors import NotFound
from app.store import conversations, revisions
from app.store.database import Connection
from app.store.documents import get_document
from app.store.rows import decode
from app.store.scope import Scope
from mulu.types import Selection, SourceState


@dataclass(frozen=True, slots=True)
class Exchange:
    """A stored turn, with its answer decoded."""

    question: str
    selection: Selection
    answer: Answer
    source_states: tuple[SourceState, ...]  # one for each citation, or for the nearest passage
    created_at: datetime


async def read_exchanges(
    connection: Connection, conversation_id: UUID, access: Scope
) -> list[Exchange]:
    exchanges = []
    for turn in await conversations.list_turns(connection, conversation_id):
        assert isinstance(turn.details, dict)
        answer = decode(Answer, {**turn.details, "text": turn.answer})
        passages = [answer.nearest] if answer.nearest else answer.citations
        checked = [await _recheck(connection, passage, access) for passage in passages]
        now = tuple(passage for passage, _ in checked)
        answer = (
            replace(answer, nearest=now[0]) if answer.nearest else replace(answer, citations=now)
        )
        states = tuple(state for _, state in checked)
        exchanges.append(
            Exchange(turn.question, selection_of(turn), answer, states, turn.created_at)
        )
    return exchanges


def selection_of(turn: conversations.Turn) -> Selection:
    """Return the scope that a turn was asked in. Those of the first release have none."""
    assert isinstance(turn.details, dict)
    return Selection.model_validate(turn.details.get("scope", {}))


async def _recheck(
    connection: Connection, citation: Citation, access: Scope
) -> tuple[Citation, SourceState]:
    """Return the citation and its state. A passage that only moved is unchanged: offsets follow."""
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
