"""A revision's tables: what each is about, and its rows with their cells."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from uuid import UUID

from app.document.canonical import LaidBlock
from app.document.hashing import text_hash
from app.document.tables.laid import LaidRow, LaidTable
from app.document.tables.packing import BATCH, pack_row, unpack_row, unpack_rows
from app.errors import NotAvailable, NotFound
from app.store.chunks import StoredChunk
from app.store.database import Connection
from app.store.rows import END, Page, copy_rows, decode, decode_all, page_of
from app.store.scope import Scope, edition_sql, out_of_force_sql

_ROW = "char_start, char_end, number, place, row_group, tied, shared, is_total, cells"


@dataclass(frozen=True, slots=True)
class StoredTable:
    id: UUID  # a hash of its document, caption and text, so that it outlives edits elsewhere
    char_start: int
    char_end: int
    description: LaidTable  # without its rows
    page_start: int | None
    page_end: int | None
    sheet: str | None
    node_id: UUID
    node_path: str
    revision_id: UUID
    document_id: UUID
    doc_key: int
    version: int
    filename: str

    @property
    def extent(self) -> tuple[int, int]:
        """Where it is in the text, with the lines just above that say what it is."""
        return self.description.lead_start, self.char_end

    @property
    def head_span(self) -> tuple[int, int]:
        """Where its header is in the text. That is cited for rows which are not in the text."""
        return self.char_start, self.char_start + len(self.description.head)

    def overlaps(self, chunk: StoredChunk) -> bool:
        is_in = chunk.char_start < self.char_end and self.char_start < chunk.char_end
        return is_in and chunk.revision_id == self.revision_id


_SELECT = """
    SELECT t.*, n.id AS node_id, n.node_path, tree.document_id, d.doc_key, d.version,
           d.filename
    FROM doc_tables t JOIN doc_trees tree USING (revision_id)
    JOIN editions d ON (d.id, d.revision_id) = (tree.document_id, t.revision_id), LATERAL (
        SELECT id, node_path, ordinal FROM doc_nodes WHERE tree_id = tree.tree_id
          AND body_start <= t.char_start AND t.char_start < body_end LIMIT 1) n
