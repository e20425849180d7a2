"""Commands that run Mulu."""

import asyncio
import contextlib
import json
import logging
import signal
import socket
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.client import server_note

if TYPE_CHECKING:
    from app.config import Settings

log = logging.getLogger(__name__)
commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="Other than loopback, it needs a key.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8090,
    worker: Annotated[bool, typer.Option(help="Index documents in this process.")] = True,
) -> None:
    """Serve the API and the web page."""
    from app.api.application import create_app
    from app.api.server import listen, serving
    from app.config import load_settings
    from app.runtime import open_runtime

    settings = load_settings()
    start_logging(settings)

    async def run(listener: socket.socket) -> None:
        stop = stop_on_signal()
        async with open_runtime(settings, worker=worker) as runtime:
            application = create_app(runtime)
            async with serving(application, listener):
                with _announced(settings, listener, application.state.instance):
                    await stop.wait()

    with listen(settings, host, port) as listener:
        asyncio.run(run(listener))


@commands.command("worker")
def work(
    metrics_port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Serve Prometheus metrics on this port.")
    ] = None,
    metrics_host: str = "127.0.0.1",
) -> None:
    """Index documents. Run any number of these, on any machines that reach the database."""
    from prometheus_client import start_http_server

    from app.config import load_settings
    from app.errors import SetupError
    from app.runtime import open_runtime

    settings = load_settings()
    start_logging(settings)
    if metrics_port:
        try:
            start_http_server(metrics_port, metrics_host)
        except OSError as error:
            raise SetupError(f"Metrics cannot be served on port {metrics_port}: {error}") from error

    async def run() -> None:
        stop = stop_on_signal()
        async with open_runtime(settings, worker=True):
            log.info("The worker is ready")
            await stop.wait()
            log.info("Stopping once the running jobs have finished")

    asyncio.run(run())


def start_logging(settings: "Settings", *, quiet: bool = False) -> None:
    """``quiet`` leaves only what a person at the terminal needs, such as first-run downloads."""
    from app.config import secrets_of
    from app.telemetry import configure_logging

    as_json = settings.log_format == "json"
    configure_logging(settings.log_level, as_json=as_json, secrets=secrets_of(settings))
    if quiet and settings.log_level != "debug":
        for name in ("app.api", "app.indexing"):
            logging.getLogger(name).setLevel(logging.ERROR)


def stop_on_signal() -> asyncio.Event:
    """The first signal asks for an orderly stop; a second one ends the process at once."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def on_signal(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    # A closing terminal hangs up more than once. Under nohup, that is ignored already.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        loop.add_signal_handler(signal.SIGHUP, stop.set)
    return stop


@contextlib.contextmanager
def _announced(settings: "Settings", listener: socket.socket, instance: str) -> Iterator[None]:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    note = server_note(settings)
    with contextlib.suppress(OSError):  # with its own database, Mulu needs no data folder
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps({"url": url, "instance": instance}), encoding="utf-8")
    log.info("Mulu is ready at %s", url)
    yield
    log.info("Stopping")
