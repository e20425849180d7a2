"""Make one chat call, and read its reply as chunks, whether it was streamed or not."""

import json
import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Any

import openai

from app.inference.wire import Chunk, Completion, Unreadable, parse, validate

_WHOLE_TYPES = re.compile(r"application/json|html")
_EVENTS = re.compile(rb"\s*(?:data|event|id|retry)?:")
_OPENING = len("retry:")  # bytes that tell events from a whole reply


async def chunks_of(client: openai.AsyncOpenAI, request: dict[str, Any]) -> AsyncGenerator[Chunk]:
    """Yield a reply's chunks. The first is empty, and says that the endpoint has responded.

    The reply decides how it is read, since some gateways never stream, others always do, and
    some label their events as JSON or HTML.
    """
    response = (await client.chat.completions.with_raw_response.create(**request)).http_response
    async with aclosing(response):
        yield Chunk()
        if not request["stream"] or _WHOLE_TYPES.search(response.headers.get("content-type", "")):
            rest = response.aiter_bytes()
            opening = await _opening(rest)
            response = type(response)(
                response.status_code,
                content=_joined(opening, rest),
                request=response.request,
                default_encoding=response.encoding or "utf-8",
            )
            if not _EVENTS.match(opening):
                await response.aread()
                yield parse(Completion, response.text).as_chunk()
                return
        async with openai.AsyncStream(cast_to=object, response=response, client=client) as events:
            try:
                async for event in events:
                    yield validate(Chunk, event)
            except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
                raise Unreadable("an event of its stream is not JSON") from None


async def _opening(body: AsyncIterator[bytes]) -> bytes:
    opening = b""
    while len(opening.lstrip()) < _OPENING and (piece := await anext(body, None)):
        opening += piece
    return opening


async def _joined(opening: bytes, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield opening
    async for piece in rest:
        yield piece
