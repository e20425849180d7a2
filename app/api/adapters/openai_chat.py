"""OpenAI's chat API. Each collection is a model."""

import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from http import HTTPStatus
from typing import Annotated, Any, Literal
from uuid import uuid4

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from sse_starlette import ServerSentEvent

from app.api.adapters.foreign import ForeignBody
from app.api.adapters.openai_footer import footer, without_footer
from app.api.adapters.openai_stream import append_only, without_withdrawn
from app.api.dependencies import CallerDep, RuntimeDep, SiteUrl
from app.api.problems import error_responses
from app.api.streaming import event_stream, sse, stream_failure, until_disconnect
from app.errors import InvalidInput
from app.service import answers, documents
from app.service.answers import Role, UnstoredQuestion
from mulu.types import (
    AnswerEvent,
    Citation,
    CitationsEvent,
    Collection,
    DoneEvent,
    Notice,
    Reply,
    TextEvent,
    Usage,
    UsageEvent,
)
from mulu.types.base import MAX_QUERY, Text

HOUSEKEEPING = "### Task:"  # how Open WebUI asks for a chat's title, tags and follow-ups

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
}
_CODES = {
    "collection_not_found": "model_not_found",
    "missing_key": "invalid_api_key",
    "invalid_key": "invalid_api_key",
    "rate_limited": "rate_limit_exceeded",
}


class OpenAIError(BaseModel):
    error: dict[Literal["message", "type", "param", "code"], str | None]


def _error(status: int, code: str, detail: str) -> dict[str, Any]:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    kind = "rate_limit_error" if status == HTTPStatus.TOO_MANY_REQUESTS else kind
    return {
        "error": {"message": detail, "type": kind, "param": None, "code": _CODES.get(code, code)}
    }


def error_shape(status: int, code: str, detail: str) -> JSONResponse:
    status = HTTPStatus.BAD_REQUEST if status == InvalidInput.status else status
    return JSONResponse(_error(status, code, detail), status)


router = APIRouter(prefix="/v1", tags=["openai"], responses=error_responses(OpenAIError))


class Part(ForeignBody):
    text: Text = ""
    """Pictures, sound and files have none, and are passed over."""


class ChatMessage(ForeignBody):
    role: str
    content: Text | list[Part] = ""

    @property
    def text(self) -> str:
        parts = [self.content] if isinstance(self.content, str) else [p.text for p in self.content]
        return "\n".join(filter(None, parts)).strip()


class StreamOptions(ForeignBody):
    include_usage: bool = False


class ChatIn(ForeignBody):
    model: Annotated[Text, Field(max_length=200)]
    """A collection."""
    messages: Annotated[list[ChatMessage], Field(min_length=1)]
    stream: bool = False
    stream_options: StreamOptions = StreamOptions()


class ModelOut(Reply):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "mulu"


class ModelList(Reply):
    object: Literal["list"] = "list"
    data: list[ModelOut]


@router.get("/models")
async def list_models(runtime: RuntimeDep, caller: CallerDep) -> ModelList:
    """The collections that hold documents."""
    found = await documents.list_collections(runtime, caller)
    return ModelList(data=[_model(collection) for collection in found.items])


@router.get("/models/{model:path}")
async def get_model(model: Text, runtime: RuntimeDep, caller: CallerDep) -> ModelOut:
    """One collection."""
    return _model(await documents.get_collection(runtime, caller, model))


def _model(collection: Collection) -> ModelOut:
    return ModelOut(id=collection.name, created=int(collection.created_at.timestamp()))


@router.post(
    "/chat/completions",
    response_model=None,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def complete_chat(
    body: ChatIn, request: Request, runtime: RuntimeDep, caller: CallerDep, site_url: SiteUrl
) -> Response:
    """Answer the last user message from a collection. Fields that Mulu cannot use are ignored."""
    question = _question(body)
    head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": body.model}
    if body.stream:
        events = await until_disconnect(request, answers.stream_answer(runtime, caller, question))
        return event_stream(_chunks(site_url, head, events, body.stream_options))
    answer = await until_disconnect(request, answers.ask(runtime, caller, question))
    ending, annotations = footer(site_url, answer, answer.citations, len(answer.answer))
    message = {"role": "assistant", "content": answer.answer + ending, "annotations": annotations}
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer.notices)}
    return JSONResponse(
        {**head, "object": "chat.completion", "choices": [choice], "usage": _tokens(answer.usage)}
    )


def _question(body: ChatIn) -> UnstoredQuestion:
    asked = [n for n, message in enumerate(body.messages) if message.role == "user"]
    if not (asked and (text := body.messages[asked[-1]].text)):
        raise InvalidInput("The last user message needs some text.")
    searches = not text.startswith(HOUSEKEEPING)
    if searches and len(text) > MAX_QUERY:
        raise InvalidInput(
            f"A question has at most {MAX_QUERY} characters. Upload a long text as a document."
        )
    history = [
        (_ROLES[message.role], without_withdrawn(without_footer(message.text)))
        for message in body.messages[: asked[-1]]
        if message.role in _ROLES and message.text
    ]
    return UnstoredQuestion(text, history, body.model, document_ids=None if searches else ())


async def _chunks(
    site_url: str, head: dict[str, Any], events: AsyncGenerator[AnswerEvent], options: StreamOptions
) -> AsyncGenerator[ServerSentEvent]:
    head = {**head, "object": "chat.completion.chunk"}

    def chunk(finish_reason: str | None = None, **delta: object) -> ServerSentEvent:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return sse({**head, "choices": [choice]})

    sent, citations, tokens = 0, list[Citation](), dict[str, int]()
    async with aclosing(append_only(events)) as settled:
        try:
            await anext(settled)  # the sources, which this protocol has no place for
            yield chunk(role="assistant", content="")
            async for event in settled:
                match event:
                    case TextEvent():
                        sent += len(event.text)
                        yield chunk(content=event.text)
                    case CitationsEvent():
                        citations = event.citations
                    case UsageEvent():
                        tokens = _tokens(event.usage)
                    case DoneEvent():
                        ending, annotations = footer(site_url, event, citations, sent)
                        if ending:
                            yield chunk(content=ending, annotations=annotations)
                        yield chunk(_finish_reason(event.notices))
            if options.include_usage:
                yield sse({**head, "choices": [], "usage": tokens})
        except Exception as cause:
            error = stream_failure(cause)
            yield sse(_error(error.status, error.code, str(error)))
        yield sse("[DONE]")


def _finish_reason(notices: Sequence[Notice]) -> str:
    return "length" if any(notice.code == "answer_cut_short" for notice in notices) else "stop"


def _tokens(usage: Usage) -> dict[str, int]:
    return usage.model_dump(include={"prompt_tokens", "completion_tokens", "total_tokens"})
