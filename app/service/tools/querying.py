"""Tools that show what a table holds, and run SQL over it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, Field, JsonValue

from app.answer.cells import cell_label, ranges_of
from app.answer.excerpts import Excerpt
from app.answer.toolbox import Calculation, CellUsed, RowsUsed, Selected
from app.document.spans import shortened
from app.document.tables.columns import Column, ColumnType
from app.document.tables.grid import Grid, grid_of
from app.errors import InvalidInput
from app.service.scopes import at_time
from app.service.tools.calls import (
    BY_NAME,
    Cursor,
    DocumentName,
    Name,
    Result,
    SectionName,
    ToolCall,
    counted,
)
from app.service.tools.naming import as_id, open_named, section_named, split_version
from app.store import tables as stored
from app.store.database import Connection
from app.store.documents import Document
from app.store.scope import Scope
from app.store.tables import StoredTable
from app.tables.calls import GROUP, IS_TOTAL, Drawn
from app.tables.engine import Queried
from mulu.types import Reply
from mulu.types.tables import MAX_QUERY_TABLES, Sql, TableName, distinct_names

SAMPLE_ROWS = 3
SAMPLE_CELL = 40  # characters
MAX_COLUMNS = 60  # that are described; DESCRIBE gives the rest
MAX_LISTED = 30  # tables
MAX_ROWS = 200
MAX_CELL = 500  # characters of a result's text
CITED_ROWS = 12  # up to so many are each made a source; of more, the first few stand for all
FIRST_FEW = 3

_Tables = Annotated[
    Annotated[list[Name], Field(min_length=1, max_length=MAX_QUERY_TABLES)]
    | Annotated[
        dict[TableName, Name],
        Field(min_length=1, max_length=MAX_QUERY_TABLES),
        AfterValidator(distinct_names),
    ],
    Field(description="Table ids; a file name will do for its only table"),
    BY_NAME,
]


class TableEntry(Reply):
    id: str
    about: str
    """Its section, its caption and its page."""
    row_count: int
    columns: str
    first_rows: list[str]
    note: str | None


class TableList(Reply):
    tables: list[TableEntry]
    next_cursor: int | None


class Rows(Reply):
    columns: list[str]
    rows: list[list[JsonValue]]
    truncated: bool
    notices: list[str]


async def list_tables(
    call: ToolCall, document_id: DocumentName, node_id: SectionName = None, cursor: Cursor = 0
) -> Result:
    """List a document's tables: id, columns and first rows."""
    _, version = split_version(document_id)
    async with open_named(call, document_id) as (connection, document, nodes):
        await stored.require_cells(connection, document.require_live())
        scope = _tables_of(call, document)
        if node_id:
            scope = replace(scope, node_ids=(section_named(nodes, node_id).id,))
        found = await stored.tables_in(connection, scope, limit=MAX_LISTED + 1, offset=cursor)
        described = [await _entry(connection, table, version) for table in found[:MAX_LISTED]]
    sized = replace(call, is_for_agent=True)  # a model is shown about as much as an agent
    entries = sized.fitting(described)
    more = cursor + len(entries) if len(entries) < len(found) else None
    summary = f"Listed {counted(len(entries), 'table')} of {document.filename}"
    report = "\n\n".join(map(_entry_text, entries))
    reply = TableList(tables=entries, next_cursor=more)
    return Result(reply, summary, report=report, count=len(entries), subject=document.filename)


