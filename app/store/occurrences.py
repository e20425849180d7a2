"""Find the documents whose text matches a pattern."""

from dataclasses import dataclass
from uuid import UUID

from app.store.database import Connection
from app.store.rows import decode_all
from app.store.scope import Scope, edition_sql


@dataclass(frozen=True, slots=True)
class Holder:
    id: UUID
    doc_key: int
    filename: str
    revision_id: UUID
    version: int


async def text_size(connection: Connection, scope: Scope) -> int:
    """Return the bytes of text in a scope's documents. It reads none of them."""
    arguments: list[object] = []
    query = f"""SELECT coalesce(sum(octet_length(r.text)), 0)
                FROM editions d JOIN revisions r ON r.id = d.revision_id
                WHERE {edition_sql(scope, arguments)}"""
    return int(await connection.fetchval(query, *arguments))


async def list_holders(connection: Connection, scope: Scope, pattern: str) -> list[Holder]:
    """List the scope's documents that match a regular expression, oldest first."""
    arguments: list[object] = [pattern]
    rows = await connection.fetch(
        f"""WITH chosen AS MATERIALIZED (
                SELECT d.id, d.doc_key, d.filename, d.revision_id, d.version, r.text
                FROM editions d JOIN revisions r ON r.id = d.revision_id
                WHERE {edition_sql(scope, arguments)})
            SELECT id, doc_key, filename, revision_id, version FROM chosen
            WHERE text ~ $1 ORDER BY doc_key""",
        *arguments,
    )
    return decode_all(Holder, rows)
