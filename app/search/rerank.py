"""Reorder the best hits with a cross-encoder."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.inference.embedder import Passage
from app.inference.reranker import Reranker
from app.search.calibration import with_reranker
from app.search.results import Hit

DEPTH = 20
RERANKER_SHARE = 2 / 3  # on the sets in docs/benchmarks.md, it does worse alone


async def rerank(reranker: Reranker, query: str, hits: Sequence[Hit]) -> list[Hit]:
    passages = (Passage.of_chunk(h.chunk.node_path, h.chunk.header, h.chunk.content) for h in hits)
    return blend(hits, await reranker.score(query, [f"{p.context} {p.text}" for p in passages]))


def blend(hits: Sequence[Hit], logits: Sequence[float]) -> list[Hit]:
    """Reorder by both scores, standardised. An exact match keeps its bonus, and stays in front."""
    if not hits:
        return []
    fused = _standardise(np.array([hit.fused_score for hit in hits]))
    mixed = RERANKER_SHARE * _standardise(np.array(logits)) + (1 - RERANKER_SHARE) * fused
    ordering = (1 + np.tanh(mixed / 2)) / 2 + np.array([h.exact * h.exact_bonus for h in hits])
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


def _standardise(values: np.ndarray) -> np.ndarray:
    return np.asarray((values - values.mean()) / (values.std() or 1))
