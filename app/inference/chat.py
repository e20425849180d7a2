"""The process's one client for chat models. Plain, JSON and streamed calls share one path."""

import asyncio
import random
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass
from typing import Any, TypeVar

import openai
from pydantic import BaseModel, ValidationError

from app.config import Settings, reveal
from app.document.tokens import estimate_tokens
from app.errors import InvalidInput, ModelFailed
from app.inference.dialect import Dialect
from app.inference.endpoint import explain, open_client
from app.inference.metering import Call, Meter
from app.inference.prompt import Prompt
from app.inference.replies import ReasoningFilter, Retraction, parse_json_object
from app.telemetry import LLM_TOKENS

Shape = TypeVar("Shape", bound=BaseModel)

MAX_RETRY_WAIT = 20


@dataclass(frozen=True, slots=True)
class _Endpoint:
    id: str
    client: openai.AsyncOpenAI
    dialect: Dialect


@dataclass(slots=True)
class _Reply:
    """What has arrived of one call."""

    text: str = ""
    usage: Any = None
    finish_reason: str | None = None


class _CutShort(Exception):
    """The stream ended before the model had finished."""


class Chat:
    def __init__(self, settings: Settings, record: Callable[[Meter, Call], None]) -> None:
        self._endpoints = {
            name: _Endpoint(
                name,
                open_client(
                    model.base_url,
                    reveal(model.api_key),
                    timeout=settings.llm_timeout,
                    retries=0,  # retries are made here, where they can be counted
                    api_version=model.api_version,
                ),
                Dialect(model),
            )
            for name, model in settings.chat_models().items()
        }
        self._timeout = settings.llm_timeout
        self._retries = settings.llm_retries
        self._record = record
        self._slots = asyncio.Semaphore(settings.llm_concurrency)
        # Indexing leaves a slot free, so that a question never queues behind a whole book.
        self._indexing_slots = asyncio.Semaphore(max(1, settings.llm_concurrency - 1))

    @property
    def model_ids(self) -> list[str]:
        """The default first; empty if no chat model is configured."""
        return list(self._endpoints)

    def resolve(self, model_id: str | None) -> str:
        if model_id is not None and model_id not in self._endpoints:
            raise InvalidInput(
                f"There is no model {model_id!r}. Known models: {', '.join(self._endpoints)}.",
                code="unknown_model",
            )
        return model_id or self.model_ids[0]

    async def text(self, prompt: Prompt, meter: Meter) -> str:
        pieces = [piece async for piece in self.generate(prompt, meter, streamed=False)]
        return "".join(piece for piece in pieces if isinstance(piece, str)).strip()

    async def json(self, prompt: Prompt, meter: Meter, shape: type[Shape]) -> Shape:
        try:
            return shape.model_validate(parse_json_object(await self.text(prompt, meter)))
        except ValidationError:
            message = "The model's JSON lacked the fields asked for."
            raise ModelFailed(message, code="model_reply_unusable") from None

    async def generate(
        self, prompt: Prompt, meter: Meter, *, streamed: bool
    ) -> AsyncGenerator[str | Retraction]:
        """The reply without its reasoning. Closing the generator cancels the call."""
        endpoint = self._endpoints[self.resolve(meter.model_id)]
        failures, delivered = 0, False
        while True:
            meter.start_call()
            request = endpoint.dialect.request(prompt, streamed=streamed)
            try:
                async with aclosing(self._call(endpoint, request, prompt, meter)) as pieces:
                    async for piece in pieces:
                        delivered = True
                        yield piece
                break
            except Exception as error:  # a broken stream raises whatever its transport does
                refused = isinstance(error, openai.APIStatusError) and error.status_code in (
                    400,
                    422,
                )
                if refused and endpoint.dialect.adapt(request, str(error)):
                    continue
                failures += 1
                if delivered or failures > self._retries or not _is_transient(error):
                    raise _failure(error, endpoint) from None
                if meter.limit is None or meter.started < meter.limit:
                    await asyncio.sleep(_retry_wait(error, failures))
        if not delivered:
            message = f"{endpoint.id} sent an empty reply. A reasoning model may need more tokens."
            raise ModelFailed(message, code="model_reply_unusable")

    async def _call(
        self, endpoint: _Endpoint, request: dict[str, Any], prompt: Prompt, meter: Meter
    ) -> AsyncGenerator[str | Retraction]:
        reply, dialect = _Reply(), endpoint.dialect
        reasoning = ReasoningFilter(may_start_inside=dialect.omits_think_opener)
        async with AsyncExitStack() as stack:
            if meter.document_id:
                await stack.enter_async_context(self._indexing_slots)
            await stack.enter_async_context(self._slots)
            stack.callback(self._charge, endpoint, prompt, meter, reply, time.monotonic())
            parts = self._receive(endpoint.client, request, reply)
            async for part in await stack.enter_async_context(aclosing(parts)):
                reply.text += part
                for piece in reasoning.feed(part):
                    yield piece
            dialect.omits_think_opener |= reasoning.saw_lone_closer
            for piece in reasoning.finish():
                yield piece

    async def _receive(
        self, client: openai.AsyncOpenAI, request: dict[str, Any], reply: _Reply
    ) -> AsyncGenerator[str]:
        """Only `content` is read, so reasoning fields are dropped."""
        async with asyncio.timeout(self._timeout):
            response = await client.chat.completions.create(**request)
        if not request["stream"]:
            reply.usage, choice = response.usage, response.choices[0]
            reply.finish_reason = choice.finish_reason or "stop"
            yield choice.message.content or ""
            return
        async with response:
            # Timed by chunk: keep-alive comments would defeat the SDK's read timeout.
            while chunk := await asyncio.wait_for(anext(response, None), self._timeout):
                reply.usage = chunk.usage or reply.usage
                for choice in (chunk.choices or [])[:1]:
                    reply.finish_reason = choice.finish_reason or reply.finish_reason
                    yield (choice.delta and choice.delta.content) or ""
        if reply.finish_reason is None:
            raise _CutShort

    def _charge(
        self, endpoint: _Endpoint, prompt: Prompt, meter: Meter, reply: _Reply, began: float
    ) -> None:
        sent = getattr(reply.usage, "prompt_tokens", None)
        received = getattr(reply.usage, "completion_tokens", None)
        reported = isinstance(sent, int) and isinstance(received, int)
        answered = bool(reply.text or reply.finish_reason)
        if not (isinstance(sent, int) and isinstance(received, int)):
            sent = sum(estimate_tokens(m.content) for m in prompt.messages) if answered else 0
            received = estimate_tokens(reply.text)
        prices = endpoint.dialect.model
        call = Call(
            model=endpoint.id,
            purpose=prompt.purpose,
            prompt_tokens=sent,
            completion_tokens=received,
            estimated=answered and not reported,
            latency_ms=round(1000 * (time.monotonic() - began)),
            cost=(sent * prices.input_price + received * prices.output_price) / 1e6,
            succeeded=reply.finish_reason is not None,
        )
        LLM_TOKENS.labels(endpoint.id, "prompt").inc(sent)
        LLM_TOKENS.labels(endpoint.id, "completion").inc(received)
        meter.calls.append(call)
        meter.truncated = reply.finish_reason == "length"
        self._record(meter, call)

    async def close(self) -> None:
        for endpoint in self._endpoints.values():
            await endpoint.client.close()


def _is_transient(error: Exception) -> bool:
    if isinstance(error, openai.APIStatusError):
        return error.status_code in (408, 409, 429) or error.status_code >= 500
    return not isinstance(error, LookupError | TypeError | AttributeError | ValueError)


def _failure(error: Exception, endpoint: _Endpoint) -> ModelFailed:
    if isinstance(error, _CutShort):
        return ModelFailed(f"The stream from {endpoint.id} was cut short.")
    return explain(error, endpoint.id, endpoint.client)


def _retry_wait(error: Exception, failures: int) -> float:
    if isinstance(error, openai.APIStatusError):
        asked = error.response.headers.get("retry-after", "")
        if asked.replace(".", "", 1).isdecimal():
            return min(float(asked), MAX_RETRY_WAIT)
    return min(0.25 * 2.0**failures, MAX_RETRY_WAIT) * random.uniform(0.5, 1)
