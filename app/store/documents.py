"""Find, add, describe and delete documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from pathlib import PurePosixPath
from uuid import UUID

from app.document.changes import Changes
from app.document.reading import PICTURES_PENDING
from app.errors import NotAvailable, NotFound, Notice
from app.store import members
from app.store.collections import ensure_collection
from app.store.database import Connection
from app.store.members import SHOWN_STATUS, MemberProgress
from app.store.revisions import PENDING, IndexerVersions, IndexSettings, Metadata
from app.store.rows import Page, decode, decode_all, page_by_time, time_of
from app.store.scope import EVERYTHING, FIRST_OPEN_KEY, Scope, in_force_sql, scope_sql

_NO_MEMBERS = MemberProgress()


class Status(StrEnum):
    QUEUED = "queued"
    INDEXING = "indexing"
    READY = "ready"
    PARTIAL = "partial"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Progress:
    stage: str
    done: int = 0
    total: int = 0


@dataclass(frozen=True, slots=True)
class Document:
    """A document with its status.

    File details describe the live revision, which is of the newest version; until there is one, the
    first upload. `editions.get_edition` gives those of another version in their place.
    """

    id: UUID
    doc_key: int
    filename: str
    original_filename: str
    aliases: tuple[str, ...]
    collection: str
    source_path: str | None
    metadata: Metadata
    user_metadata: Metadata
    live_revision: UUID | None
    latest_revision: UUID  # what the status describes
    pending_revision: UUID | None  # what the worker is to read
    awaits_enrichment: bool  # the live revision's pictures and summaries are still due
    status: Status
    progress: Progress
    error: str | None
    error_code: str | None
    error_status: int | None
    version: int
    version_in_force: int | None  # today
    format: str
    media_type: str
    size: int
    sha256: str
    latest_sha256: str
    settings: IndexSettings
    versions: IndexerVersions | None
    warnings: tuple[Notice, ...]
    changes: Changes | None
    summary: str | None
    total_chunks: int
    total_pages: int | None
    created_at: datetime
    updated_at: datetime
    parent_id: UUID | None = None  # the zip or the mail that it came in
    member_path: str | None = None
    depth: int = 0
    dropped_in: int | None = None
    members: int = 0  # its own, without theirs
    member_progress: MemberProgress = _NO_MEMBERS  # filled in by `with_member_progress`

    @property
    def searchable(self) -> bool:
        return self.live_revision is not None

    @property
    def is_published(self) -> bool:
        """Whether searches see the latest revision."""
        return self.live_revision == self.latest_revision

    @property
    def has_other_versions(self) -> bool:
        return self.version > 1 or self.doc_key >= FIRST_OPEN_KEY

    @property
    def awaits_ocr(self) -> bool:
        return any(warning.code == PICTURES_PENDING for warning in self.warnings)

    @property
    def base_revision(self) -> UUID:
        """What a further change builds on: the newest revision that has not failed, if any."""
        return self.pending_revision or self.live_revision or self.latest_revision

    def version_for(self, sha256: str) -> int:
        """Return the number that a file gets when it is published."""
        return self.version + (self.searchable and sha256 != self.sha256)

    def require_live(self) -> UUID:
        if self.live_revision is None:
            state = (
                f"failed: {self.error}" if self.error else "is still being read. Try again soon."
            )
            raise NotAvailable(f"{self.filename} {state}", code="not_indexed")
        return self.live_revision


@dataclass(frozen=True, slots=True)
class DocumentFilter:
    status: Status | None = None
    name: str | None = None  # part of the file name, or of an alias
    parent_id: UUID | None = None
    name_or_path: str | None = None  # part of those, or of the path through folders and containers
    filenames: Sequence[str] | None = None  # whole names: its own, or the one it was sent under


_SELECT = f"""
    SELECT d.*, c.name AS collection, t.description AS summary, t.total_pages,
           jsonb_build_object('stage', d.stage, 'done', d.done, 'total', d.total) AS progress,
           r.version, r.format, r.media_type, r.size, r.sha256, r.settings, r.versions,
           coalesce((SELECT changes FROM versions WHERE (document_id, version) = (d.id, r.version)),
                    r.changes) AS changes,
           (SELECT version FROM versions v
            WHERE document_id = d.id AND v.sha256 IS NOT NULL
              AND {in_force_sql(EVERYTHING, [], "v")}) AS version_in_force,
           coalesce(r.warnings, '[]') AS warnings, r.filename AS original_filename,
           (SELECT sha256 FROM revisions WHERE id = d.latest_revision) AS latest_sha256,
           (SELECT count(*) FROM documents m WHERE m.parent_id = d.id) AS members,
           (SELECT p.id {PENDING} LIMIT 1) AS pending_revision
    FROM documents d
    JOIN collections c ON c.id = d.collection_id
    JOIN revisions r ON r.id = coalesce(d.live_revision, d.latest_revision)
    LEFT JOIN doc_trees t ON t.revision_id = d.live_revision
