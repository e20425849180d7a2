"""The first step of a job: read the pending revision, and publish it for searching."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from uuid import UUID, uuid4

from app.document.amendments import Amendments, fitted
from app.document.analysis import Analysis
from app.document.canonical import Canonical
from app.document.changes import Changes, KnownSection, compare, match_by_start, match_sections
from app.document.digest import Digest
from app.document.reading import OutlineSource
from app.formats.source import ReadOptions, Source
from app.indexing.embedding_step import embed_ahead
from app.indexing.parsing import UNMATCHED, Indexed, Indexer, index_file, index_text
from app.indexing.parts import Parts
from app.indexing.subjects import subjects_in
from app.inference.embedder import Passage
from app.store import chunks, documents, embedding_models, images, revisions, trees, vectors
from app.store.chunks import identify_chunks
from app.store.database import Connection
from app.store.documents import Document, Progress, Status
from app.store.embedding_models import EmbeddingModel
from app.store.jobs import Job, Lane, Ticket
from app.store.publishing import Edition, FileFacts, publish
from app.store.revisions import Revision
from app.store.summaries import has_outputs
from app.store.trees import Node
from app.telemetry import STAGE_SECONDS

FEW_CHUNKS = 64  # the local model embeds these in a few seconds


@dataclass(frozen=True, slots=True)
class _Live:
    """What searches see now, and the model that they use."""

    revision: Revision
    nodes: Sequence[Node]
    chunk_ids: set[UUID]
    model: EmbeddingModel | None
    image_ids: Sequence[str]
    has_outputs: bool  # cached replies of a chat model


async def read_and_publish(parts: Parts, job: Job) -> None:
    """An update is published with its vectors, so that search by meaning never has a gap."""
    async with parts.fenced(job) as outbox:
        connection = outbox.connection
        await documents.set_activity(connection, job.document_id, Status.INDEXING, "reading")
        document = await documents.get_document(connection, job.document_id)
        assert document.pending_revision is not None
        revision = await revisions.get_revision(connection, document.pending_revision)
        live = await _read_live(parts, connection, document)
    with STAGE_SECONDS.labels("read").time():
        edition = await _prepare(parts, job, document, revision, live)

    model = live.model if live else None
    passages = _to_embed_first(edition, live) if live else {}
    windows = await embed_ahead(parts, job, model, passages) if model and passages else {}

    with STAGE_SECONDS.labels("publish").time():
        async with parts.fenced(job) as outbox:
            connection = outbox.connection
            await publish(connection, edition)
            if model:
                await vectors.insert_chunk_vectors(connection, document.doc_key, model.id, windows)
            progress = Progress("embedding", 0, len(edition.chunk_ids))
            await documents.set_progress(connection, document.id, progress)
            await documents.show_failure(connection, document.id)  # if this was a fallback
            await documents.begin_enrichment(connection, document.id)
            await outbox.schedule(Ticket(document.id, Lane.ENRICH))


async def _read_live(parts: Parts, connection: Connection, document: Document) -> _Live | None:
    if document.live_revision is None:
        return None
    models = await embedding_models.list_models(connection) if parts.models.wanted else []
    return _Live(
        revision=await revisions.get_revision(connection, document.live_revision),
        nodes=await trees.list_nodes(connection, document.doc_key),
        chunk_ids=await chunks.chunk_ids(connection, document.doc_key),
        model=models[0] if models else None,
        image_ids=await images.list_image_ids(connection, document.id),
        has_outputs=await has_outputs(connection, document.id),
    )


async def _prepare(
    parts: Parts, job: Job, document: Document, revision: Revision, live: _Live | None
) -> Edition:
    before: Sequence[Node | KnownSection] = live.nodes if live else revision.inherited
    index = partial(
        index_text,
        filename=revision.filename,
        amendments=revision.amendments,
        settings=revision.settings.chunks,
        dictionary=parts.tokenizer.dictionary,
        written=written_digests(before),
    )
    if revision.reread:
        facts, (analysis, notices) = await _index_original(parts, job, document, revision, index)
    else:
        async with parts.fenced(job) as outbox:
            canonical, facts = await _stored_reading(outbox.connection, document)
        analysis, notices = await parts.sandbox.run(partial(index, canonical, facts.title))
    sections = analysis.sections
    if live and not revision.reread:
        pairs = match_by_start([n.char_start for n in live.nodes], [s.start for s in sections])
    else:
        pairs = await asyncio.to_thread(match_sections, before, sections)
    chunk_ids = await asyncio.to_thread(identify_chunks, document.id, analysis)
    changes = document.changes
    if live and not _finishes_upload(revision, live.revision, document):
        changes = _changes(live, analysis, pairs, chunk_ids)
    versions = parts.versions
    if document.versions and not revision.reread:
        versions = replace(versions, reader=document.versions.reader)
    facts = replace(facts, warnings=(*facts.warnings, *notices))
    amendments, subjects = await asyncio.to_thread(_still_needed, revision, facts, analysis, live)
    return Edition(
        revision=revision,
        doc_key=document.doc_key,
        facts=_credit_proposed_outline(facts, amendments),
        analysis=analysis,
        node_ids=[before[pairs[n]].id if n in pairs else uuid4() for n in range(len(sections))],
        chunk_ids=chunk_ids,
        changes=changes,
        versions=versions,
        amendments=amendments,
        subjects=subjects,
    )


def _still_needed(
    revision: Revision, facts: FileFacts, analysis: Analysis, live: _Live | None
) -> tuple[Amendments, set[str]]:
    """What people and models added that the new text has a use for."""
    text, kept = analysis.canonical.text, live.image_ids if live else ()
    pictures = set(kept if facts.images is None else (image.id for image in facts.images))
    subjects = (
        subjects_in(text, analysis.sections, pictures) if live and live.has_outputs else set()
    )
    return fitted(revision.amendments, Canonical(text, tuple(facts.blocks)), pictures), subjects


def _finishes_upload(new: Revision, old: Revision, document: Document) -> bool:
    """Pictures' texts, their descriptions and proposed headings are no change to report."""
    if new.sha256 != old.sha256 or new.amendments.corrections != old.amendments.corrections:
        return False
    return new.amendments != old.amendments or document.awaits_ocr


