"""Turn a revision into its text, tree, chunks and postings, ready to be published."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from uuid import UUID, uuid4

from app.config import Settings
from app.document.amendments import fitted
from app.document.analysis import Analysis
from app.document.canonical import Canonical
from app.document.changes import Changes, KnownSection, compare, match_by_start, match_sections
from app.document.digest import Digest
from app.document.reading import OutlineSource
from app.document.terms import Tokenizer
from app.formats.source import ReadOptions, Source
from app.indexing.lease import Lease
from app.indexing.naming import searched_aliases
from app.indexing.parsing import UNMATCHED, Indexed, Indexer, index_file, index_text
from app.indexing.subjects import subjects_in
from app.indexing.versions import current_versions
from app.sandbox.pool import Sandbox
from app.store import blocks, chunks, images, model_outputs, revisions, trees
from app.store.database import Connection
from app.store.documents import Document
from app.store.publishing import FileFacts, Publication
from app.store.revisions import Cause, Revision
from app.store.trees import Node, Tree


@dataclass(frozen=True, slots=True)
class _Live:
    """The revision that searches see now, which the new one is to replace."""

    text: str
    tree: Tree
    nodes: Sequence[Node]
    chunk_ids: set[UUID]
    image_ids: Sequence[str]
    has_model_outputs: bool


def read_options(settings: Settings) -> ReadOptions:
    return ReadOptions(
        max_pages=settings.max_pages,
        max_unpacked_bytes=settings.max_unpacked_mb << 20,
        max_members=settings.max_members,
        max_member_bytes=settings.max_upload_mb << 20,
        ocr=settings.ocr,
    )


def indexer_of(
    revision: Revision,
    before: Sequence[Node | KnownSection],
    summaries: Mapping[str, Digest],
    tokenizer: Tokenizer,
) -> Indexer:
    """Return what indexes a text for the revision, with the summaries of the tree before it."""
    return partial(
        index_text,
        name=revision.name,
        former_name=before[0].title if before else revision.name,
        aliases=searched_aliases(revision),
        amendments=revision.amendments,
        settings=revision.settings.chunks,
        dictionary=tokenizer.dictionary,
        written={**written_summaries(before), **summaries},
    )


def inherited_ids(
    before: Sequence[Node | KnownSection], pairs: Mapping[int, int], analysis: Analysis
) -> list[UUID]:
    """Return each section's id: that of the one it is paired with, or a new one."""
    return [before[pairs[n]].id if n in pairs else uuid4() for n in range(len(analysis.sections))]


async def read_revision(
    lease: Lease,
    document: Document,
    revision: Revision,
    summaries: Mapping[str, Digest],
    sandbox: Sandbox,
    tokenizer: Tokenizer,
    limits: ReadOptions,
    handed_over: asyncio.Event | None = None,
) -> Publication:
    """Index the revision's file, or the live revision's blocks where those will do.

    Sections take over the ids and summaries of those that they match in the tree before, which is
    the live one or came with an import. ``summaries`` holds new ones, by content hash.
    ``handed_over`` is set when the file goes to the reader, which leaves this process idle.
    """
    async with lease.transaction() as outbox:
        live = await _load_live(outbox.connection, document)
    before: Sequence[Node | KnownSection] = live.nodes if live else revision.inherited
    index = indexer_of(revision, before, summaries, tokenizer)
    versions = current_versions(tokenizer)
    reader_before = document.versions.reader if document.versions else versions.reader
    if live and not revision.reread:
        facts, (analysis, notices) = await _index_blocks(lease, document, live.tree, index, sandbox)
        starts = [section.start for section in analysis.sections]
        pairs = match_by_start([node.char_start for node in live.nodes], starts)
        versions = replace(versions, reader=reader_before)
    else:
        # Matching sections takes all of their text, so only a first tree can leave OCR for later.
        options = replace(limits, defer_pictures=not before)
        async with lease.transaction() as outbox:
            reuse_ocr = reader_before == versions.reader
            source = await load_file(outbox.connection, revision, options, reuse_ocr=reuse_ocr)
        if handed_over:
            handed_over.set()
        facts, (analysis, notices) = await read_file(source, revision, index, sandbox)
        pairs = await asyncio.to_thread(_paired, before, live, analysis)

    text = analysis.canonical.text
    chunk_ids = await asyncio.to_thread(chunks.identify_chunks, document.id, analysis)
    image_ids = _image_ids(facts, live)
    as_read = Canonical(text, tuple(facts.blocks))
    amendments = await asyncio.to_thread(fitted, revision.amendments, as_read, image_ids)
    if amendments.proposed:
        facts = replace(facts, coverage=replace(facts.coverage, outline=(OutlineSource.MODEL,)))
    subjects: set[str] = set()
    if live and live.has_model_outputs:
        subjects = await asyncio.to_thread(subjects_in, text, analysis.sections, image_ids)
    # Enrichment finishes an earlier change, whose report stands.
    changes = document.changes
    if live and revision.cause is not Cause.ENRICHMENT:
        changes = _changes(live, analysis, pairs, chunk_ids)
    return Publication(
        revision=replace(revision, amendments=amendments),
        doc_key=document.doc_key,
        facts=replace(facts, warnings=(*facts.warnings, *notices)),
        analysis=analysis,
        # Summaries alter neither text nor outline, so a client need not load those again.
        tree_id=live.tree.tree_id if live and summaries else revision.id,
        node_ids=inherited_ids(before, pairs, analysis),
        chunk_ids=chunk_ids,
        changes=changes,
        versions=versions,
        subjects=subjects,
    )