"""


async def get_document(
    connection: Connection, document_id: UUID, access: Scope = EVERYTHING
) -> Document:
    arguments: list[object] = [document_id]
    visible = scope_sql(access, arguments)
    row = await connection.fetchrow(f"{_SELECT} WHERE d.id = $1 AND {visible}", *arguments)
    if row is None:
        raise NotFound(f"There is no document {document_id}.", code="document_not_found")
    return decode(Document, row)


async def lock_document(
    connection: Connection, document_id: UUID, access: Scope = EVERYTHING
) -> Document:
    """Lock and return a document. Every change takes this lock first, so none can deadlock."""
    await connection.execute("SELECT FROM documents WHERE id = $1 FOR NO KEY UPDATE", document_id)
    return await get_document(connection, document_id, access)


async def list_documents(
    connection: Connection,
    scope: Scope,
    *,
    limit: int,
    cursor: int | None = None,
    only: DocumentFilter | None = None,
) -> Page[Document]:
    """List a page of documents, newest first."""
    only = only or DocumentFilter()
    arguments: list[object] = [limit + 1, time_of(cursor), only.status, only.name]
    arguments += [only.parent_id, only.name_or_path, only.filenames]
    rows = await connection.fetch(
        f"""{_SELECT}
            WHERE ($2::timestamptz IS NULL OR d.created_at < $2)
              AND ($3::text IS NULL OR $3 = {SHOWN_STATUS})
              AND ($5::uuid IS NULL OR d.parent_id = $5)
              AND ($4::text IS NULL OR EXISTS (
                  SELECT FROM unnest(d.aliases || d.filename) known
                  WHERE strpos(lower(known), lower($4)) > 0))
              AND ($6::text IS NULL OR EXISTS (
                  SELECT FROM unnest(d.aliases || d.filename || d.source_path) known
                  WHERE strpos(lower(known), lower($6)) > 0))
              AND ($7::text[] IS NULL OR d.filename = ANY($7) OR r.filename = ANY($7))
              AND {scope_sql(scope, arguments)}
            ORDER BY d.created_at DESC FETCH FIRST ($1) ROWS WITH TIES""",
        *arguments,
    )
    return page_by_time(await with_member_progress(connection, decode_all(Document, rows)), limit)


async def with_member_progress(connection: Connection, found: Sequence[Document]) -> list[Document]:
    ids = [document.id for document in found if document.members]
    progress = await members.progress_of(connection, ids) if ids else {}
    return [replace(d, member_progress=progress[d.id]) if d.id in progress else d for d in found]


async def find_uploads(
    connection: Connection,
    collection: str,
    filename: str,
    sha256: str,
    source_path: str | None,
    *,
    members_too: bool = False,
) -> list[UUID]:
    """Find the documents that hold this very file. Locks the name, so no two uploads both miss.

    One that was renamed is found by the name that it was sent under, or is downloaded under.
    A member does not stand in for an upload, since it goes when its container does.
    """
    path = PurePosixPath(filename)
    await connection.execute(
        "SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))", collection, filename
    )
    rows = await connection.fetch(
        """SELECT d.id FROM documents d
           JOIN collections c ON c.id = d.collection_id
           JOIN revisions r ON r.document_id = d.id
           WHERE c.name = $1 AND r.sha256 = $3 AND r.position IS NOT NULL
             AND (r.filename = $2 AND (d.filename = $2 OR r.given_name IS NOT NULL)
                  OR r.given_name IN ($2, $5) AND $6 <> ''
                     AND lower(right(r.filename, length($6))) = lower($6))
             AND ($4::text IS NULL OR coalesce(d.source_path, $4) = $4)
             AND (d.parent_id IS NULL OR $7)
           GROUP BY d.id ORDER BY bool_or(r.filename = $2) DESC, d.doc_key""",
        collection,
        filename,
        sha256,
        source_path,
        path.stem,
        path.suffix,
        members_too,
    )
    return [row["id"] for row in rows]


async def name_is_shared(connection: Connection, document_id: UUID, name: str) -> bool:
    """Tell whether another document in this one's collection has the name."""
    query = """SELECT true FROM documents d JOIN documents other USING (collection_id)
               WHERE d.id = $1 AND other.id <> $1 AND other.filename = $2 LIMIT 1"""
    return bool(await connection.fetchval(query, document_id, name))


