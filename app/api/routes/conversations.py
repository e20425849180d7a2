"""Stored conversations. Each key sees only its own."""

from uuid import UUID

from fastapi import APIRouter

from app.api.dependencies import CallerDep, RuntimeDep, TimePagingDep
from app.service import conversations
from mulu.types import Conversation, Listing, Transcript

router = APIRouter(prefix="/conversations", tags=["conversations"])


@router.get("")
async def list_conversations(
    runtime: RuntimeDep, caller: CallerDep, paging: TimePagingDep
) -> Listing[Conversation]:
    """List conversations, newest first."""
    return await conversations.list_conversations(runtime, caller, paging)


@router.get("/{conversation_id}")
async def get_conversation(
    conversation_id: UUID, runtime: RuntimeDep, caller: CallerDep
) -> Transcript:
    """Read a conversation. Each citation says whether its source has changed since."""
    return await conversations.get_conversation(runtime, caller, conversation_id)


@router.delete("/{conversation_id}", status_code=204)
async def delete_conversation(
    conversation_id: UUID, runtime: RuntimeDep, caller: CallerDep
) -> None:
    """Delete a conversation. The admin may also delete one of a revoked key."""
    await conversations.delete_conversation(runtime, caller, conversation_id)
