"""Stored answers, with each citation checked against its document as it is now."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from app.answer.citing import with_pages
from app.answer.reply import Answer, Citation, ComputationInput, QuotedAt
from app.errors import NotFound
from app.store import conversations, revisions
from app.store.database import Connection
from app.store.documents import Document, get_document
from app.store.rows import decode
from app.store.scope import Scope
from app.store.shelf import get_packed, get_shelved_revision
from app.store.versions import list_versions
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
        checked = [await _recheck(connection, p, turn.created_at, access) for p in passages]
        now = tuple(passage for passage, _ in checked)
        if answer.computation:
            moves = {was.index: (was, new) for was, new in zip(passages, now, strict=True)}
            inputs = tuple(_followed(given, moves) for given in answer.computation.inputs)
            answer = replace(answer, computation=replace(answer.computation, inputs=inputs))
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


def _followed(
    given: ComputationInput, moves: Mapping[int, tuple[Citation, Citation]]
) -> ComputationInput:
    """Move an input's ranges with its citation. Only that passage is known to be as it was."""
    if given.citation is None or given.citation not in moves:
        return given
    was, now = (citation.chunk for citation in moves[given.citation])
    if was.revision_id == now.revision_id:
        return given
    shift = now.char_start - was.char_start
    within = ((a, b) for a, b in given.ranges if was.char_start <= a and b <= was.char_end)
    return replace(given, ranges=tuple((start + shift, end + shift) for start, end in within))


async def _recheck(
    connection: Connection, citation: Citation, asked_at: datetime, access: Scope
) -> tuple[Citation, SourceState]:
    """Return the citation, and the state of its passage in the version that is in force.

    One that has only moved there is unchanged, and the citation follows it. Any other stays with
    the version that it quoted, as does one that was asked of another version.
    """
    try:
        document = await get_document(connection, citation.chunk.document_id, access)
    except NotFound:
        return citation, "deleted"
    kept = await list_versions(connection, document.id)
    if citation.chunk.version is None:
        sent = (each.version for each in kept if each.created_at <= asked_at)
        is_live = citation.chunk.revision_id == document.live_revision
        number = document.version if is_live else next(sent, None)
        citation = replace(citation, chunk=replace(citation.chunk, version=number))
    own, current = citation.chunk.version, document.version_in_force or document.version
    as_quoted = await _in_version(connection, document, own, citation) if own else None
    now = (
        as_quoted if own == current else await _in_version(connection, document, current, citation)
    )
    if now is None:
        return as_quoted or citation, "changed"
    if as_quoted and (now.quote_start == as_quoted.quote_start or not citation.chunk.in_force):
        return as_quoted, "unchanged"
    if as_quoted and own:
        now = replace(now, first_quoted=QuotedAt(own, as_quoted.quote_start, as_quoted.quote_end))
    return now, "unchanged"


async def _in_version(
    connection: Connection, document: Document, number: int, citation: Citation
) -> Citation | None:
    """Return the citation as a version has its passage; None if it has not, or is not kept."""
    chunk = citation.chunk
    try:
        is_newest = number == document.version
        shelved = None if is_newest else await get_shelved_revision(connection, document.id, number)
    except NotFound:
        return None
    revision_id = shelved.id if shelved else document.require_live()
    if revision_id == chunk.revision_id:
        return citation
    if shelved:
        text = (await get_packed(connection, document.id, number)).text()
        is_there = text.startswith(chunk.content, chunk.char_start)
        start: int | None = chunk.char_start if is_there else text.find(chunk.content)
    else:
        start = await revisions.find_text(connection, revision_id, chunk.content, chunk.char_start)
    if start is None or start < 0:
        return None
    shift = start - chunk.char_start
    chunk = replace(chunk, char_start=start, char_end=chunk.char_end + shift)
    moved = replace(
        citation,
        chunk=replace(chunk, revision_id=revision_id, version=number),
        quote_start=citation.quote_start + shift,
        quote_end=citation.quote_end + shift,
    )
    return moved if shelved else await with_pages(connection, moved)
