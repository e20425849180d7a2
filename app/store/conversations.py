"""Conversations, each private to the key that began it."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from pydantic import JsonValue

from app.errors import NotFound
from app.store.database import Connection
from app.store.keys import Identity, key_id_of
from app.store.rows import Page, decode, decode_all, page_by_time, time_of


@dataclass(frozen=True, slots=True)
class Conversation:
    id: UUID
    title: str
    created_at: datetime
    updated_at: datetime


@dataclass(frozen=True, slots=True)
class Turn:
    question: str
    answer: str
    details: JsonValue
    created_at: datetime


async def start_conversation(
    connection: Connection, conversation_id: UUID, owner: Identity, title: str
) -> None:
    query = "INSERT INTO conversations (id, key_id, title) VALUES ($1, $2, $3)"
    await connection.execute(query, conversation_id, key_id_of(owner), title)


async def get_conversation(
    connection: Connection, conversation_id: UUID, owner: Identity
) -> Conversation:
    query = "SELECT * FROM conversations WHERE id = $1 AND key_id IS NOT DISTINCT FROM $2"
    row = await connection.fetchrow(query, conversation_id, key_id_of(owner))
    if row is None:
        raise _no_conversation(conversation_id)
    return decode(Conversation, row)


async def list_conversations(
    connection: Connection, owner: Identity, *, limit: int, cursor: int | None
) -> Page[Conversation]:
    """List the owner's conversations, newest first."""
    rows = await connection.fetch(
        """SELECT * FROM conversations
           WHERE (key_id = $1 OR $1 IS NULL AND key_id IS NULL)
             AND ($2::timestamptz IS NULL OR created_at < $2)
           ORDER BY created_at DESC FETCH FIRST ($3) ROWS WITH TIES""",
        key_id_of(owner),
        time_of(cursor),
        limit + 1,
    )
    return page_by_time(decode_all(Conversation, rows), limit)


async def delete_conversation(
    connection: Connection, conversation_id: UUID, owner: Identity
) -> None:
    """Delete one of the owner's or, for the admin, one that a revoked key left behind."""
    deleted = await connection.fetchval(
        """DELETE FROM conversations WHERE id = $1 AND (
               key_id IS NOT DISTINCT FROM $2 OR $2 IS NULL
               AND key_id IN (SELECT id FROM api_keys WHERE revoked_at IS NOT NULL))
           RETURNING true""",
        conversation_id,
        key_id_of(owner),
    )
    if not deleted:
        raise _no_conversation(conversation_id)


async def delete_conversations_of(connection: Connection, key_id: UUID) -> None:
    await connection.execute("DELETE FROM conversations WHERE key_id = $1", key_id)


def _no_conversation(conversation_id: UUID) -> NotFound:
    return NotFound(f"There is no conversation {conversation_id}.", code="conversation_not_found")


async def add_turn(
    connection: Connection, conversation_id: UUID, question: str, answer: str, details: object
) -> None:
    """Append a turn, unless the conversation was deleted meanwhile."""
    await connection.execute(
        """WITH touched AS (UPDATE conversations SET updated_at = now() WHERE id = $1 RETURNING id)
           INSERT INTO turns (conversation_id, question, answer, details)
           SELECT id, $2, $3, $4 FROM touched""",
        conversation_id,
        question,
        answer,
        details,
    )


async def list_turns(
    connection: Connection, conversation_id: UUID, last: int | None = None
) -> list[Turn]:
    """List a conversation's turns, or its last few, oldest first."""
    query = "SELECT * FROM turns WHERE conversation_id = $1 ORDER BY id DESC LIMIT $2"
    return decode_all(Turn, await connection.fetch(query, conversation_id, last))[::-1]
