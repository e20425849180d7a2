"""Revisions: a file, the settings that it is indexed with, and the text that was read from it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from enum import StrEnum
from uuid import UUID, uuid4

from pydantic import JsonValue

from app.document.amendments import Amendments
from app.document.changes import KnownSection
from app.document.chunker import ChunkSettings
from app.document.reading import Coverage, Doubt
from app.document.spans import clean
from app.errors import MuluError, NotFound
from app.store.database import Connection
from app.store.rows import END as END
from app.store.rows import decode, decode_all

PENDING = """FROM revisions p WHERE p.document_id = d.id AND p.failure IS NULL
             AND p.text IS NULL ORDER BY p.position DESC"""
"""The revisions of ``documents d`` that wait to be published, newest first."""

Metadata = Mapping[str, JsonValue]


@dataclass(frozen=True, slots=True)
class IndexSettings:
    chunks: ChunkSettings = field(default_factory=ChunkSettings)
    max_rows: int = 1000
    encoding: str | None = None  # of this very file, if it is text; None has it detected


@dataclass(frozen=True, slots=True)
class IndexerVersions:
    """The versions of the code that indexed a revision."""

    reader: int
    chunker: int
    tokenizer: str


@dataclass(frozen=True, slots=True)
class Sending:
    """Who sent a file and when, and what they said of it as a version."""

    by: str | None = None
    at: datetime | None = None
    effective_from: date | None = None
    keeps_earlier: bool = True
    is_restore: bool = False  # a new version, even if the one before it has the same bytes


class Cause(StrEnum):
    UPLOAD = "upload"  # a user sent or imported a file, or sent it again with other settings
    CORRECTION = "correction"  # a user corrected the outline, or changed the document's names
    REINDEX = "reindex"  # a user had newer code index it again
    ENRICHMENT = "enrichment"  # OCR or a model added to the revision before it


@dataclass(frozen=True, slots=True)
class Revision:
    """One indexing of a version. Once it is published, the database refuses to change it."""

    id: UUID
    document_id: UUID
    version: int
    cause: Cause
    filename: str  # as the file was sent, which tells its format
    sha256: str
    size: int
    format: str
    media_type: str
    settings: IndexSettings
    amendments: Amendments
    reread: bool  # False where the live revision's blocks will do
    inherited: tuple[KnownSection, ...] = ()  # an imported tree, for its ids and summaries
    metadata: Metadata | None = None  # replaces the user's, if and when the revision is published
    given_name: str | None = None  # by a user, in place of the file's own
    aliases: tuple[str, ...] = ()
    sent: Sending = field(default_factory=Sending)  # until it is published, as its version's record

    @property
    def name(self) -> str:
        """The name that the document is shown and searched by."""
        return self.given_name or self.filename

    @property
    def source(self) -> tuple[str, str, IndexSettings]:
        """What a user sent: the file's hash, its name and the settings."""
        return self.sha256, self.filename, self.settings

    @property
    def given_names(self) -> tuple[str | None, tuple[str, ...]]:
        """The names that all of the document's versions go by."""
        return self.given_name, self.aliases

    def successor(self, cause: Cause, amendments: Amendments, *, reread: bool) -> "Revision":
        """Return a new revision of the same version."""
        sent = replace(self.sent, is_restore=False)
        return replace(
            self, id=uuid4(), cause=cause, amendments=amendments, reread=reread, sent=sent
        )


_COLUMNS = Revision.__slots__


async def add_file(connection: Connection, revision: Revision, data: bytes) -> None:
    query = "INSERT INTO original_files VALUES ($1, $2, $3) ON CONFLICT DO NOTHING"
    await connection.execute(query, revision.document_id, revision.sha256, data)


async def add_revision(connection: Connection, revision: Revision, *, in_line: bool = True) -> None:
    """Store a revision after the document's others; or, for an open version, apart from them."""
    places = ", ".join(f"${n + 1}" for n in range(len(_COLUMNS)))
    last = "(SELECT coalesce(max(position), 0) + 1 FROM revisions WHERE document_id = $2)"
    await connection.execute(
        f"""INSERT INTO revisions ({", ".join(_COLUMNS)}, position)
            VALUES ({places}, {last if in_line else "NULL"})""",
        *(getattr(revision, column) for column in _COLUMNS),
    )


