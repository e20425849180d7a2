"""Look up documents, sections and tables by id, for what they are called and where they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from app.store.database import Connection
from app.store.rows import decode_all
from app.store.scope import Scope, edition_sql, in_force_sql, scope_sql


@dataclass(frozen=True, slots=True)
class DocumentLabel:
    id: UUID
    filename: str
    collection: str
    version: int | None  # that the scope reads


@dataclass(frozen=True, slots=True)
class SectionLabel:
    id: UUID
    document_id: UUID
    title: str
    ancestor_ids: Sequence[UUID]


@dataclass(frozen=True, slots=True)
class TableLabel:
    id: UUID
    document_id: UUID
    caption: str
    node_path: str


async def label_documents(
    connection: Connection, scope: Scope, ids: Sequence[UUID], part_ids: Sequence[UUID]
) -> list[DocumentLabel]:
    """Return these documents, and any with one of these sections or tables in an open version."""
    arguments: list[object] = [ids, part_ids]
    rows = await connection.fetch(
        f"""SELECT d.id, d.filename, c.name AS collection,
                   (SELECT version FROM versions v
                    WHERE v.document_id = d.id AND v.sha256 IS NOT NULL
                      AND {in_force_sql(scope, arguments, "v")}) AS version
            FROM documents d JOIN collections c ON c.id = d.collection_id
            WHERE {scope_sql(scope, arguments)} AND d.id IN (
                SELECT unnest($1::uuid[])
                UNION SELECT document_id FROM doc_nodes JOIN doc_trees USING (tree_id)
                      WHERE id = ANY($2)
                UNION SELECT document_id FROM doc_tables JOIN doc_trees USING (revision_id)
                      WHERE id = ANY($2))
            ORDER BY array_position($1, d.id), d.doc_key""",
        *arguments,
    )
    return decode_all(DocumentLabel, rows)


async def label_sections(
    connection: Connection, scope: Scope, ids: Sequence[UUID]
) -> list[SectionLabel]:
    """Return those of the sections that are in the versions that the scope reads."""
    arguments: list[object] = [ids]
    rows = await connection.fetch(
        f"""SELECT n.id, d.id AS document_id, n.title, ARRAY(
                       WITH RECURSIVE above AS (
                           SELECT n.parent_id AS id, 1 AS height
                           UNION ALL
                           SELECT p.parent_id, height + 1 FROM above
                           JOIN doc_nodes p ON (p.id, p.doc_key) = (above.id, n.doc_key))
                       SELECT id FROM above WHERE id IS NOT NULL ORDER BY height DESC
                   ) AS ancestor_ids
            FROM doc_nodes n JOIN editions d USING (doc_key)
            WHERE n.id = ANY($1) AND {edition_sql(scope, arguments)}
            ORDER BY array_position($1, n.id)""",
        *arguments,
    )
    return decode_all(SectionLabel, rows)


async def label_tables(
    connection: Connection, scope: Scope, ids: Sequence[UUID]
) -> list[TableLabel]:
    """Return those of the tables that are in the versions that the scope reads."""
    arguments: list[object] = [ids]
    rows = await connection.fetch(
        f"""SELECT t.id, d.id AS document_id, t.description ->> 'caption' AS caption, n.node_path
            FROM doc_tables t JOIN editions d USING (revision_id) JOIN doc_nodes n USING (doc_key)
            WHERE t.id = ANY($1) AND n.body_start <= t.char_start AND t.char_start < n.body_end
              AND {edition_sql(scope, arguments)}
            ORDER BY array_position($1, t.id)""",
        *arguments,
    )
    return decode_all(TableLabel, rows)
