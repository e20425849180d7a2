"""Cut a table to its rows in a range of the text, with all that is needed to draw them alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from app.document.blocks import Kind
from app.document.canonical import LaidBlock, places_between
from app.document.spans import NOWHERE
from app.document.tables.laid import LaidCell, LaidRow, LaidTable
from app.document.writer import LaidMark
from app.store.blocks import get_blocks, get_structure
from app.store.database import Connection
from app.store.revisions import get_text
from app.store.tables import StoredTable, get_header_and_rows, get_rows, list_tables


@dataclass(frozen=True, slots=True)
class CellAbove:
    """A cell of a table's body that is merged down into an excerpt."""

    row: int
    cell: LaidCell
    markdown: str


@dataclass(frozen=True, slots=True)
class TableExcerpt:
    """Whole lines of a table, from ``start`` to ``end``."""

    id: UUID | None  # None if it was read by a release that kept no cells
    block: LaidBlock  # the whole table
    table: LaidTable
    start: int
    end: int
    rows: Sequence[LaidRow]  # the header's, and those in the range
    merged_down: Sequence[CellAbove] = ()

    @property
    def marks(self) -> tuple[LaidMark, ...]:
        ranges = [
            (self.start, self.end),
            (self.block.start, self.block.start + len(self.table.head)),
            *((above.cell.start, above.cell.end) for above in self.merged_down),
        ]
        return tuple(m for m in self.block.marks if any(a <= m.start < b for a, b in ranges))


async def get_excerpts(
    connection: Connection, revision_id: UUID, blocks: Sequence[LaidBlock], start: int, end: int
) -> Mapping[int, TableExcerpt]:
    """Return an excerpt of each table among neighbouring blocks, by the table's own start."""
    wanted = {block.start: block for block in blocks if block.kind is Kind.TABLE}
    if not any(block.table for block in wanted.values()):
        return {
            at: await _released_excerpt(connection, revision_id, block, start, end)
            for at, block in wanted.items()
        }
    stored = await list_tables(connection, revision_id, limit=len(wanted), cursor=min(wanted) - 1)
    return {
        table.char_start: await _excerpt(connection, revision_id, block, table, start, end)
        for table in stored.items
        if (block := wanted.get(table.char_start))
    }


async def _excerpt(
    connection: Connection,
    revision_id: UUID,
    block: LaidBlock,
    stored: StoredTable,
    start: int,
    end: int,
) -> TableExcerpt:
    table = stored.description
    rows = await get_header_and_rows(connection, revision_id, stored, start, end)
    excerpt = _cut(stored.id, block, table, rows, start)
    body = rows[table.header_rows :]
    if not body or body[0].number == table.header_rows:
        return excerpt
    gaps = len(table.columns) - sum(cell.column_span for cell in body[0].cells)
    if gaps <= 0 or not await _may_be_merged_over(connection, revision_id, body[0]):
        return excerpt
    header_end = rows[table.header_rows - 1].end if table.header_rows else block.start
    merged = await _merged_down(connection, revision_id, header_end, body[0], gaps)
    return replace(excerpt, merged_down=merged)


async def _may_be_merged_over(connection: Connection, revision_id: UUID, row: LaidRow) -> bool:
    """Tell a row that a merged cell may cover from one that only has empty cells.

    A merged amount ties it to the row above, and a merged label is written again in its line.
    """
    if row.tied:
        return True
    line = await get_text(connection, revision_id, row.start, row.end)
    edges = [row.start, *sorted(at for c in row.cells for at in (c.start, c.end)), row.end]
    between = zip(edges[::2], edges[1::2], strict=True)
    return any(line[start - row.start : end - row.start].strip("| ") for start, end in between)


async def _merged_down(
    connection: Connection, revision_id: UUID, after: int, row: LaidRow, gaps: int
) -> list[CellAbove]:
    """Return the cells, past offset ``after``, that are merged down over a row.

    The search goes upwards, and ends once there is a cell for each of the row's ``gaps``.
    """
    found = await connection.fetch(
        """SELECT char_start, char_end FROM doc_table_rows, LATERAL jsonb_path_query(
               cells, 'strict $[*] ? (@.size() > 5 && @[5] > $below)',
               jsonb_build_object('below', $4::int - number))
           WHERE revision_id = $1 AND char_end > $2 AND char_end <= $3
           ORDER BY char_end DESC LIMIT $5""",
        *(revision_id, after, row.start, row.number, gaps),
    )
    merged: list[CellAbove] = []
    for start, end in {(start, end) for start, end in found}:
        (above,) = await get_rows(connection, revision_id, start, end)
        line = await get_text(connection, revision_id, start, end)
        merged.extend(
            CellAbove(above.number, cell, line[cell.start - start : cell.end - start])
            for cell in above.cells
            if above.number + cell.row_span > row.number
        )
    return merged


async def _released_excerpt(
    connection: Connection, revision_id: UUID, block: LaidBlock, start: int, end: int
) -> TableExcerpt:
    """Cut a table that an earlier release read: its rows are known, and not their cells."""
    (lined,) = await get_structure(connection, revision_id, block.start, block.end)
    placed = await get_blocks(connection, revision_id, block.start, block.end)
    assert lined.table is not None
    rows = [
        row._replace(place=next(iter(places_between(placed, row.start, row.end)), NOWHERE))
        for row in lined.table.rows
        if row.number == 0 or (row.end > start and row.start < end)
    ]
    return _cut(None, block, lined.table, rows, start)


def _cut(
    id: UUID | None, block: LaidBlock, table: LaidTable, rows: Sequence[LaidRow], start: int
) -> TableExcerpt:
    head_end = block.start + len(table.head)
    body = [row for row in rows if row.start >= head_end]
    if start < head_end:
        return TableExcerpt(id, block, table, block.start, body[-1].end if body else head_end, rows)
    low, high = (body[0].start, body[-1].end) if body else (start, start)  # between two lines
    return TableExcerpt(id, block, table, low, high, rows)
