"""Editions, the texts that are indexed: each document's newest version, and the open ones."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from uuid import UUID

from app.errors import NotFound
from app.store.database import Connection
from app.store.documents import Document, get_document
from app.store.rows import decode, decode_all
from app.store.scope import Scope, VersionClosed, earlier_sql, in_force_sql, require_open

FRESH = timedelta(minutes=5)  # a use is recorded only once in this time
IDLE = timedelta(hours=1)  # after which an open version is closed


@dataclass(frozen=True, slots=True)
class Earlier:
    """An earlier version that a scope reads."""

    document_id: UUID
    version: int
    is_open: bool
    is_fresh: bool  # it was used lately, so it will not be closed under a request
    has_vectors: bool  # in the model that searches use, if there is one


async def earlier_in(connection: Connection, scope: Scope) -> list[Earlier]:
    """List the kept versions that answer in a scope in place of their documents' newest."""
    arguments: list[object] = [FRESH]
    rows = await connection.fetch(
        f"""SELECT d.id AS document_id, v.version, o.doc_key IS NOT NULL AS is_open,
                   coalesce(o.used_at > now() - $1::interval, false) AS is_fresh,
                   NOT EXISTS (
                       SELECT FROM embedding_models m WHERE state = 'active' AND NOT EXISTS (
                           SELECT FROM embedded_revisions e
                           WHERE (e.revision_id, model_id) = (o.revision_id, m.id))) AS has_vectors
            FROM {earlier_sql(scope, arguments)}
            ORDER BY d.doc_key""",
        *arguments,
    )
    return decode_all(Earlier, rows)


def is_newest(document: Document, scope: Scope) -> bool:
    """Tell whether a scope is sure to read a document's newest version.

    So it does today if no version is in force yet, since the document is still there to be read.
    """
    if scope.version is not None:
        return scope.version == document.version
    is_in_force = scope.as_of is None and document.version_in_force in (None, document.version)
    return is_in_force or not document.searchable


async def get_edition(connection: Connection, document_id: UUID, scope: Scope) -> Document:
    """Return a document as the version that the scope reads has it, which must be open."""
    document = await get_document(connection, document_id, scope)
    if is_newest(document, scope):
        return document
    arguments: list[object] = [document_id]
    row = await connection.fetchrow(
        f"""SELECT d.doc_key, d.filename, d.metadata, d.total_chunks, r.id AS live_revision,
                   r.filename AS original_filename, r.version, format, media_type, size, sha256,
                   settings, versions, warnings, t.description AS summary, t.total_pages
            FROM editions d JOIN revisions r ON r.id = d.revision_id
            JOIN doc_trees t USING (revision_id)
            WHERE d.id = $1 AND {in_force_sql(scope, arguments)}""",
        *arguments,
    )
    if row is None:
        await require_open(connection, replace(scope, document_ids=(document_id,)))
    if row is None and scope.as_of:
        message = f"No version of {document.filename} that is kept was in force on {scope.as_of}."
        raise NotFound(message, code="version_not_found")
    if row is None:
        raise VersionClosed(f"The versions of {document.filename} have just changed. Try again.")
    fields = {name: getattr(document, name) for name in Document.__slots__}
    return decode(Document, fields | dict(row.items()))


async def document_ids_by_key(connection: Connection, doc_keys: Iterable[int]) -> dict[int, UUID]:
    query = "SELECT doc_key, id FROM editions WHERE doc_key = ANY($1)"
    return {row["doc_key"]: row["id"] for row in await connection.fetch(query, list(doc_keys))}


async def keep_open(connection: Connection, document_id: UUID, number: int) -> bool:
    """Record a use of a version, and tell whether it is open."""
    query = """UPDATE open_versions SET used_at = now() WHERE document_id = $1 AND version = $2
               RETURNING true"""
    return bool(await connection.fetchval(query, document_id, number))


async def close_versions(connection: Connection, document_id: UUID) -> None:
    query = "DELETE FROM revisions WHERE document_id = $1 AND position IS NULL"
    await connection.execute(query, document_id)


async def close_idle(connection: Connection) -> None:
    """Close the versions that have not been used for a while, but for those in force today."""
    await connection.execute(
        """DELETE FROM revisions WHERE id IN (
               SELECT revision_id FROM open_versions o JOIN versions v USING (document_id, version)
               JOIN documents d ON d.id = document_id
               WHERE used_at < now() - $1::interval
                 AND NOT (v.in_force_from <= current_date AND current_date < v.in_force_until)
               FOR NO KEY UPDATE OF d, o SKIP LOCKED)""",
        IDLE,
    )
