"""Pack a version for the shelf: from the live revision, or from a file that was never read."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from app.document.amendments import fitted
from app.document.canonical import Canonical
from app.document.changes import KnownSection, match_sections
from app.document.reading import Image
from app.document.terms import Tokenizer
from app.formats.source import ReadOptions
from app.indexing.reading import indexer_of, inherited_ids, load_file, read_file
from app.indexing.versions import current_versions
from app.sandbox.pool import Sandbox
from app.store import blocks, documents, revisions, trees
from app.store.database import Database
from app.store.documents import Document
from app.store.revisions import Revision, Sending
from app.store.shelf import Packed, ShelvedFacts
from app.store.trees import Node


async def pack_live(database: Database, document: Document, last: Revision) -> Packed:
    """Pack the live text, with the corrections and date of ``last``, which may be pending."""
    live = document.require_live()
    async with database.reading() as connection:
        revision = await revisions.get_revision(connection, live)
        tree = await trees.get_tree(connection, live)
        coverage = await revisions.get_coverage(connection, live)
        metadata = await documents.get_file_metadata(connection, document.id)
        nodes = await trees.list_nodes(connection, document.doc_key)
        canonical = await blocks.get_canonical(connection, live)
    revision = replace(revision, amendments=last.amendments, sent=last.sent)
    assert document.versions is not None
    title = None if tree.title == document.filename else tree.title  # the name stands in for none
    facts = ShelvedFacts(
        tree.tree_id,
        title,
        tree.total_pages,
        coverage,
        document.warnings,
        metadata,
        document.versions,
    )
    return await asyncio.to_thread(Packed.of, revision, facts, canonical, [*map(_known, nodes)])


async def pack_unread(
    database: Database,
    document: Document,
    revision: Revision,
    sandbox: Sandbox,
    tokenizer: Tokenizer,
    limits: ReadOptions,
) -> tuple[Packed, Sequence[Image]]:
    """Read a version's file. Its sections take their ids from an import, or from the newest's."""
    async with database.reading() as connection:
        source = await load_file(connection, revision, limits, reuse_ocr=True)
        nodes = await trees.list_nodes(connection, document.doc_key)
    before: Sequence[Node | KnownSection] = revision.inherited or nodes
    index = indexer_of(revision, before, {}, tokenizer)
    read, (analysis, notices) = await read_file(source, revision, index, sandbox)
    pairs = await asyncio.to_thread(match_sections, before, analysis.sections)
    sections = [
        KnownSection(
            id, s.title, s.path, s.body_hash, s.content_hash, d.summary, d.keywords, d.model
        )
        for id, s, d in zip(
            inherited_ids(before, pairs, analysis), analysis.sections, analysis.digests, strict=True
        )
    ]
    canonical, images = Canonical(analysis.canonical.text, tuple(read.blocks)), read.images or ()
    amendments = fitted(revision.amendments, canonical, {image.id for image in images})
    revision = replace(revision, amendments=amendments, inherited=(), metadata=None, sent=Sending())
    facts = ShelvedFacts(
        *(revision.id, read.title, read.total_pages, read.coverage, (*read.warnings, *notices)),
        *(read.metadata or {}, current_versions(tokenizer)),
    )
    return await asyncio.to_thread(Packed.of, revision, facts, canonical, sections), images


def _known(node: Node) -> KnownSection:
    """Leave out an extracted summary, which indexing makes again."""
    written = (node.summary, node.keywords) if node.summary_model else ("", ())
    return KnownSection(
        node.id,
        node.title,
        node.path,
        node.body_hash,
        node.content_hash,
        *written,
        node.summary_model,
    )