"""


async def insert_tables(
    connection: Connection, revision_id: UUID, blocks: Sequence[LaidBlock]
) -> None:
    """Store those whose cells are known."""
    tables = [(block, block.table) for block in blocks if block.table and block.table.columns]
    if not tables:
        return
    query = "SELECT document_id FROM revisions WHERE id = $1"
    document_id = await connection.fetchval(query, revision_id)
    await copy_rows(connection, "doc_tables", _table_records(document_id, revision_id, tables))
    rows = ((revision_id, *pack_row(row)) for _, table in tables for row in table.rows)
    await copy_rows(connection, "doc_table_rows", rows)
    tails = (
        (revision_id, block.start, *batch) for block, t in tables for batch in enumerate(t.tail)
    )
    await copy_rows(connection, "doc_table_tails", tails)


def _table_records(
    document_id: UUID, revision_id: UUID, tables: Sequence[tuple[LaidBlock, LaidTable]]
) -> Iterator[tuple[object, ...]]:
    seen: Counter[str] = Counter()
    for block, table in tables:
        id = UUID(text_hash(str(document_id), table.digest, str(seen[table.digest])), version=4)
        seen[table.digest] += 1
        pages = [page for row in table.rows if (page := row.place.page) is not None]
        where = (min(pages, default=None), max(pages, default=None), table.rows[0].place.sheet)
        yield (revision_id, block.start, block.end, id, replace(table, rows=(), tail=()), *where)


async def list_tables(
    connection: Connection, revision_id: UUID, *, limit: int, cursor: int | None = None
) -> Page[StoredTable]:
    await require_cells(connection, revision_id)
    query = f"""{_SELECT} WHERE t.revision_id = $1 AND t.char_start > $2::bigint
                ORDER BY t.char_start LIMIT $3"""
    found = await connection.fetch(query, revision_id, -1 if cursor is None else cursor, limit + 1)
    return page_of([decode(StoredTable, row) for row in found], limit, lambda t: t.char_start)


async def get_table(connection: Connection, revision_id: UUID, table_id: UUID) -> StoredTable:
    query = f"{_SELECT} WHERE t.revision_id = $1 AND t.id = $2"
    if found := await connection.fetchrow(query, revision_id, table_id):
        return decode(StoredTable, found)
    await require_cells(connection, revision_id)
    raise _no_table(table_id)


async def get_tables(
    connection: Connection, scope: Scope, ids: Sequence[UUID]
) -> list[StoredTable]:
    """Return tables of any documents. One outside the scope is not found, like an unknown one.

    A document with no version in force today has those of its newest, as when they are listed.
    """
    found = {t.id: t for t in await _select(connection, scope, "t.id = ANY($1)", [ids])}
    if {*ids} - found.keys() and scope.as_of is None and scope.version is None:
        waiting = await _select(
            connection, scope, "t.id = ANY($1)", [ids], edition=out_of_force_sql
        )
        found |= {table.id: table for table in waiting}
    if missing := [id for id in ids if id not in found]:
        raise _no_table(missing[0])
    return [found[id] for id in ids]


async def tables_in(
    connection: Connection, scope: Scope, *, limit: int, offset: int = 0
) -> list[StoredTable]:
    """Return the tables of a scope, document by document, in reading order."""
    return await _select(connection, scope, "true", [], f"LIMIT {limit:d} OFFSET {offset:d}")


async def chosen_tables(connection: Connection, scope: Scope) -> list[StoredTable]:
    """Return the tables that a scope names, as far as the rest of it lets them in."""
    return await tables_in(connection, scope, limit=len(scope.table_ids)) if scope.table_ids else []


async def _select(
    connection: Connection,
    scope: Scope,
    test: str,
    arguments: list[object],
    paging: str = "",
    edition: Callable[[Scope, list[object]], str] = edition_sql,
) -> list[StoredTable]:
    tests = [test, edition(scope, arguments)]
    if scope.table_ids is not None:
        arguments.append(scope.table_ids)
        tests.append(f"t.id = ANY(${len(arguments)})")
    if scope.node_ids is not None:
        arguments.append(scope.node_ids)
        tests.append(
            f"""EXISTS (SELECT FROM doc_nodes top WHERE top.id = ANY(${len(arguments)})
                AND top.doc_key = d.doc_key
                AND n.ordinal BETWEEN top.ordinal AND top.last_descendant)"""
        )
    query = f"{_SELECT} WHERE {' AND '.join(tests)} ORDER BY d.doc_key, t.char_start {paging}"
    return decode_all(StoredTable, await connection.fetch(query, *arguments))


def _no_table(table_id: UUID) -> NotFound:
    message = f"There is no table {table_id}. A table's id changes with its text."
    return NotFound(message, code="table_not_found")


async def require_cells(connection: Connection, revision_id: UUID) -> None:
    query = """SELECT EXISTS (SELECT FROM doc_blocks WHERE revision_id = $1 AND kind = 'table')
               AND NOT EXISTS (SELECT FROM doc_tables WHERE revision_id = $1)"""
    if await connection.fetchval(query, revision_id):
        raise NotAvailable(
            "This document was read by an earlier release, which did not keep its tables' cells. "
            "Run `mulu reindex`, or POST /documents/{id}/reindex.",
            code="needs_reindex",
        )


async def get_header_and_rows(
    connection: Connection, revision_id: UUID, table: StoredTable, start: int, end: int
) -> list[LaidRow]:
    """Return a table's header rows, and those of its others that overlap a range of the text."""
    described = table.description
    body_start = table.char_start + (len(described.head) if described.header_rows else 0)
    header = await get_rows(connection, revision_id, table.char_start, body_start)
    start, end = max(start, body_start), min(end, table.char_end)
    return header + (await get_rows(connection, revision_id, start, end) if start < end else [])


