"""What a search is asked."""

from dataclasses import dataclass
from enum import StrEnum

TREE_SEARCH_CALLS = 10  # the limit on chat model calls where a request sets none


class Strategy(StrEnum):
    HYBRID = "hybrid"
    VECTOR = "vector"
    BM25 = "bm25"
    BEST_FIRST = "best_first"
    MCTS = "mcts"
    LLM = "llm"

    @property
    def walks_tree(self) -> bool:
        return self in (Strategy.BEST_FIRST, Strategy.MCTS, Strategy.LLM)


class Expand(StrEnum):
    NONE = "none"
    NEIGHBOURS = "neighbours"
    SECTION = "section"


@dataclass(frozen=True, slots=True)
class SearchOptions:
    top_k: int = 5
    min_score: float = 0
    strategy: Strategy = Strategy.HYBRID
    use_bm25: bool = True
    rerank: bool = False
    include_summaries: bool = False
    expand: Expand = Expand.NONE
    likely_sections: tuple[str, ...] = ()  # titles that steer routing
