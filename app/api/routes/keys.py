"""Issue and revoke API keys. For the admin."""

from uuid import UUID

from fastapi import APIRouter

from app.api.dependencies import REFUSE_NON_ADMIN_FIRST, CallerDep, PagingDep, RuntimeDep
from app.service import keys
from mulu.types import IssuedKey, Key, KeyRequest, Listing

router = APIRouter(prefix="/keys", tags=["keys"])


@router.post("", status_code=201, dependencies=[REFUSE_NON_ADMIN_FIRST])
async def issue_key(body: KeyRequest, runtime: RuntimeDep, caller: CallerDep) -> IssuedKey:
    """Issue a key for some collections."""
    return await keys.issue_key(runtime, caller, body)


@router.get("")
async def list_keys(runtime: RuntimeDep, caller: CallerDep, paging: PagingDep) -> Listing[Key]:
    """List keys, revoked ones too."""
    return await keys.list_keys(runtime, caller, paging)


@router.delete("/{key_id}", status_code=204)
async def revoke_key(
    key_id: UUID, runtime: RuntimeDep, caller: CallerDep, delete_conversations: bool = False
) -> None:
    """Revoke a key, at once and on every replica. Repeat it to delete its conversations later."""
    await keys.revoke_key(runtime, caller, key_id, delete_conversations=delete_conversations)
