"""OpenAI's chat API. Each collection is a model."""

import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from http import HTTPStatus
from typing import Annotated, Any, Literal
from uuid import uuid4

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from app.answer import reply
from app.answer.reply import Answer, Event, Question, Reset
from app.api.access import Caller
from app.api.adapters.openai_footer import footer, without_footer
from app.api.adapters.sources import collection_scope
from app.api.dependencies import Mulu, Who
from app.api.problems import error_responses
from app.api.schemas.base import MAX_QUERY, ForeignBody, Reply, Text
from app.api.streaming import EventStream, sse, stream_failure, until_disconnect
from app.errors import InvalidInput
from app.inference.prompt import Message
from app.runtime import Runtime
from app.store.collections import list_collections

HOUSEKEEPING = "### Task:"  # how Open WebUI asks for a chat's title, tags and follow-ups

_ROLES: dict[str, Literal["system", "user", "assistant"]] = {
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
async def list_models(mulu: Mulu, who: Who) -> ModelList:
    """The collections that hold documents."""
    found = await mulu.database.run(lambda connection: list_collections(connection, who.access))
    return ModelList(
        data=[ModelOut(id=each.name, created=int(each.created_at.timestamp())) for each in found]
    )


@router.get("/models/{model:path}")
async def get_model(model: Text, mulu: Mulu, who: Who) -> ModelOut:
    """One collection."""
    await collection_scope(mulu, who, model)
    listed = (await list_models(mulu, who)).data
    return next((each for each in listed if each.id == model), ModelOut(id=model))


@router.post(
    "/chat/completions",
    response_model=None,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def complete_chat(
    body: ChatIn, request: Request, mulu: Mulu, who: Who
) -> JSONResponse | EventStream:
    """Answer the last user message from a collection. Fields that Mulu cannot use are ignored."""
    question = await _question(mulu, who, body)
    head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": body.model}
    if body.stream:
        events = mulu.answerer.events(question)
        # Awaited here, so that a failed search gets its own status rather than a stream.
        await until_disconnect(request.receive, events.asend(None))
        return EventStream(_frames(request, head, events, body.stream_options))
    _, answer = await until_disconnect(request.receive, mulu.answerer.answer(question))
    ending, annotations = footer(request, answer, len(answer.text))
    message = {"role": "assistant", "content": answer.text + ending, "annotations": annotations}
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer)}
    return JSONResponse(
        {**head, "object": "chat.completion", "choices": [choice], "usage": _usage(answer)}
    )


async def _question(mulu: Runtime, caller: Caller, body: ChatIn) -> Question:
    scope = await collection_scope(mulu, caller, body.model)
    asked = [n for n, message in enumerate(body.messages) if message.role == "user"]
    if not (asked and (text := body.messages[asked[-1]].text)):
        raise InvalidInput("The last user message needs some text.")
    searches = not text.startswith(HOUSEKEEPING)
    if searches and len(text) > MAX_QUERY:
        raise InvalidInput(
            f"A question has at most {MAX_QUERY} characters. Upload a long text as a document."
        )
    history = _history(body.messages[: asked[-1]])
    return Question(text, scope if searches else None, key_id=caller.key_id, history=history)


def _history(messages: Sequence[ChatMessage]) -> list[Message]:
    return [
        Message(_ROLES[message.role], without_footer(message.text))
        for message in messages
        if message.role in _ROLES and message.text
    ]


async def _frames(
    request: Request, head: dict[str, Any], events: AsyncGenerator[Event], options: StreamOptions
) -> AsyncGenerator[bytes]:
    head = {**head, "object": "chat.completion.chunk"}

    def chunk(finish_reason: str | None = None, **delta: object) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return sse({**head, "choices": [choice]})

    sent = 0
    async with aclosing(events):
        yield chunk(role="assistant", content="")
        try:
            async for event in events:
                if isinstance(event, reply.Text | Reset):
                    # This protocol cannot take text back, so a rule sets the answer apart from it.
                    text = "\n\n---\n\n" if isinstance(event, Reset) else event.text
                    sent += len(text)
                    yield chunk(content=text)
                elif isinstance(event, Answer):
                    ending, annotations = footer(request, event, sent)
                    if ending:
                        yield chunk(content=ending, annotations=annotations)
                    yield chunk(_finish_reason(event))
                    if options.include_usage:
                        yield sse({**head, "choices": [], "usage": _usage(event)})
        except Exception as cause:
            error = stream_failure(cause)
            yield sse(_error(error.status, error.code, str(error)))
        yield b"data: [DONE]\n\n"


def _finish_reason(answer: Answer) -> str:
    return "length" if any(n.code == "answer_cut_short" for n in answer.notices) else "stop"


def _usage(answer: Answer) -> dict[str, int]:
    names = ("prompt_tokens", "completion_tokens", "total_tokens")
    return {name: getattr(answer.usage, name) for name in names}
