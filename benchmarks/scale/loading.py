"""Fill a library with synthetic documents. What an earlier run loaded is kept.

The text goes the way of any upload. Only the embedder is left out: vectors are written through the
store, and the HNSW indexes are built once, at the end.
"""

import asyncio
import sys
from uuid import UUID

from app.config import EmbeddingSpec
from app.indexing.embedding import node_centroids
from app.indexing.library import Placement, Wait
from app.indexing.upload import Upload
from app.runtime import Runtime
from app.store import chunks, embedding_models, trees, vectors
from app.store.documents import Document, Status
from app.store.embedding_models import CosineScale, EmbeddingModel
from app.store.vector_index import ensure_indexes
from benchmarks.scale import recipe, synthetic

_IN_FLIGHT = 4


async def load_text(mulu: Runtime, count: int) -> list[Document]:
    slots = asyncio.Semaphore(_IN_FLIGHT)

    async def add(number: int) -> Document:
        async with slots:
            upload = Upload.check(f"{number}.md", synthetic.markdown(number).encode())
            document_id, _ = await mulu.library.add(upload, Placement())
            document = await _indexed(mulu, document_id)
        if number % 100 == 99:
            print(f"{number + 1} of {count} documents", file=sys.stderr)
        return document

    return await asyncio.gather(*map(add, range(count)))


async def _indexed(mulu: Runtime, document_id: UUID) -> Document:
    document, _ = await mulu.library.wait(document_id, Wait.READY)
    if document.status is not Status.READY or document.total_chunks != synthetic.CHUNKS:
        sys.exit(f"{document.filename}: {document.status}, {document.total_chunks} chunks")
    return document


async def load_vectors(mulu: Runtime, documents: list[Document]) -> EmbeddingModel:
    async with mulu.database.transaction() as connection:
        spec = EmbeddingSpec("synthetic")
        await embedding_models.want_model(
            connection, spec, synthetic.DIMENSIONS, CosineScale(0, 0, 1)
        )
        (model,) = await embedding_models.list_models(connection)
    for number, document in enumerate(documents):
        async with mulu.database.transaction() as connection:
            key, revision = document.doc_key, document.require_live()
            if await embedding_models.is_embedded(connection, revision, model.id):
                continue
            page = await chunks.list_chunks(connection, key, limit=synthetic.CHUNKS)
            rows = zip(page.items, synthetic.vectors(number), strict=True)
            windows = {chunk.chunk_id: vector[None] for chunk, vector in rows}
            await vectors.insert_chunk_vectors(connection, key, model.id, windows)
            nodes = await trees.list_nodes(connection, key)
            sums = await vectors.sum_vectors_by_node(connection, key, model.id)
            centroids = node_centroids(nodes, sums)
            by_node = {node.id: ("", centroids[node.ordinal]) for node in nodes}
            await vectors.save_node_vectors(connection, key, model.id, by_node)
            await embedding_models.mark_embedded(connection, revision, model.id)
    return model


async def build_indexes(mulu: Runtime, model: EmbeddingModel) -> None:
    async with mulu.database.dedicated() as connection:
        await connection.execute("SET maintenance_work_mem = '3GB'")  # the graph fits in it
        await ensure_indexes(connection, model)
        await recipe.build(connection)
        await connection.execute("VACUUM ANALYZE")
