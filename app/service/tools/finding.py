"""Tools that search and answer."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from app.service import answers
from app.service import search as searching
from app.service.answers import UnstoredQuestion
from app.service.passages import passage, section_url
from app.service.scopes import require_collection
from app.service.tools.calls import Collection, Collections, Cursor, ToolCall, chosen, fitting
from mulu.types import AnswerMode, Chunk, Citation, Filter, Hit, Reply, SearchRequest
from mulu.types.base import QueryText
from mulu.types.scope import Ids
from mulu.types.search import MAX_HITS

Documents = Annotated[Ids | None, Field(description="Only these documents.")]
Sections = Annotated[Ids | None, Field(description="Only these sections and their subsections.")]
Metadata = Annotated[
    Filter | None,
    Field(
        description='By metadata key: a value, a list, {"gte": …, "lte": …}, {"not": …} or '
        '{"exists": true}. {"or": [filter, …]} and {"not": filter} combine filters.'
    ),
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
    call: ToolCall,
    query: QueryText,
    collection: Collection = None,
    collections: Collections = None,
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
    named = chosen(collection, collections)
    await require_collection(call.runtime, call.caller, named)
    request = SearchRequest(
        query=query,
        collections=named,
        document_ids=document_ids or None,
        node_ids=node_ids or None,
        filter=filter,
        top_k=min(cursor + top_k + 1, MAX_HITS),  # one more tells whether there is a next page
        rerank=rerank,
    )
    found = await searching.search(call.runtime, call.caller, request)
    results = fitting(_passage(call, hit) for hit in found.results[cursor : cursor + top_k])
    stop = cursor + len(results)
    return Passages(
        results=results,
        notices=[notice.message for notice in found.notices],
        next_cursor=stop if stop < len(found.results) else None,
    )


class Quote(Located):
    index: int
    """The n of the marker [n]."""
    quote: str


class CitedAnswer(Reply):
    answer: str
    mode: AnswerMode
    citations: list[Quote]
    notices: list[str]


async def ask(
    call: ToolCall,
    question: QueryText,
    collection: Collection = None,
    collections: Collections = None,
    document_ids: Documents = None,
    node_ids: Sections = None,
) -> CitedAnswer:
    """Answer a question from the documents. Each [n] has a citation with an exact quote."""
    request = UnstoredQuestion(
        question,
        collection=chosen(collection, collections),
        document_ids=document_ids or None,
        node_ids=node_ids or None,
    )
    answer = await answers.ask(call.runtime, call.caller, request)
    return CitedAnswer(
        answer=answer.answer,
        mode=answer.mode,
        citations=[_quote(call, citation) for citation in answer.citations],
        notices=[notice.message for notice in answer.notices],
    )


def _passage(call: ToolCall, hit: Hit) -> Passage:
    place = _located(call, hit, hit.page_start, hit.page_end)
    return Passage(**dict(place), score=round(hit.score, 3), text=passage(hit))


def _quote(call: ToolCall, citation: Citation) -> Quote:
    place = _located(call, citation, citation.quote_page_start, citation.quote_page_end)
    return Quote(**dict(place), index=citation.index, quote=citation.quote)


def _located(call: ToolCall, chunk: Chunk, page_start: int | None, page_end: int | None) -> Located:
    return Located(
        document_id=chunk.document_id,
        filename=chunk.filename,
        node_id=chunk.node_id,
        node_path=chunk.node_path,
        page_start=page_start,
        page_end=page_end,
        url=section_url(call.site_url, chunk.document_id, chunk.node_id),
    )
