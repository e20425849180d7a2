"""Read a document's tables and their cells."""

import asyncio
from collections.abc import Sequence
from datetime import date
from uuid import UUID

from app.document.tables.markdown import LaidRow
from app.runtime import Runtime
from app.service.access import Caller, open_document
from app.service.paging import Paging, listing
from app.store import tables
from app.store.rows import END
from app.store.tables import StoredTable
from mulu.types import Cell, Column, Listing, Table, TableCells


async def list_tables(
    runtime: Runtime, caller: Caller, document_id: UUID, paging: Paging
) -> Listing[Table]:
    async with open_document(runtime, caller, document_id) as (connection, document):
        page = await tables.list_tables(
            connection, document.require_live(), limit=paging.limit, cursor=paging.cursor
        )
    return listing(page, _table)


async def get_table(
    runtime: Runtime,
    caller: Caller,
    document_id: UUID,
    table_id: UUID,
    start: int = 0,
    end: int = END,
) -> TableCells:
    """Return a table with its header, and those of its other rows that overlap a range of text."""
    async with open_document(runtime, caller, document_id) as (connection, document):
        live = document.require_live()
        table = await tables.get_table(connection, live, table_id)
        rows = await tables.get_header_and_rows(connection, live, table, start, end)
    cells = await asyncio.to_thread(_cells, rows)
    return TableCells(**dict(_table(table)), header_rows=table.description.header_rows, cells=cells)


def _table(table: StoredTable) -> Table:
    described = table.description
    return Table(
        id=table.id,
        caption=described.caption,
        unit=described.unit,
        node_id=table.node_id,
        node_path=table.node_path,
        page_start=table.page_start,
        page_end=table.page_end,
        sheet=table.sheet,
        char_start=table.char_start,
        char_end=table.char_end,
        row_count=described.row_count,
        columns=[Column.model_validate(column) for column in described.columns],
    )


def _cells(rows: Sequence[LaidRow]) -> list[Cell]:
    return [
        Cell(
            row=row.number,
            column=cell.column,
            row_span=cell.row_span,
            column_span=cell.column_span,
            text=cell.text,
            value=cell.value.isoformat() if isinstance(cell.value, date) else cell.value,
            char_start=cell.start,
            char_end=cell.end,
            page=row.place.page,
            box=cell.box,
            sheet_row=row.place.row,
        )
        for row in rows
        for cell in row.cells
    ]
