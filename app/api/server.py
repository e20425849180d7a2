"""Serve the application on a socket."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI

from app.api.gate import is_loopback
from app.config import Settings
from app.errors import SetupError

DRAIN_SECONDS = 10


def listen(settings: Settings, host: str, port: int) -> socket.socket:
    """Return a bound socket. Call it before anything slow, so that a mistake shows at once."""
    if not (is_loopback(host) or settings.api_key or settings.allow_no_key):
        raise SetupError(
            f"Serving on {host} would open the library to the network. Set MULU_API_KEY or, behind "
            "something else that guards it, MULU_ALLOW_NO_KEY=true."
        )
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM
        )[0]
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        raise SetupError(
            f"Mulu cannot listen on {host}:{port}: {error.strerror}. Choose another with --port."
        ) from error
    return listener


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the caller, who has a worker and a database to stop as well."""
        yield


@asynccontextmanager
async def serving(application: FastAPI, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        application,
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    server = _Server(config)
    running = asyncio.create_task(server.serve([listener]))
    while not server.started:
        if (await asyncio.wait([running], timeout=0.01))[0]:
            raise SetupError("The HTTP server did not start; see the log.") from running.exception()
    try:
        yield
    finally:
        server.should_exit = True
        await running
