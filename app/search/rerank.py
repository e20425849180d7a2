"""Reorder the best hits with a cross-encoder."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.inference.embedder import Passage
from app.inference.reranker import Reranker
from app.search.calibration import with_reranker
from app.search.results import Hit

# Both were tuned on half of the questions in docs/benchmarks.md. Alone, the reranker does worse
# than no reranker, and 40 hits do no better than 30.
DEPTH = 30
FUSED_WEIGHT = 6  # in logits


async def rerank(reranker: Reranker, query: str, hits: Sequence[Hit]) -> list[Hit]:
    passages = (Passage.of_chunk(h.chunk.node_path, h.chunk.header, h.chunk.content) for h in hits)
    return blend(hits, await reranker.score(query, [f"{p.context} {p.text}" for p in passages]))


def blend(hits: Sequence[Hit], logits: Sequence[float]) -> list[Hit]:
    """Reorder by both scores. An exact match keeps its bonus, and stays in front."""
    if not hits:
        return []
    bonuses = np.array([hit.exact * hit.exact_bonus for hit in hits])
    fused = np.array([hit.fused_score for hit in hits]) - bonuses
    mixed = _standardise(np.array(logits) + FUSED_WEIGHT * fused)
    ordering = (1 + np.tanh(mixed / 2)) / 2 + bonuses
    blended = [
        replace(
            hit,
            fused_score=float(value),
            rerank_score=logit,
            score=hit.score if hit.exact else min(with_reranker(hit.score, logit), hit.max_score),
        )
        for hit, value, logit in zip(hits, ordering, logits, strict=True)
    ]
    return sorted(blended, key=lambda hit: -hit.fused_score)


def followed_by(reranked: Sequence[Hit], rest: Sequence[Hit]) -> list[Hit]:
    """Append the hits that the reranker did not read, with fused scores that go on falling."""
    if not rest:
        return list(reranked)
    last, first = reranked[-1].fused_score, rest[0].fused_score or 1
    return [*reranked, *(replace(h, fused_score=last * (h.fused_score / first)) for h in rest)]


def _standardise(values: np.ndarray) -> np.ndarray:
    return np.asarray((values - values.mean()) / (values.std() or 1))
