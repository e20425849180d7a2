"""The steps that need a chat model: a missing outline, figure descriptions, then summaries."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from uuid import uuid4

from app.document.language import is_chinese
from app.errors import ModelFailed
from app.indexing import proposing
from app.indexing.describing import describe_figures
from app.indexing.model_calls import ModelCalls
from app.indexing.parsing import index_text
from app.indexing.parts import Parts
from app.indexing.pending import queue_enriched
from app.indexing.reading_step import written_digests
from app.indexing.summarising import Summariser, lacks_summary
from app.inference.replies import UNUSABLE
from app.store import revisions, trees
from app.store.documents import Document, Progress, set_progress
from app.store.images import list_image_ids
from app.store.jobs import Job
from app.store.summaries import forget_failures, save_summaries
from app.telemetry import STAGE_SECONDS


async def amend_reading(parts: Parts, job: Job, document: Document) -> bool:
    """True if a model added to the reading, in which case a new revision has taken over the job.

    What could not be had is raised only once there is nothing else to add.
    """
    async with parts.fenced(job) as outbox:
        revision = await revisions.get_revision(outbox.connection, document.require_live())
        tree = await trees.get_tree(outbox.connection, revision.id)
        images = await list_image_ids(outbox.connection, document.id)
        text = await revisions.get_text(outbox.connection, revision.id)
    before = amendments = revision.amendments
    failures: list[ModelFailed] = []
    bare = tree.total_nodes == 1 and not before.corrections and proposing.needs_outline(text)
    if bare and parts.settings.llm_summaries:
        proposed = await proposing.propose_outline(ModelCalls(parts, document), text, failures)
        amendments = replace(amendments, proposed=proposed or before.proposed)
    if parts.settings.vision_model:
        new = [image for image in images if image not in before.figures]
        described = await describe_figures(parts, document, new, is_chinese(text), failures)
        if any(described.values()):
            amendments = replace(amendments, figures={**before.figures, **described})
    if amendments == before:
        if failures:
            raise _summed_up(failures, "The outline or figure descriptions are incomplete.")
        return False
    reread = amendments.figures != before.figures
    async with parts.fenced(job) as outbox:
        await queue_enriched(
            outbox, document, replace(revision, id=uuid4(), amendments=amendments, reread=reread)
        )
    return True


async def summarise_document(parts: Parts, job: Job, document: Document) -> None:
    """Save every summary that can be had, then raise the reason for any that cannot."""
    async with parts.fenced(job) as outbox:
        nodes = await trees.list_nodes(outbox.connection, document.doc_key)
    failures: list[ModelFailed] = []
    if parts.settings.llm_summaries and lacks_summary(nodes):
        failures = await _summarise(parts, job, document, nodes)
    # This was the last step to call a model, so the next attempt may ask for everything again.
    await parts.database.run(lambda connection: forget_failures(connection, document.id))
    if failures:
        outcome = f"{len(failures)} of {len(nodes)} sections keep an extractive summary."
        raise _summed_up(failures, outcome)


async def _summarise(
    parts: Parts, job: Job, document: Document, nodes: Sequence[trees.Node]
) -> list[ModelFailed]:
    known = written_digests(nodes)
    async with parts.fenced(job) as outbox:
        connection = outbox.connection
        revision = await revisions.get_revision(connection, document.require_live())
        tree = await trees.get_tree(connection, revision.id)
        canonical = await revisions.get_canonical(connection, revision.id)
        if document.progress.stage != "summarising":
            await set_progress(connection, document.id, Progress("summarising", 0, len(nodes)))
    summariser = Summariser(ModelCalls(parts, document), canonical.text, nodes)
    try:
        with STAGE_SECONDS.labels("summarise").time():
            await summariser.summarise(nodes[0])
    finally:
        progress = Progress("summarising", len(known | summariser.written), len(nodes))
        async with parts.fenced(job) as outbox:
            await set_progress(outbox.connection, document.id, progress)
    if known | summariser.written != known:
        index = partial(
            index_text,
            canonical,
            tree.title,
            filename=revision.filename,
            amendments=revision.amendments,
            settings=revision.settings.chunks,
            dictionary=parts.tokenizer.dictionary,
            written=known | summariser.written,
        )
        analysis, _ = await parts.sandbox.run(index)
        async with parts.fenced(job) as outbox:
            await save_summaries(outbox.connection, document, nodes, analysis)
    return summariser.failures


def _summed_up(failures: Sequence[ModelFailed], outcome: str) -> ModelFailed:
    """An outage outranks an unusable reply, since it makes the job worth trying again."""
    worst = next((failure for failure in failures if failure.code != UNUSABLE), failures[0])
    return ModelFailed(f"{outcome} {worst}", code=worst.code)
