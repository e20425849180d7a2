"""Fuse ranked lists by weighted reciprocal rank (Cormack et al., 2009). Pure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from app.store.chunks import ChunkKey


@dataclass(frozen=True, slots=True)
class Recipe:
    """Which retrievers rank, and by what weights. Benchmarks switch them off one at a time."""

    vectors: bool = True
    keywords: bool = True
    routing: bool = True  # bring in the chunks of the best sections
    # Both were tuned on the sets in docs/benchmarks.md, where values near these do as well.
    node_weight: float = 0.4
    rrf_k: float = 5


@dataclass(frozen=True, slots=True)
class Signal:
    """One retriever's scores for its best addresses, and their spread over the whole scope."""

    scores: Mapping[int, float]
    mean: float
    deviation: float

    @property
    def confidence(self) -> float:
        """How far its top three stand above the mean, in standard deviations."""
        top = sorted(self.scores.values(), reverse=True)[:3]
        return max((fmean(top) - self.mean) / (self.deviation or 1), 0.1) if top else 0


@dataclass(frozen=True, slots=True)
class Fused:
    """A chunk with its fused score, and its section's part in that."""

    key: ChunkKey
    score: float
    node_score: float
    node_boost: float


def reciprocal_ranks(signals: Sequence[Signal], k: float) -> dict[int, float]:
    """Fuse the lists into one score from 0 to 1 for each address.

    Each list counts by its confidence, so a weak one cannot drag a strong one down.
    """
    total = sum(signal.confidence for signal in signals)
    fused: defaultdict[int, float] = defaultdict(float)
    for signal in signals:
        # Equal scores share a rank, so that copies of a passage do not push others down.
        ranks = {s: n for n, s in enumerate(sorted(set(signal.scores.values()), reverse=True))}
        weight = signal.confidence / total if total else 0
        for address, score in signal.scores.items():
            fused[address] += weight * (k + 1) / (k + 1 + ranks[score])
    return dict(fused)


def fuse(
    candidates: Sequence[ChunkKey],
    signals: Sequence[Signal],
    nodes: Mapping[int, float],
    recipe: Recipe,
) -> list[Fused]:
    """Rank the candidates, best first, by their own ranks plus their section's score.

    The sum is not capped, since a cap would tie the best results.
    """
    own = reciprocal_ranks(signals, recipe.rrf_k)
    fused = []
    for key in candidates:
        node_score = nodes.get(key.node, 0)
        boost = recipe.node_weight * node_score
        fused.append(Fused(key, own.get(key.address, 0) + boost, node_score, boost))
    return sorted(fused, key=lambda f: (-f.score, f.key.address))
