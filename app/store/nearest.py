"""Find the chunks or nodes whose vectors are nearest to a query's."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.store.database import Connection
from app.store.embedding_models import EmbeddingModel
from app.store.rows import address_columns
from app.store.scope import ResolvedScope
from app.store.vector_index import EXACT_ROWS, Table, indexed_rows
from app.store.vectors import Vectors

# A graph search that has to skip most of what it visits misses neighbours, so a scope smaller
# than this share of the library is scanned exactly.
MIN_INDEXED_SHARE = 0.25
_SAMPLE_DOCUMENTS = 48
_SAMPLE_ROWS = 4  # a document


@dataclass(frozen=True, slots=True)
class Nearest:
    """Cosines by address, with their mean and deviation over the whole scope."""

    cosines: dict[int, float]
    mean: float
    deviation: float


@dataclass(frozen=True, slots=True)
class Target:
    vectors: Table
    key: str
    owner: str  # the table of the things that have the vectors, joined as `o`
    address: str


CHUNKS = Target(
    "chunk_embeddings",
    "chunk_id",
    "document_chunks o ON o.chunk_id = e.chunk_id",
    "(o.doc_key::bigint << 32 | o.chunk_index)",
)
NODES = Target(
    "node_embeddings",
    "node_id",
    "doc_nodes o ON o.id = e.node_id",
    "(o.doc_key::bigint << 32 | o.ordinal)",
)


async def nearest(
    connection: Connection,
    target: Target,
    scope: ResolvedScope,
    model: EmbeddingModel,
    query: Vectors,
    limit: int,
) -> Nearest:
    size = scope.chunks if target is CHUNKS else scope.nodes
    if scope.subtrees is None and size > EXACT_ROWS // 2:  # a chunk has about two windows
        rows = await indexed_rows(connection, target.vectors, model.id)
        if rows and (scope.unrestricted or size >= MIN_INDEXED_SHARE * rows):
            await connection.execute(f"SET LOCAL hnsw.ef_search = {search_width(rows)}")
            found = await _approximate(connection, target, scope, model, query, limit)
            if len(found.cosines) >= limit // 4:
                return found
    return await _exact(connection, target, scope, model, query, limit)


def search_width(rows: int) -> int:
    """Return the length of HNSW's candidate list.

    At a million synthetic vectors, 200 finds 88% of the nearest ten and 600 finds 96%. pgvector
    allows 1000.
    """
    return min(max(200, round(200 * (rows / 100_000) ** 0.5)), 1000)


async def _exact(
    connection: Connection,
    target: Target,
    scope: ResolvedScope,
    model: EmbeddingModel,
    query: Vectors,
    limit: int,
) -> Nearest:
    arguments: list[object] = [query, model.id, scope.doc_keys, limit]
    within = ""
    if scope.subtrees is not None:
        ranges = [tree.chunks if target is CHUNKS else tree.nodes for tree in scope.subtrees]
        arguments += [[r.start for r in ranges], [r.stop for r in ranges]]
        within = f"""JOIN {target.owner} JOIN unnest($5::bigint[], $6::bigint[]) r (low, high)
                     ON {target.address} >= low AND {target.address} < high"""
    # The column is not cast to a size here, which keeps the planner off the HNSW index.
    rows = await connection.fetch(
        f"""WITH scored AS MATERIALIZED (
                SELECT e.{target.key}, -min(e.embedding <#> $1::halfvec) AS cosine
                FROM {target.vectors} e {within}
                WHERE e.model_id = $2 AND e.doc_key = ANY($3) GROUP BY 1)
            SELECT {target.address}, e.cosine, s.mean, s.deviation
            FROM (SELECT * FROM scored ORDER BY cosine DESC LIMIT $4) e JOIN {target.owner},
                 (SELECT avg(cosine) AS mean, stddev_pop(cosine) AS deviation FROM scored) s""",
        *arguments,
    )
    mean, deviation = (rows[0]["mean"], rows[0]["deviation"]) if rows else (0.0, 0.0)
    return Nearest({row[0]: row["cosine"] for row in rows}, mean, deviation)


async def _approximate(
    connection: Connection,
    target: Target,
    scope: ResolvedScope,
    model: EmbeddingModel,
    query: Vectors,
    limit: int,
) -> Nearest:
    distance = f"embedding::halfvec({model.dimensions}) <#> $1::halfvec"
    # The model's id is written out: a parameter would not match the partial index.
    rows = await connection.fetch(
        f"""SELECT {target.address}, -min(e.distance) AS cosine FROM (
                SELECT {target.key}, {distance} AS distance FROM {target.vectors}
                WHERE model_id = {model.id} AND ($2::int[] IS NULL OR doc_key + 0 = ANY($2))
                ORDER BY {distance} LIMIT $3) e
            JOIN {target.owner} GROUP BY 1""",
        query,
        None if scope.unrestricted else scope.doc_keys,
        limit,
    )
    # Ids are hashes, so a document's first few are a fair sample of it.
    sample = await connection.fetchrow(
        f"""SELECT coalesce(avg(cosine), 0), coalesce(stddev_pop(cosine), 0)
            FROM unnest($3::int[]) d (key), LATERAL (
                SELECT -min(embedding <#> $1::halfvec) AS cosine FROM {target.vectors}
                WHERE doc_key = d.key AND model_id = $2
                GROUP BY {target.key} ORDER BY {target.key} LIMIT {_SAMPLE_ROWS}) s""",
        query,
        model.id,
        scope.doc_keys[:: max(1, len(scope.doc_keys) // _SAMPLE_DOCUMENTS)],
    )
    assert sample is not None
    return Nearest({row[0]: row["cosine"] for row in rows}, *sample)


async def chunk_cosines(
    connection: Connection, addresses: Sequence[int], model_id: int, query: Vectors
) -> dict[int, float]:
    """Return the cosine of each chunk's best window, leaving out chunks with no vectors yet."""
    rows = await connection.fetch(
        f"""SELECT {CHUNKS.address}, (
                SELECT -min(embedding <#> $3::halfvec) FROM chunk_embeddings
                WHERE doc_key = o.doc_key AND model_id = $4 AND chunk_id = o.chunk_id)
            FROM unnest($1::int[], $2::int[]) a (doc_key, chunk_index)
            JOIN document_chunks o USING (doc_key, chunk_index)""",
        *address_columns(addresses),
        query,
        model_id,
    )
    return {found: cosine for found, cosine in rows if cosine is not None}
