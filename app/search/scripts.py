"""Give a fair chance to passages that keywords cannot find, being in another script. Pure."""

from collections.abc import Sequence

from app.search.calibration import coverage
from app.search.fusion import Signal, reciprocal_ranks
from app.search.recall import PreparedQuery, Recalled
from app.store.chunks import WIDE_BYTES, ChunkKey
from app.store.scope import ResolvedScope


def credit_other_scripts(
    prepared: PreparedQuery,
    scope: ResolvedScope,
    found: Recalled,
    keyword: Signal,
    keys: Sequence[ChunkKey],
) -> dict[int, float]:
    """Return extra score for the chunks that are in another script than the query.

    Their vector rank stands in for keywords, as far as the best keyword hits lack the query.
    Otherwise a chance word in the query's language would beat the answer in the other.
    """
    query = prepared.query
    is_wide = len(query.text.encode()) >= WIDE_BYTES * len(query.text)
    foreign = [k.address for k in keys if k.is_wide != is_wide and k.address not in keyword.scores]
    if not (foreign and found.vector and keyword.scores):
        return {}
    doubt = 1 - max(coverage(query, found.postings, scope.chunks, list(keyword.scores)[:3]))
    share = keyword.confidence / (keyword.confidence + found.vector.confidence)
    weight = doubt * share * (1 + prepared.recipe.node_weight)
    ranks = reciprocal_ranks([found.vector], prepared.recipe.rrf_k)
    return {at: weight * ranks[at] for at in foreign if at in ranks}
