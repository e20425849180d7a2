"""Export documents to an archive, and import them from one."""

import asyncio
import tempfile
from collections.abc import AsyncIterable, Sequence
from typing import IO
from uuid import UUID

from app.indexing.archive import export_archive, import_archive
from app.runtime import Runtime
from app.service.access import Caller, Named, no_collection
from app.service.scopes import absent_collections, checked_scope
from mulu.types import ImportReport


async def export_documents(
    runtime: Runtime,
    caller: Caller,
    target: IO[bytes],
    collection: Named = None,
    document_ids: Sequence[UUID] | None = None,
) -> None:
    """Write an archive of some documents, of collections, or of all that the caller may read."""
    scope = await checked_scope(runtime, caller, collection, document_ids or None)
    # A mistyped name must not pass for a backup of nothing.
    if absent := await absent_collections(runtime, collection):
        raise no_collection(absent[0])
    await export_archive(runtime.database, scope, target)


async def import_documents(
    runtime: Runtime, caller: Caller, archive: AsyncIterable[bytes], collection: str | None = None
) -> ImportReport:
    """Import an archive, which is not read for a caller who is refused."""
    caller.require_admin()
    with tempfile.TemporaryFile() as spool:
        async for block in archive:
            await asyncio.to_thread(spool.write, block)
        return ImportReport.model_validate(await import_archive(runtime.library, spool, collection))
