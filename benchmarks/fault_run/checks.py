"""What must hold afterwards, read from the tables without Mulu's own queries."""

import hashlib
import json
from collections.abc import Iterator, Sequence

import asyncpg
import numpy as np

from benchmarks.fault_run.users import Story

Index = dict[str, dict[str, object]]  # by file name, and then by part

# Each part's rows for the document d, without the ids and times in which two runs differ.
_PARTS = {
    "status": "SELECT d.status, d.error_code",
    "description": """SELECT d.metadata, settings, amendments -> 'corrections'
                      FROM revisions WHERE id = d.live_revision""",
    "totals": """SELECT d.total_chunks, d.total_nodes, d.chunk_terms, d.title_terms,
                        d.summary_terms, d.body_terms""",
    "text": "SELECT text, coverage, warnings FROM revisions WHERE id = d.live_revision",
    "blocks": """SELECT to_jsonb(b) - 'revision_id' FROM doc_blocks b
                 WHERE revision_id = d.live_revision""",
    "tree": """SELECT title, description, total_pages, total_nodes, total_tokens, depth
               FROM doc_trees WHERE document_id = d.id""",
    "nodes": """SELECT to_jsonb(n) - '{id, tree_id, doc_key, parent_id}'::text[], p.ordinal
                FROM doc_nodes n LEFT JOIN doc_nodes p ON p.id = n.parent_id
                WHERE n.doc_key = d.doc_key""",
    "chunks": """SELECT chunk_index, ordinal, node_ordinal, content, header, c.metadata
                 FROM document_chunks c JOIN doc_nodes n ON n.id = node_id
                 WHERE c.doc_key = d.doc_key""",
    "chunk vectors": """SELECT chunk_index, window_number, embedding
                        FROM chunk_embeddings JOIN document_chunks USING (doc_key, chunk_id)
                        WHERE doc_key = d.doc_key""",
    **{
        f"{unit} postings": f"""SELECT term, block, entries FROM {unit}_postings
                                WHERE segment = d.doc_key >> 6 AND doc_key = d.doc_key"""
        for unit in ("chunk", "node")
    },
}
_NODE_VECTORS = """
    SELECT filename, json_agg(embedding::real[] ORDER BY ordinal)
    FROM documents d JOIN node_embeddings e USING (doc_key) JOIN doc_nodes n ON n.id = e.node_id
    GROUP BY filename"""
_ROUNDING = 2e-3  # a centroid is summed in no fixed order, and stored in half precision

_STRAYS = {
    "stuck documents": "documents WHERE status NOT IN ('ready', 'failed')",
    "leftover jobs": "indexing_jobs",
    "duplicated documents": "documents GROUP BY filename HAVING count(*) > 1",
    "duplicated chunks": """document_chunks GROUP BY doc_key, metadata -> 'char_start'
                            HAVING count(*) > 1""",
    "orphaned chunks": """document_chunks c WHERE NOT EXISTS (
        SELECT FROM documents d JOIN doc_trees t ON t.revision_id = d.live_revision
        JOIN doc_nodes n USING (tree_id)
        WHERE (d.id, d.doc_key, n.id) = (c.document_id, c.doc_key, c.node_id))""",
    "orphaned chunk vectors": """chunk_embeddings e WHERE NOT EXISTS (
        SELECT FROM document_chunks WHERE (doc_key, chunk_id) = (e.doc_key, e.chunk_id))""",
    "orphaned node vectors": "node_embeddings WHERE node_id NOT IN (SELECT id FROM doc_nodes)",
    "orphaned postings": """(TABLE chunk_postings UNION ALL TABLE node_postings) p
                            WHERE doc_key NOT IN (SELECT doc_key FROM documents)""",
    "orphaned revisions": """revisions r WHERE NOT EXISTS (
        SELECT FROM documents WHERE r.id IN (live_revision, latest_revision))""",
    "orphaned files": """original_files
        WHERE (document_id, sha256) NOT IN (SELECT document_id, sha256 FROM revisions)
          AND (document_id, sha256) NOT IN (SELECT document_id, sha256 FROM versions)""",
    "unread versions": "versions WHERE revision IS NOT NULL AND facts IS NULL AND error IS NULL",
}

