"""A document's versions: who sent each and when, the days on which it is in force, and its end."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import chain
from uuid import UUID

from app.document.changes import Changes
from app.document.periods_in_force import NEVER, Dated, periods_in_force
from app.errors import NotFound
from app.store.database import Connection
from app.store.revisions import Revision, prune_revisions
from app.store.rows import decode_all
from app.store.scope import Scope, scope_sql


@dataclass(frozen=True, slots=True)
class Version:
    version: int
    created_at: datetime
    created_by: str | None
    effective_from: date | None
    in_force_from: date  # date.min if it has always been
    in_force_until: date  # the first day on which it is not; date.max if there is none
    in_force: bool  # today
    is_past: bool  # it will not be in force again
    is_read: bool
    filename: str | None  # None once it is forgotten, as is all below
    format: str | None
    sha256: str | None
    size: int | None
    changes: Changes | None
    compared_with: int | None  # the version that ``changes`` start from
    error: str | None

    @property
    def is_forgotten(self) -> bool:
        return self.sha256 is None

    @property
    def is_readable(self) -> bool:
        return not self.is_forgotten and self.error is None


async def list_versions(connection: Connection, document_id: UUID) -> list[Version]:
    """List a document's versions, newest first, with those that were forgotten."""
    columns = ", ".join(Version.__slots__)
    rows = await connection.fetch(
        f"""SELECT {columns} FROM versions, LATERAL (SELECT
                in_force_from <= current_date AND current_date < in_force_until AS in_force,
                in_force_until <= current_date AS is_past,
                revision IS NULL OR facts IS NOT NULL AS is_read) today
            WHERE document_id = $1 ORDER BY version DESC""",
        document_id,
    )
    return decode_all(Version, rows)


async def list_revised(connection: Connection, scope: Scope, limit: int) -> list[UUID]:
    """List a scope's documents that have had more than one version, the last to change first."""
    arguments: list[object] = [limit]
    query = f"""SELECT id FROM documents d
                JOIN versions v ON (document_id, version) = (id, live_version)
                WHERE live_version > 1 AND {scope_sql(scope, arguments)}
                ORDER BY v.created_at DESC LIMIT $1"""
    return [row["id"] for row in await connection.fetch(query, *arguments)]


def version_numbered(versions: Sequence[Version], number: int, filename: str) -> Version:
    """Return the version, or raise NotFound with those that there are."""
    found = next((each for each in versions if each.version == number), None)
    if found and not found.is_forgotten:
        return found
    kept = [str(each.version) for each in reversed(versions) if not each.is_forgotten]
    listed = ", ".join(kept if len(kept) <= 10 else [*kept[:5], "…", *kept[-5:]])
    state = f"Version {number} of {filename} was forgotten."
    state = state if found else f"{filename} has no version {number}."
    raise NotFound(f"{state} It has: {listed or 'none yet'}.", code="version_not_found")


def predecessor(version: Version, versions: Sequence[Version]) -> Version | None:
    """Return the version that was in force until this one, or else the one sent before it.

    It may have been forgotten. One that was replaced on the day that it was sent was never in
    force, but it did come before. ``versions`` are newest first.
    """
    earlier = [each for each in versions if each.version < version.version and each.error is None]
    if day := version.effective_from:
        dated = (e for e in versions if e.in_force_from < e.in_force_until == version.in_force_from)
        return next(chain(dated, (each for each in earlier if each.in_force_from <= day)), None)
    return next((each for each in earlier if each.is_past), next(iter(earlier), None))


def kept_predecessor(version: Version, versions: Sequence[Version]) -> Version | None:
    """Return the nearest predecessor that has not been forgotten."""
    before = predecessor(version, versions)
    while before and before.is_forgotten:
        versions = [each for each in versions if each.version != version.version]
        version, before = before, predecessor(before, versions)
    return before


def last_to_take_effect(versions: Sequence[Version]) -> Version:
    """Return the end of a history, which is not the last sent if an old edition came later."""
    readable = (each for each in versions if each.is_readable)
    return max(readable, key=lambda each: (each.in_force_from, each.version))


