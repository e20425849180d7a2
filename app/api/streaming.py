"""Server-sent events, and work that stops when its client goes away."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Coroutine
from typing import Any, TypeVar

import pydantic_core
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.requests import ClientDisconnect, Request

from app.errors import MuluError

log = logging.getLogger(__name__)

T = TypeVar("T")

KEEP_ALIVE_SECONDS = 15  # proxies close a silent stream, and a model may think for longer


def sse(data: object, event: str | None = None) -> ServerSentEvent:
    """Return an event that holds the data as JSON or, if it is text, as it is."""
    text = data if isinstance(data, str) else pydantic_core.to_json(data).decode()
    return ServerSentEvent(text, event=event, sep="\n")


def event_stream(events: AsyncGenerator[ServerSentEvent]) -> EventSourceResponse:
    """Return a response that closes ``events`` as soon as its client goes away."""
    return EventSourceResponse(events, ping=KEEP_ALIVE_SECONDS, ping_message_factory=_KeepAlive)


class _KeepAlive(ServerSentEvent):
    def encode(self) -> bytes:
        return b":\n\n"  # clients have been written against a bare colon; the library adds a space


def stream_failure(cause: Exception) -> MuluError:
    """Return the error to end a stream with, since its status has been sent already."""
    if isinstance(cause, MuluError):
        return cause
    log.error("An answer failed unexpectedly", exc_info=cause)
    return MuluError("The answer failed unexpectedly; see the log.")


async def until_disconnect(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Await the work, and cancel it if the client goes away. The body must have been read.

    sse-starlette does this for a stream, but Starlette has nothing for the time before a reply.
    """

    async def disconnect() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, watching = asyncio.create_task(work), asyncio.create_task(disconnect())
    try:
        await asyncio.wait((working, watching), return_when=asyncio.FIRST_COMPLETED)
    finally:
        watching.cancel()
        working.cancel()
        await asyncio.wait((working, watching))
    if working.cancelled():
        raise ClientDisconnect
    return working.result()
