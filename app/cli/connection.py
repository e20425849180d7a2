"""Open the library that a command works on, and find the documents that its arguments name."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

import mulu
from app.cli.announcement import running_server

if TYPE_CHECKING:
    from mulu.types import Document


def connect(
    url: str | None, api_key: str | None, *, worker: bool = False, patient: bool = False
) -> "mulu.Mulu":
    """Return a client of the server at `url`, or else of the one on this data folder."""
    from app.config import load_settings, reveal

    settings = load_settings()
    return mulu.Mulu(
        url=url or running_server(settings),  # looking here spares starting a process to look
        api_key=api_key or reveal(settings.api_key),
        worker=worker,
        patient=patient,
    )


def find_documents(library: "mulu.Mulu", references: list[str]) -> list["Document"]:
    """Return all of them or raise, so that a slip in one name leaves the others untouched."""
    return [library.document(id) for id in find_ids(library, references) or ()]


def find_ids(library: "mulu.Mulu", references: list[str] | None) -> list[UUID] | None:
    if not references:
        return None
    return list(dict.fromkeys(find_id(library, reference) for reference in references))


def find_id(library: "mulu.Mulu", reference: str) -> UUID:
    """Resolve an id, a file name, a path within a synced folder, or the start of an id."""
    from mulu.files import stored_name

    with contextlib.suppress(ValueError):
        return UUID(reference)
    path = Path(stored_name(reference))
    named = [d for d in library.documents(name=path.name) if d.filename == path.name]
    synced = [
        d
        for d in named
        if len(path.parts) > 1 and path.as_posix() in (d.source_path, d.member_path)
    ]
    found = synced or named
    if not found and len(reference) >= 4:
        found = [d for d in library.documents() if str(d.id).startswith(reference)]
    if not found:
        raise mulu.NotFound(f"No document has the id or name {reference!r}. See `mulu list`.")
    if len(found) > 1:
        ids = ", ".join(
            f"{d.id.hex[:8]} ({d.member_path or d.source_path or d.filename} in {d.collection})"
            for d in found[:5]
        )
        raise mulu.InvalidInput(f"{reference!r} fits {len(found)} documents. Give an id: {ids}")
    return found[0].id
