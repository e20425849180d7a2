"""What a search returns."""

from dataclasses import dataclass, field
from uuid import UUID

from app.errors import Notice
from app.search.matches import Highlighter
from app.search.options import Strategy
from app.store.chunks import StoredChunk
from mulu.types.search import ExactMatch, Match


@dataclass(frozen=True, slots=True)
class Hit:
    chunk: StoredChunk
    score: float  # calibrated relevance, from 0 to 1
    fused_score: float  # orders the hits, and says nothing absolute
    vector_score: float | None
    keyword_score: float | None
    node_score: float
    node_boost: float
    exact: bool = False  # it is the title, clause or section asked for, or holds the quoted phrase
    exact_bonus: float = 0
    exact_matches: tuple[ExactMatch, ...] = ()  # what the bonus is for
    max_score: float = 1  # lower where what the query asks for does not exist
    rerank_score: float | None = None
    section_summary: str | None = None
    document_summary: str | None = None
    copies: tuple[UUID, ...] = ()  # other documents that hold the same passage
    cited_as: str | None = None  # the words by which another source led to it
    highlighter: Highlighter | None = field(default=None, compare=False)

    @property
    def matches(self) -> list[Match]:
        """Where the query's words are in the chunk, as it is now: it may have been widened."""
        if self.highlighter is None:
            return []
        ranges = self.highlighter.matches(self.chunk.content, self.chunk.char_start)
        return [Match(char_start=start, char_end=end) for start, end in ranges]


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


def asked_for(chunk: StoredChunk) -> Hit:
    """Return a hit for a passage that was fetched by its place, and not ranked."""
    return Hit(
        chunk,
        score=1,
        fused_score=1,
        vector_score=None,
        keyword_score=None,
        node_score=1,
        node_boost=0,
    )
