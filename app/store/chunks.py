"""Identify, write and read chunks."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

import asyncpg

from app.document.analysis import Analysis
from app.document.hashing import text_hash
from app.document.postings import address
from app.store.database import Connection
from app.store.rows import Page, address_columns, copy_rows, decode, page_of
from app.store.scope import EVERYTHING, in_force_sql


@dataclass(frozen=True, slots=True)
class StoredChunk:
    chunk_id: UUID
    document_id: UUID
    doc_key: int
    revision_id: UUID
    filename: str
    chunk_index: int
    total_chunks: int
    content: str
    header: str | None
    node_id: UUID
    node_title: str
    node_path: str
    level: int
    char_start: int
    char_end: int
    page_start: int | None = None
    page_end: int | None = None
    sheet: str | None = None
    row_start: int | None = None
    row_end: int | None = None
    clauses: tuple[int, ...] = ()
    overlap: int = 0
    node_ordinal: int = 0
    version: int | None = None  # None in a conversation that the first release stored
    in_force: bool = True  # its version, on the day that it was read

    @property
    def address(self) -> int:
        return address(self.doc_key, self.chunk_index)

    @property
    def told_version(self) -> int | None:
        """Its version, if that is worth telling: its document has others."""
        return None if self.in_force and self.version == 1 else self.version


_SELECT = f"""
    SELECT c.*, d.filename, d.total_chunks, d.revision_id, d.version,
           {in_force_sql(EVERYTHING, [])} AS in_force
    FROM document_chunks c JOIN editions d USING (doc_key)
