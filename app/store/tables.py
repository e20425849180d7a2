"""A revision's tables: what each is about, and its rows with their cells."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any
from uuid import UUID

import asyncpg

from app.document.canonical import LaidBlock
from app.document.hashing import text_hash
from app.document.tables.markdown import LaidCell, LaidRow, LaidTable
from app.errors import NotAvailable, NotFound
from app.store.database import Connection
from app.store.places import pack_box, pack_place, unpack_box, unpack_place
from app.store.rows import END, Page, copy_rows, decode, page_of

_AS_TEXT = ""  # stored for a value that is the cell's text, as most are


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


_SELECT = """
    SELECT t.*, n.id AS node_id, n.node_path FROM doc_tables t
    JOIN doc_trees tree USING (revision_id), LATERAL (
        SELECT id, node_path FROM doc_nodes WHERE tree_id = tree.tree_id
          AND body_start <= t.char_start AND t.char_start < body_end LIMIT 1) n
    WHERE t.revision_id = $1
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
    rows = (
        (
            *(revision_id, row.start, row.end, row.number, pack_place(row.place)),
            *(row.group, row.tied, row.shared, list(map(_pack_cell, row.cells))),
        )
        for _, table in tables
        for row in table.rows
    )
    await copy_rows(connection, "doc_table_rows", rows)


def _table_records(
    document_id: UUID, revision_id: UUID, tables: Sequence[tuple[LaidBlock, LaidTable]]
) -> Iterator[tuple[object, ...]]:
    seen: Counter[str] = Counter()
    for block, table in tables:
        id = UUID(text_hash(str(document_id), table.digest, str(seen[table.digest])), version=4)
        seen[table.digest] += 1
        pages = [page for row in table.rows if (page := row.place.page) is not None]
        where = (min(pages, default=None), max(pages, default=None), table.rows[0].place.sheet)
        yield (revision_id, block.start, block.end, id, replace(table, rows=()), *where)


async def list_tables(
    connection: Connection, revision_id: UUID, *, limit: int, cursor: int | None = None
) -> Page[StoredTable]:
    await _require_cells(connection, revision_id)
    query = f"{_SELECT} AND t.char_start > $2::bigint ORDER BY t.char_start LIMIT $3"
    found = await connection.fetch(query, revision_id, -1 if cursor is None else cursor, limit + 1)
    return page_of([decode(StoredTable, row) for row in found], limit, lambda t: t.char_start)


async def get_table(connection: Connection, revision_id: UUID, table_id: UUID) -> StoredTable:
    if found := await connection.fetchrow(f"{_SELECT} AND t.id = $2", revision_id, table_id):
        return decode(StoredTable, found)
    await _require_cells(connection, revision_id)
    message = f"The document has no table {table_id}. A table's id changes with its text."
    raise NotFound(message, code="table_not_found")


async def _require_cells(connection: Connection, revision_id: UUID) -> None:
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
        """SELECT * FROM doc_table_rows
           WHERE revision_id = $1 AND char_end > $2 AND char_start < $3 AND char_end <= coalesce(
               (SELECT min(char_end) FROM doc_table_rows WHERE revision_id = $1 AND char_end >= $3),
               $3)
           ORDER BY char_end, number""",
        *(revision_id, start, end),
    )
    return await asyncio.to_thread(list, map(_row, rows))


def _row(row: asyncpg.Record) -> LaidRow:
    return LaidRow(
        *(row["number"], row["char_start"], row["char_end"]),
        cells=[_unpack_cell(*cell) for cell in row["cells"]],
        place=unpack_place(row["place"]),
        group=row["row_group"],
        tied=row["tied"],
        shared=row["shared"],
    )


def _pack_cell(cell: LaidCell) -> list[object]:
    value = {"date": cell.value} if isinstance(cell.value, date) else cell.value
    packed = [
        cell.column,
        cell.start,
        cell.end,
        cell.text,
        _AS_TEXT if value == cell.text else value,
    ]
    is_plain = cell.row_span == cell.column_span == 1 and not cell.box
    return packed if is_plain else [*packed, cell.row_span, cell.column_span, pack_box(cell.box)]


def _unpack_cell(
    column: int,
    start: int,
    end: int,
    text: str,
    value: Any,
    row_span: int = 1,
    column_span: int = 1,
    box: list[float] | None = None,
) -> LaidCell:
    if isinstance(value, dict):
        value = (datetime if "T" in value["date"] else date).fromisoformat(value["date"])
    value = text if value == _AS_TEXT else value
    return LaidCell(column, start, end, text, value, row_span, column_span, unpack_box(box))
