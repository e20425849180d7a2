"""What a search returns."""

from dataclasses import dataclass
from uuid import UUID

from app.errors import Notice
from app.search.options import Strategy
from app.store.chunks import StoredChunk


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
