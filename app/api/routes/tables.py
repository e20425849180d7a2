"""A document's tables, as data or as files, and queries over any tables."""

import asyncio
from typing import Literal
from uuid import UUID

from fastapi import APIRouter, Request, Response

from app.api import table_files
from app.api.dependencies import CallerDep, Offset, PagingDep, RuntimeDep, VersionQuery
from app.api.streaming import until_disconnect
from app.service import tables
from mulu.types import Listing, QueryResult, Table, TableCells, TableGrid, TableQuery
from mulu.types.base import MAX_INTEGER

router = APIRouter(tags=["tables"])

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_FILES = {"csv": (table_files.as_csv, "text/csv"), "xlsx": (table_files.as_workbook, XLSX)}


@router.get("/documents/{document_id}/tables")
async def list_tables(
    document_id: UUID,
    runtime: RuntimeDep,
    caller: CallerDep,
    paging: PagingDep,
    version: VersionQuery = None,
) -> Listing[Table]:
    """The tables, in reading order, without their cells."""
    return await tables.list_tables(runtime, caller, document_id, paging, version=version)


@router.get(
    "/documents/{document_id}/tables/{table_id}",
    response_model=TableCells,
    responses={200: {"content": {"text/csv": {}, XLSX: {}}}},
)
async def get_table(
    document_id: UUID,
    table_id: UUID,
    runtime: RuntimeDep,
    caller: CallerDep,
    format: Literal["json", "csv", "xlsx"] = "json",
    start: Offset = 0,
    end: Offset = MAX_INTEGER - 1,
    version: VersionQuery = None,
) -> Response:
    """One table with its cells. `start` and `end` keep the header and the rows in that range."""
    table = await tables.get_table(
        runtime, caller, document_id, table_id, start, end, version=version
    )
    if format == "json":
        body = await asyncio.to_thread(table.model_dump_json)
        return Response(body, media_type="application/json")
    write, media_type = _FILES[format]
    headers = {"Content-Disposition": f'attachment; filename="table-{table.id}.{format}"'}
    return Response(await asyncio.to_thread(write, table), headers=headers, media_type=media_type)


@router.get("/documents/{document_id}/tables/{table_id}/grid", response_model=TableGrid)
async def get_table_grid(
    document_id: UUID,
    table_id: UUID,
    runtime: RuntimeDep,
    caller: CallerDep,
    version: VersionQuery = None,
) -> Response:
    """One whole table by its columns: for each, one text and one typed value a row."""
    grid = await tables.get_grid(runtime, caller, document_id, table_id, version=version)
    return Response(await asyncio.to_thread(grid.model_dump_json), media_type="application/json")


@router.post("/tables/query")
async def query_tables(
    body: TableQuery, request: Request, runtime: RuntimeDep, caller: CallerDep
) -> QueryResult:
    """Run one SELECT over tables of any documents. `WHERE NOT _is_total` leaves out total rows."""
    return await until_disconnect(request, tables.query_tables(runtime, caller, body))
