"""Make one chat call, and read its reply as chunks, whether it was streamed or not."""

import json
import re
from collections.abc import AsyncGenerator
from typing import Any

import openai

from app.inference.wire import Chunk, Completion, Unreadable, parse, validate

_WHOLE_TYPES = re.compile(r"application/json|html")
_EVENTS = re.compile(r"\s*(?:data|event|id)?:")


async def chunks_of(client: openai.AsyncOpenAI, request: dict[str, Any]) -> AsyncGenerator[Chunk]:
    """Yield a reply's chunks. The first is empty, and says that the endpoint has responded.

    The reply decides how it is read, since some gateways never stream, and others always do.
    """
    response = (await client.chat.completions.with_raw_response.create(**request)).http_response
    async with openai.AsyncStream(cast_to=object, response=response, client=client) as events:
        yield Chunk()
        if not request["stream"] or _WHOLE_TYPES.search(response.headers.get("content-type", "")):
            await response.aread()
            if not _EVENTS.match(response.text):
                yield parse(Completion, response.text).as_chunk()
                return
        try:
            async for event in events:
                yield validate(Chunk, event)
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            raise Unreadable("an event of its stream is not JSON") from None
