"""The first step of a job: read the pending revision, and publish it for searching."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from uuid import uuid4

from app.document.analysis import Analysis
from app.document.blocks import Kind
from app.document.canonical import Canonical
from app.document.changes import KnownSection, compare, match_sections
from app.document.digest import Digest
from app.document.reading import OutlineSource
from app.formats.source import ReadOptions, Source
from app.indexing.parsing import index_text, read_file
from app.indexing.parts import Parts
from app.store import chunks, documents, revisions, trees
from app.store.database import Connection
from app.store.documents import Document, Progress, Status
from app.store.jobs import Job, Lane, Ticket
from app.store.publishing import Edition, FileFacts, identify_chunks, publish
from app.store.revisions import Revision
from app.store.trees import Node
from app.telemetry import STAGE_SECONDS


async def read_and_publish(parts: Parts, job: Job) -> None:
    async with parts.fenced(job) as outbox:
        connection = outbox.connection
        await documents.set_status(
            connection, job.document_id, Status.INDEXING, Progress("reading")
        )
        document = await documents.get_document(connection, job.document_id)
        revision = await revisions.get_revision(connection, document.latest_revision)
        old_nodes = await trees.list_nodes(connection, document.doc_key)
        old_chunks = await chunks.chunk_ids(connection, document.doc_key)

    before: Sequence[Node | KnownSection] = old_nodes or revision.inherited

    with STAGE_SECONDS.labels("read").time():
        canonical, facts = await _read(parts, job, document, revision)
        analysis, notices = await parts.sandbox.run(
            partial(
                index_text,
                canonical,
                revision.filename,
                amendments=revision.amendments,
                settings=revision.settings.chunks,
                dictionary=parts.tokenizer.dictionary,
                written=written_digests(before),
            )
        )
    facts = _credit_proposed_outline(replace(facts, warnings=(*facts.warnings, *notices)), revision)

    def compose() -> Edition:
        same_outline = not revision.reread and _same_starts(old_nodes, analysis)
        pairs = match_sections(before, analysis.sections, same_outline=same_outline)
        chunk_ids = identify_chunks(document.id, analysis)
        reused = len(old_chunks.intersection(chunk_ids))
        changes = compare(
            before, analysis.sections, pairs, embedded=len(chunk_ids) - reused, reused=reused
        )
        node_ids = [
            before[pairs[n]].id if n in pairs else uuid4() for n in range(len(analysis.sections))
        ]
        versions = parts.versions
        if document.versions and not revision.reread:
            versions = replace(versions, reader=document.versions.reader)
        return Edition(
            *(revision, document.doc_key, facts, analysis, node_ids, chunk_ids),
            *(changes if old_nodes else None, versions),
        )

    edition = await asyncio.to_thread(compose)
    with STAGE_SECONDS.labels("publish").time():
        async with parts.fenced(job) as outbox:
            await publish(outbox.connection, edition)
            progress = Progress("embedding", 0, len(analysis.chunks))
            await documents.set_progress(outbox.connection, document.id, progress)
            await outbox.schedule(Ticket(document.id, Lane.ENRICH))


def written_digests(nodes: Sequence[Node | KnownSection]) -> dict[str, Digest]:
    """What a chat model wrote, by content hash, to carry over to unchanged sections."""
    return {
        node.content_hash: Digest(node.summary, node.keywords, node.summary_model)
        for node in nodes
        if node.summary_model
    }


async def _read(
    parts: Parts, job: Job, document: Document, revision: Revision
) -> tuple[Canonical, FileFacts]:
    async with parts.fenced(job) as outbox:
        if not revision.reread:
            return await _stored_reading(outbox.connection, document)
        data = await revisions.get_file(outbox.connection, document.id, revision.sha256)
    options = ReadOptions(
        max_rows=revision.settings.max_rows,
        max_pages=parts.settings.max_pages,
        max_unpacked_bytes=parts.settings.max_unpacked_mb << 20,
        ocr=parts.settings.ocr,
    )
    source = Source(revision.filename, data, options)
    canonical, reading = await parts.sandbox.run(partial(read_file, source, revision.amendments))
    return canonical, FileFacts(
        *(canonical.blocks, reading.title, reading.total_pages, reading.coverage),
        *(reading.warnings, reading.metadata, reading.images),
    )


async def _stored_reading(
    connection: Connection, document: Document
) -> tuple[Canonical, FileFacts]:
    live = document.require_live()
    canonical = await revisions.get_canonical(connection, live)
    tree = await trees.get_tree(connection, live)
    coverage = await revisions.get_coverage(connection, live)
    warnings = tuple(w for w in document.warnings if w.code != "correction_unmatched")
    facts = FileFacts(
        canonical.blocks, tree.title, tree.total_pages, coverage, warnings, None, None
    )
    return canonical, facts


def _credit_proposed_outline(facts: FileFacts, revision: Revision) -> FileFacts:
    if revision.amendments.proposed and all(b.kind is not Kind.HEADING for b in facts.blocks):
        return replace(facts, coverage=replace(facts.coverage, outline=(OutlineSource.MODEL,)))
    return facts


def _same_starts(old_nodes: Sequence[Node], analysis: Analysis) -> bool:
    return [node.char_start for node in old_nodes] == [s.start for s in analysis.sections]
