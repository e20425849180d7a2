"""All the waiting that the client does, once by blocking and once on an event loop.

Operations are coroutines that await nothing but a `Transport`. Over the blocking one they never
suspend, so `run_blocking` runs them in the caller's thread, with or without a loop running there.
"""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import IO, Any, Protocol, TypeVar

import httpx
from httpx_sse import EventSource, ServerSentEvent

from mulu.address import Address

T = TypeVar("T")

Job = Callable[[], Coroutine[Any, Any, None]]
RunningJob = Future[None] | asyncio.Task[None]

_TIMEOUT = httpx.Timeout(None, connect=10)  # the server has time limits of its own
_BLOCK = 1 << 20


class Transport(Protocol):
    async def connect(self, address: Future[Address]) -> httpx.Client | httpx.AsyncClient:
        """Return the HTTP client, once the server's address is known."""

    def send(self, request: httpx.Request) -> AbstractAsyncContextManager[httpx.Response]:
        """Send a request, and hold its response open, unread."""

    async def read(self, response: httpx.Response) -> bytes: ...

    def blocks(self, response: httpx.Response) -> AsyncIterator[bytes]: ...

    def events(self, response: httpx.Response) -> AsyncIterator[ServerSentEvent]: ...

    def body(self, file: IO[bytes]) -> IO[bytes] | AsyncIterator[bytes]:
        """Return a file as the content of a request."""

    async def sleep(self, seconds: float) -> None: ...

    async def offload(self, call: Callable[[], T]) -> T:
        """Make a blocking call without holding up an event loop."""

    def running(self, jobs: Sequence[Job]) -> AbstractAsyncContextManager[Sequence[RunningJob]]:
        """Run jobs side by side. None of them outlives the block."""

    async def close(self) -> None: ...


def run_blocking(operation: Awaitable[T]) -> T:
    """Run an operation over a `BlockingTransport`, and return its result."""
    try:
        operation.__await__().send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    raise RuntimeError("An operation awaited something other than its transport.")


class BlockingTransport:
    _http: httpx.Client | None = None

    async def connect(self, address: Future[Address]) -> httpx.Client:
        if self._http is None:
            self._http = httpx.Client(**_options(address.result(), httpx.HTTPTransport))
        return self._http

    @asynccontextmanager
    async def send(self, request: httpx.Request) -> AsyncIterator[httpx.Response]:
        assert self._http
        response = self._http.send(request, stream=True)
        try:
            yield response
        finally:
            response.close()

    async def read(self, response: httpx.Response) -> bytes:
        return response.read()

    async def blocks(self, response: httpx.Response) -> AsyncGenerator[bytes]:
        for block in response.iter_bytes():
            yield block

    async def events(self, response: httpx.Response) -> AsyncGenerator[ServerSentEvent]:
        for event in EventSource(response).iter_sse():
            yield event

    def body(self, file: IO[bytes]) -> IO[bytes]:
        return file

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def offload(self, call: Callable[[], T]) -> T:
        return call()

    @asynccontextmanager
    async def running(self, jobs: Sequence[Job]) -> AsyncIterator[Sequence[RunningJob]]:
        with ThreadPoolExecutor(len(jobs) or 1) as pool:
            yield [pool.submit(run_blocking, job()) for job in jobs]

    async def close(self) -> None:
        if self._http:
            self._http.close()


class AsyncTransport:
    _http: httpx.AsyncClient | None = None

    async def connect(self, address: Future[Address]) -> httpx.AsyncClient:
        found = address.result() if address.done() else await asyncio.wrap_future(address)
        if self._http is None:
            self._http = httpx.AsyncClient(**_options(found, httpx.AsyncHTTPTransport))
        return self._http

    @asynccontextmanager
    async def send(self, request: httpx.Request) -> AsyncIterator[httpx.Response]:
        assert self._http
        response = await self._http.send(request, stream=True)
        try:
            yield response
        finally:
            await response.aclose()

    async def read(self, response: httpx.Response) -> bytes:
        return await response.aread()

    def blocks(self, response: httpx.Response) -> AsyncIterator[bytes]:
        return response.aiter_bytes()

    def events(self, response: httpx.Response) -> AsyncIterator[ServerSentEvent]:
        return EventSource(response).aiter_sse()

    async def body(self, file: IO[bytes]) -> AsyncGenerator[bytes]:
        while block := await self.offload(partial(file.read, _BLOCK)):
            yield block

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def offload(self, call: Callable[[], T]) -> T:
        return await asyncio.to_thread(call)

    @asynccontextmanager
    async def running(self, jobs: Sequence[Job]) -> AsyncIterator[Sequence[RunningJob]]:
        tasks = [asyncio.create_task(job()) for job in jobs]
        try:
            yield tasks
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()


def _options(
    address: Address, direct: type[httpx.HTTPTransport | httpx.AsyncHTTPTransport]
) -> dict[str, Any]:
    key = address.api_key
    return {
        "base_url": address.url,
        "headers": {"Authorization": f"Bearer {key}".encode()} if key else {},
        "timeout": _TIMEOUT,
        # With a transport given, httpx ignores proxy variables, which are not for this machine.
        "transport": direct(uds=address.socket) if address.is_loopback else None,
    }
