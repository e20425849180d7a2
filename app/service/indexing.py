"""Operations that have a document indexed, and may wait for it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from enum import Enum, auto
from typing import Generic, TypeVar
from uuid import UUID

from app.bundle import bundled
from app.document.changes import Changes
from app.document.chunker import ChunkSettings
from app.document.outline_edits import Action
from app.errors import (
    DatabaseAway,
    MuluError,
    NotAvailable,
    Notice,
    OverLimit,
    UnreadableFile,
    UnsupportedFormat,
)
from app.indexing import library
from app.indexing.correcting import View, correct_outline, undo_corrections
from app.indexing.library import Placement
from app.indexing.naming import Naming
from app.indexing.upload import SettingsChange, Upload
from app.runtime import Runtime
from app.service.access import Caller, require_writable
from app.service.documents import get_document
from app.service.metadata import checked_metadata
from app.service.versions import revision_of
from app.store import documents
from app.store.documents import Document, Status, name_is_shared
from app.store.revisions import Metadata, Sending, get_file
from mulu import types
from mulu.types import (
    DocumentPatch,
    Listing,
    OutlineAction,
    OutlineEdit,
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


class Outcome(Enum):
    CREATED = auto()  # a new document, indexed as far as was asked
    DONE = auto()  # the request has nothing more to wait for
    PENDING = auto()


@dataclass(frozen=True, slots=True)
class Receipt:
    """A document after a request to index it, and how far that request has got."""

    document: types.Document
    outcome: Outcome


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
    document, reached = await _wait(runtime, document_id, wait)
    if document.searchable and document.sha256 == upload.sha256 != document.latest_sha256:
        reached = reached or document.status is Status.FAILED  # a later version did, not this one
    elif (failure := _failure(document)) and wait is not Wait.NONE:
        if is_new:  # the caller is told that it was refused, so nothing of it stays
            await runtime.library.delete(document_id, caller.access)
        raise failure
    outcome = Outcome.CREATED if reached and wait is not Wait.NONE else Outcome.PENDING
    return Receipt(types.Document.model_validate(document), outcome if is_new else Outcome.DONE)


async def update_document(
    runtime: Runtime, caller: Caller, document_id: UUID, receive: Receive[VersionForm], wait: Wait
) -> Receipt:
    """Put a new version under the same id. The old one serves until the new one is searchable."""
    await require_writable(runtime, caller, document_id)
    sent = await receive()
    metadata = checked_metadata(sent.form.metadata)
    upload = await asyncio.to_thread(Upload.check, sent.name, sent.data, sent.form.encoding)
    settings, sending = _settings(sent.form), _sending(caller, sent.form)
    return await _update(runtime, caller, document_id, upload, settings, metadata, sending, wait)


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
    sending = _sending(caller, VersionForm(effective_from=effective_from))
    return await _update(runtime, caller, document_id, upload, settings, None, sending, wait)


async def _update(
    runtime: Runtime,
    caller: Caller,
    document_id: UUID,
    upload: Upload,
    settings: SettingsChange,
    metadata: Metadata | None,
    sent: Sending,
    wait: Wait,
) -> Receipt:
    differs = await runtime.library.update(
        document_id, upload, settings, metadata, sent, caller.access
    )
    document, reached = await _wait(runtime, document_id, wait)
    if document.latest_sha256 != upload.sha256:
        return _superseded(document, upload)
    if not differs:
        document = replace(document, changes=Changes(reused=document.total_chunks))
    _raise_failure(document, wait)
    return _receipt(document, done=reached)


async def describe_document(
    runtime: Runtime, caller: Caller, document_id: UUID, patch: DocumentPatch, wait: Wait
) -> Receipt:
    """Change a document's names, metadata or collection. Only names are indexed, and waited for."""
    await require_writable(runtime, caller, document_id)
    metadata, naming = checked_metadata(patch.metadata), Naming.check(patch.filename, patch.aliases)
    caller.within(patch.collection)
    queued = await runtime.library.describe(
        document_id, caller.access, metadata=metadata, collection=patch.collection, naming=naming
    )
    if queued is None:
        return Receipt(await get_document(runtime, caller, document_id), Outcome.DONE)
    receipt = await _wait_for_revision(runtime, document_id, queued, wait)
    if not (name := naming.name):
        return receipt
    if await runtime.database.run(lambda c: name_is_shared(c, document_id, name)):
        message = f"Another document in {receipt.document.collection} is named {name} too."
        receipt.document.warnings.append(types.Notice(code="name_shared", message=message))
    return receipt


