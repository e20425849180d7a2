"""Turn a ranking into hits: fetch the chunks, and give each its scores and summaries."""

from collections.abc import Sequence

from app.document.postings import address, split_address
from app.search import calibration
from app.search.exact import DOUBTED_SCORE
from app.search.hybrid import Ranking
from app.search.recall import PreparedQuery
from app.search.results import Hit, Visit
from app.store.chunks import chunks_at
from app.store.database import Snapshot, together
from app.store.documents import ids_by_key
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
    addresses = [f.key.address for f in best]
    summarised = [at for f in best for at in (f.key.node, _root(f.key.node))] if summaries else []
    keys = {split_address(at)[0] for at in routed}.union(*ranking.copies.values())
    chunks, nodes, ids, cosines = await together(
        snapshot.run(lambda c: chunks_at(c, addresses)),
        snapshot.run(lambda c: nodes_at(c, [*{*routed, *summarised}])),
        snapshot.run(lambda c: ids_by_key(c, keys)),
        _cosines(snapshot, prepared, ranking, addresses),
    )
    keywords = prepared.recipe.keywords
    shares = calibration.coverage(prepared.query, recalled.postings, scope.chunks, addresses)
    baseline = prepared.vector.model.baseline if prepared.vector else 0
    hits = []
    for fused, share, keyword in zip(best, shares, recalled.keyword.at(addresses), strict=True):
        at, exact = fused.key.address, ranking.exact.is_exact(fused.key.address)
        covered = share if keywords else None
        score = calibration.relevance(covered, cosines.get(at), baseline, exact=exact)
        ceiling = DOUBTED_SCORE if ranking.exact.doubts(at) else 1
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
                section_summary=nodes[fused.key.node].summary if summaries else None,
                document_summary=nodes[_root(at)].summary if summaries else None,
                copies=tuple(ids[key] for key in ranking.copies[fused.key.fingerprint]),
            )
        )
    sections = [(nodes[at], recalled.nodes[at]) for at in routed]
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


def _root(at: int) -> int:
    return address(split_address(at)[0], 0)
