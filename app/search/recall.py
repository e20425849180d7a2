"""Run the three retrievers side by side, on one snapshot of the library."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from app.document.postings import PostingList
from app.inference.embedder import Vectors
from app.search import bm25
from app.search.fusion import Recipe, Signal, reciprocal_ranks
from app.search.query import Query
from app.search.scores import Scores
from app.search.stale import with_former_terms
from app.store.database import Snapshot, together
from app.store.embedding_models import EmbeddingModel
from app.store.nearest import CHUNKS, NODES, Target, nearest
from app.store.postings import fetch_postings
from app.store.scope import ResolvedScope
from app.store.trees import node_addresses

CHUNK_DEPTH = 100
NODE_DEPTH = 50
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


@dataclass(frozen=True, slots=True)
class Recalled:
    """What each of the three retrievers found."""

    postings: Mapping[str, PostingList]
    keyword: Scores
    vector: Signal | None
    nodes: Mapping[int, float]  # the routing score of each section, from 0 to 1


async def recall(
    snapshot: Snapshot, scope: ResolvedScope, prepared: PreparedQuery, depth: int
) -> Recalled:
    (postings, keyword), vector, nodes = await together(
        _chunk_keywords(snapshot, scope, prepared),
        nearest_signal(snapshot, CHUNKS, scope, prepared, depth),
        _route(snapshot, scope, prepared),
    )
    return Recalled(postings, keyword, vector, nodes)


async def nearest_signal(
    snapshot: Snapshot, target: Target, scope: ResolvedScope, prepared: PreparedQuery, depth: int
) -> Signal | None:
    """Return the cosines of the nearest chunks or nodes; None if there are no vectors."""
    if (asked := prepared.vector) is None:
        return None
    found = await snapshot.run(
        lambda c: nearest(c, target, scope, asked.model, asked.vector, depth)
    )
    return Signal(found.cosines, found.mean, found.deviation) if found.cosines else None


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
    snapshot: Snapshot, scope: ResolvedScope, prepared: PreparedQuery
) -> tuple[Mapping[str, PostingList], Scores]:
    if not prepared.recipe.keywords:
        return {}, Scores.summed([])
    query = prepared.query
    fetched = await snapshot.run(
        lambda c: fetch_postings(c, "chunk_postings", scope, query.all_terms)
    )
    postings = with_former_terms(fetched, query.former, scope)
    weights = {**query.terms, **dict.fromkeys(query.names, 1)}
    if _entry_count(postings) > _INLINE_ENTRIES:
        return postings, await asyncio.to_thread(bm25.score_chunks, postings, weights, scope)
    return postings, bm25.score_chunks(postings, weights, scope)


async def _route(
    snapshot: Snapshot, scope: ResolvedScope, prepared: PreparedQuery
) -> dict[int, float]:
    """Score the sections from 0 to 1: by a tree search's verdicts, or by vectors and keywords."""
    recipe = prepared.recipe
    if (chosen := prepared.chosen) is not None:
        places = await snapshot.run(lambda c: node_addresses(c, list(chosen), scope.doc_keys))
        return {at: chosen[node_id] for node_id, at in places.items()}
    if not (recipe.routing or recipe.node_weight):
        return {}
    signals = [await nearest_signal(snapshot, NODES, scope, prepared, NODE_DEPTH)]
    if recipe.keywords:
        scores = await node_keywords(snapshot, scope, prepared)
        signals.append(Signal(scores.top(NODE_DEPTH), *scores.spread(scope.nodes)))
    return reciprocal_ranks([signal for signal in signals if signal], recipe.rrf_k)


def _entry_count(postings: Mapping[str, PostingList]) -> int:
    return sum(len(found.addresses) for found in postings.values())
