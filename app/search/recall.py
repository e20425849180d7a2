"""Run the three retrievers side by side, on one snapshot of the library."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from app.document.language import is_wide
from app.document.postings import PostingList
from app.inference.embedder import Vectors
from app.search import bm25
from app.search.fusion import Recipe, Section, Signal, reciprocal_ranks
from app.search.query import Query
from app.search.scores import Scores
from app.search.stale import with_former_terms
from app.store.database import Snapshot, together
from app.store.embedding_models import EmbeddingModel
from app.store.nearest import CHUNKS, NODES, Target, cosine_spread, nearest
from app.store.postings import fetch_postings
from app.store.resident import Matrices
from app.store.scope import ResolvedScope
from app.store.trees import node_addresses, section_chunks

CHUNK_DEPTH = 100
NODE_DEPTH = 25
HINT_WEIGHT = 0.5  # of a likely section's title, beside the query's own words
_INLINE_ENTRIES = 20_000  # more postings than this are scored off the event loop


@dataclass(frozen=True, slots=True)
class QueryVector:
    model: EmbeddingModel
    vector: Vectors


@dataclass(frozen=True, slots=True)
class PreparedQuery:
    """A parsed query with its vector, and how to rank for it."""

    query: Query
    vector: QueryVector | None
    recipe: Recipe
    hints: Sequence[str] = ()  # terms of the titles of likely sections
    chosen: Mapping[UUID, float] | None = None  # a tree search's sections, in place of routing
    resident: Matrices = field(default_factory=dict)  # the library's vectors, if it is small


@dataclass(frozen=True, slots=True)
class Near:
    """The chunks or nodes that are nearest to a query."""

    signal: Signal  # of cosines
    wide: frozenset[int]  # those of the chunks that are in Chinese or a like script


@dataclass(frozen=True, slots=True)
class Recalled:
    """What each of the three retrievers found."""

    postings: Mapping[str, PostingList]
    bm25: Scores  # of every chunk that has one of the words
    keyword: Signal | None  # the best of those
    vector: Signal | None
    foreign: frozenset[int]  # those in the vector list whose script is not the query's
    sections: Sequence[Section]


async def recall(
    snapshot: Snapshot, scope: ResolvedScope, prepared: PreparedQuery, depth: int
) -> Recalled:
    near, sections, (postings, scores, keyword) = await together(  # the slowest first
        find_nearest(snapshot, CHUNKS, scope, prepared, depth),
        _route(snapshot, scope, prepared),
        _chunk_keywords(snapshot, scope, prepared, depth),
    )
    foreign: frozenset[int] = frozenset()
    if near and prepared.recipe.across_scripts:
        narrow = frozenset(near.signal.scores) - near.wide
        foreign = narrow if is_wide(prepared.query.text) else near.wide
    return Recalled(postings, scores, keyword, near.signal if near else None, foreign, sections)


async def find_nearest(
    snapshot: Snapshot, target: Target, scope: ResolvedScope, prepared: PreparedQuery, depth: int
) -> Near | None:
    """Return the nearest chunks or nodes; None if the query or the scope has no vectors."""
    if (asked := prepared.vector) is None:
        return None
    model = asked.model
    if matrix := prepared.resident.get(target):
        found, spread = await asyncio.to_thread(matrix.scan, scope, asked.vector, depth)
    else:
        found, spread = await together(
            snapshot.run(lambda c: nearest(c, target, scope, model, asked.vector, depth)),
            snapshot.run(lambda c: cosine_spread(c, target, scope, model, asked.vector)),
        )
    return Near(Signal(found.cosines, *spread), found.wide) if found.cosines else None


async def node_keywords(
    snapshot: Snapshot, scope: ResolvedScope, prepared: PreparedQuery
) -> Scores:
    """Score the sections by BM25."""
    terms: Counter[str] = Counter([*prepared.query.terms, *prepared.query.references])
    weights = dict.fromkeys(prepared.hints, HINT_WEIGHT) | dict(terms)
    postings = await snapshot.run(lambda c: fetch_postings(c, "node_postings", scope, weights))
    if _entry_count(postings) > _INLINE_ENTRIES:
        return await asyncio.to_thread(bm25.score_nodes, postings, weights, scope)
    return bm25.score_nodes(postings, weights, scope)


async def _chunk_keywords(
    snapshot: Snapshot, scope: ResolvedScope, prepared: PreparedQuery, depth: int
) -> tuple[Mapping[str, PostingList], Scores, Signal | None]:
    if not prepared.recipe.keywords:
        return {}, Scores.summed([]), None
    query = prepared.query
    fetched = await snapshot.run(
        lambda c: fetch_postings(c, "chunk_postings", scope, query.all_terms)
    )
    postings = with_former_terms(fetched, query.former, scope)
    weights = {**query.terms, **dict.fromkeys(query.names, 1)}
    if _entry_count(postings) > _INLINE_ENTRIES:
        scores = await asyncio.to_thread(bm25.score_chunks, postings, weights, scope)
    else:
        scores = bm25.score_chunks(postings, weights, scope)
    return postings, scores, _keyword_signal(scores, depth, scope.chunks)


async def _route(
    snapshot: Snapshot, scope: ResolvedScope, prepared: PreparedQuery
) -> list[Section]:
    """Score the sections from 0 to 1: by a tree search's verdicts, or by vectors and keywords."""
    recipe = prepared.recipe
    by_vectors: dict[int, float] = {}
    if (chosen := prepared.chosen) is not None:
        places = await snapshot.run(lambda c: node_addresses(c, list(chosen), scope.doc_keys))
        scores = {at: chosen[node_id] for node_id, at in places.items()}
    elif recipe.routing or recipe.node_weight:
        near = await find_nearest(snapshot, NODES, scope, prepared, NODE_DEPTH)
        signals = [near.signal] if near else []
        by_vectors = reciprocal_ranks(signals, recipe.rrf_k)
        if recipe.keywords:
            found = await node_keywords(snapshot, scope, prepared)
            signals += filter(None, [_keyword_signal(found, NODE_DEPTH, scope.nodes)])
        scores = reciprocal_ranks(signals, recipe.rrf_k)
    else:
        return []
    chunks = await snapshot.run(lambda c: section_chunks(c, list(scores)))
    return [Section(at, scores[at], by_vectors.get(at, 0), *held) for at, held in chunks.items()]


def _keyword_signal(scores: Scores, depth: int, population: int) -> Signal | None:
    return Signal(scores.top(depth), *scores.spread(population)) if len(scores.values) else None


def _entry_count(postings: Mapping[str, PostingList]) -> int:
    return sum(len(found.addresses) for found in postings.values())
