"""Tell from a document's status how far its indexing has come."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from mulu.errors import InvalidInput
from mulu.types import Document, Status, Wait

Until = Wait | Literal["none", "searchable", "ready"]

_ENDED = (Status.READY, Status.PARTIAL, Status.FAILED)
_READING = 0.1  # of the time that a file takes


def parse_wait(wait: Until) -> Wait:
    try:
        return Wait(wait)
    except ValueError:
        raise InvalidInput(f"Wait for 'none', 'searchable' or 'ready', not {wait!r}.") from None


def has_reached(document: Document, wait: Wait) -> bool:
    """Tell whether the document's latest file has come that far, or will come no further."""
    if wait is Wait.NONE or document.status in _ENDED:
        return True
    return wait is Wait.SEARCHABLE and document.progress.stage not in ("queued", "reading")


def share_done(documents: Sequence[Document | None]) -> float:
    """Return the share of the work that is done. None stands for a file that is not yet sent.

    Time goes by chunks, and a file that has not been read counts as an average one.
    """
    chunks = [document.total_chunks if document else 0 for document in documents]
    average = fmean([count for count in chunks if count] or [1])
    sizes = [count or average for count in chunks]
    done = sum(size * _share_of(d) for size, d in zip(sizes, documents, strict=True) if d)
    return done / sum(sizes) if documents else 1


def _share_of(document: Document) -> float:
    if document.status in _ENDED:
        return 1
    progress = document.progress
    if progress.total and progress.stage == "embedding":
        return _READING + (1 - _READING) * progress.done / progress.total
    if progress.total and progress.stage in ("pictures", "summarising"):
        return 0.5 + 0.5 * progress.done / progress.total
    return 0