"""


def cut_chunk(chunk: StoredChunk, start: int, end: int) -> StoredChunk:
    """Return as much of a chunk as lies in a range of the text."""
    start, end = max(start, chunk.char_start), min(end, chunk.char_end)
    content = chunk.content[start - chunk.char_start : end - chunk.char_start]
    return join_chunks(chunk, [chunk], start, content)


def join_chunks(
    chunk: StoredChunk, run: Sequence[StoredChunk], start: int, text: str
) -> StoredChunk:
    """Return ``chunk`` widened over a run of chunks, whose text from ``start`` is ``text``."""
    pages = [page for part in run for page in (part.page_start, part.page_end) if page]
    rows = [row for part in run for row in (part.row_start, part.row_end) if row is not None]
    return replace(
        chunk,
        content=text,
        header=run[0].header,
        overlap=max(run[0].char_start + run[0].overlap - start, 0),
        char_start=start,
        char_end=start + len(text),
        page_start=min(pages, default=None),
        page_end=max(pages, default=None),
        row_start=min(rows, default=None),
        row_end=max(rows, default=None),
        clauses=tuple(dict.fromkeys(clause for part in run for clause in part.clauses)),
    )


def identify_chunks(document_id: UUID, analysis: Analysis) -> list[UUID]:
    """Return ids that depend on the embedded text alone, so that they outlive edits elsewhere."""
    seen: Counter[str] = Counter()
    ids = []
    for chunk in analysis.chunks:
        content = analysis.canonical.text[chunk.start : chunk.end]
        embedded = text_hash(analysis.sections[chunk.section].path, chunk.header or "", content)
        ids.append(UUID(text_hash(str(document_id), embedded, str(seen[embedded])), version=4))
        seen[embedded] += 1
    return ids


async def insert_chunks(
    connection: Connection,
    document_id: UUID,
    doc_key: int,
    analysis: Analysis,
    node_ids: Sequence[UUID],
    chunk_ids: Sequence[UUID],
) -> None:
    rows = _chunk_rows(document_id, doc_key, analysis, node_ids, chunk_ids)
    await copy_rows(connection, "document_chunks", rows)


def _chunk_rows(
    document_id: UUID,
    doc_key: int,
    analysis: Analysis,
    node_ids: Sequence[UUID],
    chunk_ids: Sequence[UUID],
) -> Iterator[tuple[object, ...]]:
    for index, chunk in enumerate(analysis.chunks):
        section = analysis.sections[chunk.section]
        content = analysis.canonical.text[chunk.start : chunk.end]
        metadata = {
            "node_title": section.title,
            "node_path": section.path,
            "level": section.level,
            "char_start": chunk.start,
            "char_end": chunk.end,
            "page_start": chunk.page_start,
            "page_end": chunk.page_end,
            "sheet": chunk.sheet,
            "row_start": chunk.row_start,
            "row_end": chunk.row_end,
            "clauses": chunk.clauses or None,
            "overlap": chunk.overlap or None,
        }
        yield (
            *(chunk_ids[index], document_id, doc_key),
            *(node_ids[chunk.section], chunk.section, index),
            _fingerprint(section.title if section.ordinal else "", content),
            *(content, chunk.header),
            {name: value for name, value in metadata.items() if value is not None},
        )


def _fingerprint(title: str, content: str) -> int:
    wording = "".join(f"{title}\x00{content}".split())
    return int.from_bytes(hashlib.blake2b(wording.encode(), digest_size=8).digest(), signed=True)


async def list_chunks(
    connection: Connection, doc_key: int, *, limit: int, cursor: int | None = None
) -> Page[StoredChunk]:
    rows = await connection.fetch(
        f"""{_SELECT} WHERE c.doc_key = $1 AND chunk_index > $2::bigint
            ORDER BY chunk_index LIMIT $3""",
        doc_key,
        -1 if cursor is None else cursor,
        limit + 1,
    )
    return page_of([_chunk(row) for row in rows], limit, lambda chunk: chunk.chunk_index)


async def chunks_at(connection: Connection, addresses: Sequence[int]) -> dict[int, StoredChunk]:
    rows = await connection.fetch(
        f"{_SELECT} JOIN unnest($1::int[], $2::int[]) a (doc_key, chunk_index) "
        "USING (doc_key, chunk_index) WHERE d.doc_key = ANY($1)",
        *address_columns(addresses),
    )
    return {chunk.address: chunk for chunk in map(_chunk, rows)}


async def chunks_between(
    connection: Connection, doc_key: int, start: int, end: int
) -> list[StoredChunk]:
    """Return the chunks that hold a part of a range of the text, not counting what they repeat."""
    rows = await connection.fetch(
        f"""{_SELECT} WHERE doc_key = $1 AND (c.metadata ->> 'char_end')::int > $2
                AND (c.metadata ->> 'char_start')::int
                    + coalesce((c.metadata ->> 'overlap')::int, 0) < $3
            ORDER BY chunk_index""",
        *(doc_key, start, end),
    )
    return [_chunk(row) for row in rows]


async def fingerprints_at(connection: Connection, addresses: Sequence[int]) -> dict[int, int]:
    """Return, by address, numbers that are equal for the same passage in copies of a file."""
    rows = await connection.fetch(
        """SELECT doc_key::bigint << 32 | chunk_index, fingerprint
           FROM unnest($1::int[], $2::int[]) a (doc_key, chunk_index)
           JOIN document_chunks USING (doc_key, chunk_index)""",
        *address_columns(addresses),
    )
    return {row[0]: row[1] for row in rows}


async def chunk_ids(connection: Connection, doc_key: int) -> set[UUID]:
    rows = await connection.fetch(
        "SELECT chunk_id FROM document_chunks WHERE doc_key = $1", doc_key
    )
    return {row["chunk_id"] for row in rows}


async def unembedded_chunks(connection: Connection, doc_key: int, model_id: int) -> list[int]:
    rows = await connection.fetch(
        """SELECT chunk_index FROM document_chunks WHERE doc_key = $1 AND chunk_id NOT IN (
               SELECT chunk_id FROM chunk_embeddings WHERE doc_key = $1 AND model_id = $2)
           ORDER BY chunk_index""",
        doc_key,
        model_id,
    )
    return [address(doc_key, row["chunk_index"]) for row in rows]


def _chunk(row: asyncpg.Record) -> StoredChunk:
    return decode(StoredChunk, {**dict(row.items()), **row["metadata"]})