_ONE = "(SELECT min(doc_key) FROM documents WHERE status = 'ready')"
# Words of a finding, and the damage that must bring it about.
DAMAGE = {
    "is lost": f"DELETE FROM documents WHERE doc_key = {_ONE}",
    "is not the file last sent": "UPDATE original_files SET data = 'an older version'",
    "failed update changed its description": """
        UPDATE documents d SET user_metadata = r.metadata FROM revisions r
        WHERE r.id = d.latest_revision AND r.metadata IS NOT NULL""",
    "failed update changed its nodes": """
        UPDATE doc_nodes SET title = 'Chapter 1' WHERE title = 'Filing'""",
    "stuck documents": f"UPDATE documents SET status = 'indexing' WHERE doc_key = {_ONE}",
    "duplicated chunks": f"""
        INSERT INTO document_chunks
        SELECT gen_random_uuid(), document_id, doc_key, node_id, node_ordinal, -1, fingerprint,
               content, header, metadata FROM document_chunks WHERE doc_key = {_ONE} LIMIT 1""",
    "orphaned chunks": f"""
        UPDATE document_chunks c SET document_id = (
            SELECT id FROM documents WHERE id <> c.document_id LIMIT 1) WHERE doc_key = {_ONE}""",
    "orphaned chunk vectors": f"DELETE FROM document_chunks WHERE doc_key = {_ONE}",
    "run's in chunk postings": f"""
        UPDATE chunk_postings SET entries = set_bit(entries, 0, 1 - get_bit(entries, 0))
        WHERE doc_key = {_ONE}""",
    "run's in node vectors": f"""
        UPDATE node_embeddings SET embedding = embedding + embedding WHERE doc_key = {_ONE}""",
}


async def read_index(connection: asyncpg.Connection) -> Index:
    digests = ", ".join(
        f'(SELECT md5(string_agg(r::text, chr(10) ORDER BY r::text)) FROM ({rows}) r) AS "{part}"'
        for part, rows in _PARTS.items()
    )
    await connection.execute("SET jit = off")
    documents = await connection.fetch(f"SELECT filename, {digests} FROM documents d")
    vectors = dict(await connection.fetch(_NODE_VECTORS))
    return {
        name: {**dict(zip(_PARTS, parts, strict=True)), "node vectors": vectors.get(name, "[]")}
        for name, *parts in documents
    }


async def inspect(
    connection: asyncpg.Connection, stories: Sequence[Story], clean: Index
) -> list[str]:
    """Everything that is wrong with the library."""
    rows = await connection.fetch(
        """SELECT d.id::text, status, error, md5(data) FROM documents d
           LEFT JOIN revisions r ON r.id = coalesce(live_revision, latest_revision)
           LEFT JOIN original_files f ON (f.document_id, f.sha256) = (d.id, r.sha256)"""
    )
    stored = {row["id"]: row for row in rows}
    findings = [f"{s.name} {fault}" for s in stories if (fault := _fate(s, stored.get(s.id)))]
    for name, strays in _STRAYS.items():
        if count := await connection.fetchval(f"SELECT count(*) FROM (SELECT FROM {strays}) s"):
            findings.append(f"{name}: {count}")
    spoiled = {story.name for story in stories if story.does("spoil")}
    return [*findings, *_differences(await read_index(connection), clean, spoiled)]


async def overlooked_damage(
    connection: asyncpg.Connection, stories: Sequence[Story], clean: Index
) -> list[str]:
    """Test the checks: damage the library in each way, in a transaction that is then undone."""
    overlooked = []
    for words, damage in DAMAGE.items():
        await connection.execute(f"BEGIN; DROP FUNCTION keep_published CASCADE; {damage}")
        if not any(words in finding for finding in await inspect(connection, stories, clean)):
            overlooked.append(f"The checks overlook damage that should read: {words}")
        await connection.execute("ROLLBACK")
    return overlooked


def _fate(story: Story, row: asyncpg.Record | None) -> str | None:
    if not story.survives:
        return "outlived its deletion" if row else None
    if row is None:
        return "is lost"
    if row["md5"] != hashlib.md5(story.versions[-1]).hexdigest():
        return "is not the file last sent"
    fails = story.does("spoil") or not story.readable
    if (row["status"], bool(row["error"])) != ("failed" if fails else "ready", fails):
        return f"ended {row['status']}: {row['error']}"
    return None


def _differences(index: Index, clean: Index, spoiled: set[str]) -> Iterator[str]:
    """The clean run is never sent the updates that fail, so only their status may differ."""
    for name in sorted(index.keys() ^ clean.keys()):
        yield f"{name} is in only one of the two runs"
    for name in sorted(index.keys() & clean.keys()):
        parts = [part for part in _PARTS if index[name][part] != clean[name][part]]
        ours, theirs = (np.array(json.loads(run[name]["node vectors"])) for run in (index, clean))
        if ours.shape != theirs.shape or not np.allclose(ours, theirs, rtol=0, atol=_ROUNDING):
            parts.append("node vectors")
        if name in spoiled:
            yield from (f"{name}'s failed update changed its {p}" for p in parts if p != "status")
        elif parts:
            yield f"{name} differs from the clean run's in {', '.join(parts)}"