async def query_tables(call: ToolCall, sql: Sql, tables: _Tables) -> Result:
    """Run one DuckDB SELECT over whole tables, called t1, t2… in the order given."""
    named = await _named_tables(call, tables)
    queried = await call.runtime.queries.query(named, sql, MAX_ROWS, traced=not call.is_for_agent)
    reply = _fitted(queried, call.room if call.is_for_agent else call.room // 2)
    summary = f"The query gave {counted(len(reply.rows), 'row')}"
    if len(reply.rows) == len(reply.columns) == 1:
        summary = f"The query gave {_written(reply.rows[0][0])}"
    if call.is_for_agent:
        return Result(reply, summary)
    drawn = [(named[name], rows) for name, rows in queried.outcome.drawn.items()]
    async with call.runtime.database.reading() as connection:
        used = [
            await _rows_used(connection, table, rows, queried.outcome.named, reply)
            for table, rows in drawn
        ]
    excerpts = [
        Excerpt(table.document_id, table.version, *span)
        for (table, _), rows in zip(drawn, used, strict=True)
        for span in rows.spans
    ]
    units = _units([table for table, _ in drawn], queried.outcome.named)
    unit = min(units.values()) if len({*units.values()}) == 1 else ""
    selected = Selected(reply.columns, reply.rows, used, unit)
    calculation = Calculation(sql, "", selected=selected) if used else None
    report = "\n".join(_report(reply, used, units))
    subject = ", ".join(dict.fromkeys(each.name for each in used)) or None
    return Result(reply, summary, excerpts, report, calculation, len(reply.rows), subject)


async def _entry(connection: Connection, table: StoredTable, version: int | None) -> TableEntry:
    described = table.description
    rows = await stored.get_first_rows(connection, table, SAMPLE_ROWS)
    sample = grid_of(replace(described, row_count=len(rows)), rows)
    columns = [*map(_column_text, described.columns[:MAX_COLUMNS])]
    added = {f"{GROUP} (text)": any(sample.groups), f"{IS_TOTAL} (boolean)": described.total_count}
    page = f"page {table.page_start}" if table.page_start else ""
    notes = {
        f"Of its rows, {described.total_count} are totals: leave them out of a sum or a count "
        f"with WHERE NOT {IS_TOTAL}.": described.total_count,
        "DESCRIBE t1 lists its other columns.": len(described.columns) > MAX_COLUMNS,
        described.doubt: described.doubt,
    }
    return TableEntry(
        id=f"{table.id}@{version}" if version else str(table.id),
        about=" · ".join(filter(None, (table.node_path, described.title, page))),
        row_count=described.row_count,
        columns=", ".join([*columns, *(name for name, applies in added.items() if applies)]),
        first_rows=[_row_text(sample, row) for row in range(sample.height)],
        note=" ".join(note for note, applies in notes.items() if applies) or None,
    )


def _column_text(column: Column) -> str:
    return f"{column.name} ({', '.join(filter(None, (column.type, column.unit)))})"


def _row_text(grid: Grid, row: int) -> str:
    """Write a row's values as SQL has them: -81 for (81), and nothing for a dash."""
    values = (column[row] for column in grid.values[:MAX_COLUMNS])
    return " | ".join("" if v is None else shortened(str(v), SAMPLE_CELL) for v in values)


def _entry_text(entry: TableEntry) -> str:
    head = f"Table {entry.id}, {counted(entry.row_count, 'row')}: {entry.about}"
    return "\n".join(filter(None, (head, entry.columns, *entry.first_rows, entry.note)))


async def _named_tables(
    call: ToolCall, tables: Sequence[str] | Mapping[str, str]
) -> dict[str, StoredTable]:
    """Return the tables by their names in SQL. A lone one is t as well as t1."""
    if not isinstance(tables, Mapping):
        lone = {"t": tables[0]} if len(tables) == 1 else {}
        tables = {f"t{n}": name for n, name in enumerate(tables, start=1)} | lone
    found = {name: await _table_named(call, name) for name in dict.fromkeys(tables.values())}
    return {called: found[name] for called, name in tables.items()}


def _tables_of(call: ToolCall, document: Document) -> Scope:
    access = call.caller.access
    return Scope(
        document_ids=(document.id,),
        node_ids=access.node_ids,
        table_ids=access.table_ids,
        version=document.version,
    )


async def _table_named(call: ToolCall, name: str) -> StoredTable:
    """Take a table's id, or the name of a document that has just one table.

    The id of an earlier version's table is followed by its number, and was listed from it.
    """
    bare, version = split_version(name)
    if table_id := as_id(bare):
        scope = await at_time(call.runtime, call.caller.access, to_search=False)
        scope = replace(scope, as_of=None, version=version) if version else scope
        return (await call.runtime.database.run(lambda c: stored.get_tables(c, scope, [table_id])))[
            0
        ]
    async with open_named(call, name) as (connection, document, _):
        await stored.require_cells(connection, document.require_live())
        scope = _tables_of(call, document)
        found = await stored.tables_in(connection, scope, limit=2)
    if len(found) != 1:
        how_many = "several tables" if found else "no table"
        raise InvalidInput(f"{document.filename} has {how_many}. Give an id from list_tables.")
    return found[0]


def _fitted(queried: Queried, room: int) -> Rows:
    """Keep the first rows that fit, and at least one."""
    outcome, rows = queried.outcome, list[list[JsonValue]]()
    for row in outcome.rows:
        cells = [
            shortened(_written(v), MAX_CELL) if len(_written(v)) > MAX_CELL else v for v in row
        ]
        room -= sum(len(_written(cell)) + 10 for cell in cells)
        if rows and room < 0:
            break
        rows.append([*cells])
    return Rows(
        columns=outcome.columns,
        rows=rows,
        truncated=outcome.truncated or len(rows) < len(outcome.rows),
        notices=[notice.message for notice in queried.notices],
    )


async def _rows_used(
    connection: Connection, table: StoredTable, drawn: Drawn, named: frozenset[str], result: Rows
) -> RowsUsed:
    """Return the rows that a query drew on, given the names of the columns in it."""
    described, rows = (
        table.description,
        await stored.get_numbered_rows(connection, table, drawn.rows),
    )
    cited = {*drawn.rows[: CITED_ROWS if drawn.count <= CITED_ROWS else FIRST_FEW]}
    spans = [(row.start, row.end) for row in rows if row.number in cited] or [table.head_span]
    caption = shortened(described.nearest_caption, SAMPLE_CELL * 2)
    name = " · ".join(filter(None, (table.filename, caption)))
    numeric = {
        n
        for n, column in enumerate(described.columns)
        if column.type is ColumnType.NUMBER and column.name.lower() in named
    }
    given = {
        n for n in numeric if described.columns[n].name.lower() in map(str.lower, result.columns)
    }
    cells = [
        CellUsed(
            cell.value, cell_label(described, row.group, row.cells, cell), (cell.start, cell.end)
        )
        for row in rows
        for cell in row.cells
        if cell.column in given and isinstance(cell.value, int | float)
    ]
    ranges = ranges_of(rows, numeric) or ranges_of(rows, ())
    return RowsUsed(
        table.id, name, drawn.count, drawn.rows, table.revision_id, spans, ranges, cells
    )


def _units(tables: Sequence[StoredTable], named: frozenset[str]) -> dict[str, str]:
    columns = (column for table in tables for column in table.description.columns)
    return {c.name: c.unit for c in columns if c.unit and c.name.lower() in named}


def _report(result: Rows, used: Sequence[RowsUsed], units: Mapping[str, str]) -> Iterator[str]:
    yield " | ".join(result.columns)
    yield from (" | ".join(map(_written, row)) for row in result.rows)
    if result.truncated or not result.rows:
        yield "There are more rows than these." if result.rows else "There are no such rows."
    yield from (f"{name} is in {unit}." for name, unit in units.items())
    yield from (f"It draws on {each.description}." for each in used)
    yield from result.notices


def _written(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
