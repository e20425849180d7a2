"""Decide what a file that is sent for a document is: a new version, or one that it has."""

from dataclasses import replace
from uuid import UUID, uuid4

from app.document.amendments import Amendments
from app.errors import TooMany
from app.indexing.naming import with_names_of
from app.indexing.pending import queue_revision, resume
from app.indexing.queues import Outbox
from app.indexing.upload import SettingsChange, Upload
from app.store import documents, jobs, members, revisions, versions
from app.store.database import Connection
from app.store.documents import Document, Status
from app.store.jobs import Lane
from app.store.revisions import Cause, IndexSettings, Metadata, Revision, Sending


async def queue_file(
    outbox: Outbox,
    document: Document,
    upload: Upload,
    change: SettingsChange,
    metadata: Metadata | None,
    sent: Sending,
    max_queue_depth: int | None,
) -> bool:
    """Queue a revision, unless the latest one is that very file with those settings.

    The metadata describes the file, so it waits for the file to be published.
    """
    connection = outbox.connection
    latest = await revisions.get_revision(connection, document.latest_revision)
    base = await revisions.get_revision(connection, document.base_revision)
    encoding = await _encoding_given_for(connection, document, upload.sha256)
    settings = change.over(replace(base.settings, encoding=encoding))
    wanted, target = (upload.sha256, upload.filename, settings), latest.id
    differs = sent.is_restore or wanted != latest.source
    if differs:
        await require_queue_room(outbox, max_queue_depth)
        version, amendments = document.version_for(upload.sha256), base.amendments
        if version > document.version and not amendments.proposed:
            amendments = replace(amendments, proposed=None)  # worth asking a model again
        revision = revision_of(upload, document.id, version, settings, amendments)
        target = await queue_revision(outbox, with_names_of(base, revision), upload.data)
    elif document.status in (Status.FAILED, Status.PARTIAL):
        target = await resume(outbox, document)
    serving = (document.sha256, document.original_filename, document.settings)
    if document.searchable and wanted == serving:
        if metadata is not None:
            await documents.describe_document(connection, document.id, metadata=metadata)
    else:
        earlier = base.metadata if document.pending_revision else None
        await revisions.set_metadata(connection, target, earlier if metadata is None else metadata)
    if target == document.live_revision:
        await _amend_newest(connection, document, sent)
    else:
        first = next((each for each in (latest, base) if each.sha256 == upload.sha256), None)
        if first and not sent.is_restore:
            sent = _again(sent, first.sent, is_pending=first.id == document.pending_revision)
            sent = replace(sent, is_restore=first.sent.is_restore and not differs)
        await revisions.set_sending(connection, target, sent)
    return differs


async def require_queue_room(outbox: Outbox, limit: int | None) -> None:
    """Raise TooMany if the queue is full. Members have no limit: their container was let in."""
    if (
        limit
        and (await jobs.backlog(outbox.connection, (Lane.READ, Lane.READ_LARGE))).jobs >= limit
    ):
        raise TooMany(
            f"{limit} files are already waiting to be read. Try again later, or add workers.",
            code="queue_full",
        )


async def _amend_newest(connection: Connection, document: Document, sent: Sending) -> None:
    """Apply what was said of a file that is the newest version already."""
    if sent.effective_from:
        await members.redate(connection, document.id, document.version, sent.effective_from)
    if not sent.keeps_earlier:
        await versions.limit_versions(connection, document.id, document.version, 1)
        await versions.forget_surplus(connection, document.id)


def _again(sent: Sending, first: Sending, *, is_pending: bool) -> Sending:
    """Keep what was said of a file that is sent again before it has been published.

    Of one that failed only the date is kept, since forgetting cannot be undone.
    """
    return replace(
        sent,
        effective_from=sent.effective_from or first.effective_from,
        keeps_earlier=sent.keeps_earlier and (first.keeps_earlier or not is_pending),
    )


async def _encoding_given_for(
    connection: Connection, document: Document, sha256: str
) -> str | None:
    """Return the encoding of the pending or live revision with these bytes, if there is one.

    An encoding describes one file, so unlike the other settings it does not pass to another.
    """
    found = await revisions.list_pending(connection, document.id)
    if document.live_revision:
        found.append(await revisions.get_revision(connection, document.live_revision))
    return next((r.settings.encoding for r in found if r.sha256 == sha256), None)


def revision_of(
    upload: Upload, document_id: UUID, version: int, settings: IndexSettings, amendments: Amendments
) -> Revision:
    return Revision(
        id=uuid4(),
        document_id=document_id,
        version=version,
        cause=Cause.UPLOAD,
        filename=upload.filename,
        sha256=upload.sha256,
        size=len(upload.data),
        format=upload.format.name,
        media_type=upload.format.media_type,
        settings=settings,
        amendments=amendments,
        reread=True,
    )
