"""What a search is asked."""

from dataclasses import dataclass
from typing import Self

from mulu.types import Expand, SearchFields, Strategy

__all__ = ["TREE_SEARCH_CALLS", "Expand", "SearchOptions", "Strategy"]

TREE_SEARCH_CALLS = 10  # the limit on chat model calls where a request sets none


@dataclass(frozen=True, slots=True)
class SearchOptions:
    top_k: int = 5
    min_score: float = 0
    strategy: Strategy = Strategy.HYBRID
    use_bm25: bool = True
    rerank: bool = False
    rerank_limit: int | None = None  # only so many of the best are reranked, not all
    include_summaries: bool = False
    expand: Expand = Expand.NONE
    likely_sections: tuple[str, ...] = ()  # titles that steer routing

    @classmethod
    def of(cls, request: SearchFields) -> Self:
        return cls(
            top_k=request.top_k,
            min_score=request.min_score,
            strategy=request.strategy,
            use_bm25=request.use_bm25,
            rerank=request.rerank,
            include_summaries=request.include_summaries,
            expand=request.expand,
        )