def _changes(
    live: _Live, analysis: Analysis, pairs: dict[int, int], chunk_ids: Sequence[UUID]
) -> Changes:
    reused = len(live.chunk_ids.intersection(chunk_ids))
    embedded = len(chunk_ids) - reused
    return compare(live.nodes, analysis.sections, pairs, embedded=embedded, reused=reused)


def _to_embed_first(edition: Edition, live: _Live) -> dict[UUID, Passage]:
    """The new chunks. A correction that touches many waits for none: someone is watching."""
    if live.model is None:
        return {}
    analysis = edition.analysis
    passages = {
        chunk_id: Passage.of_chunk(
            analysis.sections[chunk.section].path,
            chunk.header,
            analysis.canonical.text[chunk.start : chunk.end],
        )
        for chunk_id, chunk in zip(edition.chunk_ids, analysis.chunks, strict=True)
        if chunk_id not in live.chunk_ids
    }
    corrected = edition.revision.amendments.corrections != live.revision.amendments.corrections
    by_hand = corrected and not edition.revision.reread
    return {} if by_hand and len(passages) > FEW_CHUNKS else passages


def written_digests(nodes: Sequence[Node | KnownSection]) -> dict[str, Digest]:
    """What a chat model wrote, by content hash, to carry over to unchanged sections."""
    return {
        node.content_hash: Digest(node.summary, node.keywords, node.summary_model)
        for node in nodes
        if node.summary_model
    }


async def _index_original(
    parts: Parts,
    job: Job,
    document: Document,
    revision: Revision,
    index: Indexer,
) -> tuple[FileFacts, Indexed]:
    async with parts.fenced(job) as outbox:
        data = await revisions.get_file(outbox.connection, job.document_id, revision.sha256)
        texts = await images.picture_texts(outbox.connection, job.document_id)
    same_reader = document.versions and document.versions.reader == parts.versions.reader
    options = ReadOptions(
        max_rows=revision.settings.max_rows,
        max_pages=parts.settings.max_pages,
        max_unpacked_bytes=parts.settings.max_unpacked_mb << 20,
        ocr=parts.settings.ocr,
        # An update or an import is matched with earlier sections, so it needs all of its text.
        defer_pictures=not (document.searchable or revision.inherited),
        picture_texts=texts if same_reader else {},
    )
    source = Source(revision.filename, data, options)
    call = partial(index_file, source, revision.amendments, index)
    canonical, reading, indexed = await parts.sandbox.run(call)
    facts = FileFacts(
        blocks=canonical.blocks,
        title=reading.title,
        total_pages=reading.total_pages,
        coverage=reading.coverage,
        warnings=reading.warnings,
        metadata=reading.metadata,
        images=reading.images,
    )
    return facts, indexed


async def _stored_reading(
    connection: Connection, document: Document
) -> tuple[Canonical, FileFacts]:
    live = document.require_live()
    canonical = await revisions.get_canonical(connection, live)
    tree = await trees.get_tree(connection, live)
    return canonical, FileFacts(
        blocks=canonical.blocks,
        title=tree.title,
        total_pages=tree.total_pages,
        coverage=await revisions.get_coverage(connection, live),
        warnings=tuple(warning for warning in document.warnings if warning.code != UNMATCHED),
    )


def _credit_proposed_outline(facts: FileFacts, amendments: Amendments) -> FileFacts:
    if amendments.proposed:
        return replace(facts, coverage=replace(facts.coverage, outline=(OutlineSource.MODEL,)))
    return facts
