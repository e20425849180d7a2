"""Give a revision its vectors: chunks in batches, then nodes."""

import logging
import time
from collections.abc import Mapping, Sequence
from uuid import UUID

import numpy as np

from app.document.hashing import text_hash
from app.errors import ModelFailed
from app.indexing.parts import Parts, TurnOver
from app.inference.embedder import Embedder, Passage, Vectors, normalise
from app.inference.models import EMBEDDER_PATIENCE
from app.store import chunks, embedding_models, trees, vectors
from app.store.documents import Document, Progress, set_progress
from app.store.embedding_models import EmbeddingModel
from app.store.jobs import Job
from app.store.trees import Node
from app.telemetry import STAGE_SECONDS

log = logging.getLogger(__name__)

LOCAL_BATCH = 32  # chunks: a few seconds' work, after which progress is saved
SUMMARY_WEIGHT = 0.5  # of a written summary's vector, beside the centroid of the section's chunks


async def embed_document(
    parts: Parts, job: Job, document: Document, model: EmbeddingModel, deadline: float
) -> None:
    revision_id, key = document.require_live(), document.doc_key
    async with parts.database.connection() as connection:
        if await embedding_models.is_embedded(connection, revision_id, model.id):
            return
        waiting = await chunks.unembedded_chunks(connection, key, model.id)
    embedder = await parts.models.embedder(model.spec)
    size = _batch_size(parts, model)
    while waiting:
        async with parts.database.connection() as connection:
            batch = list((await chunks.chunks_at(connection, waiting[:size])).values())
        passages = [Passage.of_chunk(c.node_path, c.header, c.content) for c in batch]
        windows = await _embed(embedder, passages, model)
        del waiting[:size]
        async with parts.fenced(job) as outbox:
            by_chunk = {c.chunk_id: matrix for c, matrix in zip(batch, windows, strict=True)}
            await vectors.insert_chunk_vectors(outbox.connection, key, model.id, by_chunk)
            total = document.total_chunks
            progress = Progress("embedding", total - len(waiting), total)
            await set_progress(outbox.connection, document.id, progress)
        if waiting and time.monotonic() > deadline:
            raise TurnOver
    await _embed_nodes(parts, job, document, model, embedder)


async def embed_ahead(
    parts: Parts, job: Job, model: EmbeddingModel, passages: Mapping[UUID, Passage]
) -> dict[UUID, Vectors]:
    """Vectors for chunks that are not yet published, as far as the model can be had.

    Without the model the update goes ahead: keyword search finds its text, and vectors follow.
    """
    ids, size = list(passages), _batch_size(parts, model)
    windows: dict[UUID, Vectors] = {}
    try:
        embedder = await parts.models.embedder(model.spec, patience=EMBEDDER_PATIENCE)
        for start in range(0, len(ids), size):
            async with parts.fenced(job) as outbox:
                progress = Progress("reading", start, len(ids))
                await set_progress(outbox.connection, job.document_id, progress)
            batch = ids[start : start + size]
            embedded = await _embed(embedder, [passages[id] for id in batch], model)
            windows.update(zip(batch, embedded, strict=True))
    except ModelFailed as error:
        log.warning("An update is published before its vectors: %s", error)
    return windows


def _batch_size(parts: Parts, model: EmbeddingModel) -> int:
    return parts.settings.embedding_batch_size if model.base_url else LOCAL_BATCH


async def _embed_nodes(
    parts: Parts, job: Job, document: Document, model: EmbeddingModel, embedder: Embedder
) -> None:
    key = document.doc_key
    async with parts.database.reading() as connection:
        nodes = await trees.list_nodes(connection, key)
        sums = await vectors.sum_vectors_by_node(connection, key, model.id)
        stored = await vectors.node_bases(connection, key, model.id)
    centroids = node_centroids(nodes, sums)
    bases = {node.id: _basis(node, nodes, document) for node in nodes}
    stale = [n for n in nodes if stored.get(n.id) != bases[n.id] and n.ordinal in centroids]
    summarised = [node for node in stale if node.summary_model]
    passages = [Passage.of_chunk(node.path, None, node.summary) for node in summarised]
    for node, windows in zip(summarised, await _embed(embedder, passages, model), strict=True):
        summary = SUMMARY_WEIGHT * normalise(windows.mean(axis=0))
        centroids[node.ordinal] = normalise(centroids[node.ordinal] + summary)
    async with parts.fenced(job) as outbox:
        fresh = {node.id: (bases[node.id], centroids[node.ordinal]) for node in stale}
        await vectors.save_node_vectors(outbox.connection, key, model.id, fresh)
        await embedding_models.mark_embedded(outbox.connection, document.require_live(), model.id)


def _basis(node: Node, nodes: Sequence[Node], document: Document) -> str:
    """A hash of all that a node's vector depends on: its text, its chunks and its summary."""
    chunking = f"{document.settings.chunks} {document.versions and document.versions.chunker}"
    # With no text of its own it stands for its descendants, whose chunks embed their paths.
    below = nodes[node.ordinal + 1 : node.last_descendant + 1]
    paths = [other.path for other in below] if node.body_start == node.body_end else []
    return text_hash(node.content_hash, node.body_hash, node.path, node.summary, chunking, *paths)


def node_centroids(nodes: Sequence[Node], sums: dict[int, Vectors]) -> dict[int, Vectors]:
    """The centroid of a node's own chunks or, where it has none, of its descendants'."""
    centroids = {}
    for node in nodes:
        below = range(node.ordinal, node.last_descendant + 1)
        members = [node.ordinal] if node.ordinal in sums else [n for n in below if n in sums]
        if members:
            centroids[node.ordinal] = normalise(np.sum([sums[n] for n in members], axis=0))
    return centroids


async def _embed(
    embedder: Embedder, passages: Sequence[Passage], model: EmbeddingModel
) -> list[Vectors]:
    with STAGE_SECONDS.labels("embed").time():
        windows = await embedder.embed_passages(passages)
    if windows and windows[0].shape[1] != model.dimensions:
        raise ModelFailed(
            f"{model.name} now returns {windows[0].shape[1]} dimensions, where the library holds "
            f"{model.dimensions}. Restart Mulu to rebuild the vectors."
        )
    return windows
