"""Send files to the server, and follow them until they are indexed."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import typer
from rich import progress

from app.cli.client import Client, ServerAway
from app.cli.files import display_name
from app.cli.terminal import Json, err
from app.errors import MuluError

Concurrency = Annotated[int, typer.Option(min=1, max=64, help="Files sent at once.")]
Wait = Annotated[
    bool, typer.Option(help="Wait for vectors and summaries too, not only for search.")
]

_FATAL = ("missing_key", "invalid_key", "read_only_key", "collection_not_found")
_WATCHED_AT_ONCE = 100


@dataclass(slots=True)
class Transfer:
    name: str
    path: Path | None = None  # None if the server has the file already
    fields: Json = field(default_factory=dict)
    document: Json | None = None  # with a path, the document to update
    error: str | None = None


def run_transfers(
    client: Client, transfers: Sequence[Transfer], concurrency: int, *, wait: bool
) -> None:
    """A bad file gets its ``error``, and the others go on."""
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.completed:.0f}/{task.total:.0f}"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        *columns, console=err, transient=True, disable=not err.is_terminal
    ) as bars:
        sending = bars.add_task("Sending", total=len(transfers))
        pool = ThreadPoolExecutor(concurrency)
        try:
            for _ in pool.map(lambda transfer: _send(client, transfer), transfers):
                bars.advance(sending)
        finally:
            pool.shutdown(cancel_futures=True)
        indexing = bars.add_task("Indexing", total=len(transfers))
        _follow(client, transfers, wait, lambda done: bars.update(indexing, completed=done))


def _send(client: Client, transfer: Transfer) -> None:
    if transfer.path is None:
        return
    known = transfer.document
    method, route = (
        ("PUT", f"/documents/{known['id']}/file") if known else ("POST", "/documents/upload")
    )
    fields = {name: value for name, value in transfer.fields.items() if value is not None}
    while True:
        try:
            with transfer.path.open("rb") as file:
                files = {"file": (display_name(transfer.path.name), file)}
                transfer.document = client.json(
                    method, route, params={"wait": "none"}, files=files, data=fields
                )
        except OSError as error:
            transfer.error = error.strerror
        except MuluError as error:
            if error.code in ("queue_full", "rate_limited"):
                time.sleep(2)
                continue
            if isinstance(error, ServerAway) or error.code in _FATAL:
                raise
            transfer.error = str(error)
        return


def _follow(
    client: Client, transfers: Sequence[Transfer], wait: bool, report: Callable[[float], None]
) -> None:
    pause = 0.05
    while pending := [t for t in transfers if not _is_settled(t, wait)]:
        report(len(transfers) - sum(1 - _share_done(t.document or {}) for t in pending))
        time.sleep(pause := min(1.5 * pause, 1))
        # The queue is first in, first out, so the front is where things change.
        watched = [(t, t.document["id"]) for t in pending[:_WATCHED_AT_ONCE] if t.document]
        try:
            now = {d["id"]: d for d in client.items("/documents", id=[id for _, id in watched])}
        except MuluError as error:
            if error.code in ("rate_limited", "database_unavailable"):
                continue
            raise
        for transfer, document_id in watched:
            transfer.document = now.get(document_id)
            if transfer.document is None:
                transfer.error = "It was deleted meanwhile."
    for transfer in transfers:
        if transfer.document and transfer.document["status"] == "failed":
            transfer.error = transfer.error or transfer.document["error"]


def _is_settled(transfer: Transfer, wait: bool) -> bool:
    if transfer.error or transfer.document is None:
        return True
    if transfer.document["status"] in ("ready", "partial", "failed"):
        return True
    return not wait and transfer.document["progress"]["stage"] not in ("queued", "reading")


def _share_done(document: Json) -> float:
    step = document["progress"]
    return 0.1 + 0.85 * step["done"] / step["total"] if step["total"] else 0


def print_problems(transfers: Sequence[Transfer]) -> None:
    for transfer in transfers:
        document = transfer.document or {}
        if transfer.error:
            err.print(f"failed: {transfer.name}: {transfer.error}", style="red")
            continue
        remarks = [w["message"] for w in document.get("warnings", [])] + [document.get("error")]
        for remark in filter(None, remarks):
            err.print(f"note: {transfer.name}: {remark}", style="yellow")
