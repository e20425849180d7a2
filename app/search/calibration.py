"""`score`: the chance that a hit is relevant, from raw signals rather than from ranks. Pure."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from app.document.postings import PostingList
from app.document.terms import in_name
from app.search.bm25 import idf
from app.search.query import Query

RELEVANT = 0.5


def coverage(
    query: Query,
    postings: Mapping[str, PostingList],
    respelled: Mapping[str, set[int]],
    population: int,
    addresses: Sequence[int],
) -> list[float]:
    """Return the share of the query's words that each chunk holds, weighted by rarity."""
    matched, total = np.zeros(len(addresses)), 0.0
    for term in query.concepts:
        found = postings.get(term)
        # In a small scope every word looks common; a floor on its size keeps weights comparable.
        weight = idf(len(found.addresses) if found else 0, population + 50)
        total += weight
        held = np.array([at in respelled.get(term, ()) for at in addresses], bool)
        for holders in filter(None, (found, postings.get(in_name(term)))):
            held |= _among(addresses, holders)
        matched += weight * held
    return [float(share) for share in matched / (total or 1)]


def _among(addresses: Sequence[int], holders: PostingList) -> NDArray[np.bool_]:
    """Say which addresses hold the term. np.isin would spend most of a large search on hashing."""
    ordered = np.sort(holders.addresses, kind="stable")  # quick, as they are nearly in order
    return np.searchsorted(ordered, addresses) < np.searchsorted(ordered, addresses, side="right")


def relevance(
    covered: float | None, closeness: float | None, *, foreign: bool, exact: bool
) -> float:
    """Return a hit's `score`, from its coverage and its cosine on the embedder's own scale.

    A ``foreign`` hit is in another script than the query, so its lack of the words says nothing.
    The weights are round numbers near a logistic fit of right hits against hits in the wrong set,
    on half of the questions in docs/benchmarks.md.
    """
    if closeness is None:
        logit = 10 * ((covered or 0) - 0.33)
    else:
        by_meaning = 10 * (closeness - 0.62)
        logit = by_meaning if covered is None else 7 * covered + 8 * closeness - 7
        logit = max(logit, by_meaning) if foreign else logit
    return sigmoid(max(logit, 2) if exact else logit)


def with_reranker(score: float, rerank_logit: float) -> float:
    """Return a `score` that takes in the reranker's verdict."""
    clipped = min(max(score, 1e-4), 1 - 1e-4)
    return sigmoid(0.7 * math.log(clipped / (1 - clipped)) + 0.4 * (rerank_logit + 3))


def sigmoid(logit: float) -> float:
    return 0.5 * (1 + math.tanh(logit / 2))