async def retry_document(
    runtime: Runtime, caller: Caller, document_id: UUID, wait: Wait
) -> Receipt:
    """Try a failed, partial or cancelled document again."""
    await require_writable(runtime, caller, document_id)
    queued = await runtime.library.retry(document_id, caller.access)
    return await _wait_for_revision(runtime, document_id, queued, wait)


async def reindex_document(
    runtime: Runtime, caller: Caller, document_id: UUID, wait: Wait, *, force: bool = False
) -> Receipt:
    """Index the stored original again, if older code or another dictionary indexed it."""
    await require_writable(runtime, caller, document_id)
    queued = await runtime.library.reindex(document_id, caller.access, force=force)
    return await _wait_for_revision(runtime, document_id, queued, wait)


async def edit_outline(
    runtime: Runtime, caller: Caller, document_id: UUID, edit: OutlineEdit, wait: Wait
) -> Receipt:
    await require_writable(runtime, caller, document_id)
    target = edit.char_start if edit.action is OutlineAction.MAKE_HEADING else edit.node_id
    assert target is not None  # OutlineEdit requires the one that its action needs
    queued = await correct_outline(
        runtime.library,
        document_id,
        caller.access,
        Action(edit.action),
        target,
        title=edit.title,
        level=edit.level,
        view=View(edit.tree_id, edit.version),
    )
    return await _wait_for_revision(runtime, document_id, queued, wait)


async def undo_outline_edits(
    runtime: Runtime, caller: Caller, document_id: UUID, wait: Wait, edit_id: int | None = None
) -> Receipt:
    """Undo one edit of the outline, or all."""
    await require_writable(runtime, caller, document_id)
    queued = await undo_corrections(runtime.library, document_id, caller.access, edit_id)
    return await _wait_for_revision(runtime, document_id, queued, wait)


async def cancel_indexing(runtime: Runtime, caller: Caller, document_id: UUID) -> types.Document:
    """Stop indexing a document. What is already searchable stays so."""
    await require_writable(runtime, caller, document_id)
    await runtime.library.cancel(document_id, caller.access)
    return await get_document(runtime, caller, document_id)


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


async def _wait(runtime: Runtime, document_id: UUID, wait: Wait) -> tuple[Document, bool]:
    return await runtime.library.wait(document_id, library.Wait(wait))


async def _wait_for_revision(
    runtime: Runtime, document_id: UUID, queued: UUID | None, wait: Wait
) -> Receipt:
    """Wait for the revision that was queued, if one was. Another's failure is not raised."""
    document, reached = await _wait(runtime, document_id, wait)
    went_ahead = queued == document.live_revision or document.latest_sha256 != document.sha256
    not_its_fault = queued is None or (queued != document.latest_revision and went_ahead)
    if document.status is Status.FAILED and not_its_fault:
        return _receipt(document, done=True)
    _raise_failure(document, wait)
    return _receipt(document, done=reached)


def _superseded(document: Document, upload: Upload) -> Receipt:
    """Tell the sender of an update that a later one has taken its place."""
    message = f"Another version of {document.filename} was sent after this one"
    if document.status is Status.FAILED and document.sha256 != upload.sha256:
        raise NotAvailable(f"{message}, and failed. Send this one again.", code="superseded")
    notice = Notice("superseded", f"{message}; the status is that version's.")
    warned = replace(document, warnings=(*document.warnings, notice))
    return _receipt(warned, done=document.is_published or _failure(document) is not None)


def _receipt(document: Document, *, done: bool) -> Receipt:
    outcome = Outcome.DONE if done else Outcome.PENDING
    return Receipt(types.Document.model_validate(document), outcome)


def _raise_failure(document: Document, wait: Wait) -> None:
    """Raise why the document failed, if it did and the caller waited to learn it."""
    if (failure := _failure(document)) and wait is not Wait.NONE:
        raise failure


def _failure(document: Document) -> MuluError | None:
    """Return the error that indexing ended in. A cancellation is none."""
    if document.status is not Status.FAILED or document.error_code == "cancelled":
        return None
    kinds = {kind.status: kind for kind in (OverLimit, UnsupportedFormat, DatabaseAway)}
    kind = kinds.get(document.error_status or 0, UnreadableFile)
    return kind(document.error or "", code=document.error_code)
