"""Tools that search and answer."""

from dataclasses import replace
from typing import Annotated, Any
from uuid import UUID

from fastapi import Request
from mcp.server.mcpserver import Context
from pydantic import Field

from app.answer.reply import Mode, Question
from app.api import asking
from app.api.access import Caller
from app.api.adapters.mcp.calls import Cursor, call_of, fitting
from app.api.adapters.sources import collection_scope, passage, section_url
from app.api.schemas.base import QueryText, Reply, Text
from app.api.schemas.search import Filter, Ids, SearchFields
from app.inference.metering import Meter
from app.runtime import Runtime
from app.search.options import SearchOptions
from app.store.chunks import StoredChunk
from app.store.scope import Scope

MAX_HITS = 100

Collection = Annotated[Text | None, Field(max_length=200)]
Documents = Annotated[Ids | None, Field(description="Only these documents.")]
Sections = Annotated[Ids | None, Field(description="Only these sections and their subsections.")]
Metadata = Annotated[
    Filter | None, Field(description='By metadata key: a value, a list, or {"gte": …, "lte": …}.')
]


class Located(Reply):
    document_id: UUID
    filename: str
    node_id: UUID
    node_path: str
    page_start: int | None
    page_end: int | None
    url: str


class Passage(Located):
    score: float
    """From 0 to 1. Above 0.5, it probably answers the query."""
    text: str


class Passages(Reply):
    results: list[Passage]
    notices: list[str]
    next_cursor: int | None


async def search(
    context: Context,
    query: QueryText,
    collection: Collection = None,
    document_ids: Documents = None,
    node_ids: Sections = None,
    filter: Metadata = None,
    top_k: Annotated[int, Field(ge=1, le=MAX_HITS)] = 5,
    rerank: Annotated[bool, Field(description="A better order, and slower.")] = False,
    cursor: Cursor = 0,
) -> Passages:
    """Find the passages that best match a question or keywords, in Chinese or English.

    A passage with a score above 0.5 probably answers it.
    """
    mulu, caller, request = call_of(context)
    fields = SearchFields(document_ids=document_ids or None, node_ids=node_ids or None)
    scope = await _scope(mulu, caller, collection, fields.model_copy(update={"filter": filter}))
    # One more than is shown tells whether there is a next page.
    options = SearchOptions(top_k=min(cursor + top_k + 1, MAX_HITS), rerank=rerank)
    meter = Meter(deadline=mulu.chat.deadline(), key_id=caller.key_id)
    found = await mulu.searcher.search(query, scope, options, meter)
    results = fitting(
        Passage(**_place(request, hit.chunk), score=round(hit.score, 3), text=passage(hit.chunk))
        for hit in found.hits[cursor : cursor + top_k]
    )
    stop = cursor + len(results)
    return Passages(
        results=results,
        notices=[notice.message for notice in found.notices],
        next_cursor=stop if stop < len(found.hits) else None,
    )


class Quote(Located):
    index: int
    """The n of the marker [n]."""
    quote: str


class CitedAnswer(Reply):
    answer: str
    mode: Mode
    citations: list[Quote]
    notices: list[str]


async def ask(
    context: Context,
    question: QueryText,
    collection: Collection = None,
    document_ids: Documents = None,
    node_ids: Sections = None,
) -> CitedAnswer:
    """Answer a question from the documents. Each [n] has a citation with an exact quote."""
    mulu, caller, request = call_of(context)
    fields = SearchFields(document_ids=document_ids or None, node_ids=node_ids or None)
    scope = await _scope(mulu, caller, collection, fields)
    asked = Question(question, scope, key_id=caller.key_id, history=())
    _, answer = await mulu.answerer.answer(asked)
    citations = [
        Quote(
            **_place(request, c.chunk)
            | {"page_start": c.quote_page_start, "page_end": c.quote_page_end},
            index=c.index,
            quote=c.quote,
        )
        for c in answer.citations
    ]
    notices = [notice.message for notice in answer.notices]
    return CitedAnswer(answer=answer.text, mode=answer.mode, citations=citations, notices=notices)


async def _scope(
    mulu: Runtime, caller: Caller, collection: str | None, fields: SearchFields
) -> Scope:
    scope = await asking.checked_scope(mulu, caller, fields)
    within = await collection_scope(mulu, caller, collection) if collection else scope
    return replace(scope, collections=within.collections)


def _place(request: Request, chunk: StoredChunk) -> dict[str, Any]:
    own = {name: getattr(chunk, name) for name in Located.model_fields if name != "url"}
    return own | {"url": section_url(request, chunk.document_id, chunk.node_id)}


TOOLS = (search, ask)
