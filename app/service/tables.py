"""Read a document's tables and their cells, and query them."""

import asyncio
from collections.abc import Iterable
from datetime import date
from uuid import UUID

from app.document.tables.laid import LaidRow
from app.document.tables.packing import unpack_rows
from app.errors import InvalidInput
from app.runtime import Runtime
from app.service.access import Caller, open_document
from app.service.paging import Paging, listing
from app.service.reopening import reopening
from app.service.scopes import at_time, checked_scope
from app.store import tables
from app.store.rows import END
from app.store.scope import require_open
from app.store.tables import StoredTable
from app.tables.engine import Queried
from mulu.types import Cell, Column, Listing, Notice, QueryResult, Table, TableCells, TableQuery


async def list_tables(
    runtime: Runtime, caller: Caller, document_id: UUID, paging: Paging, version: int | None = None
) -> Listing[Table]:
    async with open_document(runtime, caller, document_id, version) as (connection, document):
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
    version: int | None = None,
) -> TableCells:
    """Return a table with its header, and those of its other rows that overlap a range of text.

    The rows that `max_rows` kept out of the text come only with a range that has no end.
    """
    async with open_document(runtime, caller, document_id, version) as (connection, document):
        live = document.require_live()
        table = await tables.get_table(connection, live, table_id)
        rows = await tables.get_header_and_rows(connection, live, table, start, end)
        if start < table.char_end and end >= END - 1 and table.description.unwritten:
            tail = await tables.get_tail(connection, live, table.char_start)
            rows += await asyncio.to_thread(list, unpack_rows(tail))
    return TableCells(
        **dict(_table(table)),
        header_rows=table.description.header_rows,
        cells=await asyncio.to_thread(_cells, rows),
        total_rows=[row.number for row in rows if row.is_total],
    )


@reopening
async def query_tables(runtime: Runtime, caller: Caller, request: TableQuery) -> QueryResult:
    """Run one SELECT over tables that the caller may read."""
    ids = list(request.tables.values())
    if request.version is not None and request.document_id is None:
        raise InvalidInput("Invalid request: version needs document_id.")
    within = [request.document_id] if request.document_id else None
    scope = await checked_scope(runtime, caller, None, within)
    scope = await at_time(runtime, scope, None, request.version, to_search=False)
    async with runtime.database.reading() as connection:
        await require_open(connection, scope)
        found = await tables.get_tables(connection, scope, ids)
    named = dict(zip(request.tables, found, strict=True))
    return _result(await runtime.queries.query(named, request.sql, request.limit))


def _result(queried: Queried) -> QueryResult:
    outcome = queried.outcome
    return QueryResult(
        columns=outcome.columns,
        rows=outcome.rows,
        truncated=outcome.truncated,
        notices=[Notice.model_validate(notice) for notice in queried.notices],
    )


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
        total_row_count=described.total_count,
        is_whole=described.is_whole,
        doubt=described.doubt or None,
        columns=[Column.model_validate(column) for column in described.columns],
    )


def _cells(rows: Iterable[LaidRow]) -> list[Cell]:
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
