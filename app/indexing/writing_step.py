"""The steps that need a chat model: a missing outline, figure descriptions, then summaries."""

from dataclasses import replace
from functools import partial
from uuid import uuid4

from app.document.language import is_chinese
from app.errors import ModelFailed
from app.indexing import proposing
from app.indexing.describing import describe_figure
from app.indexing.library import queue_revision
from app.indexing.model_calls import UNUSABLE, ModelCalls
from app.indexing.parsing import index_text
from app.indexing.parts import Parts
from app.indexing.reading_step import written_digests
from app.indexing.summarising import Summariser, lacks_summary
from app.store import revisions, trees
from app.store.documents import Document, Progress, set_progress
from app.store.jobs import Job
from app.store.summaries import save_summaries
from app.telemetry import STAGE_SECONDS


async def amend_reading(parts: Parts, job: Job, document: Document) -> bool:
    """True if a model added to the reading, in which case a new revision has taken over the job."""
    async with parts.fenced(job) as outbox:
        revision = await revisions.get_revision(outbox.connection, document.require_live())
        tree = await trees.get_tree(outbox.connection, revision.id)
        images = await revisions.list_image_ids(outbox.connection, document.id)
        text = await revisions.get_text(outbox.connection, revision.id)
    before = amendments = revision.amendments
    bare = tree.total_nodes == 1 and len(text) >= proposing.MIN_TEXT and not before.corrections
    if bare and before.proposed is None and parts.settings.llm_summaries:
        proposed = await proposing.propose_outline(ModelCalls(parts, document.id), text)
        amendments = replace(amendments, proposed=proposed or None)
    if vision := parts.settings.vision_model:
        calls, figures = ModelCalls(parts, document.id, vision), dict(before.figures)
        for image in images:
            if image not in figures:
                figures[image] = await describe_figure(
                    parts, calls, document.id, image, chinese=is_chinese(text)
                )
        if any(figures[image] for image in figures.keys() - before.figures.keys()):
            amendments = replace(amendments, figures={image: figures[image] for image in images})
    if amendments == before:
        return False
    reread = amendments.figures != before.figures
    async with parts.fenced(job) as outbox:
        await queue_revision(
            outbox, replace(revision, id=uuid4(), amendments=amendments, reread=reread)
        )
    return True


async def summarise_document(parts: Parts, job: Job, document: Document) -> None:
    """Save every summary that can be had, then raise the reason for any that cannot."""
    async with parts.fenced(job) as outbox:
        connection = outbox.connection
        nodes = await trees.list_nodes(connection, document.doc_key)
        if not (parts.settings.llm_summaries and lacks_summary(nodes)):
            return
        revision = await revisions.get_revision(connection, document.require_live())
        canonical = await revisions.get_canonical(connection, revision.id)
        if document.progress.stage != "summarising":
            await set_progress(connection, document.id, Progress("summarising", 0, len(nodes)))
    known = written_digests(nodes)
    summariser = Summariser(ModelCalls(parts, document.id), canonical.text, nodes)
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
            revision.filename,
            amendments=revision.amendments,
            settings=revision.settings.chunks,
            dictionary=parts.tokenizer.dictionary,
            written=known | summariser.written,
        )
        analysis, _ = await parts.sandbox.run(index)
        async with parts.fenced(job) as outbox:
            await save_summaries(outbox.connection, document, nodes, analysis)
    if failures := summariser.failures:
        worst = next((failure for failure in failures if failure.code != UNUSABLE), failures[0])
        message = f"{len(failures)} of {len(nodes)} sections keep an extractive summary. {worst}"
        raise ModelFailed(message, code=worst.code)
