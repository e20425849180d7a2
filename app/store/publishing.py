"""Write a revision's text, tree, chunks and postings, and make it the live one."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from app.document.analysis import Analysis
from app.document.canonical import LaidBlock
from app.document.changes import Changes
from app.document.digest import preview
from app.document.reading import Coverage, Image, Json
from app.document.tokens import estimate_tokens
from app.errors import Notice
from app.store.blocks import insert_blocks
from app.store.chunks import insert_chunks
from app.store.database import Connection
from app.store.images import replace_images
from app.store.model_outputs import keep_outputs_about
from app.store.postings import replace_postings
from app.store.revisions import IndexerVersions, Revision, prune_revisions
from app.store.rows import copy_rows
from app.store.vectors import Vectors, insert_chunk_vectors


@dataclass(frozen=True, slots=True)
class FileFacts:
    """What the reader said of a file, besides its text."""

    blocks: Sequence[LaidBlock]
    title: str | None
    total_pages: int | None
    coverage: Coverage
    warnings: tuple[Notice, ...]
    metadata: Mapping[str, Json] | None = None  # None keeps the live revision's, as for images
    images: Sequence[Image] | None = None


@dataclass(frozen=True, slots=True)
class Publication:
    """All that publishing a revision writes."""

    revision: Revision
    doc_key: int
    facts: FileFacts
    analysis: Analysis
    tree_id: UUID
    node_ids: Sequence[UUID]
    chunk_ids: Sequence[UUID]
    changes: Changes | None
    versions: IndexerVersions
    subjects: Collection[str]  # what the cached model replies that are still needed are about
    vectors: Mapping[int, Mapping[UUID, Vectors]] = field(
        default_factory=dict
    )  # by model and chunk


async def publish(connection: Connection, publication: Publication) -> None:
    """Write the revision whole, and make it the live one in place of the one before.

    Call it within a transaction that holds the document's lock.
    """
    revision, facts, analysis = publication.revision, publication.facts, publication.analysis
    text, lengths, key = analysis.canonical.text, analysis.lengths, publication.doc_key
    await connection.execute(
        """UPDATE documents SET live_revision = $2, filename = $3, total_chunks = $4,
               total_nodes = $5, chunk_terms = $6, title_terms = $7, summary_terms = $8,
               body_terms = $9, aliases = $11, updated_at = now(),
               file_metadata = coalesce($10, file_metadata),
               user_metadata = coalesce(
                   (SELECT metadata FROM revisions WHERE id = $2), user_metadata)
           WHERE id = $1""",
        *(revision.document_id, revision.id, revision.name),
        *(len(analysis.chunks), len(analysis.sections)),
        *(lengths.chunks, lengths.titles, lengths.summaries, lengths.bodies),
        facts.metadata,
        revision.aliases,
    )
    await prune_revisions(connection, revision.document_id)  # and with them the old tree
    await connection.execute(
        """UPDATE revisions SET text = $2, coverage = $3, warnings = $4, changes = $5,
               versions = $6, amendments = $7, inherited = '[]', metadata = NULL WHERE id = $1""",
        *(
            revision.id,
            text,
            facts.coverage,
            facts.warnings,
            publication.changes,
            publication.versions,
        ),
        revision.amendments,
    )
    await insert_blocks(connection, revision.id, facts.blocks)
    if facts.images is not None:
        await replace_images(connection, revision.document_id, facts.images)
    await connection.execute(
        """INSERT INTO doc_trees (tree_id, revision_id, document_id, title, description,
                                  total_pages, total_nodes, total_tokens, depth)
           VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)""",
        *(publication.tree_id, revision.id, revision.document_id, facts.title or revision.name),
        *(analysis.digests[0].summary, facts.total_pages, len(analysis.sections)),
        *(estimate_tokens(text), max(section.level for section in analysis.sections)),
    )
    await copy_rows(connection, "doc_nodes", _node_rows(publication))
    await insert_chunks(
        connection,
        revision.document_id,
        publication.doc_key,
        analysis,
        publication.node_ids,
        publication.chunk_ids,
    )
    await replace_postings(connection, "chunk_postings", key, analysis.chunk_postings)
    await replace_postings(connection, "node_postings", key, analysis.node_postings)
    await _drop_unused_vectors(connection, publication)
    for model_id, windows in publication.vectors.items():
        await insert_chunk_vectors(connection, key, model_id, windows)
    await keep_outputs_about(connection, revision.document_id, publication.subjects)


def _node_rows(publication: Publication) -> Iterator[tuple[object, ...]]:
    analysis, ids = publication.analysis, publication.node_ids
    owners = [chunk.section for chunk in analysis.chunks]
    for s, digest in zip(analysis.sections, analysis.digests, strict=True):
        yield (
            *(
                ids[s.ordinal],
                publication.tree_id,
                publication.doc_key,
                s.ordinal,
                s.last_descendant,
            ),
            *(None if s.parent is None else ids[s.parent], s.level, s.sibling_index),
            *(s.title, s.path, s.page_start, s.page_end, s.start, s.end, s.body_start, s.body_end),
            *(bisect_left(owners, s.ordinal), bisect_left(owners, s.last_descendant + 1)),
            *(digest.summary, digest.keywords, digest.model),
            *(preview(analysis.canonical.text, s), s.body_hash, s.content_hash),
        )


async def _drop_unused_vectors(connection: Connection, publication: Publication) -> None:
    await connection.execute(
        "DELETE FROM chunk_embeddings WHERE doc_key = $1 AND chunk_id <> ALL($2)",
        publication.doc_key,
        publication.chunk_ids,
    )
    await connection.execute(
        "DELETE FROM node_embeddings WHERE doc_key = $1 AND node_id <> ALL($2)",
        publication.doc_key,
        publication.node_ids,
    )
