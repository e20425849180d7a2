"""Search and ask."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from fastapi import APIRouter, Request

from app.answer.reply import Answer, Event, Reset, Sources, Text
from app.api import asking
from app.api.dependencies import Mulu, Who
from app.api.schemas.answers import AnswerFields, AskIn, AskOut, SourceFields
from app.api.schemas.search import SearchIn, SearchOut
from app.api.streaming import EventStream, sse, stream_failure, until_disconnect

router = APIRouter(tags=["search"])


@router.post("/search")
async def search(body: SearchIn, request: Request, mulu: Mulu, who: Who) -> SearchOut:
    """Find the passages that best match a query."""
    return await until_disconnect(request.receive, asking.search(mulu, who, body))


@router.post(
    "/chat/ask", response_model=AskOut, responses={200: {"content": {"text/event-stream": {}}}}
)
async def ask(body: AskIn, request: Request, mulu: Mulu, who: Who) -> AskOut | EventStream:
    """Answer a question, with citations.

    With `stream`, the events are `sources`, `text` (many), `citations`, `usage` and `done`. `reset`
    withdraws the text so far, and `error` ends a stream that failed.
    """
    question = await asking.question_of(mulu, who, body)
    if not body.stream:
        return AskOut.of(*await until_disconnect(request.receive, mulu.answerer.answer(question)))
    events = mulu.answerer.events(question)
    # Awaited here, so that a bad request gets its own status rather than a stream.
    first = await until_disconnect(request.receive, events.asend(None))
    assert isinstance(first, Sources)
    return EventStream(_frames(first, events))


async def _frames(sources: Sources, events: AsyncGenerator[Event]) -> AsyncGenerator[bytes]:
    async with aclosing(events):
        yield sse(SourceFields.of_sources(sources), "sources")
        try:
            async for event in events:
                match event:
                    case Text():
                        yield sse({"text": event.text}, "text")
                    case Reset():
                        yield sse({}, "reset")
                    case Answer():
                        fields = dict(AnswerFields.of_answer(event))
                        checked = {name: fields.pop(name) for name in ("citations", "unsupported")}
                        yield sse(checked, "citations")
                        yield sse({"usage": fields.pop("usage")}, "usage")
                        yield sse({**fields, "conversation_id": sources.conversation_id}, "done")
        except Exception as cause:
            error = stream_failure(cause)
            yield sse({"status": error.status, "code": error.code, "detail": str(error)}, "error")
