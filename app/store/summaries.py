"""What chat models wrote about a document: a cache of replies, and the nodes' summaries."""

import json
from collections.abc import Collection, Sequence
from uuid import UUID

from pydantic import JsonValue

from app.document.analysis import Analysis
from app.store.database import Connection
from app.store.documents import Document
from app.store.postings import replace_postings
from app.store.trees import Node


async def cached_output(connection: Connection, key: str, document_id: UUID) -> JsonValue:
    """From this document, or from another in its collection that had the same text.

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
    """Nothing is kept if another revision has been published meanwhile: it may lack the subject."""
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
    """Forget the document's other replies."""
    query = "DELETE FROM model_outputs WHERE document_id = $1 AND subject <> ALL($2)"
    await connection.execute(query, document_id, list(subjects))


async def forget_failures(connection: Connection, document_id: UUID) -> None:
    query = "DELETE FROM model_outputs WHERE document_id = $1 AND jsonb_typeof(output) = 'string'"
    await connection.execute(query, document_id)


async def save_summaries(
    connection: Connection, document: Document, nodes: Sequence[Node], analysis: Analysis
) -> None:
    """Store the digests, and index them for routing. Node vectors become due again."""
    digests = zip(nodes, analysis.digests, strict=True)
    await connection.executemany(
        "UPDATE doc_nodes SET summary = $2, keywords = $3, summary_model = $4 WHERE id = $1",
        [(node.id, d.summary, d.keywords, d.model) for node, d in digests if d.model],
    )
    await connection.execute(
        "UPDATE doc_trees SET description = $2, updated_at = now() WHERE tree_id = $1",
        document.live_revision,
        analysis.digests[0].summary,
    )
    await connection.execute(
        "UPDATE documents SET summary_terms = $2 WHERE id = $1",
        document.id,
        analysis.lengths.summaries,
    )
    await replace_postings(connection, "node_postings", document.doc_key, analysis.node_postings)
    await connection.execute(
        "DELETE FROM embedded_revisions WHERE revision_id = $1", document.live_revision
    )
