"""The usual pgvector recipe: HNSW, and GIN with ts_rank, fused by RRF in one statement.

It uses the same vectors and HNSW index as Mulu, with ef_search at 200 whatever the size, and a
table of its own for the words.
"""

from app.inference.embedder import Vectors
from app.store.database import Connection
from app.store.embedding_models import EmbeddingModel

DEPTH = 100  # of each list, as in Mulu


async def build(connection: Connection) -> None:
    async with connection.transaction():
        await connection.execute(
            """CREATE TABLE IF NOT EXISTS recipe AS
               SELECT chunk_id, doc_key, content, to_tsvector('english', content) AS words
               FROM document_chunks"""
        )
        await connection.execute(
            """CREATE UNIQUE INDEX IF NOT EXISTS recipe_chunk ON recipe (chunk_id);
               CREATE INDEX IF NOT EXISTS recipe_words ON recipe USING gin (words)"""
        )


async def search(
    connection: Connection, model: EmbeddingModel, text: str, vector: Vectors, *, joiner: str
) -> list[bool]:
    """For each of the top ten, whether the words found it. ``joiner`` is | for any, & for all."""
    distance = f"embedding::halfvec({model.dimensions}) <#> $2::halfvec"
    rows = await connection.fetch(
        f"""WITH by_vector AS (
                SELECT chunk_id, row_number() OVER () AS place FROM (
                    SELECT chunk_id FROM chunk_embeddings WHERE model_id = {model.id}
                    ORDER BY {distance} LIMIT {DEPTH}) nearest),
            by_words AS (
                SELECT chunk_id, row_number() OVER () AS place FROM (
                    SELECT chunk_id FROM recipe, to_tsquery('english', $1) query
                    WHERE words @@ query ORDER BY ts_rank(words, query) DESC LIMIT {DEPTH}) best),
            fused AS (
                SELECT chunk_id, w.place IS NOT NULL AS worded,
                       coalesce(1.0 / (60 + v.place), 0) + coalesce(1.0 / (60 + w.place), 0) AS rrf
                FROM by_vector v FULL JOIN by_words w USING (chunk_id) ORDER BY rrf DESC LIMIT 10)
            SELECT worded, content FROM fused JOIN recipe USING (chunk_id) ORDER BY rrf DESC""",
        joiner.join(text.split()),
        vector,
    )
    return [row["worded"] for row in rows]
