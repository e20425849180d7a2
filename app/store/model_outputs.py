"""The cache of what chat models replied about a document."""

import json
from collections.abc import Collection
from uuid import UUID

from pydantic import JsonValue

from app.store.database import Connection
from app.store.documents import Document


async def cached_output(connection: Connection, key: str, document_id: UUID) -> JsonValue:
    """Return what is cached for this document, or for another in its collection.

    A reply is an object. A string is the reason why this document has just failed to get one.
    """
    output: JsonValue = await connection.fetchval(
        """SELECT output FROM model_outputs o JOIN documents d ON d.id = o.document_id
           WHERE key = $1 AND (d.id = $2 OR jsonb_typeof(output) = 'object'
               AND d.collection_id = (SELECT collection_id FROM documents WHERE id = $2))
           ORDER BY jsonb_typeof(output) = 'string' LIMIT 1""",
        key,
        document_id,
    )
    return output


async def cache_output(
    connection: Connection, key: str, document: Document, subject: str, output: JsonValue
) -> None:
    """Keep a reply, unless a revision was published meanwhile: that one may lack the subject."""
    await connection.execute(
        """INSERT INTO model_outputs (document_id, key, subject, output)
           SELECT id, $3, $4, $5::text::jsonb FROM documents
           WHERE id = $1 AND live_revision = $2 FOR SHARE ON CONFLICT DO NOTHING""",
        *(document.id, document.live_revision, key, subject, json.dumps(output)),
    )


async def has_outputs(connection: Connection, document_id: UUID) -> bool:
    query = "SELECT EXISTS (SELECT FROM model_outputs WHERE document_id = $1)"
    return bool(await connection.fetchval(query, document_id))


async def keep_outputs_about(
    connection: Connection, document_id: UUID, subjects: Collection[str]
) -> None:
    """Forget the document's replies about anything but these subjects."""
    query = "DELETE FROM model_outputs WHERE document_id = $1 AND subject <> ALL($2)"
    await connection.execute(query, document_id, list(subjects))


async def forget_failures(connection: Connection, document_id: UUID) -> None:
    query = "DELETE FROM model_outputs WHERE document_id = $1 AND jsonb_typeof(output) = 'string'"
    await connection.execute(query, document_id)
