"""Routes that have a document indexed, and may wait for it."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from fastapi import APIRouter, Request, Response

from app.api.access import Caller
from app.api.dependencies import Mulu, Who, Writable
from app.api.forms import form_schema, read_upload
from app.api.schemas.base import CollectionName, Listing
from app.api.schemas.documents import DocumentOut, OutlineEditIn, UploadFields, VersionFields
from app.bundle import bundled
from app.document.changes import Changes
from app.errors import (
    DatabaseAway,
    MuluError,
    NotAvailable,
    Notice,
    OverLimit,
    UnreadableFile,
    UnsupportedFormat,
)
from app.indexing.correcting import correct_outline, reset_outline
from app.indexing.library import Placement, Wait
from app.indexing.upload import Upload
from app.runtime import Runtime
from app.store.documents import Document, Status

router = APIRouter(tags=["documents"])

_NOT_YET: dict[int | str, dict[str, Any]] = {
    202: {"model": DocumentOut, "description": "Accepted, but not yet as far as `wait` asks"}
}
_ALREADY: dict[int | str, dict[str, Any]] = {
    200: {"model": DocumentOut, "description": "The same name and bytes are already there"}
}


@router.post(
    "/documents/upload",
    status_code=201,
    responses=_ALREADY | _NOT_YET,
    openapi_extra=form_schema(UploadFields),
)
async def upload_document(
    request: Request, response: Response, mulu: Mulu, who: Who, wait: Wait = Wait.SEARCHABLE
) -> DocumentOut:
    """Add a file. Waits up to 30 s for `searchable`, or 300 s for `ready`."""
    who.require_write()
    upload, fields = await read_upload(request, UploadFields, mulu.settings.max_upload_mb)
    placement = Placement(_destination(who, fields.collection), fields.metadata, fields.source_path)
    document_id, is_new = await mulu.library.add(upload, placement, fields.settings())
    document, reached = await mulu.library.wait(document_id, wait)
    if document.searchable and document.sha256 == upload.sha256 != document.latest_sha256:
        reached = reached or document.status is Status.FAILED  # a later version did, not this one
    elif (failure := _failure(document)) and wait is not Wait.NONE:
        if is_new:  # the caller is told that it was refused, so nothing of it stays
            await mulu.library.delete(document_id)
        raise failure
    response.status_code = (201 if reached and wait is not Wait.NONE else 202) if is_new else 200
    return DocumentOut.model_validate(document)


@router.put(
    "/documents/{document_id}/file", responses=_NOT_YET, openapi_extra=form_schema(VersionFields)
)
async def update_document(
    document_id: Writable,
    request: Request,
    response: Response,
    mulu: Mulu,
    who: Who,
    wait: Wait = Wait.SEARCHABLE,
) -> DocumentOut:
    """Put a new version under the same id. The old one serves until the new one is searchable."""
    upload, fields = await read_upload(request, VersionFields, mulu.settings.max_upload_mb)
    differs = await mulu.library.update(
        document_id, upload, fields.settings(), fields.metadata, who.access
    )
    document, reached = await mulu.library.wait(document_id, wait)
    if document.latest_sha256 != upload.sha256:
        return _overtaken(document, upload, response)
    if not differs:
        document = replace(document, changes=Changes(reused=document.total_chunks))
    return _answer(document, reached, wait, response)


@router.post("/documents/{document_id}/retry", responses=_NOT_YET)
async def retry_document(
    document_id: Writable, response: Response, mulu: Mulu, who: Who, wait: Wait = Wait.NONE
) -> DocumentOut:
    """Try a failed, partial or cancelled document again."""
    queued = await mulu.library.retry(document_id, who.access)
    return await _awaited(mulu, document_id, queued, wait, response)


@router.post("/documents/{document_id}/reindex", responses=_NOT_YET)
async def reindex_document(
    document_id: Writable,
    response: Response,
    mulu: Mulu,
    who: Who,
    force: bool = False,
    wait: Wait = Wait.NONE,
) -> DocumentOut:
    """Index the stored original again, if older code or another dictionary indexed it."""
    queued = await mulu.library.reindex(document_id, who.access, force=force)
    return await _awaited(mulu, document_id, queued, wait, response)


@router.post("/documents/{document_id}/outline", responses=_NOT_YET)
async def edit_outline(
    document_id: Writable,
    edit: OutlineEditIn,
    response: Response,
    mulu: Mulu,
    who: Who,
    wait: Wait = Wait.SEARCHABLE,
) -> DocumentOut:
    """Correct the outline. Corrections carry over to later versions where the text matches."""
    queued = await correct_outline(
        mulu.library,
        document_id,
        who.access,
        edit.action,
        edit.target,
        title=edit.title,
        level=edit.level,
    )
    return await _awaited(mulu, document_id, queued, wait, response)


@router.delete("/documents/{document_id}/outline", responses=_NOT_YET)
async def undo_outline_edits(
    document_id: Writable, response: Response, mulu: Mulu, who: Who, wait: Wait = Wait.SEARCHABLE
) -> DocumentOut:
    """Drop all corrections of the outline."""
    queued = await reset_outline(mulu.library, document_id, who.access)
    return await _awaited(mulu, document_id, queued, wait, response)


@router.post("/examples", status_code=202)
async def add_examples(
    mulu: Mulu, who: Who, collection: CollectionName | None = None
) -> Listing[DocumentOut]:
    """Add the example manuals."""
    who.require_write()
    added = []
    for path in sorted(bundled("examples").glob("manual.*.md")):
        upload = Upload.check(path.name, path.read_bytes())
        document_id, _ = await mulu.library.add(upload, Placement(_destination(who, collection)))
        added.append((await mulu.library.wait(document_id, Wait.NONE))[0])
    return Listing(items=[DocumentOut.model_validate(document) for document in added])


def _destination(who: Caller, collection: str | None) -> str:
    """A key for one collection uploads there unless it says otherwise."""
    only = who.collections[0] if who.collections and len(who.collections) == 1 else "default"
    who.within(collection or only)
    return collection or only


async def _awaited(
    mulu: Runtime, document_id: UUID, queued: UUID | None, wait: Wait, response: Response
) -> DocumentOut:
    document, reached = await mulu.library.wait(document_id, wait)
    went_ahead = queued == document.live_revision or document.latest_sha256 != document.sha256
    not_its_fault = queued is None or (queued != document.latest_revision and went_ahead)
    if document.status is Status.FAILED and not_its_fault:
        return DocumentOut.model_validate(document)
    return _answer(document, reached, wait, response)


def _answer(document: Document, reached: bool, wait: Wait, response: Response) -> DocumentOut:
    if (failure := _failure(document)) and wait is not Wait.NONE:
        raise failure
    response.status_code = 200 if reached else 202
    return DocumentOut.model_validate(document)


def _overtaken(document: Document, upload: Upload, response: Response) -> DocumentOut:
    """Of two updates at once the later one wins, and the sender of the other is told."""
    message = f"Another version of {document.filename} was sent after this one"
    if document.status is Status.FAILED and document.sha256 != upload.sha256:
        raise NotAvailable(f"{message}, and failed. Send this one again.", code="superseded")
    response.status_code = 200 if document.is_published or _failure(document) else 202
    notice = Notice("superseded", f"{message}; the status is that version's.")
    return DocumentOut.model_validate(replace(document, warnings=(*document.warnings, notice)))


def _failure(document: Document) -> MuluError | None:
    if document.status is not Status.FAILED or document.error_code == "cancelled":
        return None
    kinds = {kind.status: kind for kind in (OverLimit, UnsupportedFormat, DatabaseAway)}
    kind = kinds.get(document.error_status or 0, UnreadableFile)
    return kind(document.error or "", code=document.error_code)
