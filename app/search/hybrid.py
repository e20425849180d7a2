"""Hybrid ranking: recall three ways, add routed sections, fuse, and put exact matches first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from app.document.postings import split_address
from app.search.copies import without_copies
from app.search.exact import ExactMatches, find_exact
from app.search.fusion import Fused, Section, fuse, reciprocal_ranks
from app.search.recall import CHUNK_DEPTH, PreparedQuery, Recalled, recall
from app.store.database import Snapshot
from app.store.scope import ResolvedScope

ROUTED_SECTIONS = 5
CHUNKS_A_SECTION = 20


@dataclass(frozen=True, slots=True)
class Ranking:
    recalled: Recalled
    best: Sequence[Fused]
    copies: Mapping[int, Sequence[int]]  # keys of the other documents with each chunk's passage
    exact: ExactMatches
    routed: Sequence[Section]


async def rank(
    snapshot: Snapshot, scope: ResolvedScope, prepared: PreparedQuery, count: int
) -> Ranking:
    """Return the best ``count`` chunks, by address."""
    recipe = prepared.recipe
    recalled = await recall(snapshot, scope, prepared, max(CHUNK_DEPTH, 2 * count))
    postings = recalled.postings if recipe.keywords else None
    exact = await find_exact(snapshot, scope, prepared.query, postings, recalled.bm25)
    own = _own_scores(recalled, recipe.rrf_k)
    for at, bonus in exact.bonuses.items():
        own[at] = own.get(at, 0) + bonus
    routed = sorted(recalled.sections, key=lambda s: (-s.score, s.address))[:ROUTED_SECTIONS]
    brought = _chunks_brought(routed) if recipe.routing else []
    candidates = filter(exact.admits, filter(scope.is_chosen, set(own).union(*brought)))
    fused = fuse(candidates, own, recalled.sections, recipe, recalled.foreign)
    best, copies = await without_copies(snapshot, fused, count)
    return Ranking(recalled, best, copies, exact, routed)


def _chunks_brought(routed: Sequence[Section]) -> list[range]:
    """A document's summary quotes its parts, so it brings nothing if one of them was found too."""
    places = [split_address(section.address) for section in routed]
    with_a_part = {doc_key for doc_key, ordinal in places if ordinal}
    return [
        section.subtree[:CHUNKS_A_SECTION]
        for section, (doc_key, ordinal) in zip(routed, places, strict=True)
        if ordinal or doc_key not in with_a_part
    ]


def _own_scores(recalled: Recalled, k: float) -> dict[int, float]:
    """Score the chunks from 0 to 1 by their ranks in the two lists.

    Keywords cannot find a chunk in another script than the query, so its vector rank counts in
    full. Otherwise a chance word in the query's language would beat the answer in the other.
    """
    own = reciprocal_ranks([s for s in (recalled.keyword, recalled.vector) if s], k)
    if recalled.vector and recalled.foreign:
        alone = reciprocal_ranks([recalled.vector], k)
        own |= {at: max(own[at], alone[at]) for at in recalled.foreign}
    return own
