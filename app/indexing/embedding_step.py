"""Give a live revision its vectors: chunks in batches, then nodes."""

import time
from collections.abc import Sequence

import numpy as np

from app.document.tree import text_hash
from app.errors import ModelFailed
from app.indexing.parts import Parts, TurnOver
from app.inference.embedder import Embedder, Passage, Vectors, normalise
from app.store import chunks, embedding_models, trees, vectors
from app.store.documents import Document, Progress, set_progress
from app.store.embedding_models import EmbeddingModel
from app.store.jobs import Job
from app.store.trees import Node
from app.telemetry import STAGE_SECONDS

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
    size = parts.settings.embedding_batch_size if model.base_url else LOCAL_BATCH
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


async def _embed_nodes(
    parts: Parts, job: Job, document: Document, model: EmbeddingModel, embedder: Embedder
) -> None:
    key = document.doc_key
    async with parts.database.reading() as connection:
        nodes = await trees.list_nodes(connection, key)
        sums = await vectors.sum_vectors_by_node(connection, key, model.id)
        stored = await vectors.node_bases(connection, key, model.id)
    centroids = node_centroids(nodes, sums)
    bases = {
        n.id: text_hash(n.content_hash, n.path, n.summary, str(document.settings)) for n in nodes
    }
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
