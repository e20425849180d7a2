"""Export and import documents as a zip archive.

    manifest.json                   format, version, and the documents' ids
    documents/<id>/document.json    metadata, settings, corrections, and the tree with its summaries
    documents/<id>/original         the file as it was uploaded

Chunks and vectors are left out: the importing library builds its own, with its own model.
"""

import asyncio
import json
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from typing import IO
from uuid import UUID, uuid4

from pydantic import JsonValue, TypeAdapter, ValidationError

import app
from app.document.amendments import Amendments
from app.document.changes import KnownSection
from app.errors import InvalidInput, MuluError, NotFound, OverLimit
from app.indexing.library import queue_revision, revision_of
from app.indexing.parts import Parts
from app.indexing.queues import dispatching
from app.indexing.upload import Upload, check_collection
from app.store import documents, revisions, trees
from app.store.database import Connection, Database
from app.store.revisions import IndexSettings
from app.store.scope import Scope

FORMAT = "mulu-archive"
VERSION = 1


@dataclass(frozen=True, slots=True)
class _Entry:
    id: UUID
    filename: str
    collection: str
    source_path: str | None
    metadata: dict[str, JsonValue]
    version: int
    settings: IndexSettings
    amendments: Amendments
    sections: tuple[KnownSection, ...]


@dataclass(slots=True)
class ImportReport:
    imported: list[UUID] = field(default_factory=list)
    skipped: list[UUID] = field(default_factory=list)  # already in the library
    failed: dict[UUID, str] = field(default_factory=dict)


_ENTRY = TypeAdapter(_Entry)


async def export_archive(database: Database, scope: Scope, target: IO[bytes]) -> None:
    async with database.connection() as connection:
        listed = await documents.list_ids(connection, scope)
    exported = []
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for document_id in listed:
            try:
                async with database.reading() as connection:
                    entry, data = await _read_entry(connection, document_id)
            except NotFound:
                continue  # deleted meanwhile
            archive.writestr(
                f"documents/{entry.id}/document.json", _ENTRY.dump_json(entry, indent=1)
            )
            await asyncio.to_thread(archive.writestr, f"documents/{entry.id}/original", data)
            exported.append(str(entry.id))
        manifest = {"format": FORMAT, "version": VERSION, "mulu": app.__version__}
        archive.writestr("manifest.json", json.dumps({**manifest, "documents": exported}, indent=1))


async def _read_entry(connection: Connection, document_id: UUID) -> tuple[_Entry, bytes]:
    document = await documents.get_document(connection, document_id)
    failed = document.status is documents.Status.FAILED
    wanted = (failed and document.live_revision) or document.latest_revision
    revision = await revisions.get_revision(connection, wanted)
    sections = tuple(
        KnownSection(*(getattr(node, name) for name in KnownSection.__slots__))
        for node in await trees.list_nodes(connection, document.doc_key)
    )
    entry = _Entry(
        *(document.id, revision.filename, document.collection, document.source_path),
        *(dict(document.user_metadata), revision.version, revision.settings, revision.amendments),
        sections or revision.inherited,
    )
    return entry, await revisions.get_file(connection, document.id, revision.sha256)


async def import_archive(parts: Parts, source: IO[bytes], collection: str | None) -> ImportReport:
    """Documents keep their ids where these are free. A bad one does not stop the rest."""
    report, limit = ImportReport(), parts.settings.max_upload_mb << 20
    try:
        archive = zipfile.ZipFile(source)
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError):
        raise InvalidInput(
            "The file is not a Mulu archive, or is cut off.", code="bad_archive"
        ) from None
    with archive:
        for document_id in _read_manifest(archive, limit):
            try:
                entry, upload = await asyncio.to_thread(_unpack, archive, document_id, limit)
                stored = await _store(
                    parts, replace(entry, collection=collection or entry.collection), upload
                )
            except MuluError as error:
                if error.status >= 500:
                    raise
                report.failed[document_id] = str(error)
            else:
                (report.imported if stored else report.skipped).append(stored or document_id)
    return report


def _read_manifest(archive: zipfile.ZipFile, limit: int) -> list[UUID]:
    try:
        manifest = json.loads(_member(archive, "manifest.json", limit))
        found = (manifest["format"], int(manifest["version"]))
        if found[0] == FORMAT and found[1] <= VERSION:
            return [UUID(value) for value in manifest["documents"]]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InvalidInput(
            "The archive's manifest.json is malformed.", code="bad_archive"
        ) from None
    raise InvalidInput(
        f"The archive is {found[0]} version {found[1]}; this Mulu reads {FORMAT} up to version "
        f"{VERSION}. Upgrade Mulu to import it.",
        code="archive_too_new",
    )


def _unpack(archive: zipfile.ZipFile, document_id: UUID, limit: int) -> tuple[_Entry, Upload]:
    described = _member(archive, f"documents/{document_id}/document.json", limit)
    try:
        entry = _ENTRY.validate_json(described)
    except ValidationError as error:
        raise InvalidInput(f"Its document.json is malformed: {error.errors()[0]['msg']}.") from None
    if b"\\u0000" in described.replace(b"\\\\", b"") or not 0 < entry.version < 1 << 30:
        raise InvalidInput("Its document.json holds a NUL character or an impossible version.")
    data = _member(archive, f"documents/{document_id}/original", limit)
    return entry, Upload.check(entry.filename, data)


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    try:
        if archive.getinfo(name).file_size > limit:
            raise OverLimit(f"{name} is over the limit of {limit >> 20} MB (MULU_MAX_UPLOAD_MB).")
        return archive.read(name)
    except (KeyError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise InvalidInput(
            f"The archive's {name} is missing or damaged.", code="bad_archive"
        ) from None


async def _store(parts: Parts, entry: _Entry, upload: Upload) -> UUID | None:
    async with dispatching(parts.database, parts.queue) as outbox:
        connection, collection = outbox.connection, check_collection(entry.collection)
        if await documents.find_upload(
            connection, collection, upload.filename, upload.sha256, entry.source_path
        ):
            return None
        node_ids = [section.id for section in entry.sections]
        if await documents.ids_are_taken(connection, entry.id, node_ids):
            fresh = tuple(replace(section, id=uuid4()) for section in entry.sections)
            entry = replace(entry, id=uuid4(), sections=fresh)
        revision = revision_of(upload, entry.id, entry.version, entry.settings, entry.amendments)
        await documents.insert_document(
            connection, entry.id, collection, upload.filename, revision.id
        )
        await documents.describe_document(
            connection, entry.id, metadata=entry.metadata, source_path=entry.source_path
        )
        await queue_revision(outbox, replace(revision, inherited=entry.sections), upload.data)
    return entry.id
