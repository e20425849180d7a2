"""Search and ask, and name what they look in."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from fastapi import APIRouter, Request, Response
from sse_starlette import ServerSentEvent

from app.api.dependencies import CallerDep, RuntimeDep
from app.api.streaming import event_stream, sse, stream_failure, until_disconnect
from app.service import answers, labels
from app.service import search as searching
from mulu.types import (
    Answer,
    AnswerEvent,
    AskRequest,
    ErrorEvent,
    Labels,
    LabelsRequest,
    SearchRequest,
    SearchResult,
)

router = APIRouter(tags=["search"])


@router.post("/search")
async def search(
    body: SearchRequest, request: Request, runtime: RuntimeDep, caller: CallerDep
) -> SearchResult:
    """Find the passages that best match a query."""
    return await until_disconnect(request, searching.search(runtime, caller, body))


@router.post(
    "/chat/ask", response_model=Answer, responses={200: {"content": {"text/event-stream": {}}}}
)
async def ask(
    body: AskRequest, request: Request, runtime: RuntimeDep, caller: CallerDep
) -> Answer | Response:
    """Answer a question, with citations.

    With `stream`, the events are `sources`, `text` (many), `citations`, `usage` and `done`. `reset`
    withdraws the text so far, and `error` ends a stream that failed.
    """
    if not body.stream:
        return await until_disconnect(request, answers.ask(runtime, caller, body))
    events = await until_disconnect(request, answers.stream_answer(runtime, caller, body))
    return event_stream(_named(events))


@router.post("/labels")
async def get_labels(body: LabelsRequest, runtime: RuntimeDep, caller: CallerDep) -> Labels:
    """Look up the documents, sections and tables that a scope names. Those gone are left out."""
    return await labels.get_labels(runtime, caller, body)


async def _named(events: AsyncGenerator[AnswerEvent]) -> AsyncGenerator[ServerSentEvent]:
    async with aclosing(events):
        try:
            async for event in events:
                yield sse(event, event.event)
        except Exception as cause:
            error = stream_failure(cause)
            last = ErrorEvent(status=error.status, code=error.code, detail=str(error))
            yield sse(last, last.event)
