"""Collections. One is made when a document first goes into it."""

from dataclasses import dataclass
from datetime import datetime

from app.store.database import Connection
from app.store.rows import decode_all
from app.store.scope import Scope, scope_sql


@dataclass(frozen=True, slots=True)
class Collection:
    name: str
    documents: int
    created_at: datetime


async def list_collections(connection: Connection, access: Scope) -> list[Collection]:
    """List the collections that hold a document, by name."""
    arguments: list[object] = []
    rows = await connection.fetch(
        f"""SELECT c.name, c.created_at, count(*) AS documents
            FROM collections c JOIN documents d ON d.collection_id = c.id
            WHERE {scope_sql(access, arguments)} GROUP BY c.id ORDER BY c.name""",
        *arguments,
    )
    return decode_all(Collection, rows)


async def collection_exists(connection: Connection, name: str) -> bool:
    return bool(await connection.fetchval("SELECT true FROM collections WHERE name = $1", name))


async def ensure_collection(connection: Connection, name: str) -> int:
    """Return the collection's id, making it if need be."""
    find = "SELECT id FROM collections WHERE name = $1"
    if (found := await connection.fetchval(find, name)) is None:
        insert = "INSERT INTO collections (name) VALUES ($1) ON CONFLICT DO NOTHING"
        await connection.execute(insert, name)
        found = await connection.fetchval(find, name)
    return int(found)
