"""The later steps of a job, which improve a document that is already searchable.

Each turn works for a few seconds and then goes to the back of the queue, so that a huge document
does not starve small ones.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from app.errors import ModelFailed
from app.indexing.embedding_step import embed_document
from app.indexing.model_change import ModelChange
from app.indexing.parts import Parts, TurnOver
from app.indexing.picture_step import read_pictures
from app.indexing.writing_step import amend_reading, summarise_document
from app.store import documents, jobs
from app.store.documents import Document, Progress, Status
from app.store.jobs import Job, Lane, Ticket

log = logging.getLogger(__name__)

TURN_SECONDS = 5


async def enrich(parts: Parts, change: ModelChange, job: Job) -> None:
    """One model's failure does not keep the others from their work; it is raised at the end."""
    async with parts.fenced(job) as outbox:
        document = await documents.get_document(outbox.connection, job.document_id)
    failures: list[ModelFailed] = []
    try:
        with _noting(failures):
            await _embed(parts, change, job, document)
        # A finished document is back only for a new model's vectors, and costs no chat calls.
        unfinished = document.awaits_enrichment or document.status is Status.PARTIAL
        if unfinished and document.awaits_ocr:
            await read_pictures(parts, job, document, time.monotonic() + TURN_SECONDS)
            return
        if unfinished and parts.chat.model_ids:
            has_vectors = not failures
            with _noting(failures):
                if await amend_reading(parts, job, document):
                    return
            with _noting(failures):
                await summarise_document(parts, job, document)
            if has_vectors:
                await _embed(parts, change, job, document)  # the summaries, for routing
    except TurnOver:
        async with parts.fenced(job) as outbox:
            await outbox.schedule(Ticket(document.id, Lane.ENRICH))
        return
    if failures:
        raise failures[0]
    async with parts.fenced(job) as outbox:
        await jobs.remove(outbox.connection, document.id)
        await documents.end_enrichment(outbox.connection, document.id)
        done = Progress("done", document.total_chunks, document.total_chunks)
        await documents.set_progress(outbox.connection, document.id, done)
        if document.status is not Status.FAILED:  # a failed update keeps its status and reason
            await documents.set_status(outbox.connection, document.id, Status.READY, done)


@contextmanager
def _noting(failures: list[ModelFailed]) -> Iterator[None]:
    try:
        yield
    except ModelFailed as error:
        failures.append(error)


async def _embed(parts: Parts, change: ModelChange, job: Job, document: Document) -> None:
    models = await change.models()
    deadline = time.monotonic() + TURN_SECONDS
    for model in models:
        try:
            await embed_document(parts, job, document, model, deadline)
        except ModelFailed as error:
            if model is models[-1]:
                raise
            # The outgoing model may be gone for good, and must not hold up its successor.
            log.warning("No vectors from the outgoing model: %s", error)
