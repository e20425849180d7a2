"""A revision's blocks, as the reader saw them and before any correction."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import astuple, replace
from uuid import UUID

import asyncpg

from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock, LaidItem
from app.document.places import pack_place, unpack_place
from app.document.spans import Mark
from app.document.tables.laid import LaidRow, LaidTable
from app.document.writer import LaidAnchor, LaidLink, LaidMark, Origin
from app.store.database import Connection
from app.store.rows import END, copy_rows, decode
from app.store.tables import get_rows, get_tail, insert_tables

TextRange = tuple[UUID, int, int]
"""A revision, and a start and an end in its text."""

_TEXT = "SELECT substr(text, $2 + 1, $3::int - $2) FROM revisions WHERE id = $1"


async def insert_blocks(
    connection: Connection, revision_id: UUID, blocks: Sequence[LaidBlock]
) -> None:
    records = (
        (
            *(revision_id, b.start, b.end, b.kind, b.level, b.title, b.clause, b.image),
            [[origin.offset, *pack_place(origin.place)] for origin in b.origins],
            _structure(b),
        )
        for b in blocks
    )
    await copy_rows(connection, "doc_blocks", records)
    await insert_tables(connection, revision_id, blocks)


def _structure(block: LaidBlock) -> dict[str, list[tuple[object, ...]]] | None:
    parts = {name: getattr(block, name) for name in ("marks", "items", "links", "anchors")}
    return {name: list(map(astuple, part)) for name, part in parts.items() if part} or None


async def get_blocks(
    connection: Connection,
    revision_id: UUID,
    start: int = 0,
    end: int = END,
    limit: int = END,
    *,
    origins: bool = True,
) -> tuple[LaidBlock, ...]:
    """Return the blocks that overlap a range of the text. Their tables come without rows."""
    rows = await connection.fetch(
        """SELECT b.char_start, b.char_end, kind, level, title, clause, image, structure,
                  description, CASE WHEN $5 THEN marks ELSE '[]' END AS origins
           FROM doc_blocks b LEFT JOIN doc_tables t USING (revision_id, char_start)
           WHERE revision_id = $1 AND b.char_end > $2 AND char_start < $3 AND char_start >= (
               SELECT coalesce(max(char_start), 0) FROM doc_blocks
               WHERE revision_id = $1 AND char_start <= $2)
           ORDER BY char_start LIMIT $4""",
        *(revision_id, start, end, limit, origins),
    )
    return tuple(map(_block, rows))


async def get_structure(
    connection: Connection, revision_id: UUID, start: int, end: int
) -> tuple[LaidBlock, ...]:
    """Return the blocks that overlap a range, each table with its rows in it, and no origins."""
    blocks = await get_blocks(connection, revision_id, start, end, origins=False)
    return await _with_rows(connection, revision_id, blocks, start, end)


async def get_texts(connection: Connection, ranges: Sequence[TextRange]) -> dict[TextRange, str]:
    """Return the text of each range whose revision is still there."""
    query = """SELECT a.*, substr(text, low + 1, high - low)
               FROM unnest($1::uuid[], $2::int[], $3::int[]) AS a (revision, low, high)
               JOIN revisions ON id = a.revision WHERE text IS NOT NULL"""
    rows = await connection.fetch(query, *zip(*ranges, strict=True)) if ranges else ()
    return {(revision, start, end): text for revision, start, end, text in rows}


async def get_canonical(connection: Connection, revision_id: UUID) -> Canonical:
    text = await connection.fetchval("SELECT text FROM revisions WHERE id = $1", revision_id)
    blocks = list(await get_blocks(connection, revision_id))
    for number, block in enumerate(blocks):
        if block.table and block.table.unwritten:
            tail = await get_tail(connection, revision_id, block.start)
            blocks[number] = replace(block, table=replace(block.table, tail=tail))
    return Canonical(text, await _with_rows(connection, revision_id, blocks, 0, END, text))


async def _with_rows(
    connection: Connection,
    revision_id: UUID,
    blocks: Sequence[LaidBlock],
    start: int,
    end: int,
    text: str | None = None,
) -> tuple[LaidBlock, ...]:
    has_cells = any(block.table for block in blocks)
    rows = await get_rows(connection, revision_id, start, end) if has_cells else []
    filled = []
    for block in blocks:
        if block.table:
            low, high = (
                bisect_left(rows, at, key=lambda r: r.start) for at in (block.start, block.end)
            )
            block = replace(block, table=replace(block.table, rows=rows[low:high]))
        elif block.kind is Kind.TABLE:
            own = text[block.start : block.end] if text else None
            own = own or await connection.fetchval(_TEXT, revision_id, block.start, block.end)
            block = replace(block, table=_released_table(own, block.start) if own else None)
        filled.append(block)
    return tuple(filled)


def _released_table(markdown: str, start: int) -> LaidTable:
    """Describe a table of release 0.1, which stored only its text: a header, a rule, then rows."""
    header, rule, *body = re.finditer(".+", markdown)
    rows = [LaidRow(n, start + m.start(), start + m.end()) for n, m in enumerate((header, *body))]
    return LaidTable(markdown[: rule.end()], 1, len(body), lead_start=start, rows=rows)


def _block(row: asyncpg.Record) -> LaidBlock:
    structure = row["structure"] or {}
    return LaidBlock(
        Kind(row["kind"]),
        row["char_start"],
        row["char_end"],
        row["level"],
        row["title"],
        row["clause"],
        row["image"],
        origins=tuple(Origin(offset, unpack_place(place)) for offset, *place in row["origins"]),
        marks=tuple(
            LaidMark(Mark(mark), *offsets) for mark, *offsets in structure.get("marks", ())
        ),
        items=tuple(LaidItem(*item) for item in structure.get("items", ())),
        table=decode(LaidTable, row["description"]) if row["description"] else None,
        links=tuple(LaidLink(*link) for link in structure.get("links", ())),
        anchors=tuple(LaidAnchor(*anchor) for anchor in structure.get("anchors", ())),
    )
