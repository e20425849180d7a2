"""Write and read packed postings."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from app.document.postings import (
    CHUNK_ENTRY,
    NODE_ENTRY,
    PostingList,
    PostingRow,
    term_hash,
    unpack,
)
from app.store.database import Connection
from app.store.rows import copy_rows
from app.store.scope import ResolvedScope

Table = Literal["chunk_postings", "node_postings"]

SEGMENT_BITS = 6


async def replace_postings(
    connection: Connection, table: Table, doc_key: int, rows: Sequence[PostingRow]
) -> None:
    """Write only the rows that differ: an edit leaves most of a document's as they were."""
    segment = doc_key >> SEGMENT_BITS
    where, own = "segment = $1 AND doc_key = $2", (segment, doc_key)
    found = await connection.fetch(f"SELECT term, block, entries FROM {table} WHERE {where}", *own)
    stored = set(map(tuple, found))
    if stale := stored.difference(rows):
        terms, blocks, _ = zip(*stale, strict=True)
        await connection.execute(
            f"""DELETE FROM {table} USING unnest($3::bigint[], $4::smallint[]) s (was, within)
                WHERE {where} AND term = was AND block = within""",
            *(*own, terms, blocks),
        )
    new = (row for row in rows if row not in stored)
    await copy_rows(connection, table, ((t, segment, doc_key, b, entries) for t, b, entries in new))


async def fetch_postings(
    connection: Connection, table: Table, scope: ResolvedScope, terms: Iterable[str]
) -> dict[str, PostingList]:
    """Fetch each term's postings in the scope's documents, leaving out terms that have none."""
    names = {term_hash(term): term for term in terms}
    rows = await connection.fetch(
        f"""SELECT t.term, p.headers, p.entries FROM unnest($1::bigint[]) t (term), LATERAL (
                SELECT string_agg(int8send(doc_key::bigint << 32 | (block::int << 16)
                                           | octet_length(entries)), '') AS headers,
                       string_agg(entries, '') AS entries
                FROM {table}
                WHERE segment = ANY($2) AND term = t.term
                  AND ($3::int[] IS NULL OR doc_key = ANY($3))) p
            WHERE p.headers IS NOT NULL""",
        list(names),
        np.unique(np.array(scope.doc_keys, np.int64) >> SEGMENT_BITS).tolist(),
        None if scope.unrestricted else scope.doc_keys,
    )
    entry = CHUNK_ENTRY if table == "chunk_postings" else NODE_ENTRY
    return {names[term]: unpack(headers, entries, entry) for term, headers, entries in rows}
