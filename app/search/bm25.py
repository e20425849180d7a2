"""BM25 over packed postings (Robertson and Zaragoza, 2009), with statistics from the scope."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from app.document.postings import ORDINAL_BITS, PostingList
from app.document.terms import in_name
from app.search.scores import Scores, Values
from app.store.scope import ResolvedScope

K1 = 1.2
B = 0.75
# A word of a document's name says which document is meant, and little about where in it. Chosen
# on questions that name their document; the sets in docs/benchmarks.md are indifferent to it.
NAMED_SHARE = 0.3
NODE_FIELDS = {"title": 1.0, "summary": 0.7, "body": 0.3}


def idf(matching: int, population: int) -> float:
    return math.log(1 + (max(population - matching, 0) + 0.5) / (matching + 0.5))


def score_chunks(
    postings: Mapping[str, PostingList], terms: Mapping[str, float], scope: ResolvedScope
) -> Scores:
    average = scope.lengths.chunks / max(scope.chunks, 1)
    parts = []
    for term, weight in terms.items():
        if found := postings.get(term):
            strength = _saturate(found.entries["tf"], found.entries["length"], average)
            if named := postings.get(in_name(term)):
                strength[_in_documents_of(named, found)] *= NAMED_SHARE
            rarity = weight * idf(len(found.addresses), scope.chunks)
            parts.append((found.addresses, np.float32(rarity) * strength))
    scores = Scores.summed(parts)
    return scores if scope.subtrees is None else scores.within([t.chunks for t in scope.subtrees])


def score_nodes(
    postings: Mapping[str, PostingList], terms: Mapping[str, float], scope: ResolvedScope
) -> Scores:
    lengths = scope.lengths
    totals = {"title": lengths.titles, "summary": lengths.summaries, "body": lengths.bodies}
    parts = []
    for term, weight in terms.items():
        if found := postings.get(term):
            strength = np.zeros(len(found.entries), np.float32)
            for name, share in NODE_FIELDS.items():
                tf, length = found.entries[f"{name}_tf"], found.entries[f"{name}_length"]
                strength += share * _saturate(tf, length, totals[name] / max(scope.nodes, 1))
            rarity = weight * idf(len(found.addresses), scope.nodes)
            parts.append((found.addresses, np.float32(rarity) * strength))
    scores = Scores.summed(parts)
    return scores if scope.subtrees is None else scores.within([t.nodes for t in scope.subtrees])


def _in_documents_of(named: PostingList, found: PostingList) -> NDArray[np.bool_]:
    return np.isin(found.addresses >> ORDINAL_BITS, named.addresses >> ORDINAL_BITS, kind="table")


def _saturate(tf: NDArray[np.void], length: NDArray[np.void], average: float) -> Values:
    count = tf.astype(np.float32)
    damping = length.astype(np.float32) * np.float32(K1 * B / max(average, 1)) + K1 * (1 - B)
    return np.asarray(count * (K1 + 1) / (count + damping), dtype=np.float32)
