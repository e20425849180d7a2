"""Wait for a document to be indexed, and tell the caller how far it got."""

from dataclasses import dataclass
from enum import Enum, auto
from uuid import UUID

from app.errors import (
    DatabaseAway,
    MuluError,
    OverLimit,
    UnreadableFile,
    UnsupportedFormat,
)
from app.indexing import library
from app.runtime import Runtime
from app.service.members import shown
from app.store.documents import Document, Status
from mulu import types
from mulu.types import (
    Wait,
)


class Outcome(Enum):
    CREATED = auto()  # a new document, indexed as far as was asked
    DONE = auto()  # the request has nothing more to wait for
    PENDING = auto()


@dataclass(frozen=True, slots=True)
class Receipt:
    """A document after a request to index it, and how far that request has got."""

    document: types.Document
    outcome: Outcome


async def wait_for_document(
    runtime: Runtime, document_id: UUID, wait: Wait
) -> tuple[Document, bool]:
    return await runtime.library.wait(document_id, library.Wait(wait))


async def wait_for_revision(
    runtime: Runtime, document_id: UUID, queued: UUID | None, wait: Wait
) -> Receipt:
    """Wait for the revision that was queued, if one was. Another's failure is not raised."""
    document, reached = await wait_for_document(runtime, document_id, wait)
    went_ahead = queued == document.live_revision or document.latest_sha256 != document.sha256
    not_its_fault = queued is None or (queued != document.latest_revision and went_ahead)
    if document.status is Status.FAILED and not_its_fault:
        return receipt_of(document, done=True)
    raise_failure(document, wait)
    return receipt_of(document, done=reached)


def receipt_of(document: Document, *, done: bool) -> Receipt:
    outcome = Outcome.DONE if done else Outcome.PENDING
    return Receipt(shown(document), outcome)


def raise_failure(document: Document, wait: Wait) -> None:
    """Raise why the document failed, if it did and the caller waited to learn it."""
    if (failure := failure_of(document)) and wait is not Wait.NONE:
        raise failure


def failure_of(document: Document) -> MuluError | None:
    """Return the error that indexing ended in. A cancellation is none."""
    if document.status is not Status.FAILED or document.error_code == "cancelled":
        return None
    kinds = {kind.status: kind for kind in (OverLimit, UnsupportedFormat, DatabaseAway)}
    kind = kinds.get(document.error_status or 0, UnreadableFile)
    return kind(document.error or "", code=document.error_code)
