"""List, read and delete stored conversations. Each caller sees only their own."""

from uuid import UUID

from app.answer.history import Exchange, read_exchanges
from app.runtime import Runtime
from app.service import replies
from app.service.access import Caller
from app.service.paging import Paging, listing
from app.store import conversations
from mulu.types import Conversation, Listing, Transcript, Turn


async def list_conversations(
    runtime: Runtime, caller: Caller, paging: Paging
) -> Listing[Conversation]:
    async with runtime.database.connection() as connection:
        page = await conversations.list_conversations(
            connection, caller.identity, limit=paging.limit, cursor=paging.cursor
        )
    return listing(page, Conversation.model_validate)


async def get_conversation(runtime: Runtime, caller: Caller, conversation_id: UUID) -> Transcript:
    """Return a conversation. Each citation says whether its source has changed since."""
    async with runtime.database.reading() as connection:
        found = await conversations.get_conversation(connection, conversation_id, caller.identity)
        exchanges = await read_exchanges(connection, conversation_id, caller.access)
    turns = [_turn(exchange) for exchange in exchanges]
    return Transcript(**dict(Conversation.model_validate(found)), turns=turns)


async def delete_conversation(runtime: Runtime, caller: Caller, conversation_id: UUID) -> None:
    """Delete one of the caller's own or, for the admin, one that a revoked key left behind."""
    async with runtime.database.connection() as connection:
        await conversations.delete_conversation(connection, conversation_id, caller.identity)


def _turn(exchange: Exchange) -> Turn:
    answer = replies.checked_answer(exchange.answer)
    passages = [answer.nearest] if answer.nearest else answer.citations
    for passage, state in zip(passages, exchange.source_states, strict=True):
        passage.source_state = state
    return Turn(
        **dict(answer),
        question=exchange.question,
        scope=exchange.selection,
        created_at=exchange.created_at,
    )
