"""List, read and delete documents, and list their collections."""

from collections.abc import Sequence
from uuid import UUID

from app.runtime import Runtime
from app.service.access import Caller, Named, require_writable
from app.service.members import shown
from app.service.paging import Paging, listing
from app.service.scopes import require_collection
from app.store import collections, documents
from app.store.documents import DocumentFilter
from app.store.rows import EPOCH
from app.store.scope import Scope
from mulu.types import Collection, Document, Listing, Status


async def list_documents(
    runtime: Runtime,
    caller: Caller,
    paging: Paging,
    *,
    collection: Named = None,
    status: Status | None = None,
    name: str | None = None,
    name_or_path: str | None = None,
    filenames: Sequence[str] | None = None,
    ids: Sequence[UUID] | None = None,
    parent_id: UUID | None = None,
) -> Listing[Document]:
    """List documents, newest first. ``name`` is part of the file name, or of an alias."""
    scope = Scope(caller.within(collection), document_ids=tuple(ids) if ids else None)
    stored_status = documents.Status(status) if status else None
    only = DocumentFilter(stored_status, name, parent_id, name_or_path, filenames)
    async with runtime.database.connection() as connection:
        page = await documents.list_documents(
            connection, scope, limit=paging.limit, cursor=paging.cursor, only=only
        )
    return listing(page, shown)


async def get_document(runtime: Runtime, caller: Caller, document_id: UUID) -> Document:
    async with runtime.database.connection() as connection:
        document = await documents.get_document(connection, document_id, caller.access)
        (document,) = await documents.with_member_progress(connection, [document])
    return shown(document)


async def delete_document(runtime: Runtime, caller: Caller, document_id: UUID) -> None:
    await require_writable(runtime, caller, document_id)
    await runtime.library.delete(document_id, caller.access)


async def list_collections(
    runtime: Runtime, caller: Caller, paging: Paging | None = None
) -> Listing[Collection]:
    """List the collections that hold documents; with no paging, all of them."""
    found = await runtime.database.run(lambda c: collections.list_collections(c, caller.access))
    return listing((paging or Paging(len(found))).cut(found), Collection.model_validate)


async def get_collection(runtime: Runtime, caller: Caller, name: str) -> Collection:
    """Return one collection. One that holds no document has the epoch as its time."""
    await require_collection(runtime, caller, name)
    scope = Scope(caller.within(name))
    found = await runtime.database.run(lambda c: collections.list_collections(c, scope))
    if found:
        return Collection.model_validate(found[0])
    return Collection(name=name, documents=0, created_at=EPOCH)
