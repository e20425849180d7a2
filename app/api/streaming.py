"""Server-sent events, and work that stops when its client goes away."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Coroutine
from contextlib import aclosing
from typing import Any, TypeVar

import pydantic_core
from starlette.requests import ClientDisconnect
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from app.errors import MuluError

log = logging.getLogger(__name__)

T = TypeVar("T")

KEEP_ALIVE_SECONDS = 15  # proxies close a silent stream, and a model may think for longer


def sse(data: object, event: str | None = None) -> bytes:
    name = f"event: {event}\n" if event else ""
    return f"{name}data: ".encode() + pydantic_core.to_json(data) + b"\n\n"


def stream_failure(cause: Exception) -> MuluError:
    """The status has been sent, so only the stream can tell the client."""
    if isinstance(cause, MuluError):
        return cause
    log.error("An answer failed unexpectedly", exc_info=cause)
    return MuluError("The answer failed unexpectedly; see the log.")


async def until_disconnect(receive: Receive, work: Coroutine[Any, Any, T]) -> T:
    """Call it once the request's body has been read."""

    async def disconnect() -> None:
        while (await receive())["type"] != "http.disconnect":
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


class EventStream(StreamingResponse):
    """Notices a disconnect at once, even while the model is silent, and closes its source."""

    def __init__(self, frames: AsyncGenerator[bytes]) -> None:
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        super().__init__(frames, media_type="text/event-stream", headers=headers)
        self._frames = frames

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def keep_alive() -> None:
            while True:
                await asyncio.sleep(KEEP_ALIVE_SECONDS)
                await send({"type": "http.response.body", "body": b":\n\n", "more_body": True})

        async def stream() -> None:
            pinging = asyncio.create_task(keep_alive())
            try:
                async with aclosing(self._frames):
                    await self.stream_response(send)
            finally:
                pinging.cancel()

        await until_disconnect(receive, stream())
