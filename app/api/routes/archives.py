"""Export and import."""

import asyncio
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import StreamingResponse

from app.api.access import no_collection
from app.api.dependencies import Mulu, Who, require_admin
from app.api.schemas.base import CollectionName
from app.indexing.archive import ImportReport, export_archive, import_archive
from app.store.collections import collection_exists
from app.store.scope import Scope, require_visible

router = APIRouter(tags=["archives"])

_IN_MEMORY = 64 << 20  # bytes; a smaller export works even when the disk is full
_ZIP = {"application/zip": {"schema": {"type": "string", "format": "binary"}}}


@router.get("/export", response_class=StreamingResponse, responses={200: {"content": _ZIP}})
async def export_documents(
    mulu: Mulu,
    who: Who,
    collection: CollectionName | None = None,
    document_id: Annotated[list[UUID] | None, Query(max_length=200)] = None,
) -> StreamingResponse:
    """Export some documents, a collection, or all that the key may read."""
    scope = Scope(who.within(collection), tuple(document_id) if document_id else None)
    async with mulu.database.connection() as connection:
        await require_visible(connection, scope, who.access)
        # A slip of the pen must not pass for a backup of nothing.
        if collection and not await collection_exists(connection, collection):
            raise no_collection(collection)
    with ExitStack() as stack:
        spool = stack.enter_context(tempfile.SpooledTemporaryFile(_IN_MEMORY))
        await export_archive(mulu.database, scope, spool)
        stack.pop_all()
    headers = {
        "Content-Disposition": 'attachment; filename="mulu-export.zip"',
        "Content-Length": str(spool.tell()),
    }
    return StreamingResponse(_drain(spool), media_type="application/zip", headers=headers)


def _drain(spool: IO[bytes]) -> Iterator[bytes]:
    with spool:
        spool.seek(0)
        while block := spool.read(1 << 20):
            yield block


@router.post(
    "/import",
    status_code=202,
    dependencies=[Depends(require_admin)],
    openapi_extra={"requestBody": {"required": True, "content": _ZIP}},
)
async def import_documents(
    request: Request, mulu: Mulu, collection: CollectionName | None = None
) -> ImportReport:
    """Import an archive, sent as the body. Its documents are then indexed in the background."""
    with tempfile.TemporaryFile() as spool:
        async for block in request.stream():
            await asyncio.to_thread(spool.write, block)
        return await import_archive(mulu.library, spool, collection)
