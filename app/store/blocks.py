"""A revision's blocks, as the reader saw them and before any correction."""

from collections.abc import Sequence
from uuid import UUID

import asyncpg

from app.document.blocks import Kind, Place
from app.document.canonical import Canonical, LaidBlock, Mark
from app.store.database import Connection
from app.store.rows import END, copy_rows


async def get_blocks(
    connection: Connection, revision_id: UUID, start: int = 0, end: int = END, limit: int = END
) -> tuple[LaidBlock, ...]:
    """Return the blocks that overlap a range of the text."""
    rows = await connection.fetch(
        """SELECT * FROM doc_blocks WHERE revision_id = $1 AND char_end > $2 AND char_start < $3
           ORDER BY char_start LIMIT $4""",
        *(revision_id, start, end, limit),
    )
    return tuple(map(_block, rows))


async def get_canonical(connection: Connection, revision_id: UUID) -> Canonical:
    text = await connection.fetchval("SELECT text FROM revisions WHERE id = $1", revision_id)
    return Canonical(text, await get_blocks(connection, revision_id))


async def insert_blocks(
    connection: Connection, revision_id: UUID, blocks: Sequence[LaidBlock]
) -> None:
    records = (
        (
            *(revision_id, b.start, b.end, b.kind, b.level, b.title, b.clause, b.image),
            [
                [m.offset, m.place.page, _rounded(m.place), m.place.sheet, m.place.row]
                for m in b.marks
            ],
            None,  # structure
        )
        for b in blocks
    )
    await copy_rows(connection, "doc_blocks", records)


def _rounded(place: Place) -> list[float] | None:
    return [round(edge, 4) for edge in place.box] if place.box else None


def _block(row: asyncpg.Record) -> LaidBlock:
    marks = tuple(
        Mark(offset, Place(page, tuple(box) if box else None, sheet, number))
        for offset, page, box, sheet, number in row["marks"]
    )
    fields = (row[name] for name in ("char_start", "char_end", "level", "title", "clause", "image"))
    start, end, level, title, clause, image = fields
    return LaidBlock(Kind(row["kind"]), start, end, level, title, clause, image, marks)