async def get_file_metadata(connection: Connection, document_id: UUID) -> Metadata:
    query = "SELECT file_metadata FROM documents WHERE id = $1"
    return dict(await connection.fetchval(query, document_id))


async def insert_document(
    connection: Connection, document_id: UUID, collection: str, filename: str, revision_id: UUID
) -> None:
    await connection.execute(
        """INSERT INTO documents (id, collection_id, filename, latest_revision, status)
           VALUES ($1, $2, $3, $4, 'queued')""",
        document_id,
        await ensure_collection(connection, collection),
        filename,
        revision_id,
    )


async def describe_document(
    connection: Connection,
    document_id: UUID,
    *,
    metadata: Metadata | None = None,
    collection: str | None = None,
    source_path: str | None = None,
) -> None:
    """Change what is given, none of which the index depends on. Members follow their container."""
    collection_id = await ensure_collection(connection, collection) if collection else None
    if collection_id:
        await members.leave_unless_in(connection, document_id, collection_id)
    before = await connection.fetchval(
        """UPDATE documents d SET user_metadata = coalesce($2, d.user_metadata), updated_at = now(),
               collection_id = coalesce($3, d.collection_id),
               source_path = coalesce($4, d.source_path)
           FROM documents was WHERE d.id = $1 AND was.id = $1
           RETURNING (SELECT was.user_metadata FROM documents WHERE parent_id = $1 LIMIT 1)""",
        *(document_id, metadata, collection_id, source_path),
    )
    if before is not None:
        after = before if metadata is None else metadata
        await members.pass_down(connection, document_id, before, after)
    if metadata is not None:  # it is newer than any that came with a pending version
        await connection.execute(
            "UPDATE revisions SET metadata = NULL WHERE document_id = $1 AND metadata IS NOT NULL",
            document_id,
        )


async def delete_document(connection: Connection, document_id: UUID) -> None:
    """Delete a locked document, and its members once those who are changing them have done."""
    await members.lock_members(connection, document_id)
    await connection.execute("DELETE FROM documents WHERE id = $1", document_id)


async def list_ids(connection: Connection, scope: Scope, limit: int | None = None) -> list[UUID]:
    arguments: list[object] = [limit]
    query = f"""SELECT id FROM documents d WHERE {scope_sql(scope, arguments)}
                ORDER BY doc_key LIMIT $1"""
    return [row["id"] for row in await connection.fetch(query, *arguments)]


async def ids_are_taken(connection: Connection, document_id: UUID, node_ids: list[UUID]) -> bool:
    """Tell whether any of the ids is in use. Locks the id, so no two imports both find it free."""
    await connection.execute("SELECT pg_advisory_xact_lock(uuid_hash_extended($1, 0))", document_id)
    query = """SELECT EXISTS (SELECT FROM documents WHERE id = $1)
                   OR EXISTS (SELECT FROM doc_nodes WHERE id = ANY($2))"""
    return bool(await connection.fetchval(query, document_id, node_ids))
