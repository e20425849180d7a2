"""Everything that changes the library: adding, updating, reindexing and removing documents."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from uuid import UUID, uuid4

from app.document.amendments import Amendments
from app.errors import MuluError, NotAvailable, NotFound, TooMany
from app.indexing.parts import Parts
from app.indexing.queues import Outbox, dispatching
from app.indexing.upload import SettingsChange, Upload
from app.store import documents, jobs, revisions
from app.store.database import Connection
from app.store.documents import Document, Metadata, Progress, Status
from app.store.jobs import Lane, Ticket
from app.store.revisions import IndexSettings, Revision
from app.store.scope import EVERYTHING, Scope

LARGE_FILE = 2 << 20
_UNCHANGED = SettingsChange()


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
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    async def add(
        self, upload: Upload, placement: Placement, settings: SettingsChange = _UNCHANGED
    ) -> tuple[UUID, bool]:
        """The document's id, and whether it is new: the same name and bytes are stored once."""
        async with dispatching(self._parts.database, self._parts.queue) as outbox:
            if found := await _lock_same_file(outbox.connection, upload, placement):
                document_id = found.id
                # An upload never overwrites, so it leaves a newer version on its way alone.
                if found.latest_sha256 == upload.sha256 or found.status is Status.FAILED:
                    await self._revise(outbox, found, upload, settings)
            else:
                await self._admit(outbox)
                document_id = uuid4()
                chosen = settings.over(IndexSettings())
                first = revision_of(upload, document_id, 1, chosen, Amendments())
                await documents.insert_document(
                    outbox.connection, document_id, placement.collection, upload.filename, first.id
                )
                await queue_revision(outbox, first, upload.data)
            await documents.describe_document(
                outbox.connection,
                document_id,
                metadata=placement.metadata,
                source_path=placement.source_path,
            )
        return document_id, found is None

    async def update(
        self, document_id: UUID, upload: Upload, settings: SettingsChange, access: Scope
    ) -> bool:
        """Put a new version in place of any that is on its way. False if it is the live one."""
        async with self.changing(document_id, access) as (outbox, document):
            queued = await self._revise(outbox, document, upload, settings)
            return queued or not document.is_published

    async def describe(
        self,
        document_id: UUID,
        access: Scope,
        *,
        metadata: Metadata | None = None,
        collection: str | None = None,
    ) -> Document:
        async with self.changing(document_id, access) as (outbox, _):
            await documents.describe_document(
                outbox.connection, document_id, metadata=metadata, collection=collection
            )
            return await documents.get_document(outbox.connection, document_id)

    async def reindex(self, document_id: UUID, access: Scope, *, force: bool = False) -> bool:
        """Index the stored original again if older code indexed it. True if it was queued."""
        async with self.changing(document_id, access) as (outbox, document):
            current = self._parts.versions
            on_its_way = not document.is_published and document.status is not Status.FAILED
            if on_its_way or not (force or self.is_stale(document)):
                return False
            revision = await revisions.get_revision(outbox.connection, document.standing_revision)
            reread = force or not document.versions or document.versions.reader != current.reader
            await queue_revision(outbox, replace(revision, id=uuid4(), reread=reread))
            return True

    def is_stale(self, document: Document) -> bool:
        return document.versions not in (None, self._parts.versions)

    async def retry(self, document_id: UUID, access: Scope) -> None:
        async with self.changing(document_id, access) as (outbox, document):
            if document.status not in (Status.FAILED, Status.PARTIAL):
                raise NotAvailable(
                    f"{document.filename} is {document.status}; only a failed or partial document "
                    "can be retried.",
                    code="nothing_to_retry",
                )
            await _resume(outbox, document)

    async def cancel(self, document_id: UUID, access: Scope) -> None:
        async with self.changing(document_id, access) as (outbox, document):
            unfinished = document.status not in (Status.READY, Status.FAILED)
            if not (unfinished and await jobs.remove(outbox.connection, document_id)):
                message = f"{document.filename} is not being indexed."
                raise NotAvailable(message, code="nothing_to_cancel")
            await documents.set_status(
                outbox.connection,
                document_id,
                Status.PARTIAL if document.is_published else Status.FAILED,
                replace(document.progress, stage="cancelled"),
                MuluError("Indexing was cancelled. Retry to finish it.", code="cancelled"),
            )

    async def delete(self, document_id: UUID, access: Scope = EVERYTHING) -> None:
        async with self.changing(document_id, access) as (outbox, _):
            await documents.delete_document(outbox.connection, document_id)

    async def wait(self, document_id: UUID, until: Wait) -> tuple[Document, bool]:
        """The document, and whether its latest revision got that far in the time allowed."""
        deadline, pause = time.monotonic() + WAIT_SECONDS[until], 0.01
        while True:
            async with self._parts.database.connection() as connection:
                document = await documents.get_document(connection, document_id)
            searchable = document.is_published and until is Wait.SEARCHABLE
            reached = searchable or document.status is Status.READY
            ended = document.status in (Status.FAILED, Status.PARTIAL)
            if reached or ended or time.monotonic() >= deadline:
                return document, reached
            await asyncio.sleep(pause := min(pause * 1.3, 0.25))

    @asynccontextmanager
    async def changing(
        self, document_id: UUID, access: Scope
    ) -> AsyncIterator[tuple[Outbox, Document]]:
        async with dispatching(self._parts.database, self._parts.queue) as outbox:
            yield outbox, await documents.lock_document(outbox.connection, document_id, access)

    async def _revise(
        self, outbox: Outbox, document: Document, upload: Upload, change: SettingsChange
    ) -> bool:
        """Queue a revision, unless the latest one is that very file with those settings."""
        latest = await revisions.get_revision(outbox.connection, document.latest_revision)
        standing = await revisions.get_revision(outbox.connection, document.standing_revision)
        settings = change.over(standing.settings)
        wanted = (upload.sha256, upload.filename, settings)
        if wanted == (latest.sha256, latest.filename, latest.settings):
            if document.status in (Status.FAILED, Status.PARTIAL):
                await _resume(outbox, document)
            return False
        await self._admit(outbox)
        is_new = document.searchable and upload.sha256 != document.sha256
        amendments = standing.amendments
        if is_new and not amendments.proposed:
            amendments = replace(amendments, proposed=None)  # worth asking a model again
        revision = revision_of(upload, document.id, document.version + is_new, settings, amendments)
        await queue_revision(outbox, revision, upload.data)
        return True

    async def _admit(self, outbox: Outbox) -> None:
        limit = self._parts.settings.max_queue_depth
        if (await jobs.backlog(outbox.connection, (Lane.READ, Lane.READ_LARGE))).jobs >= limit:
            raise TooMany(
                f"{limit} files are already waiting to be read. Try again later, or add workers.",
                code="queue_full",
            )