async def record_version(
    connection: Connection,
    revision: Revision,
    *,
    is_earlier: bool = False,
    changes: Changes | None = None,
    compared_with: int | None = None,
) -> None:
    """Record a revision's version, or add to the record. An earlier one keeps its revision."""
    sent = revision.sent
    await connection.execute(
        """INSERT INTO versions AS v (document_id, version, created_at, created_by, effective_from,
                                      filename, sha256, size, revision, changes, compared_with,
                                      format, most_kept)
           VALUES ($1, $2, least($3, now()), $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
           ON CONFLICT (document_id, version) DO UPDATE
           SET effective_from = coalesce($5, v.effective_from), filename = $6, revision = $9,
               format = $12, most_kept = least($13, v.most_kept)""",
        *(revision.document_id, revision.version, sent.at, sent.by, sent.effective_from),
        *(revision.filename, revision.sha256, revision.size, revision if is_earlier else None),
        *(changes, compared_with, revision.format, None if sent.keeps_earlier else 1),
    )


async def record_forgotten(
    connection: Connection, document_id: UUID, number: int, sent_at: datetime, start: date | None
) -> None:
    await connection.execute(
        """INSERT INTO versions (document_id, version, created_at, effective_from)
           VALUES ($1, $2, $3, $4)""",
        *(document_id, number, sent_at, start),
    )


async def set_effective_from(
    connection: Connection, document_id: UUID, number: int, day: date | None
) -> None:
    query = "UPDATE versions SET effective_from = $3 WHERE document_id = $1 AND version = $2"
    await connection.execute(query, document_id, number, day)
    await settle_periods(connection, document_id)


async def mark_unreadable(connection: Connection, document_id: UUID, number: int, why: str) -> None:
    """Record why a version's file cannot be read, and drop what it took over from earlier ones."""
    await connection.execute(
        """UPDATE versions
           SET error = $3, revision = revision || '{"amendments": {}, "inherited": []}'
           WHERE document_id = $1 AND version = $2 AND revision IS NOT NULL""",
        *(document_id, number, why),
    )
    await settle_periods(connection, document_id)


async def settle_periods(connection: Connection, document_id: UUID) -> None:
    """Work out again when each version is in force, and those of the document's members.

    One that cannot be read never is. A member's versions end on the day that its container goes on
    without it, except for any that is sent afterwards for that day or a later one.
    """
    rows = await connection.fetch(
        """SELECT version, created_at::date, effective_from, created_at AS sent_at FROM versions
           WHERE document_id = $1 AND error IS NULL""",
        document_id,
    )
    periods = periods_in_force([Dated(*row[:3]) for row in rows])
    if dropped := await _dropped(connection, document_id):
        end, dropped_at = dropped
        for row in rows:
            first, until = periods[row["version"]]
            if first < end or row["sent_at"] < dropped_at:
                periods[row["version"]] = (first, min(until, end)) if first < end else NEVER
    await connection.execute(
        """WITH settled AS (
               SELECT version, coalesce(first, '-infinity') AS first,
                      coalesce(until, '-infinity') AS until
               FROM versions LEFT JOIN unnest($2::int[], $3::date[], $4::date[])
                   p (version, first, until) USING (version) WHERE document_id = $1
           ), changed AS (
               UPDATE versions v SET in_force_from = first, in_force_until = until FROM settled s
               WHERE document_id = $1 AND v.version = s.version
                 AND (in_force_from, in_force_until) <> (first, until))
           UPDATE documents SET in_force_from = first, in_force_until = until FROM settled
           WHERE id = $1 AND live_version = version""",
        *(document_id, list(periods)),
        *([first for first, _ in periods.values()], [until for _, until in periods.values()]),
    )
    for member in await connection.fetch(
        """SELECT id FROM documents m WHERE parent_id = $1
             AND ($2 OR dropped_in IS NOT NULL OR in_force_until < 'infinity'
                  OR EXISTS (SELECT FROM documents WHERE parent_id = m.id))
           ORDER BY doc_key FOR NO KEY UPDATE""",
        *(document_id, dropped is not None),
    ):
        await settle_periods(connection, member["id"])


