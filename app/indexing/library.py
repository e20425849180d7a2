"""Everything that changes the library: adding, updating, reindexing and removing documents."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from uuid import UUID, uuid4

from app.config import Settings
from app.document.amendments import Amendments
from app.document.metadata import MetadataEdit
from app.document.terms import Tokenizer
from app.errors import MuluError, NotAvailable, NotFound
from app.indexing.earlier_encoding import earlier_encoding
from app.indexing.naming import Naming, download_name, queue_naming
from app.indexing.pending import cancel_reading, queue_revision, resume
from app.indexing.queues import JobQueue, Outbox, dispatching
from app.indexing.updating import queue_file, require_queue_room, revision_of
from app.indexing.upload import SettingsChange, Upload
from app.indexing.versions import current_versions
from app.store import documents, jobs, members, revisions, statuses, versions
from app.store.database import Connection, Database
from app.store.documents import Document, Status
from app.store.revisions import Cause, IndexerVersions, IndexSettings, Metadata, Revision, Sending
from app.store.scope import EVERYTHING, Scope
from app.store.versions import Version

_UNCHANGED = SettingsChange()
_SAME_NAMES = Naming()
_BY_NO_ONE = Sending()


class Wait(StrEnum):
    NONE = "none"
    SEARCHABLE = "searchable"
    READY = "ready"


WAIT_SECONDS = {Wait.NONE: 0, Wait.SEARCHABLE: 30, Wait.READY: 300}


@dataclass(frozen=True, slots=True)
class Placement:
    """Where a document goes, and what is known about it."""

    collection: str = "default"
    metadata: Metadata | None = None
    source_path: str | None = None


class Library:
    def __init__(
        self, settings: Settings, database: Database, queue: JobQueue, tokenizer: Tokenizer
    ) -> None:
        self.max_upload_bytes = settings.max_upload_mb << 20
        self._max_queue_depth = settings.max_queue_depth
        self._database = database
        self._queue = queue
        self._tokenizer = tokenizer

    @property
    def versions(self) -> IndexerVersions:
        """The versions of the code that indexes a document now."""
        return current_versions(self._tokenizer)

    async def add(
        self,
        upload: Upload,
        placement: Placement,
        settings: SettingsChange = _UNCHANGED,
        sent: Sending = _BY_NO_ONE,
    ) -> tuple[UUID, bool]:
        """Store a file and queue it. Returns its document's id, and whether that is new.

        The same name and bytes are stored once.
        """
        metadata = placement.metadata
        async with self.adding(len(upload.data)) as outbox:
            if found := await _lock_same_file(outbox.connection, upload, placement):
                document_id = found.id
                upload = await _as_first_sent(outbox.connection, found, upload)
                # An upload never overwrites, so it leaves a newer version on its way alone.
                if found.latest_sha256 == upload.sha256 or found.status is Status.FAILED:
                    await queue_file(
                        outbox, found, upload, settings, metadata, sent, self._max_queue_depth
                    )
                    metadata = None if found.searchable else metadata  # it went with the file
            else:
                await require_queue_room(outbox, self._max_queue_depth)
                document_id = uuid4()
                chosen = settings.over(IndexSettings())
                first = revision_of(upload, document_id, 1, chosen, Amendments())
                await documents.insert_document(
                    outbox.connection, document_id, placement.collection, upload.filename, first.id
                )
                await queue_revision(outbox, replace(first, sent=sent), upload.data)
            await documents.describe_document(
                outbox.connection, document_id, metadata=metadata, source_path=placement.source_path
            )
        return document_id, found is None

    async def update(
        self,
        document_id: UUID,
        upload: Upload,
        settings: SettingsChange,
        metadata: Metadata | None,
        sent: Sending,
        access: Scope,
        source_path: str | None = None,
    ) -> bool:
        """Put a new version ahead of any that is on its way. False if it is the live one."""
        async with self.revising(document_id, access, len(upload.data)) as (outbox, document):
            queued = await queue_file(
                outbox, document, upload, settings, metadata, sent, self._max_queue_depth
            )
            if source_path and not document.parent_id:
                await documents.describe_document(
                    outbox.connection, document_id, source_path=source_path
                )
            return queued or not document.is_published

    async def describe(
        self,
        document_id: UUID,
        access: Scope,
        *,
        metadata: Metadata | None = None,
        edit: MetadataEdit | None = None,
        collection: str | None = None,
        naming: Naming = _SAME_NAMES,
    ) -> UUID | None:
        """Change what is given. New names wait for a revision, which is returned."""
        locking = self._changing if naming == _SAME_NAMES else self.revising
        async with locking(document_id, access) as (outbox, document):
            if edit:
                metadata = edit.over(document.user_metadata if metadata is None else metadata)
            queued = None if naming == _SAME_NAMES else await queue_naming(outbox, document, naming)
            await documents.describe_document(
                outbox.connection, document_id, metadata=metadata, collection=collection
            )
            return queued

    async def reindex(
        self, document_id: UUID, access: Scope, *, force: bool = False
    ) -> UUID | None:
        """Index the stored original again if older code indexed it. Returns what was queued."""
        async with self.revising(document_id, access) as (outbox, document):
            if document.pending_revision or not (force or self.is_stale(document)):
                return None
            revision = await revisions.get_revision(outbox.connection, document.base_revision)
            same_reader = document.versions and document.versions.reader == self.versions.reader
            reread = force or not same_reader
            again = revision.successor(Cause.REINDEX, revision.amendments, reread=reread)
            if not same_reader and document.live_revision and not revision.settings.encoding:
                again = await _with_earlier_encoding(outbox.connection, document, again)
            return await queue_revision(outbox, again)

    def is_stale(self, document: Document) -> bool:
        return document.versions not in (None, self.versions)

    async def retry(self, document_id: UUID, access: Scope) -> UUID:
        """Take up a failed or partial document, or such members. Returns its latest revision."""
        async with self.revising(document_id, access) as (outbox, document):
            family = await _with_members(outbox.connection, document)
            stopped = [each for each in family if each.status in (Status.FAILED, Status.PARTIAL)]
            if not stopped:
                raise NotAvailable(
                    f"{document.filename} is {document.status}; only a failed or partial document "
                    "can be retried.",
                    code="nothing_to_retry",
                )
            resumed = {each.id: await resume(outbox, each) for each in stopped}
            return resumed.get(document_id, document.latest_revision)

    async def forget(self, document_id: UUID, access: Scope, number: int) -> None:
        """Forget an earlier version for good, unless it is the one in force."""
        async with self._changing(document_id, access) as (outbox, document):
            kept = await versions.list_versions(outbox.connection, document_id)
            version = versions.version_numbered(kept, number, document.filename)
            if version is kept[0]:
                reason = "is the newest. Send or restore another first, or delete the document"
            elif version.in_force:
                reason = "is in force today. Give another an earlier effective_from first"
            else:
                await versions.forget(outbox.connection, document_id, [number])
                # A limit may have been waiting for that one to be read.
                return await versions.forget_surplus(outbox.connection, document_id)
            message = f"Version {number} of {document.filename} {reason}."
            raise NotAvailable(message, code="version_in_use")

    async def redate(
        self, document_id: UUID, access: Scope, number: int, day: date | None
    ) -> Version:
        """Change the day on which a version takes effect, and return the version."""
        async with self._changing(document_id, access) as (outbox, document):
            await members.redate(outbox.connection, document_id, number, day)
            kept = await versions.list_versions(outbox.connection, document_id)
            return versions.version_numbered(kept, number, document.filename)

    async def cancel(self, document_id: UUID, access: Scope) -> None:
        """Stop indexing a document and its members."""
        async with self._changing(document_id, access) as (outbox, document):
            family = await _with_members(outbox.connection, document)
            stopped = [await _cancel(outbox, each) for each in family]
            if not any(stopped):
                message = f"{document.filename} is not being indexed."
                raise NotAvailable(message, code="nothing_to_cancel")

    async def delete(self, document_id: UUID, access: Scope = EVERYTHING) -> None:
        async with self._changing(document_id, access) as (outbox, _):
            await documents.delete_document(outbox.connection, document_id)

    async def wait(self, document_id: UUID, until: Wait) -> tuple[Document, bool]:
        """Wait for the latest revision and its members. Also tell whether they got that far."""
        began = time.monotonic()
        deadline = began + WAIT_SECONDS[until]
        while True:
            async with self._database.connection() as connection:
                document = await documents.get_document(connection, document_id)
                (document,) = await documents.with_member_progress(connection, [document])
            below = document.member_progress
            is_behind = below.unread if until is Wait.SEARCHABLE else below.unfinished
            searchable = document.is_published and until is Wait.SEARCHABLE
            reached = (searchable or document.status is Status.READY) and not is_behind
            ended = document.status is Status.FAILED or (
                document.status is Status.PARTIAL and not is_behind
            )
            if reached or ended or time.monotonic() >= deadline:
                return document, reached
            await asyncio.sleep(min(0.015 + (time.monotonic() - began) / 30, 0.25))  # 3% late

    @asynccontextmanager
    async def adding(self, size: int) -> AsyncIterator[Outbox]:
        """Open a transaction in which to add a document, if the disk has room for it."""
        await self._database.require_room(size)
        async with dispatching(self._database, self._queue) as outbox:
            yield outbox

    @asynccontextmanager
    async def revising(
        self, document_id: UUID, access: Scope, size: int = 0
    ) -> AsyncIterator[tuple[Outbox, Document]]:
        """Lock a document in order to queue a revision, if the disk has room for one."""
        await self._database.require_room(size)
        async with self._changing(document_id, access) as locked:
            yield locked

    @asynccontextmanager
    async def _changing(
        self, document_id: UUID, access: Scope
    ) -> AsyncIterator[tuple[Outbox, Document]]:
        async with dispatching(self._database, self._queue) as outbox:
            yield outbox, await documents.lock_document(outbox.connection, document_id, access)


async def _with_members(connection: Connection, document: Document) -> list[Document]:
    """Return a locked document, and its members at all levels, which are locked too."""
    levels = await members.lock_members(connection, document.id) if document.members else []
    return [
        document,
        *[await documents.get_document(connection, id) for ids in levels for id in ids],
    ]


async def _cancel(outbox: Outbox, document: Document) -> bool:
    """Stop indexing a locked document. False if it is not being indexed."""
    connection, failed = outbox.connection, document.status is Status.FAILED
    # Beneath a failed update, the version that serves may still be worked on.
    ended = document.status is Status.READY or (failed and not document.awaits_enrichment)
    if ended or not await jobs.remove(connection, document.id):
        return False
    error = MuluError("Indexing was cancelled. Retry to finish it.", code="cancelled")
    await statuses.end_enrichment(connection, document.id)
    await cancel_reading(outbox, document, error)
    if not failed:
        status = Status.PARTIAL if document.is_published else Status.FAILED
        progress = replace(document.progress, stage="cancelled")
        await statuses.set_status(connection, document.id, status, progress, error)
    return True


async def _lock_same_file(
    connection: Connection, upload: Upload, placement: Placement
) -> Document | None:
    found = await documents.find_uploads(
        connection, placement.collection, upload.filename, upload.sha256, placement.source_path
    )
    try:
        return await documents.lock_document(connection, found[0]) if found else None
    except NotFound:  # deleted just now
        return None


async def _as_first_sent(connection: Connection, document: Document, upload: Upload) -> Upload:
    """Return a renamed document's download under the file's own name, so that it is no change."""
    base = await revisions.get_revision(connection, document.base_revision)
    is_download = upload.filename == download_name(base.name, base.filename)
    if is_download and upload.sha256 == base.sha256:
        return replace(upload, filename=base.filename)
    return upload


async def _with_earlier_encoding(
    connection: Connection, document: Document, revision: Revision
) -> Revision:
    if not revision.media_type.startswith("text/"):
        return revision
    data = await revisions.get_file(connection, document.id, revision.sha256)
    text = await revisions.get_text(connection, document.require_live())
    encoding = await asyncio.to_thread(earlier_encoding, revision.filename, data, text)
    return replace(revision, settings=replace(revision.settings, encoding=encoding))
