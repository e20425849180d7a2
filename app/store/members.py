"""Members: the documents that came in a zip or a mail, which is their container.

A container is always locked before its members, level by level, so that none can deadlock.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from app.store.database import Connection
from app.store.revisions import Metadata
from app.store.rows import decode
from app.store.versions import set_effective_from, settle_periods

_BUSY = "status IN ('queued', 'indexing')"
_FAILURES_LISTED = 20

SHOWN_STATUS = f"""CASE WHEN d.status IN ('ready', 'partial') AND d.id IN (
    WITH RECURSIVE waiting AS (
        SELECT parent_id FROM documents WHERE parent_id IS NOT NULL AND {_BUSY}
        UNION SELECT up.parent_id FROM documents up JOIN waiting ON up.id = waiting.parent_id
              WHERE up.parent_id IS NOT NULL)
    SELECT parent_id FROM waiting) THEN 'indexing' ELSE d.status END"""
"""The status of ``documents d``, which is not done while a member at any level is not."""


@dataclass(frozen=True, slots=True)
class MemberProgress:
    """How far a container's members have come, at all levels."""

    total: int = 0
    unread: int = 0  # their latest file is on its way to being searchable
    unseen: int = 0  # of those, the ones with no earlier file that serves meanwhile
    unfinished: int = 0
    failed: int = 0
    failures: tuple[tuple[str, str], ...] = ()  # the first few, as path and cause


async def progress_of(connection: Connection, ids: Sequence[UUID]) -> dict[UUID, MemberProgress]:
    rows = await connection.fetch(
        f"""WITH RECURSIVE below AS (
                SELECT parent_id AS top, id, member_path AS path FROM documents
                WHERE parent_id = ANY($1) AND (dropped_in IS NULL OR status <> 'failed')
                UNION ALL SELECT top, d.id, path || '/' || member_path
                FROM below JOIN documents d ON d.parent_id = below.id)
            SELECT top, count(*) AS total, count(*) FILTER (WHERE {_BUSY}) AS unfinished,
                   count(*) FILTER (WHERE {_BUSY} AND live_revision
                                    IS DISTINCT FROM latest_revision) AS unread,
                   count(*) FILTER (WHERE {_BUSY} AND live_revision IS NULL) AS unseen,
                   count(*) FILTER (WHERE status = 'failed') AS failed,
                   coalesce((array_agg(ARRAY[path, error] ORDER BY path)
                             FILTER (WHERE status = 'failed'))[:$2], '{{}}') AS failures
            FROM below JOIN documents USING (id) GROUP BY top""",
        *(ids, _FAILURES_LISTED),
    )
    return {row["top"]: decode(MemberProgress, row) for row in rows}


async def list_members(connection: Connection, parent_id: UUID) -> dict[str, UUID]:
    """Return a container's own members, by their paths in it."""
    query = "SELECT member_path, id FROM documents WHERE parent_id = $1 ORDER BY doc_key"
    return {row["member_path"]: row["id"] for row in await connection.fetch(query, parent_id)}


async def find_member(connection: Connection, parent_id: UUID, path: str) -> UUID | None:
    query = "SELECT id FROM documents WHERE parent_id = $1 AND member_path = $2"
    found: UUID | None = await connection.fetchval(query, parent_id, path)
    return found


async def list_in_zips(connection: Connection, ids: Sequence[UUID]) -> list[UUID]:
    """List the members, at all levels, of those documents that are zips."""
    rows = await connection.fetch(
        """WITH RECURSIVE below AS (
               SELECT m.id FROM documents m JOIN documents d ON d.id = m.parent_id
               JOIN revisions r ON r.id = d.live_revision WHERE d.id = ANY($1) AND r.format = 'zip'
               UNION SELECT m.id FROM below JOIN documents m ON m.parent_id = below.id)
           SELECT id FROM below""",
        ids,
    )
    return [row["id"] for row in rows]


async def list_roots_in_zips(connection: Connection, node_ids: Sequence[UUID]) -> list[UUID]:
    """List the root sections of the members of those zips whose own root is among the nodes."""
    roots = "FROM doc_nodes JOIN doc_trees USING (tree_id) WHERE ordinal = 0"
    whole = await connection.fetch(f"SELECT document_id {roots} AND id = ANY($1)", node_ids)
    inside = await list_in_zips(connection, [row["document_id"] for row in whole])
    rows = await connection.fetch(f"SELECT id {roots} AND document_id = ANY($1)", inside)
    return [row["id"] for row in rows]