def written_summaries(nodes: Sequence[Node | KnownSection]) -> dict[str, Digest]:
    """Return the summaries that a chat model wrote, by their sections' content hashes."""
    return {
        node.content_hash: Digest(node.summary, node.keywords, node.summary_model)
        for node in nodes
        if node.summary_model
    }


async def _load_live(connection: Connection, document: Document) -> _Live | None:
    if document.live_revision is None:
        return None
    return _Live(
        text=await revisions.get_text(connection, document.live_revision),
        tree=await trees.get_tree(connection, document.live_revision),
        nodes=await trees.list_nodes(connection, document.doc_key),
        chunk_ids=await chunks.chunk_ids(connection, document.doc_key),
        image_ids=await images.list_image_ids(connection, document.id),
        has_model_outputs=await model_outputs.has_outputs(connection, document.id),
    )


async def load_file(
    connection: Connection, revision: Revision, options: ReadOptions, *, reuse_ocr: bool
) -> Source:
    document_id, settings = revision.document_id, revision.settings
    data = await revisions.get_file(connection, document_id, revision.sha256)
    texts = await images.picture_texts(connection, document_id) if reuse_ocr else {}
    options = replace(
        options, max_rows=settings.max_rows, encoding=settings.encoding, picture_texts=texts
    )
    return Source(revision.filename, data, options)


async def read_file(
    source: Source, revision: Revision, index: Indexer, sandbox: Sandbox
) -> tuple[FileFacts, Indexed]:
    call = partial(index_file, source, revision.amendments, index)
    canonical, reading, indexed = await sandbox.run(call)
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


async def _index_blocks(
    lease: Lease, document: Document, tree: Tree, index: Indexer, sandbox: Sandbox
) -> tuple[FileFacts, Indexed]:
    async with lease.transaction() as outbox:
        canonical = await blocks.get_canonical(outbox.connection, document.require_live())
        coverage = await revisions.get_coverage(outbox.connection, document.require_live())
    title = None if tree.title == document.filename else tree.title  # the name stands in for none
    facts = FileFacts(
        blocks=canonical.blocks,
        title=title,
        total_pages=tree.total_pages,
        coverage=coverage,
        warnings=tuple(warning for warning in document.warnings if warning.code != UNMATCHED),
    )
    return facts, await sandbox.run(partial(index, canonical, title))


def _paired(
    before: Sequence[Node | KnownSection], live: _Live | None, analysis: Analysis
) -> dict[int, int]:
    """Match sections by their words too, where the tree before has its text at hand."""
    if live is None:
        return match_sections(before, analysis.sections)
    old = [live.text[node.body_start : node.body_end] for node in live.nodes]
    new = [analysis.canonical.text[s.body_start : s.body_end] for s in analysis.sections]
    return match_sections(before, analysis.sections, (old, new))


def _image_ids(facts: FileFacts, live: _Live | None) -> set[str]:
    if facts.images is None:
        return set(live.image_ids if live else ())
    return {image.id for image in facts.images}


def _changes(
    live: _Live, analysis: Analysis, pairs: dict[int, int], chunk_ids: Sequence[UUID]
) -> Changes:
    reused = len(live.chunk_ids.intersection(chunk_ids))
    embedded = len(chunk_ids) - reused
    return compare(live.nodes, analysis.sections, pairs, embedded=embedded, reused=reused)
