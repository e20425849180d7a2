"""Search requests and results."""

from enum import StrEnum
from typing import Annotated
from uuid import UUID

from pydantic import Field

from mulu.types.base import Notice, QueryText, Reply, Text
from mulu.types.contents import Chunk
from mulu.types.scope import ScopeFields

MAX_HITS = 100


class Strategy(StrEnum):
    HYBRID = "hybrid"
    VECTOR = "vector"
    BM25 = "bm25"
    BEST_FIRST = "best_first"
    MCTS = "mcts"
    LLM = "llm"

    @property
    def walks_tree(self) -> bool:
        """Whether a chat model judges sections of the tree."""
        return self in (Strategy.BEST_FIRST, Strategy.MCTS, Strategy.LLM)


class Expand(StrEnum):
    """How much text around a hit is returned with it."""

    NONE = "none"
    NEIGHBOURS = "neighbours"
    SECTION = "section"


class SearchFields(ScopeFields):
    """Where and how to search, for a search and for a question alike."""

    top_k: Annotated[int, Field(ge=1, le=MAX_HITS)] = 5
    min_score: Annotated[float, Field(ge=0, le=1)] = 0
    rerank: bool = False
    include_summaries: bool = False
    expand: Expand = Expand.NONE
    max_llm_calls: Annotated[int, Field(ge=0, le=1000)] | None = None
    """A hard limit, retries included. Without it, a tree search makes at most 10 calls."""
    use_bm25: bool = True
    strategy: Strategy = Strategy.HYBRID
    model_id: Annotated[Text, Field(max_length=200)] | None = None


class SearchRequest(SearchFields):
    query: QueryText


class ExactMatch(StrEnum):
    """What a query can ask for outright."""

    TITLE = "title"
    CLAUSE = "clause"
    CODE = "code"
    PHRASE = "phrase"


class Match(Reply):
    """Words that match the query, by their offsets in the document's text."""

    char_start: int
    char_end: int


class Hit(Chunk):
    """A chunk that a search found."""

    score: float
    """Calibrated relevance from 0 to 1. Above 0.5, the hit probably answers the query."""
    fused_score: float
    """Orders the results."""
    vector_score: float | None
    keyword_score: float | None
    node_score: float
    node_boost: float
    exact_bonus: float = 0
    """What it gained in `fused_score` as the title, clause, code or phrase that was asked for."""
    exact_matches: list[ExactMatch] = Field(default_factory=list)
    """Which of those it is, or holds."""
    matches: list[Match] = Field(default_factory=list)
    """The words of `content` that match the query, in order."""
    rerank_score: float | None
    section_summary: str | None
    document_summary: str | None
    copies: list[UUID]
    """Other documents that hold the same passage."""


class Visit(Reply):
    """A section that routing chose, or that a tree search judged."""

    document_id: UUID
    node_id: UUID
    node_path: str
    score: float


class SearchResult(Reply):
    query: str
    strategy: Strategy
    total_llm_calls: int
    notices: list[Notice]
    results: list[Hit]
    routed: list[Visit]
    """The sections whose chunks were brought in."""
    path: list[Visit]
    """The sections that a tree search judged, in order."""
