"""Write a table to a DuckDB file, with a type for each column. This runs in a child process."""

import json
from collections.abc import Sequence
from datetime import date, datetime

import duckdb

from app.document.tables.columns import ColumnType
from app.document.tables.grid import Grid, grid_of
from app.document.tables.laid import LaidTable
from app.document.tables.packing import unpack_rows
from app.tables.calls import GROUP, IS_TOTAL, ROW, Loaded

MAX_DECIMALS = 8  # more are a measurement's or a quotient's, and a product of them would overflow
MAX_WHOLE_DIGITS = 18

Typed = tuple[str, Sequence[object]]  # a type in SQL, and values that can be cast to it


def load(table: LaidTable, packed_rows: Sequence[str], path: str) -> Loaded:
    grid = grid_of(table, unpack_rows(packed_rows))
    own = {column.name: _typed(grid, number) for number, column in enumerate(table.columns)}
    columns: dict[str, Typed] = {
        **own,
        GROUP: ("VARCHAR", [group or None for group in grid.groups]),
        IS_TOTAL: ("BOOLEAN", [row in grid.totals for row in range(grid.height)]),
        ROW: ("INTEGER", [*range(table.header_rows, table.header_rows + grid.height)]),
    }
    selected = ", ".join(
        f'''unnest(from_json(?, '["VARCHAR"]'))::{kind} AS "{name}"'''
        for name, (kind, _) in columns.items()
    )
    with duckdb.connect(path, config={"threads": 1}) as connection:
        values = [json.dumps(values, default=str) for _, values in columns.values()]
        connection.execute(f"CREATE TABLE cells AS SELECT {selected}", values)
        if withdrawn := [table.header_rows + row for row in grid.withdrawn]:
            connection.execute(f'DELETE FROM cells WHERE "{ROW}" IN ?', [withdrawn])
    untyped = {
        name: count
        for (name, (_, typed)), read in zip(own.items(), grid.values, strict=True)
        if (count := _lost(typed, read, grid))
    }
    numeric = (n for n, column in enumerate(table.columns) if column.type is ColumnType.NUMBER)
    units = {table.columns[n].name: sorted(grid.units_in(n, range(grid.height))) for n in numeric}
    marks = [GROUP] * any(grid.groups) + [IS_TOTAL] * bool(grid.totals)
    mixed = {name: written for name, written in units.items() if written[1:]}
    merged = {table.columns[n].name for row, n in grid.merged_from if grid.values[n][row] is None}
    return Loaded(path, marks, untyped, mixed, merged)


def _typed(grid: Grid, column: int) -> Typed:
    values = grid.values[column]
    match grid.table.columns[column].type:
        case ColumnType.NUMBER:
            return _numbers(grid, column)
        case ColumnType.DATE:
            kind = "TIMESTAMP" if any(isinstance(value, datetime) for value in values) else "DATE"
            return kind, [value if isinstance(value, date) else None for value in values]
        case ColumnType.BOOLEAN:
            return "BOOLEAN", [value if isinstance(value, bool) else None for value in values]
        case ColumnType.TEXT:
            cells = zip(grid.texts[column], values, strict=True)
            return "VARCHAR", [v if v is None or isinstance(v, str) else text for text, v in cells]


def _numbers(grid: Grid, column: int) -> Typed:
    numbers = [grid.number_at(row, column) for row in range(grid.height)]
    known = {number.normalize() for number in numbers if number is not None}
    decimals = max((-int(number.as_tuple().exponent) for number in known), default=0)
    if decimals > MAX_DECIMALS or any(number.adjusted() >= MAX_WHOLE_DIGITS for number in known):
        return "DOUBLE", numbers
    return (f"DECIMAL(38, {decimals})" if decimals > 0 else "BIGINT"), numbers


def _lost(typed: Sequence[object], read: Sequence[object], grid: Grid) -> int:
    """Count the cells that said something and are now NULL, but for the word "Total"."""
    pairs = enumerate(zip(typed, read, strict=True))
    return sum(new is None and old is not None and n not in grid.totals for n, (new, old) in pairs)
