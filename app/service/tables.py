"""Read a document's tables and their cells, and query them."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from uuid import UUID

from app.document.tables.columns import ColumnType
from app.document.tables.grid import Grid, grid_of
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
from mulu.types import (
    Cell,
    Column,
    GridColumn,
    Listing,
    Merge,
    Notice,
    QueryResult,
    Table,
    TableCells,
    TableGrid,
    TableQuery,
)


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


async def get_grid(
    runtime: Runtime, caller: Caller, document_id: UUID, table_id: UUID, version: int | None = None
) -> TableGrid:
    async with open_document(runtime, caller, document_id, version) as (connection, document):
        table = await tables.get_table(connection, document.require_live(), table_id)
        packed = await tables.get_packed_rows(connection, table)
    return await asyncio.to_thread(_grid, table, packed)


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


def _grid(table: StoredTable, packed: Sequence[str]) -> TableGrid:
    described = table.description
    header, merges, sheet_rows = list[LaidRow](), list[Merge](), list[int | None]()

    def noted() -> Iterator[LaidRow]:
        """Yield the rows one by one, since to hold a large table's at once doubles the time."""
        for row in unpack_rows(packed):
            if row.number < described.header_rows:
                header.append(row)
                continue
            sheet_rows.append(row.place.row)
            merges.extend(
                Merge(
                    row=row.number, column=c.column, row_span=c.row_span, column_span=c.column_span
                )
                for c in row.cells
                if c.row_span * c.column_span > 1
            )
            yield row

    grid = grid_of(described, noted())
    return TableGrid(
        **dict(_table(table), columns=[_column(grid, n) for n in range(len(described.columns))]),
        header_rows=described.header_rows,
        header=_cells(header),
        merges=merges,
        groups=grid.groups,
        sheet_rows=sheet_rows,
        total_rows=[described.header_rows + row for row in sorted(grid.totals)],
    )


def _column(grid: Grid, number: int) -> GridColumn:
    column, rows = grid.table.columns[number], range(grid.height)
    is_typed = column.type is not ColumnType.TEXT
    return GridColumn(
        **dict(Column.model_validate(column)),
        texts=[grid.struck.get((row, number), grid.texts[number][row]) for row in rows],
        values=[_typed(grid, row, number) for row in rows] if is_typed else [],
        units=sorted(grid.units_in(number, rows)) if column.type is ColumnType.NUMBER else [],
    )


def _typed(grid: Grid, row: int, column: int) -> bool | float | str | None:
    """Return a cell's value if it is of its column's type."""
    value = grid.values[column][row]
    match grid.table.columns[column].type:
        case ColumnType.NUMBER:
            number = grid.number_at(row, column)
            return None if number is None else float(number)
        case ColumnType.DATE:
            return value.isoformat() if isinstance(value, date) else None
        case _:
            return value if isinstance(value, bool) else None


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
