"""What documents are called, and what their metadata says of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from app.store.database import Connection
from app.store.revisions import Metadata
from app.store.scope import Scope, edition_sql


@dataclass(frozen=True, slots=True)
class Names:
    id: UUID
    filename: str
    title: str = ""
    aliases: Sequence[str] = ()
    first_line: str = ""


async def list_names(
    connection: Connection, scope: Scope, words: Sequence[str], limit: int
) -> list[Names]:
    """Return the names of a scope's searchable documents, first those with the most ``words``.

    A heading that holds a whole document is its title, if the file gave it none.
    """
    arguments: list[object] = [words, limit]
    rows = await connection.fetch(
        f"""SELECT d.id, d.filename, coalesce(nullif(d.title, d.filename), n.title, ''), d.aliases,
                   split_part(root.content_preview, chr(10), 1)
            FROM (SELECT d.id, d.doc_key, d.filename, t.title, d.aliases, d.total_nodes
                  FROM editions d JOIN doc_trees t USING (revision_id),
                       lower(concat_ws(' ', d.filename, t.title, d.aliases)) AS names
                  WHERE d.total_chunks > 0 AND {edition_sql(scope, arguments)}
                  ORDER BY (SELECT count(*) FROM unnest($1::text[]) word
                            WHERE strpos(names, word) > 0) DESC, d.doc_key
                  LIMIT $2) d
            JOIN doc_nodes root ON root.doc_key = d.doc_key AND root.ordinal = 0
            LEFT JOIN doc_nodes n ON n.doc_key = d.doc_key AND n.ordinal = 1
                                 AND n.last_descendant = d.total_nodes - 1
            ORDER BY d.doc_key""",
        *arguments,
    )
    return [Names(*row) for row in rows]


async def get_metadata(connection: Connection, doc_keys: Collection[int]) -> dict[UUID, Metadata]:
    """Return each edition's metadata by its document, with its user's fields before its file's."""
    query = "SELECT id, user_metadata, metadata FROM editions WHERE doc_key = ANY($1)"
    return {id: own | merged for id, own, merged in await connection.fetch(query, list(doc_keys))}
