"""A server on a private socket, in a thread, for the length of one command."""

import asyncio
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from app.api.application import create_app
from app.api.server import serving
from app.cli.service import start_logging
from app.config import Settings
from app.runtime import open_runtime


@contextmanager
def private_server(settings: Settings, *, worker: bool) -> Iterator[str]:
    start_logging(settings, quiet=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the database is stopped
    started: Future[None] = Future()
    finished: Future[None] = Future()

    async def serve(listener: socket.socket) -> None:
        try:
            async with (
                open_runtime(settings, worker=worker) as runtime,
                serving(create_app(runtime), listener),
            ):
                started.set_result(None)
                await asyncio.wrap_future(finished)
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    # Directly under /tmp, since a socket's path must be short.
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,
        socket.socket(socket.AF_UNIX) as listener,
    ):
        listener.bind(f"{folder}/socket")
        thread = threading.Thread(target=lambda: asyncio.run(serve(listener)), daemon=True)
        thread.start()
        try:
            started.result()
            yield f"{folder}/socket"
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it is stopping already
            finished.set_result(None)
            thread.join()
