"""What the indexing steps work with, and the fence that guards their writes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from app.config import Settings
from app.document.chunker import CHUNKER_VERSION
from app.document.terms import Tokenizer
from app.errors import NotFound
from app.formats.registry import READER_VERSION
from app.indexing.queues import JobQueue, Outbox, dispatching
from app.indexing.sandbox import Sandbox
from app.inference.chat import Chat
from app.inference.models import Models
from app.store import jobs
from app.store.database import Database
from app.store.documents import lock_document
from app.store.jobs import Job
from app.store.revisions import Versions


class LeaseLost(Exception):
    """The job was cancelled, replaced or given to another worker; its work must be dropped."""


class TurnOver(Exception):
    """The document has had its turn; the rest waits for its next one."""


@dataclass(frozen=True, slots=True)
class Parts:
    settings: Settings
    database: Database
    queue: JobQueue
    sandbox: Sandbox
    tokenizer: Tokenizer
    models: Models
    chat: Chat

    @property
    def versions(self) -> Versions:
        return Versions(READER_VERSION, CHUNKER_VERSION, self.tokenizer.version)

    @property
    def pulse(self) -> float:
        """Seconds between renewals of a lease, and between looks for jobs that went astray."""
        return min(2, self.settings.job_lease / 3)

    @asynccontextmanager
    async def fenced(self, job: Job) -> AsyncIterator[Outbox]:
        """A transaction that only the lease's holder can enter.

        A claim needs the document's lock too, so the lease cannot change hands before the commit.
        """
        async with dispatching(self.database, self.queue) as outbox:
            try:
                await lock_document(outbox.connection, job.document_id)
            except NotFound:
                raise LeaseLost from None
            if not await jobs.holds(outbox.connection, job):
                raise LeaseLost
            yield outbox
