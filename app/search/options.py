"""What a search is asked, and what it returns."""

from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from app.errors import Notice
from app.store.chunks import StoredChunk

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


@dataclass(frozen=True, slots=True)
class Hit:
    chunk: StoredChunk
    score: float  # calibrated relevance, from 0 to 1
    fused_score: float  # orders the hits, and says nothing absolute
    vector_score: float | None
    keyword_score: float | None
    node_score: float
    node_boost: float
    exact: bool = False  # it is the cited clause or section, or holds the quoted phrase
    rerank_score: float | None = None
    section_summary: str | None = None
    document_summary: str | None = None
    copies: tuple[UUID, ...] = ()  # other documents that hold the same passage


@dataclass(frozen=True, slots=True)
class Visit:
    """A section that routing chose, or that a tree search judged."""

    document_id: UUID
    node_id: UUID
    node_path: str
    score: float


@dataclass(frozen=True, slots=True)
class SearchResult:
    hits: tuple[Hit, ...] = ()
    strategy: Strategy = Strategy.HYBRID
    routed: tuple[Visit, ...] = ()
    path: tuple[Visit, ...] = ()
    notices: tuple[Notice, ...] = ()