async def _lock_same_file(
    connection: Connection, upload: Upload, placement: Placement
) -> Document | None:
    found = await documents.find_upload(
        connection, placement.collection, upload.filename, upload.sha256, placement.source_path
    )
    try:
        return await documents.lock_document(connection, found) if found else None
    except NotFound:  # deleted just now
        return None


async def queue_revision(outbox: Outbox, revision: Revision, data: bytes | None = None) -> None:
    """Store a pending revision and have it read. The live one serves until it is published."""
    await revisions.add_revision(outbox.connection, revision, data)
    await _queue_reading(outbox, revision)


async def _queue_reading(outbox: Outbox, revision: Revision) -> None:
    lane = Lane.READ_LARGE if revision.size > LARGE_FILE else Lane.READ
    await documents.set_status(
        outbox.connection, revision.document_id, Status.QUEUED, Progress("queued")
    )
    await outbox.schedule(Ticket(revision.document_id, lane))


async def _resume(outbox: Outbox, document: Document) -> None:
    if document.is_published:
        progress = replace(document.progress, stage="embedding")
        await documents.set_status(outbox.connection, document.id, Status.INDEXING, progress)
        await outbox.schedule(Ticket(document.id, Lane.ENRICH))
    else:
        revision = await revisions.get_revision(outbox.connection, document.latest_revision)
        await _queue_reading(outbox, revision)


def revision_of(
    upload: Upload, document_id: UUID, version: int, settings: IndexSettings, amendments: Amendments
) -> Revision:
    return Revision(
        id=uuid4(),
        document_id=document_id,
        version=version,
        filename=upload.filename,
        sha256=upload.sha256,
        size=len(upload.data),
        format=upload.format.name,
        media_type=upload.format.media_type,
        settings=settings,
        amendments=amendments,
        reread=True,
    )
