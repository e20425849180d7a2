"""Search requests and results."""

from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import Field, StrictBool, StrictFloat, StrictInt

from app.api.access import Caller
from app.api.schemas.base import Body, CollectionName, QueryText, Reply, Text
from app.api.schemas.contents import ChunkOut
from app.errors import Notice
from app.search.options import Expand, SearchOptions, Strategy
from app.search.results import Hit, Visit
from app.store.chunks import StoredChunk
from app.store.scope import Condition, Operator, Scope

MAX_SCOPE = 1000

Ids = Annotated[list[UUID], Field(max_length=MAX_SCOPE)]
Bound = StrictInt | StrictFloat | Text
Value = StrictBool | Bound | None
Bounds = Annotated[dict[Literal["gte", "lte", "gt", "lt"], Bound], Field(min_length=1)]
Values = Annotated[list[Value], Field(max_length=MAX_SCOPE)]
Filter = Annotated[dict[Text, Value | Values | Bounds], Field(max_length=50)]


class SearchFields(Body):
    document_ids: Ids | None = None
    """Absent: all documents. Empty: none."""
    node_ids: Ids | None = None
    """Only these sections, with their subsections."""
    collection: CollectionName | None = None
    filter: Filter | None = None
    """By metadata key: a value, a list of allowed values, or {"gte": ..., "lte": ...}."""
    top_k: Annotated[int, Field(ge=1, le=100)] = 5
    min_score: Annotated[float, Field(ge=0, le=1)] = 0
    rerank: bool = False
    include_summaries: bool = False
    expand: Expand = Expand.NONE
    max_llm_calls: Annotated[int, Field(ge=0, le=1000)] | None = None
    """A hard limit, retries included. Without it, a tree search makes at most 10 calls."""
    use_bm25: bool = True
    strategy: Strategy = Strategy.HYBRID
    model_id: Annotated[Text, Field(max_length=200)] | None = None

    def scope(self, caller: Caller) -> Scope:
        return Scope(
            collections=caller.within(self.collection),
            document_ids=None if self.document_ids is None else tuple(self.document_ids),
            node_ids=None if self.node_ids is None else tuple(self.node_ids),
            conditions=tuple(
                c for key, test in (self.filter or {}).items() for c in _conditions(key, test)
            ),
        )

    def options(self) -> SearchOptions:
        return SearchOptions(
            top_k=self.top_k,
            min_score=self.min_score,
            strategy=self.strategy,
            use_bm25=self.use_bm25,
            rerank=self.rerank,
            include_summaries=self.include_summaries,
            expand=self.expand,
        )


def _conditions(key: str, test: Value | list[Value] | Bounds) -> list[Condition]:
    if isinstance(test, dict):
        return [Condition(key, Operator(name), (bound,)) for name, bound in test.items()]
    return [Condition(key, Operator.ONE_OF, tuple(test) if isinstance(test, list) else (test,))]


class SearchIn(SearchFields):
    query: QueryText


class HitOut(ChunkOut):
    score: float
    """Calibrated relevance from 0 to 1. Above 0.5, the hit probably answers the query."""
    fused_score: float
    """Orders the results."""
    vector_score: float | None
    keyword_score: float | None
    node_score: float
    node_boost: float
    rerank_score: float | None
    section_summary: str | None
    document_summary: str | None
    copies: list[UUID]
    """Other documents that hold the same passage."""

    @classmethod
    def of(cls, hit: Hit) -> "HitOut":
        own = cls.model_fields.keys() - ChunkOut.model_fields.keys()
        return cls(**chunk_fields(hit.chunk), **{name: getattr(hit, name) for name in own})


def chunk_fields(chunk: StoredChunk) -> dict[str, Any]:
    return {name: getattr(chunk, name) for name in ChunkOut.model_fields}


class SearchOut(Reply):
    query: str
    strategy: Strategy
    total_llm_calls: int
    notices: list[Notice]
    results: list[HitOut]
    routed: list[Visit]
    """The sections whose chunks were brought in."""
    path: list[Visit]
    """The sections that a tree search judged, in order."""
