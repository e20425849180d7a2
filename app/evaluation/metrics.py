"""Score one question's results against its evidence. Pure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.evaluation.targets import Stretch, Target

FOUND = 0.5  # the share of a quote that must come back for it to count as found
RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean, and its 95% bootstrap interval over questions."""

    mean: float
    low: float
    high: float
    count: int


def score_question(
    targets: Sequence[Target], results: Sequence[Stretch], *, k: int, budget: int
) -> dict[str, float]:
    """Return the metrics that apply to the question."""
    top = results[:k]
    relevant = [any(is_relevant(result, target) for target in targets) for result in results]
    found = [coverage(target, top) >= FOUND for target in targets]
    precision, recall = sum(relevant[:k]) / k, sum(found) / len(targets)
    affordable = within_budget(results, budget)
    scores = {
        "precision": precision,
        "recall": recall,
        "f1": 2 * precision * recall / (precision + recall) if precision + recall else 0,
        "hit": float(any(relevant[:k])),
        "ndcg": _ndcg(targets, top, k),
        "mrr": 1 / (relevant.index(True) + 1) if any(relevant) else 0,
        "budget_recall": sum(coverage(target, affordable) for target in targets) / len(targets),
    }
    if len(frozenset().union(*(target.sections for target in targets))) > 1:
        scores["cross_section"] = float(all(found))
    if quotes := [target for target in targets if target.is_quote]:
        unbroken = (any(coverage(target, [result]) == 1 for result in top) for target in quotes)
        scores["completeness"] = sum(unbroken) / len(quotes)
    return scores


def coverage(target: Target, results: Sequence[Stretch]) -> float:
    """Return the share of a quote that the results hold; for a page or a section, 0 or 1."""
    if not target.is_quote:
        return float(any(is_relevant(result, target) for result in results))
    merged = _merged(results)
    shares = (
        sum(map(place.overlap, merged)) / (place.end - place.start) for place in target.places
    )
    return max(shares, default=0)


def is_relevant(result: Stretch, target: Target) -> bool:
    """Tell whether a result holds half of the evidence, or lies half inside it."""
    return any(
        0 < 2 * place.overlap(result) >= min(place.end - place.start, result.end - result.start)
        for place in target.places
    )


def within_budget(results: Sequence[Stretch], budget: int) -> list[Stretch]:
    kept = []
    for result in results:
        if budget > 0:
            kept.append(replace(result, end=min(result.end, result.start + budget)))
        budget -= result.end - result.start
    return kept


def estimate(values: Sequence[float]) -> Estimate:
    samples = np.random.default_rng(0).choice(values, (RESAMPLES, len(values))).mean(axis=1)
    low, high = np.quantile(samples, (0.025, 0.975))
    return Estimate(float(np.mean(values)), float(low), float(high), len(values))


def _ndcg(targets: Sequence[Target], results: Sequence[Stretch], k: int) -> float:
    """Return NDCG, where an item of evidence gains once, at its first relevant result."""
    ranks = (next((n for n, r in enumerate(results) if is_relevant(r, t)), None) for t in targets)
    gained = sum(1 / math.log2(rank + 2) for rank in ranks if rank is not None)
    return min(1, gained / sum(1 / math.log2(rank + 2) for rank in range(min(len(targets), k))))


def _merged(results: Sequence[Stretch]) -> list[Stretch]:
    merged: list[Stretch] = []
    for result in sorted(results, key=lambda r: (r.document, r.start)):
        if merged and merged[-1].overlap(result):
            merged[-1] = replace(merged[-1], end=max(merged[-1].end, result.end))
        else:
            merged.append(result)
    return merged