async def lock_members(connection: Connection, document_id: UUID) -> list[list[UUID]]:
    """Lock a locked container's members, and return them level by level."""
    query = "SELECT id FROM documents WHERE parent_id = ANY($1) ORDER BY doc_key FOR NO KEY UPDATE"
    levels = [[document_id]]
    while rows := await connection.fetch(query, levels[-1]):
        levels.append([row["id"] for row in rows])
    return levels[1:]


async def join(
    connection: Connection,
    document_id: UUID,
    parent_id: UUID,
    path: str,
    dropped_in: int | None = None,
) -> None:
    """Make a new document a member of a locked container."""
    await connection.execute(
        """UPDATE documents m SET parent_id = p.id, member_path = $3, dropped_in = $4,
               depth = p.depth + 1, collection_id = p.collection_id
           FROM documents p WHERE m.id = $1 AND p.id = $2""",
        *(document_id, parent_id, path, dropped_in),
    )


async def leave_unless_in(connection: Connection, document_id: UUID, collection_id: int) -> None:
    """Part a member from its container if it moves, so that no key reaches it through that."""
    has_left = await connection.fetchval(
        """UPDATE documents SET parent_id = NULL, member_path = NULL, source_path = NULL,
               dropped_in = NULL
           WHERE id = $1 AND parent_id IS NOT NULL AND collection_id <> $2 RETURNING true""",
        *(document_id, collection_id),
    )
    if has_left:
        await settle_periods(connection, document_id)


async def pass_down(
    connection: Connection, document_id: UUID, before: Metadata, after: Metadata
) -> None:
    """Give a locked container's members its collection, its path and its change of metadata."""
    removed = [key for key in before if key not in after]
    changed = {k: v for k, v in after.items() if k not in before or repr(before[k]) != repr(v)}
    for level in await lock_members(connection, document_id):
        await connection.execute(
            """UPDATE documents m SET collection_id = p.collection_id,
                   source_path = coalesce(p.source_path, r.filename) || '/' || m.member_path,
                   user_metadata = (m.user_metadata - $2::text[]) || $3::jsonb
               FROM documents p
               JOIN revisions r ON r.id = coalesce(p.live_revision, p.latest_revision)
               WHERE m.id = ANY($1) AND p.id = m.parent_id""",
            *(level, removed, changed),
        )


async def redate(connection: Connection, document_id: UUID, number: int, day: date | None) -> None:
    """Date a version of a locked document, and the versions of its members that came with it."""
    await set_effective_from(connection, document_id, number, day)
    for level in await lock_members(connection, document_id):
        rows = await connection.fetch(
            """SELECT document_id, version FROM versions
               WHERE document_id = ANY($1) AND created_at = (
                   SELECT created_at FROM versions WHERE (document_id, version) = ($2, $3))""",
            *(level, document_id, number),
        )
        for row in rows:
            await set_effective_from(connection, row["document_id"], row["version"], day)


async def get_unpacked(connection: Connection, document_id: UUID) -> dict[str, str]:
    """Return the hash of each file that a container has handed out, by its path."""
    query = "SELECT sha256_by_path FROM unpacked_files WHERE document_id = $1"
    return dict(await connection.fetchval(query, document_id) or {})


async def set_unpacked(connection: Connection, document_id: UUID, files: Mapping[str, str]) -> None:
    await connection.execute(
        """INSERT INTO unpacked_files VALUES ($1, $2)
           ON CONFLICT (document_id) DO UPDATE SET sha256_by_path = $2""",
        *(document_id, files),
    )


async def mark_dropped(
    connection: Connection, parent_id: UUID, version: int, kept: Sequence[str]
) -> None:
    """Note which members a version of their container lacks, and so puts out of force."""
    await connection.execute(
        """UPDATE documents SET dropped_in = CASE WHEN member_path <> ALL($3) THEN $2::int END
           WHERE parent_id = $1 AND (dropped_in IS NULL) = (member_path <> ALL($3))""",
        *(parent_id, version, kept),
    )
