"""Turn a ranking into hits: fetch the chunks, and give each its scores and summaries."""

from collections.abc import Sequence

from app.document.language import is_wide
from app.document.postings import address, split_address
from app.search import calibration
from app.search.exact import DOUBTED_SCORE
from app.search.hybrid import Ranking
from app.search.recall import PreparedQuery
from app.search.results import Hit, Visit
from app.store.chunks import StoredChunk, chunks_at
from app.store.database import Snapshot, together
from app.store.editions import document_ids_by_key
from app.store.nearest import chunk_cosines
from app.store.scope import ResolvedScope
from app.store.trees import nodes_at


async def fetch_hits(
    snapshot: Snapshot,
    scope: ResolvedScope,
    prepared: PreparedQuery,
    ranking: Ranking,
    *,
    summaries: bool,
) -> tuple[list[Hit], list[Visit]]:
    """Return the hits, and the sections that routing chose."""
    recalled, best, routed = ranking.recalled, ranking.best, ranking.routed
    addresses = [f.address for f in best]
    keys = {split_address(section.address)[0] for section in routed}.union(*ranking.copies.values())
    chunks, cosines, nodes, ids = await together(
        snapshot.run(lambda c: chunks_at(c, addresses)),
        _cosines(snapshot, prepared, ranking, addresses),
        snapshot.run(lambda c: nodes_at(c, [section.address for section in routed])),
        snapshot.run(lambda c: document_ids_by_key(c, keys)),
    )
    if summaries:
        summarised = {at for chunk in chunks.values() for at in _section_and_root(chunk)}
        nodes |= await snapshot.run(lambda c: nodes_at(c, [*summarised - nodes.keys()]))
    keywords = prepared.recipe.keywords
    shares = calibration.coverage(
        prepared.query, recalled.postings, ranking.exact.respelled, scope.chunks, addresses
    )
    hits = []
    for fused, share, keyword in zip(best, shares, recalled.bm25.at(addresses), strict=True):
        at, exact = fused.address, ranking.exact.is_exact(fused.address)
        closeness = None
        if prepared.vector and at in cosines:
            wide = is_wide(chunks[at].content)
            closeness = prepared.vector.model.scale.closeness(cosines[at], wide=wide)
        covered = share if keywords else None
        score = calibration.relevance(
            covered, closeness, foreign=at in recalled.foreign, exact=exact
        )
        ceiling = DOUBTED_SCORE if ranking.exact.doubts(at) else 1
        section, root = _section_and_root(chunks[at])
        hits.append(
            Hit(
                chunk=chunks[at],
                score=min(score, ceiling),
                max_score=ceiling,
                fused_score=fused.score,
                vector_score=cosines.get(at),
                keyword_score=float(keyword) if keywords else None,
                node_score=fused.node_score,
                node_boost=fused.node_boost,
                exact=exact,
                exact_bonus=ranking.exact.bonuses.get(at, 0),
                exact_matches=ranking.exact.reasons_for(at),
                section_summary=nodes[section].summary if summaries else None,
                document_summary=nodes[root].summary if summaries else None,
                copies=tuple(ids[key] for key in ranking.copies.get(at, ())),
            )
        )
    sections = [(nodes[section.address], section.score) for section in routed]
    return hits, [Visit(ids[node.doc_key], node.id, node.path, score) for node, score in sections]


async def _cosines(
    snapshot: Snapshot, prepared: PreparedQuery, ranking: Ranking, addresses: Sequence[int]
) -> dict[int, float]:
    """Return the hits' cosines, looking up those that the vector retriever did not rank."""
    known = dict(ranking.recalled.vector.scores) if ranking.recalled.vector else {}
    missing = [at for at in addresses if at not in known]
    if (asked := prepared.vector) and missing:
        known |= await snapshot.run(
            lambda c: chunk_cosines(c, missing, asked.model.id, asked.vector)
        )
    return known


def _section_and_root(chunk: StoredChunk) -> tuple[int, int]:
    return address(chunk.doc_key, chunk.node_ordinal), address(chunk.doc_key, 0)