async def _dropped(connection: Connection, document_id: UUID) -> tuple[date, datetime] | None:
    """Return the day from which a container lacks a member, and when that version was sent.

    The container may be at any level. An old edition that was added later ends nothing.
    """
    row = await connection.fetchrow(
        """WITH RECURSIVE above AS (
               SELECT parent_id, dropped_in FROM documents WHERE id = $1
               UNION ALL SELECT d.parent_id, d.dropped_in
               FROM above JOIN documents d ON d.id = above.parent_id)
           SELECT in_force_from, created_at FROM above JOIN versions ON document_id = parent_id
           WHERE version >= dropped_in AND in_force_until > created_at::date
           ORDER BY in_force_from LIMIT 1""",
        document_id,
    )
    return (row["in_force_from"], row["created_at"]) if row else None


async def limit_versions(connection: Connection, document_id: UUID, number: int, most: int) -> None:
    """Have `forget_surplus` keep only so many of a version and those before it."""
    query = """UPDATE versions SET most_kept = least($3, most_kept)
               WHERE document_id = $1 AND version = $2"""
    await connection.execute(query, document_id, number, most)


async def forget_surplus(connection: Connection, document_id: UUID) -> None:
    """Forget the versions beyond each limit, except for any that is in force or is yet to be.

    It waits until every file has been read, since a bad one sets no limit, does not count as kept,
    and puts no other out of force. Call it with the document's lock.
    """
    asked = "document_id = $1 AND most_kept IS NOT NULL"
    query = f"SELECT version, most_kept FROM versions WHERE {asked} AND error IS NULL"
    if not (limits := await connection.fetch(query, document_id)):
        return
    known = [each for each in await list_versions(connection, document_id) if not each.is_forgotten]
    readable = [each for each in known if each.is_readable]
    if not all(each.is_read for each in readable):
        return
    oldest_kept = 0
    for number, most in limits:
        counted = [each.version for each in readable if each.version <= number]
        if len(counted) >= most:
            oldest_kept = max(oldest_kept, counted[most - 1])
    await connection.execute(f"UPDATE versions SET most_kept = NULL WHERE {asked}", document_id)
    surplus = [each.version for each in known if each.version < oldest_kept and each.is_past]
    await forget(connection, document_id, surplus)


async def forget(connection: Connection, document_id: UUID, numbers: Sequence[int]) -> None:
    """Remove all that only these earlier versions hold. Call it with the document's lock.

    One that has taken effect leaves its dates, so that no other answers for its days.
    """
    if not numbers:
        return
    chosen = "document_id = $1 AND version = ANY($2)"
    for statement in (
        f"DELETE FROM revisions WHERE id IN (SELECT revision_id FROM open_versions WHERE {chosen})",
        f"DELETE FROM version_vectors WHERE {chosen}",
        f"DELETE FROM versions WHERE {chosen} AND effective_from > current_date",
        f"""UPDATE versions SET created_by = NULL, filename = NULL, sha256 = NULL, size = NULL,
                changes = NULL, revision = NULL, facts = NULL, parts = '{{}}', images = '{{}}',
                format = NULL, most_kept = NULL, error = CASE WHEN error IS NOT NULL THEN '' END
            WHERE {chosen}""",
        # The next version's report names the sections that this one alone had.
        """UPDATE versions SET changes = changes || '{"removed": [], "moved": []}'
           WHERE document_id = $1 AND compared_with = ANY($2)""",
    ):
        await connection.execute(statement, document_id, numbers)
    for statement in (
        """DELETE FROM version_parts WHERE document_id = $1
           AND hash NOT IN (SELECT unnest(parts) FROM versions WHERE document_id = $1)""",
        """DELETE FROM doc_images WHERE document_id = $1 AND NOT is_live
           AND id NOT IN (SELECT unnest(images) FROM versions WHERE document_id = $1)""",
    ):
        await connection.execute(statement, document_id)
    await prune_revisions(connection, document_id)  # and with them the files
    await settle_periods(connection, document_id)
