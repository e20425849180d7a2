"""Say what became of the files that were sent."""

from collections.abc import Iterable, Sequence
from pathlib import PurePath, PurePosixPath
from typing import TYPE_CHECKING

import typer

from app.cli.terminal import err, print_json, print_note, print_table

if TYPE_CHECKING:
    from mulu import Batch, Failure, Mulu
    from mulu.types import Document

_NOT_READ = "member_not_read"


def report_batch(library: "Mulu", batch: "Batch", as_json: bool) -> None:
    """Print the documents and the problems, and exit with status 1 if a file failed."""
    if as_json:
        print_json({"items": batch.items, "failed": failures_as_json(batch.failed)})
    elif batch.items:
        print_documents(batch.items)
    note_unfinished(library, batch.items)
    print_problems(batch.items, batch.failed, batch.ignored)
    if batch.failed:
        raise typer.Exit(1)


def print_documents(documents: Iterable["Document"]) -> None:
    print_table(
        ("id", "file", "collection", "status", "pages", "chunks"),
        (
            (d.id.hex[:8], _name(d), d.collection, d.status, d.total_pages, d.total_chunks)
            for d in documents
        ),
    )


def _name(document: "Document") -> str:
    """Return a document's name, which for a member says what it came in."""
    folder = PurePosixPath(document.member_path).parent if document.member_path else None
    return f"{folder}/{document.filename}" if folder else document.filename


def failures_as_json(failures: Iterable["Failure"]) -> list[dict[str, str]]:
    return [{"path": failure.path, "error": failure.error} for failure in failures]


def note_unfinished(library: "Mulu", documents: Iterable["Document"]) -> None:
    """Say so if a private server is about to end with documents still being indexed."""
    if library.url is None and any(d.status in ("queued", "indexing") for d in documents):
        print_note("No server is running, so indexing goes on at `mulu serve` or `mulu reindex`.")


def print_problems(
    documents: Iterable["Document"], failures: Iterable["Failure"] = (), ignored: Sequence[str] = ()
) -> None:
    for document in documents:
        # The outermost zip or mail names what is not read at any level.
        own = (w for w in document.warnings if not (document.parent_id and w.code == _NOT_READ))
        for remark in filter(None, (*(w.message for w in own), document.error)):
            name = document.member_path or document.source_path or document.filename
            print_note(f"{name}: {remark}")
    if ignored:
        more = f" and {len(ignored) - 3} more" if len(ignored) > 3 else ""
        print_note(f"not of a type that Mulu reads: {', '.join(ignored[:3])}{more}")
    for failure in failures:
        name, error = PurePath(failure.path).name, failure.error
        if error.startswith(f"{name} "):  # the server knows no folders
            error = error.replace(name, "It", 1)
        err.print(f"failed: {failure.path}: {error}", style="red")
