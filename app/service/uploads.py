"""Take in a file: as a new document, or as a new version of one."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import Generic, TypeVar
from uuid import UUID

from app.bundle import bundled
from app.document.changes import Changes
from app.document.chunker import ChunkSettings
from app.errors import (
    NotAvailable,
    Notice,
)
from app.indexing.library import Placement
from app.indexing.upload import SettingsChange, Upload
from app.runtime import Runtime
from app.service.access import Caller, require_writable
from app.service.documents import get_document
from app.service.members import shown
from app.service.metadata import checked_metadata
from app.service.receipts import (
    Outcome,
    Receipt,
    failure_of,
    raise_failure,
    receipt_of,
    wait_for_document,
)
from app.service.versions import revision_of
from app.store import documents
from app.store.documents import Document, Status
from app.store.revisions import Sending, get_file
from mulu import types
from mulu.types import (
    Listing,
    UploadForm,
    VersionForm,
    Wait,
)

Form = TypeVar("Form", bound=VersionForm)


@dataclass(frozen=True, slots=True)
class SentFile(Generic[Form]):
    name: str
    data: bytes
    form: Form


Receive = Callable[[], Awaitable[SentFile[Form]]]
"""Reads the file from its sender. It is not called for a caller who is refused."""


async def upload_document(
    runtime: Runtime, caller: Caller, receive: Receive[UploadForm], wait: Wait
) -> Receipt:
    """Add a file, unless its collection has the same name and bytes already."""
    caller.require_write()
    sent = await receive()
    metadata = checked_metadata(sent.form.metadata)
    upload = await asyncio.to_thread(Upload.check, sent.name, sent.data, sent.form.encoding)
    collection = _destination(caller, sent.form.collection)
    placement = Placement(collection, metadata, sent.form.source_path)
    document_id, is_new = await runtime.library.add(
        upload, placement, _settings(sent.form), _sending(caller, sent.form)
    )
    document, reached = await wait_for_document(runtime, document_id, wait)
    if document.searchable and document.sha256 == upload.sha256 != document.latest_sha256:
        reached = reached or document.status is Status.FAILED  # a later version did, not this one
    elif (failure := failure_of(document)) and wait is not Wait.NONE:
        if is_new:  # the caller is told that it was refused, so nothing of it stays
            await runtime.library.delete(document_id, caller.access)
        raise failure
    outcome = Outcome.CREATED if reached and wait is not Wait.NONE else Outcome.PENDING
    return Receipt(shown(document), outcome if is_new else Outcome.DONE)


async def update_document(
    runtime: Runtime, caller: Caller, document_id: UUID, receive: Receive[VersionForm], wait: Wait
) -> Receipt:
    """Put a new version under the same id. The old one serves until the new one is searchable."""
    await require_writable(runtime, caller, document_id)
    sent = await receive()
    metadata = checked_metadata(sent.form.metadata)
    upload = await asyncio.to_thread(Upload.check, sent.name, sent.data, sent.form.encoding)
    settings, sending = _settings(sent.form), _sending(caller, sent.form)
    differs = await runtime.library.update(
        document_id, upload, settings, metadata, sending, caller.access, sent.form.source_path
    )
    return await _wait_for_update(runtime, document_id, upload, wait, differs=differs)


async def restore_version(
    runtime: Runtime,
    caller: Caller,
    document_id: UUID,
    number: int,
    wait: Wait,
    effective_from: date | None = None,
) -> Receipt:
    """Send a version's file again, with the settings that it had, as a new version."""
    await require_writable(runtime, caller, document_id)
    async with runtime.database.reading() as connection:
        document = await documents.get_document(connection, document_id, caller.access)
        revision = await revision_of(connection, document, number)
        data = await get_file(connection, document_id, revision.sha256)
    own = revision.settings
    upload = await asyncio.to_thread(Upload.check, revision.filename, data, own.encoding)
    settings = SettingsChange(own.chunks, own.max_rows, own.encoding)
    sending = replace(_sending(caller, VersionForm(effective_from=effective_from)), is_restore=True)
    differs = await runtime.library.update(
        document_id, upload, settings, None, sending, caller.access
    )
    return await _wait_for_update(runtime, document_id, upload, wait, differs=differs)


async def _wait_for_update(
    runtime: Runtime, document_id: UUID, upload: Upload, wait: Wait, *, differs: bool
) -> Receipt:
    document, reached = await wait_for_document(runtime, document_id, wait)
    if document.latest_sha256 != upload.sha256:
        return _superseded(document, upload)
    if not differs:
        document = replace(document, changes=Changes(reused=document.total_chunks))
    raise_failure(document, wait)
    return receipt_of(document, done=reached)


async def add_examples(
    runtime: Runtime, caller: Caller, collection: str | None = None
) -> Listing[types.Document]:
    """Add the example manuals, without waiting for them."""
    caller.require_write()
    placement, added = Placement(_destination(caller, collection)), []
    for path in sorted(bundled("examples").glob("manual.*.md")):
        upload = Upload.check(path.name, path.read_bytes())
        document_id, _ = await runtime.library.add(
            upload, placement, sent=_sending(caller, VersionForm())
        )
        added.append(await get_document(runtime, caller, document_id))
    return Listing(items=added)


def _destination(caller: Caller, collection: str | None) -> str:
    """Return the collection to upload to. A key for just one uploads there by default."""
    own = caller.collections or ()
    chosen = collection or (own[0] if len(own) == 1 else "default")
    caller.within(chosen)
    return chosen


def _sending(caller: Caller, form: VersionForm) -> Sending:
    keeps_earlier = form.keep_earlier is not False
    return Sending(caller.name, datetime.now(UTC), form.effective_from, keeps_earlier)


def _settings(form: VersionForm) -> SettingsChange:
    sizes = (form.chunk_size, form.chunk_overlap, form.min_chunk_size, form.max_chunk_size)
    untouched = all(size is None for size in sizes)
    chunks = None if untouched else ChunkSettings.fitted(*sizes)
    return SettingsChange(chunks, form.max_rows, form.encoding)


def _superseded(document: Document, upload: Upload) -> Receipt:
    """Tell the sender of an update that a later one has taken its place."""
    message = f"Another version of {document.filename} was sent after this one"
    if document.status is Status.FAILED and document.sha256 != upload.sha256:
        raise NotAvailable(f"{message}, and failed. Send this one again.", code="superseded")
    notice = Notice("superseded", f"{message}; the status is that version's.")
    warned = replace(document, warnings=(*document.warnings, notice))
    return receipt_of(warned, done=document.is_published or failure_of(document) is not None)
