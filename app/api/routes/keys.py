"""Issue and revoke API keys. For the admin."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Depends
from pydantic import Field

from app.api.dependencies import Mulu, Paging, Reading, require_admin
from app.api.schemas.base import Body, CollectionName, Listing, Reply, Title, listing
from app.errors import NotAvailable
from app.store import conversations, keys

router = APIRouter(prefix="/keys", tags=["keys"], dependencies=[Depends(require_admin)])


class KeyIn(Body):
    name: Title
    collections: Annotated[list[CollectionName], Field(min_length=1, max_length=100)]
    access: Literal["read", "write"] = "read"


class KeyOut(Reply):
    id: UUID
    name: str
    prefix: str
    collections: list[str]
    access: Literal["read", "write"]
    created_at: datetime
    revoked_at: datetime | None
    conversations: int
    """How many are stored. They outlive the key until the admin deletes them."""


class IssuedKey(KeyOut):
    key: str
    """The secret. It is shown only this once."""


@router.post("", status_code=201)
async def issue_key(body: KeyIn, mulu: Mulu) -> IssuedKey:
    """Issue a key for some collections."""
    if mulu.settings.api_key is None:
        message = "Keys have no effect until there is an admin key. Set MULU_API_KEY and restart."
        raise NotAvailable(message, code="no_admin_key")
    async with mulu.database.connection() as connection:
        writes = body.access == "write"
        key, secret = await keys.issue_key(
            connection, body.name, body.collections, can_write=writes
        )
    return IssuedKey(**dict(KeyOut.model_validate(key)), key=secret)


@router.get("")
async def list_keys(connection: Reading, paging: Paging) -> Listing[KeyOut]:
    """List keys, revoked ones too."""
    return listing(paging.cut(await keys.list_keys(connection)), KeyOut.model_validate)


@router.delete("/{key_id}", status_code=204)
async def revoke_key(key_id: UUID, mulu: Mulu, delete_conversations: bool = False) -> None:
    """Revoke a key, at once and on every replica. Repeat it to delete its conversations later."""
    async with mulu.database.connection() as connection:
        await keys.revoke_key(connection, key_id)
        if delete_conversations:
            await conversations.delete_conversations_of(connection, key_id)
