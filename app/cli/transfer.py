"""Send files to the server, and follow them until they are indexed."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import count
from pathlib import Path
from threading import Event
from typing import Annotated, TypeVar

import typer

from app.cli.client import Client
from app.cli.files import display_name
from app.cli.progress import SETTLED, share_done, showing
from app.cli.terminal import Json, err
from app.errors import DatabaseAway, DiskFull, MuluError, OverLimit

T = TypeVar("T")

Concurrency = Annotated[int, typer.Option(min=1, max=64, help="Files sent at once.")]
Wait = Annotated[
    bool, typer.Option(help="Wait for vectors and summaries too, not only for search.")
]
MaxRows = Annotated[int | None, typer.Option(min=0, help="Rows to read of a sheet; 0 for all.")]

RETRY_SECONDS = 2
OUTAGES = ("server_unreachable", DatabaseAway.code, DiskFull.code)
_BUSY = ("queue_full", "rate_limited")
_DATABASE_TRIES = 15
# No other file would fare any better.
_FATAL = (*OUTAGES, "missing_key", "invalid_key", "read_only_key", "collection_not_found")
_WATCHED = 128  # documents in one request


class Step(Enum):
    ADD = auto()
    UPDATE = auto()
    REINDEX = auto()
    FOLLOW = auto()  # the server has all that it needs


@dataclass(slots=True)
class Transfer:
    name: str
    step: Step = Step.FOLLOW
    path: Path | None = None
    fields: Json = field(default_factory=dict)  # of the upload's form, or of the reindex's query
    document: Json = field(default_factory=dict)  # as the server last described it
    is_new: bool = False
    error: str | None = None


def run_transfers(
    client: Client, transfers: Sequence[Transfer], concurrency: int, *, wait: bool
) -> None:
    """A bad file gets its ``error``, and the others go on."""
    unsent = [t for t in transfers if t.step is not Step.FOLLOW]
    pending = [t for t in transfers if t.step is Step.FOLLOW and not _is_settled(t, wait)]
    with _sending(client, unsent, concurrency) as sending:
        _follow(client, sending, pending, transfers, wait)
    for transfer in transfers:
        if not transfer.error and transfer.document["status"] == "failed":
            transfer.error = transfer.document["error"]
            # As with an upload that waits: the user is told, so nothing of the file stays.
            document = transfer.document
            its_own = document["sha256"] == document["latest_sha256"]  # and not a later version's
            if transfer.is_new and its_own and document["error_code"] != "cancelled":
                delete_document(client, document["id"])
    if client.is_private and not all(_is_settled(t, wait=True) for t in transfers):
        note = "note: No server is running, so indexing goes on at `mulu serve` or `mulu reindex`."
        err.print(note, style="yellow")


def patiently(request: Callable[[], T], give_up: Event | None = None) -> T:
    """Wait out a full queue, a rate limit and a restart of the database."""
    outages = count(1)
    while True:
        try:
            return request()
        except MuluError as error:
            restarting = error.code == DatabaseAway.code and next(outages) < _DATABASE_TRIES
            if not (restarting or error.code in _BUSY) or (give_up or Event()).wait(RETRY_SECONDS):
                raise


def list_documents(client: Client, **params: object) -> list[Json]:
    return patiently(lambda: list(client.items("/documents", **params)))


def delete_document(client: Client, document_id: str) -> None:
    try:
        patiently(lambda: client.request("DELETE", f"/documents/{document_id}"))
    except MuluError as error:
        if error.code != "document_not_found":
            raise


@contextmanager
def _sending(
    client: Client, transfers: Sequence[Transfer], concurrency: int
) -> Iterator[deque[Future[Transfer]]]:
    """Sends in the background. What has not been started on leaving is never sent."""
    megabytes = patiently(lambda: client.json("GET", "/info"))["max_upload_mb"]
    leaving = Event()

    def send(transfer: Transfer) -> Transfer:
        try:
            transfer.document = patiently(lambda: _request(client, transfer, megabytes), leaving)
        except OSError as error:
            transfer.error = error.strerror or str(error)
        except MuluError as error:
            if error.code in _FATAL:
                raise
            transfer.error = str(error)
        return transfer

    pool = ThreadPoolExecutor(concurrency)
    try:
        yield deque(pool.submit(send, transfer) for transfer in transfers)
    finally:
        leaving.set()
        pool.shutdown(cancel_futures=True)


def _request(client: Client, transfer: Transfer, megabytes: int) -> Json:
    route = f"/documents/{transfer.document.get('id')}"
    if transfer.path is None:
        return client.json("POST", f"{route}/reindex", params=transfer.fields)
    adding = transfer.step is Step.ADD
    with transfer.path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > megabytes << 20:  # spares sending it in vain
            raise OverLimit(
                f"The file is over the limit of {megabytes} MB. Split it, or raise "
                "MULU_MAX_UPLOAD_MB."
            )
        response = client.request(
            "POST" if adding else "PUT",
            "/documents/upload" if adding else f"{route}/file",
            params={"wait": "none"},
            files={"file": (display_name(transfer.path.name), file)},
            data={name: value for name, value in transfer.fields.items() if value is not None},
        )
    transfer.is_new = adding and response.status_code != 200
    document: Json = response.json()
    return document


def _follow(
    client: Client,
    sending: deque[Future[Transfer]],
    pending: list[Transfer],
    transfers: Sequence[Transfer],
    wait: bool,
) -> None:
    """The server indexes while files are still being sent, so one count covers both."""
    due = [t for t in transfers if t.step is not Step.FOLLOW] + pending
    begun = share_done([t.document if t.step is Step.FOLLOW else {} for t in due])
    pause, told = 0.03, False
    with showing("Indexing", len(transfers), start=begun) as report:
        while sending or pending:
            time.sleep(pause := min(1.2 * pause, 1))
            while sending and sending[0].done():
                if not _is_settled(sent := sending.popleft().result(), wait):
                    pending.append(sent)
            pending = _refresh(client, pending, wait)
            done = len(transfers) - len(sending) - len(pending)
            report(done, share_done([t.document for t in due if not t.error]))
            can_search = pending and all(_is_settled(t, wait=False) for t in pending)
            if can_search and pause == 1 and not (sending or told):
                err.print("Keyword search works already. The rest follows.")
                told = True


def _refresh(client: Client, pending: Sequence[Transfer], wait: bool) -> list[Transfer]:
    """Those still pending. Queues are first in, first out, so only the front is asked about."""
    for start in range(0, len(pending), _WATCHED):
        watched = pending[start : start + _WATCHED]
        now = {d["id"]: d for d in list_documents(client, id=[t.document["id"] for t in watched])}
        for transfer in watched:
            if transfer.document["id"] in now:
                transfer.document = now[transfer.document["id"]]
            else:
                transfer.error = "It was deleted meanwhile."
        if not any(_is_settled(transfer, wait) for transfer in watched):
            break
    return [transfer for transfer in pending if not _is_settled(transfer, wait)]


def _is_settled(transfer: Transfer, wait: bool) -> bool:
    if transfer.error or transfer.document["status"] in SETTLED:
        return True
    return not wait and transfer.document["progress"]["stage"] not in ("queued", "reading")
