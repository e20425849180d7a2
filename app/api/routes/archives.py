"""Export and import."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse

from app.api.dependencies import CallerDep, CollectionsQuery, RuntimeDep
from app.service import archives
from mulu.types import ImportReport
from mulu.types.base import CollectionName

router = APIRouter(tags=["archives"])

_IN_MEMORY = 64 << 20  # bytes; a smaller export works even when the disk is full
_ZIP = {"application/zip": {"schema": {"type": "string", "format": "binary"}}}


@router.get("/export", response_class=StreamingResponse, responses={200: {"content": _ZIP}})
async def export_documents(
    runtime: RuntimeDep,
    caller: CallerDep,
    collection: CollectionsQuery = None,
    document_id: Annotated[list[UUID] | None, Query(max_length=200)] = None,
) -> StreamingResponse:
    """Export some documents, some collections, or all that the key may read."""
    with ExitStack() as stack:
        spool = stack.enter_context(tempfile.SpooledTemporaryFile(_IN_MEMORY))
        await archives.export_documents(runtime, caller, spool, collection, document_id)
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
    "/import", status_code=202, openapi_extra={"requestBody": {"required": True, "content": _ZIP}}
)
async def import_documents(
    request: Request,
    runtime: RuntimeDep,
    caller: CallerDep,
    collection: CollectionName | None = None,
) -> ImportReport:
    """Import an archive, sent as the body. Its documents are then indexed in the background."""
    return await archives.import_documents(runtime, caller, request.stream(), collection)
