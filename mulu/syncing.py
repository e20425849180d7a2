"""Bring a collection in step with a folder: by relative path, then by content hash."""

import hashlib
import json
import time
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path, PurePosixPath

from pydantic_core import to_jsonable_python

from mulu.api import Api, route
from mulu.errors import InvalidInput
from mulu.files import FoundFiles, StrPath, find_files, stored_name
from mulu.results import BatchProgress, OnProgress, SyncReport
from mulu.transfers import (
    Step,
    Transfer,
    delete_if_present,
    failures_of,
    run_transfers,
    unreadable,
    without_refused_zips,
)
from mulu.types import Document, Listing, Status, Wait
from mulu.types.base import MAX_COLLECTION


@dataclass(frozen=True, slots=True)
class Sync:
    """A folder, its collection, and how to bring the one in step with the other."""

    folder: Path
    collection: str
    suffixes: Container[str]
    metadata: Mapping[str, object] | None  # None leaves each document's as it is
    force: bool
    prune: bool
    dry_run: bool
    max_rows: int | None  # None leaves each document's as it is
    max_concurrency: int
    wait: Wait
    progress: OnProgress | None

    def name_of(self, path: Path) -> str:
        return stored_name(path.relative_to(self.folder).as_posix())


def locate(folder: StrPath, collection: str | None) -> tuple[Path, str]:
    """Return a folder's full path, and its collection: by default, the folder's name."""
    path = Path(folder).resolve(strict=True)
    if not path.is_dir():
        raise InvalidInput(f"{stored_name(folder)} is not a folder.")
    own_name = " ".join(stored_name(path.name)[:MAX_COLLECTION].split())
    return path, collection or own_name or "default"


async def run_sync(api: Api, sync: Sync, only: set[Path] | None = None) -> SyncReport:
    """Sync once. With `only`, other files are known to be as they were, and are not read."""
    began, api = time.monotonic(), api.patient()
    listed = api.items(Listing[Document], route("documents"), collection=sync.collection)
    known = {d.source_path: d async for d in listed if d.source_path}
    found = await api.transport.offload(partial(find_files, [sync.folder], sync.suffixes))
    transfers = await _plan(api, sync, found, known, only)
    gone = _gone(sync, found, known, only)
    if not sync.dry_run:
        await run_transfers(api, transfers, sync.wait, sync.progress, sync.max_concurrency)
    if sync.prune and not sync.dry_run:  # last, so that a file that moved is searchable throughout
        for name in gone:
            await delete_if_present(api, known[name].id)
    transfers, refused = without_refused_zips(transfers)
    return SyncReport(
        collection=sync.collection,
        dry_run=sync.dry_run,
        elapsed_seconds=round(time.monotonic() - began, 2),
        added=_names(transfers, Step.ADD),
        updated=_names(transfers, Step.UPDATE, Step.REINDEX, Step.DESCRIBE),
        skipped=_names(transfers, Step.FOLLOW),
        deleted=gone if sync.prune else [],
        missing=[] if sync.prune else gone,
        ignored=[*map(sync.name_of, found.ignored), *refused],
        failed=failures_of(transfers),
        documents={t.name: t.document for t in transfers if t.document and not t.error},
    )


async def _plan(
    api: Api, sync: Sync, found: FoundFiles, known: Mapping[str, Document], only: set[Path] | None
) -> list[Transfer]:
    """Return a transfer for unchanged files too: an interrupted run leaves some half indexed."""
    transfers = [
        Transfer(sync.name_of(p), error=unreadable(e)) for p, e in found.unreadable.items()
    ]
    seen: set[str] = set()
    for done, path in enumerate(found.files):
        if sync.progress:
            sync.progress(
                BatchProgress("checking", done, len(found.files), done / len(found.files))
            )
        if (name := sync.name_of(path)) in seen:
            error = "Another file's name differs from this one only invisibly. Rename one."
            transfers.append(Transfer(name, error=InvalidInput(error)))
        elif only is None or path in only:
            plan_file = partial(_plan_file, sync, name, path, known.get(name))
            transfers.append(await api.transport.offload(plan_file))
        seen.add(name)
    return transfers


def _plan_file(sync: Sync, name: str, path: Path, document: Document | None) -> Transfer:
    form = {"max_rows": sync.max_rows, "metadata": sync.metadata}
    if document is None:
        fields = {"collection": sync.collection, "source_path": name, **form}
        return Transfer(name, Step.ADD, path, fields)
    try:
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return Transfer(name, error=unreadable(error))
    same_rows = sync.max_rows in (None, document.settings.max_rows)
    if sha256 != document.latest_sha256 or document.status is Status.FAILED or not same_rows:
        return Transfer(name, Step.UPDATE, path, form, document)
    metadata = None if _has_metadata(document, sync.metadata) else sync.metadata
    if sync.force:
        return Transfer(name, Step.REINDEX, None, {"force": True}, document, metadata)
    step = Step.FOLLOW if metadata is None else Step.DESCRIBE
    return Transfer(name, step, document=document, metadata=metadata)


def _has_metadata(document: Document, wanted: Mapping[str, object] | None) -> bool:
    """Tell whether the user's metadata needs no change. It compares JSON, where 1 is not true."""
    if wanted is None:
        return True
    try:
        sent = to_jsonable_python(dict(wanted))
    except ValueError as error:
        raise InvalidInput(f"An argument cannot be sent: {error}") from error
    return _as_stored(sent) == _as_stored(document.user_metadata)


def _as_stored(metadata: object) -> str:
    """Return JSON in which a whole number has one spelling, since 1e20 comes back written out."""

    def number(written: str) -> float:
        return int(Decimal(written)) if float(written).is_integer() else float(written)

    return json.dumps(json.loads(json.dumps(metadata), parse_float=number), sort_keys=True)


def _gone(
    sync: Sync, found: FoundFiles, known: Mapping[str, Document], only: set[Path] | None
) -> list[str]:
    """Return the names of the documents whose files are certainly gone.

    Unreported, a file may be in the middle of an editor's save, and a folder that cannot be listed
    may still hold its files.
    """
    suspects = known.keys() if only is None else known.keys() & map(sync.name_of, only)
    closed = [*map(sync.name_of, found.unreadable)]
    absent = sorted(suspects - {*map(sync.name_of, found.files)})
    return [name for name in absent if not any(map(PurePosixPath(name).is_relative_to, closed))]


def _names(transfers: Sequence[Transfer], *steps: Step) -> list[str]:
    return [t.name for t in transfers if t.step in steps and not t.error]