async def set_latest(connection: Connection, document_id: UUID, revision_id: UUID) -> None:
    await connection.execute(
        "UPDATE documents SET latest_revision = $2 WHERE id = $1", document_id, revision_id
    )
    await prune_revisions(connection, document_id)


async def set_metadata(
    connection: Connection, revision_id: UUID, metadata: Metadata | None
) -> None:
    query = "UPDATE revisions SET metadata = $2 WHERE id = $1"
    await connection.execute(query, revision_id, metadata)


async def set_sending(connection: Connection, revision_id: UUID, sent: Sending) -> None:
    await connection.execute("UPDATE revisions SET sent = $2 WHERE id = $1", revision_id, sent)


async def mark_failed(connection: Connection, revision_ids: Sequence[UUID], why: MuluError) -> None:
    failure = {"message": clean(str(why)), "code": why.code, "status": why.status}
    query = "UPDATE revisions SET failure = $2 WHERE id = ANY($1)"
    await connection.execute(query, revision_ids, failure)


async def list_pending(connection: Connection, document_id: UUID) -> list[Revision]:
    """List the revisions that wait to be published, newest first."""
    query = f"""SELECT r.* FROM documents d, LATERAL (SELECT * {PENDING}) r
                WHERE d.id = $1 ORDER BY r.position DESC"""
    return decode_all(Revision, await connection.fetch(query, document_id))


async def prune_revisions(connection: Connection, document_id: UUID) -> None:
    """Drop revisions before the live one, failed ones but the latest, and files of no version."""
    await connection.execute(
        """DELETE FROM revisions r USING documents d
           WHERE d.id = $1 AND r.document_id = $1 AND r.id <> d.latest_revision
             AND (r.failure IS NOT NULL
                  OR r.position < (SELECT position FROM revisions WHERE id = d.live_revision))""",
        document_id,
    )
    await connection.execute(
        """DELETE FROM original_files WHERE document_id = $1
           AND sha256 NOT IN (SELECT sha256 FROM revisions WHERE document_id = $1 UNION ALL
                              SELECT sha256 FROM versions WHERE document_id = $1
                                  AND sha256 IS NOT NULL)""",
        document_id,
    )


async def get_revision(connection: Connection, revision_id: UUID) -> Revision:
    query = f"SELECT {', '.join(_COLUMNS)} FROM revisions WHERE id = $1"
    row = await connection.fetchrow(query, revision_id)
    assert row is not None
    return decode(Revision, row)


async def get_file(connection: Connection, document_id: UUID, sha256: str) -> bytes:
    query = "SELECT data FROM original_files WHERE document_id = $1 AND sha256 = $2"
    if (data := await connection.fetchval(query, document_id, sha256)) is None:
        raise NotFound("That version's file is no longer kept.", code="version_not_found")
    return bytes(data)


async def get_text(
    connection: Connection, revision_id: UUID, start: int = 0, end: int = END - 1
) -> str:
    query = "SELECT substr(text, $2 + 1, greatest($3::int - $2, 0)) FROM revisions WHERE id = $1"
    return str(await connection.fetchval(query, revision_id, start, end))


async def get_coverage(connection: Connection, revision_id: UUID) -> Coverage:
    query = "SELECT coverage FROM revisions WHERE id = $1"
    return decode(Coverage, await connection.fetchval(query, revision_id))


async def get_doubts(
    connection: Connection, revision_ids: Collection[UUID]
) -> dict[UUID, Sequence[Doubt]]:
    query = "SELECT id, coverage FROM revisions WHERE id = ANY($1) AND coverage->'doubts' <> '[]'"
    rows = await connection.fetch(query, revision_ids) if revision_ids else ()
    return {id: decode(Coverage, coverage).doubts for id, coverage in rows}


async def find_text(
    connection: Connection, revision_id: UUID, wanted: str, expected_at: int
) -> int | None:
    """Return a text's offset: the expected one if it is still there, or else its first."""
    offset = await connection.fetchval(
        """SELECT CASE WHEN substr(text, $3 + 1, length($2)) = $2 THEN $3
                       ELSE strpos(text, $2) - 1 END
           FROM revisions WHERE id = $1""",
        *(revision_id, wanted, expected_at),
    )
    return None if offset is None or offset < 0 else int(offset)
