"""Routes that have a document indexed, and may wait for it."""

from datetime import date
from functools import partial
from typing import Any
from uuid import UUID

from fastapi import APIRouter, Request, Response

from app.api.dependencies import REFUSE_UNWRITABLE_FIRST, CallerDep, RuntimeDep, VersionPath
from app.api.forms import form_schema, read_upload
from app.service import indexing, uploads
from app.service.receipts import Outcome, Receipt
from mulu.types import Document, DocumentPatch, Listing, OutlineEdit, UploadForm, VersionForm, Wait
from mulu.types.base import CollectionName

router = APIRouter(tags=["documents"])

_STATUSES = {Outcome.DONE: 200, Outcome.CREATED: 201, Outcome.PENDING: 202}
_NOT_YET: dict[int | str, dict[str, Any]] = {
    202: {"model": Document, "description": "Accepted, but not yet as far as `wait` asks"}
}
_ALREADY: dict[int | str, dict[str, Any]] = {
    200: {"model": Document, "description": "The same name and bytes are already there"}
}


@router.post(
    "/documents/upload",
    status_code=201,
    responses=_ALREADY | _NOT_YET,
    openapi_extra=form_schema(UploadForm),
)
async def upload_document(
    request: Request,
    response: Response,
    runtime: RuntimeDep,
    caller: CallerDep,
    wait: Wait = Wait.SEARCHABLE,
) -> Document:
    """Add a file. Waits up to 30 s for `searchable`, or 300 s for `ready`."""
    receive = partial(read_upload, request, UploadForm, runtime.settings.max_upload_mb)
    return _render(await uploads.upload_document(runtime, caller, receive, wait), response)


@router.put(
    "/documents/{document_id}/file", responses=_NOT_YET, openapi_extra=form_schema(VersionForm)
)
async def update_document(
    document_id: UUID,
    request: Request,
    response: Response,
    runtime: RuntimeDep,
    caller: CallerDep,
    wait: Wait = Wait.SEARCHABLE,
) -> Document:
    """Put a new version under the same id. The old one serves until the new one is searchable."""
    receive = partial(read_upload, request, VersionForm, runtime.settings.max_upload_mb)
    receipt = await uploads.update_document(runtime, caller, document_id, receive, wait)
    return _render(receipt, response)


@router.post("/documents/{document_id}/versions/{version}/restore", responses=_NOT_YET)
async def restore_version(
    document_id: UUID,
    version: VersionPath,
    response: Response,
    runtime: RuntimeDep,
    caller: CallerDep,
    effective_from: date | None = None,
    wait: Wait = Wait.SEARCHABLE,
) -> Document:
    """Make a new version from an earlier one. It takes effect at once, or on `effective_from`."""
    receipt = await uploads.restore_version(
        runtime, caller, document_id, version, wait, effective_from
    )
    return _render(receipt, response)


@router.patch(
    "/documents/{document_id}", responses=_NOT_YET, dependencies=[REFUSE_UNWRITABLE_FIRST]
)
async def describe_document(
    document_id: UUID,
    patch: DocumentPatch,
    response: Response,
    runtime: RuntimeDep,
    caller: CallerDep,
    wait: Wait = Wait.SEARCHABLE,
) -> Document:
    """Change a document's names, metadata or collection. Only names are indexed, and waited for."""
    receipt = await indexing.describe_document(runtime, caller, document_id, patch, wait)
    return _render(receipt, response)


@router.post("/documents/{document_id}/retry", responses=_NOT_YET)
async def retry_document(
    document_id: UUID,
    response: Response,
    runtime: RuntimeDep,
    caller: CallerDep,
    wait: Wait = Wait.NONE,
) -> Document:
    """Try a failed, partial or cancelled document again."""
    return _render(await indexing.retry_document(runtime, caller, document_id, wait), response)


@router.post("/documents/{document_id}/reindex", responses=_NOT_YET)
async def reindex_document(
    document_id: UUID,
    response: Response,
    runtime: RuntimeDep,
    caller: CallerDep,
    force: bool = False,
    wait: Wait = Wait.NONE,
) -> Document:
    """Index the stored original again, if older code or another dictionary indexed it."""
    receipt = await indexing.reindex_document(runtime, caller, document_id, wait, force=force)
    return _render(receipt, response)


@router.post(
    "/documents/{document_id}/outline", responses=_NOT_YET, dependencies=[REFUSE_UNWRITABLE_FIRST]
)
async def edit_outline(
    document_id: UUID,
    edit: OutlineEdit,
    response: Response,
    runtime: RuntimeDep,
    caller: CallerDep,
    wait: Wait = Wait.SEARCHABLE,
) -> Document:
    """Correct the outline. Corrections carry over to later versions where the text matches."""
    return _render(await indexing.edit_outline(runtime, caller, document_id, edit, wait), response)


@router.delete("/documents/{document_id}/outline", responses=_NOT_YET)
async def undo_outline_edits(
    document_id: UUID,
    response: Response,
    runtime: RuntimeDep,
    caller: CallerDep,
    tree_id: UUID | None = None,
    wait: Wait = Wait.SEARCHABLE,
) -> Document:
    """Drop all corrections of the outline. With a `tree_id` that is out of date, it is a 409."""
    receipt = await indexing.undo_outline_edits(runtime, caller, document_id, wait, tree_id=tree_id)
    return _render(receipt, response)


@router.delete("/documents/{document_id}/outline/edits/{edit_id}", responses=_NOT_YET)
async def undo_outline_edit(
    document_id: UUID,
    edit_id: int,
    response: Response,
    runtime: RuntimeDep,
    caller: CallerDep,
    tree_id: UUID | None = None,
    wait: Wait = Wait.SEARCHABLE,
) -> Document:
    """Undo one edit, and keep the others. With a `tree_id` that is out of date, it is a 409."""
    receipt = await indexing.undo_outline_edits(
        runtime, caller, document_id, wait, edit_id, tree_id
    )
    return _render(receipt, response)


@router.post("/documents/{document_id}/cancel")
async def cancel_indexing(document_id: UUID, runtime: RuntimeDep, caller: CallerDep) -> Document:
    """Stop indexing a document. What is already searchable stays so."""
    return await indexing.cancel_indexing(runtime, caller, document_id)


@router.post("/examples", status_code=202)
async def add_examples(
    runtime: RuntimeDep, caller: CallerDep, collection: CollectionName | None = None
) -> Listing[Document]:
    """Add the example manuals."""
    return await uploads.add_examples(runtime, caller, collection)


def _render(receipt: Receipt, response: Response) -> Document:
    response.status_code = _STATUSES[receipt.outcome]
    return receipt.document
