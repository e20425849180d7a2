"""Issue, list and revoke API keys. For the admin."""

from uuid import UUID

from app.errors import NotAvailable
from app.runtime import Runtime
from app.service.access import Caller
from app.service.paging import Paging, listing
from app.store import conversations, keys
from mulu.types import IssuedKey, Key, KeyRequest, Listing


async def issue_key(runtime: Runtime, caller: Caller, request: KeyRequest) -> IssuedKey:
    caller.require_admin()
    if runtime.settings.api_key is None:
        message = "Keys have no effect until there is an admin key. Set MULU_API_KEY and restart."
        raise NotAvailable(message, code="no_admin_key")
    async with runtime.database.connection() as connection:
        key, secret = await keys.issue_key(
            connection, request.name, request.collections, can_write=request.access == "write"
        )
    return IssuedKey(**dict(Key.model_validate(key)), key=secret)


async def list_keys(runtime: Runtime, caller: Caller, paging: Paging) -> Listing[Key]:
    caller.require_admin()
    return listing(paging.cut(await runtime.database.run(keys.list_keys)), Key.model_validate)


async def revoke_key(
    runtime: Runtime, caller: Caller, key_id: UUID, *, delete_conversations: bool = False
) -> None:
    caller.require_admin()
    async with runtime.database.connection() as connection:
        await keys.revoke_key(connection, key_id)
        if delete_conversations:
            await conversations.delete_conversations_of(connection, key_id)
