"""Stored conversations. Each key sees only its own."""

from uuid import UUID

from fastapi import APIRouter

from app.answer.history import read_exchanges
from app.api.dependencies import Mulu, PagingByTime, Reading, Who
from app.api.schemas.answers import ConversationOut, TranscriptOut, TurnOut
from app.api.schemas.base import Listing, listing
from app.store import conversations

router = APIRouter(prefix="/conversations", tags=["conversations"])


@router.get("")
async def list_conversations(
    connection: Reading, who: Who, paging: PagingByTime
) -> Listing[ConversationOut]:
    """List conversations, newest first."""
    page = await conversations.list_conversations(
        connection, who.key_id, limit=paging.limit, cursor=paging.cursor
    )
    return listing(page, ConversationOut.model_validate)


@router.get("/{conversation_id}")
async def get_conversation(conversation_id: UUID, connection: Reading, who: Who) -> TranscriptOut:
    """Read a conversation. Each citation says whether its source has changed since."""
    conversation = await conversations.get_conversation(connection, conversation_id, who.key_id)
    exchanges = await read_exchanges(connection, conversation_id, who.access)
    head = ConversationOut.model_validate(conversation)
    return TranscriptOut(**dict(head), turns=[TurnOut.of(exchange) for exchange in exchanges])


@router.delete("/{conversation_id}", status_code=204)
async def delete_conversation(conversation_id: UUID, mulu: Mulu, who: Who) -> None:
    """Delete a conversation. The admin may also delete one of a revoked key."""
    async with mulu.database.connection() as connection:
        await conversations.delete_conversation(connection, conversation_id, who.key_id)
