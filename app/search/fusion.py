"""Fuse ranked lists by weighted reciprocal rank (Cormack et al., 2009), and add sections. Pure."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Recipe:
    """Which retrievers rank, and by what weights. Benchmarks switch them off one at a time."""

    vectors: bool = True
    keywords: bool = True
    routing: bool = True  # bring in the chunks of the best sections
    across_scripts: bool = True
    # These were tuned on half of the questions in docs/benchmarks.md. Values near them do as well.
    rrf_k: float = 5
    node_weight: float = 0.6
    size_damping: float = 0.25  # a long section says less about any one of its chunks
    opening_factor: float = 1.5  # and a title says most about the text just below it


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


class Section(NamedTuple):
    """A section that routing or a tree search found."""

    address: int
    score: float  # from 0 to 1
    vector_score: float  # the same, had only vectors been asked
    chunks: range  # its own
    subtree: range  # with those of its subsections


class Fused(NamedTuple):
    """A chunk with its fused score, and its section's part in that."""

    address: int
    score: float
    node_score: float
    node_boost: float


def reciprocal_ranks(signals: Sequence[Signal], k: float) -> dict[int, float]:
    """Fuse the lists into one score from 0 to 1 for each address.

    Each list counts by its confidence, so a weak one cannot drag a strong one down.
    """
    confidences = [signal.confidence for signal in signals]
    fused: defaultdict[int, float] = defaultdict(float)
    for signal, confidence in zip(signals, confidences, strict=True):
        weight = (k + 1) * confidence / (sum(confidences) or 1)
        # Equal scores share a rank, so that copies of a passage do not push others down.
        ordered = sorted(set(signal.scores.values()), reverse=True)
        shares = {score: weight / (k + rank) for rank, score in enumerate(ordered, 1)}
        for address, score in signal.scores.items():
            fused[address] += shares[score]
    return dict(fused)


def fuse(
    candidates: Iterable[int],
    own: Mapping[int, float],
    sections: Iterable[Section],
    recipe: Recipe,
    foreign: Collection[int] = (),
) -> list[Fused]:
    """Rank the candidates, best first, by their own scores plus their section's boost.

    A section's size counts its subsections, or a chapter's opening line would outrank them all.
    Keywords cannot find the section of a ``foreign`` chunk, so there its vector score may stand in.
    The sum is not capped, since a cap would tie the best results.
    """
    ordered = sorted(candidates)
    fused = {at: Fused(at, own.get(at, 0), 0, 0) for at in ordered}
    for section in sections:
        first = bisect_left(ordered, section.chunks.start)
        for at in ordered[first : bisect_left(ordered, section.chunks.stop)]:
            node_score = max(section.score, section.vector_score if at in foreign else 0)
            share = recipe.opening_factor if at == section.chunks.start else 1
            share /= len(section.subtree) ** recipe.size_damping
            boost = recipe.node_weight * node_score * share
            fused[at] = Fused(at, own.get(at, 0) + boost, node_score, boost)
    return sorted(fused.values(), key=attrgetter("score"), reverse=True)  # ties stay in order
