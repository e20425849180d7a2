"""Find the chunks or nodes whose vectors are nearest to a query's."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

import asyncpg

from app.document.language import WIDE_BYTES
from app.store.database import Connection
from app.store.embedding_models import EmbeddingModel
from app.store.rows import address_columns
from app.store.scope import FIRST_OPEN_KEY, ResolvedScope
from app.store.vector_index import EXACT_ROWS, Table, indexed_rows
from app.store.vectors import Vectors

# A graph search that has to skip most of what it visits misses neighbours, so a scope smaller
# than this share of the library is scanned exactly.
MIN_INDEXED_SHARE = 0.25
# In a scope of more rows, the spread of the cosines is taken from a sample, to within about 4%.
_SAMPLED_FROM = 2000
_SAMPLE_ROWS = 300
_SAMPLE_DOCUMENTS = 48


@dataclass(frozen=True, slots=True)
class Nearest:
    cosines: dict[int, float]  # by address
    wide: frozenset[int]  # those of the chunks that are in Chinese or a like script


@dataclass(frozen=True, slots=True)
class Target:
    vectors: Table
    key: str
    owner: str  # the table of the things that have the vectors, joined as `o`
    address: str
    is_wide: str


CHUNKS = Target(
    "chunk_embeddings",
    "chunk_id",
    "document_chunks o ON (o.chunk_id, o.doc_key) = (e.chunk_id, e.doc_key)",
    "(o.doc_key::bigint << 32 | o.chunk_index)",
    f"octet_length(o.content) >= {WIDE_BYTES}::float * length(o.content)",
)
NODES = Target(
    "node_embeddings",
    "node_id",
    "doc_nodes o ON (o.id, o.doc_key) = (e.node_id, e.doc_key)",
    "(o.doc_key::bigint << 32 | o.ordinal)",
    "false",
)

_Found = Sequence[asyncpg.Record]
"""Rows of an address, its cosine, and whether its text is wide."""


async def nearest(
    connection: Connection,
    target: Target,
    scope: ResolvedScope,
    model: EmbeddingModel,
    query: Vectors,
    limit: int,
) -> Nearest:
    size = scope.chunks if target is CHUNKS else scope.nodes
    found: _Found = ()
    if scope.subtrees is None and size > EXACT_ROWS // 2:  # a chunk may have several windows
        rows = await indexed_rows(connection, target.vectors, model.id)
        if rows and (scope.unrestricted or size >= MIN_INDEXED_SHARE * rows):
            await connection.execute(f"SET LOCAL hnsw.ef_search = {search_width(rows)}")
            found = await _approximate(connection, target, scope, model, query, limit)
    if len(found) <= limit // 4:
        found = await _exact(connection, target, scope, model, query, limit)
    return Nearest(
        {at: cosine for at, cosine, _ in found},
        frozenset(at for at, _, is_wide in found if is_wide),
    )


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
) -> _Found:
    keys = None if scope.unrestricted else scope.doc_keys  # testing them makes it a third slower
    arguments: list[object] = [query, model.id, keys, limit]
    # The column is not cast to a size here, which keeps the planner off the HNSW index. Grouping
    # the best windows by chunk takes a fifth of the time of grouping them all. Ties go by key, and
    # not by where the rows lie, which an update changes.
    return await connection.fetch(
        f"""SELECT {target.address}, cosine, {target.is_wide} FROM (
                SELECT {target.key}, doc_key, -min(distance) AS cosine FROM (
                    SELECT e.{target.key}, e.doc_key, embedding <#> $1::halfvec AS distance
                    FROM {_vectors_within(target, scope, arguments)}
                    WHERE model_id = $2 AND {_has_key("e.doc_key", "$3")}
                    ORDER BY distance, 2, 1 LIMIT 2 * $4) windows
                GROUP BY 1, 2 ORDER BY cosine DESC, 2, 1 LIMIT $4) e
            JOIN {target.owner}""",
        *arguments,
    )


async def _approximate(
    connection: Connection,
    target: Target,
    scope: ResolvedScope,
    model: EmbeddingModel,
    query: Vectors,
    limit: int,
) -> _Found:
    distance = f"embedding::halfvec({model.dimensions}) <#> $1::halfvec"
    # The model's id is written out: a parameter would not match the partial index.
    return await connection.fetch(
        f"""SELECT {target.address}, -min(e.distance), bool_or({target.is_wide}) FROM (
                SELECT {target.key}, doc_key, {distance} AS distance FROM {target.vectors}
                WHERE model_id = {model.id} AND {_has_key("doc_key", "$2", indexed=False)}
                ORDER BY {distance} LIMIT $3) e
            JOIN {target.owner} GROUP BY 1""",
        query,
        None if scope.unrestricted else scope.doc_keys,
        limit,
    )


def _has_key(column: str, keys: str, *, indexed: bool = True) -> str:
    """Return a test that a key is among these or, if they are null, is any document's own.

    Adding 0 keeps the planner off the index of keys.
    """
    listed = f"{column}{'' if indexed else ' + 0'} = ANY({keys})"
    return f"({keys}::int[] IS NULL AND {column} + 0 < {FIRST_OPEN_KEY} OR {listed})"


async def cosine_spread(
    connection: Connection,
    target: Target,
    scope: ResolvedScope,
    model: EmbeddingModel,
    query: Vectors,
) -> tuple[float, float]:
    """Return the mean and deviation of the cosines in the scope.

    Ids are evenly random, so those below some bound are a fair sample, which the index can find.
    """
    size = sum(map(len, _ranges(target, scope))) or (
        scope.chunks if target is CHUNKS else scope.nodes
    )
    keys, share = scope.doc_keys, 1.0
    if size > _SAMPLED_FROM:
        keys = keys[:: max(1, len(keys) // _SAMPLE_DOCUMENTS)]
        share = min(_SAMPLE_ROWS / size * len(scope.doc_keys) / len(keys), 1)
    arguments: list[object] = [query, model.id, keys, UUID(int=int(share * 2**128) - 1)]
    row = await connection.fetchrow(
        f"""SELECT coalesce(-avg(distance), 0), coalesce(stddev_pop(distance), 0) FROM (
                SELECT embedding <#> $1::halfvec AS distance
                FROM {_vectors_within(target, scope, arguments)}
                WHERE model_id = $2 AND e.doc_key = ANY($3) AND e.{target.key} <= $4
                OFFSET 0) sample""",
        *arguments,
    )
    assert row is not None
    return row[0], row[1]


def _ranges(target: Target, scope: ResolvedScope) -> list[range]:
    return [tree.chunks if target is CHUNKS else tree.nodes for tree in scope.subtrees or ()]


def _vectors_within(target: Target, scope: ResolvedScope, arguments: list[object]) -> str:
    """Return the vectors `e` of the scope's sections, appending to ``arguments`` as needed."""
    if scope.subtrees is None:
        return f"{target.vectors} e"
    ranges = _ranges(target, scope)
    arguments += [[r.start for r in ranges], [r.stop for r in ranges]]
    last = len(arguments)
    return f"""{target.vectors} e JOIN {target.owner}
               JOIN unnest(${last - 1}::bigint[], ${last}::bigint[]) r (low, high)
               ON {target.address} >= low AND {target.address} < high"""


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