async def get_rows(
    connection: Connection, revision_id: UUID, start: int = 0, end: int = END
) -> list[LaidRow]:
    """Return the rows, of any table, that overlap a range of the text."""
    rows = await connection.fetch(
        f"""SELECT {_ROW} FROM doc_table_rows
            WHERE revision_id = $1 AND char_end > $2 AND char_start < $3 AND char_end <= coalesce((
                SELECT min(char_end) FROM doc_table_rows WHERE revision_id = $1 AND char_end >= $3
            ), $3)
            ORDER BY char_end, number""",
        *(revision_id, start, end),
    )
    return await asyncio.to_thread(list, map(unpack_row, rows))


async def get_rows_ending_at(
    connection: Connection, revision_id: UUID, ends: Sequence[int]
) -> list[LaidRow]:
    """Return the rows, of any table, whose lines end at some offsets."""
    query = f"SELECT {_ROW} FROM doc_table_rows WHERE revision_id = $1 AND char_end = ANY($2)"
    rows = await connection.fetch(query, revision_id, ends)
    return await asyncio.to_thread(list, map(unpack_row, rows))


async def get_tail(connection: Connection, revision_id: UUID, table_start: int) -> list[str]:
    """Return the rows of a table that are not in the text, packed."""
    query = """SELECT packed FROM doc_table_tails WHERE revision_id = $1 AND table_start = $2
               ORDER BY batch"""
    return [packed for (packed,) in await connection.fetch(query, revision_id, table_start)]


async def get_packed_rows(connection: Connection, table: StoredTable) -> list[str]:
    """Return all of a table's rows, its header's too. Unpacking a large one is left to the caller.

    Raise NotFound if its revision has been replaced meanwhile.
    """
    # A batch at a time, since one sort of all the rows would spill to disk.
    query = f"""SELECT json_agg(json_build_array({_ROW}) ORDER BY number)::text,
                       max(char_end), max(number)
                FROM (SELECT {_ROW} FROM doc_table_rows
                      WHERE revision_id = $1 AND char_end <= $2 AND (char_end, number) > ($3, $4)
                      ORDER BY char_end, number LIMIT {BATCH}) batch HAVING count(*) > 0"""
    written, after = [], [table.char_start + 1, -1]
    while batch := await connection.fetchrow(query, table.revision_id, table.char_end, *after):
        packed, *after = batch
        written.append(packed)
    if not written:
        raise _no_table(table.id)
    return [*written, *await get_tail(connection, table.revision_id, table.char_start)]


async def get_numbered_rows(
    connection: Connection, table: StoredTable, numbers: Sequence[int]
) -> list[LaidRow]:
    """Return some of a table's rows, in order. Those that are not in the text are left out."""
    rows = await connection.fetch(
        f"""SELECT {_ROW} FROM doc_table_rows
            WHERE revision_id = $1 AND char_end > $2 AND char_end <= $3 AND number = ANY($4)
            ORDER BY char_end LIMIT $5""",
        *(table.revision_id, table.char_start, table.char_end, numbers, len(numbers)),
    )
    return list(map(unpack_row, rows))


async def get_first_rows(connection: Connection, table: StoredTable, count: int) -> list[LaidRow]:
    """Return the first rows of a table's body."""
    rows = await connection.fetch(
        f"""SELECT {_ROW} FROM doc_table_rows
            WHERE revision_id = $1 AND char_end > $2 AND char_end <= $3 AND number >= $4
            ORDER BY char_end LIMIT $5""",
        *(table.revision_id, table.char_start, table.char_end),
        *(table.description.header_rows, count),
    )
    if rows or not table.description.unwritten:
        return list(map(unpack_row, rows))
    query = (
        "SELECT packed FROM doc_table_tails WHERE (revision_id, table_start, batch) = ($1, $2, 0)"
    )
    packed = await connection.fetchval(query, table.revision_id, table.char_start)
    return list(islice(unpack_rows([packed]), count))
