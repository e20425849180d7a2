"""The command that lists, exports and queries tables."""

import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from app.cli.connection import connect, find_id
from app.cli.options import ApiKey, AsJson, Url, Version
from app.cli.terminal import (
    counted,
    out,
    pages,
    print_json,
    print_note,
    print_notices,
    print_table,
    print_written,
)
from mulu import InvalidInput, NotFound

if TYPE_CHECKING:
    from mulu.types import QueryResult, Table

commands = typer.Typer()


@commands.command()
def tables(
    documents: Annotated[list[str], typer.Argument(help="Their file names or ids.")],
    sql: Annotated[
        str | None,
        typer.Option(help="Run this SELECT. The tables are t1, t2, …; a lone one is t too."),
    ] = None,
    only: Annotated[
        str | None, typer.Option("--table", "-t", help="Only this table: t2, or its id.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Save the table as .csv or .xlsx.")
    ] = None,
    limit: Annotated[int, typer.Option(help="The most rows that a query prints.")] = 1000,
    version: Version = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """List documents' tables with their columns, save one, or query them with SQL."""
    if sql is not None and output:
        raise typer.BadParameter("--sql does not go with --output.")
    if version is not None and len(documents) > 1:
        raise typer.BadParameter("--version goes with one document.")
    with connect(url, api_key) as library:
        ids = dict.fromkeys(find_id(library, document) for document in documents)
        found = [(id, table) for id in ids for table in library.tables(id, version=version)]
        owners = {table.id: id for id, table in found}
        named = _chosen({f"t{n}": table for n, (_, table) in enumerate(found, start=1)}, only)
        if sql is not None:
            of = next(iter(ids)) if version else None
            run = partial(library.query_tables, sql, limit=limit, document_id=of, version=version)
            _print_result(run(_used(named, sql)), limit, as_json=as_json)
        elif output:
            if len(named) != 1 or output.suffix.lower() not in (".csv", ".xlsx"):
                raise InvalidInput("Choose one table with --table, and a .csv or .xlsx file.")
            (table,) = named.values()
            is_csv = output.suffix.lower() == ".csv"
            data = library.table_file(
                owners[table.id], table.id, "csv" if is_csv else "xlsx", version=version
            )
            _save(data, output)
        elif as_json:
            print_json([{"name": name, **dict(table)} for name, table in named.items()])
        else:
            _describe(named)


def _chosen(named: dict[str, "Table"], only: str | None) -> dict[str, "Table"]:
    if only is None:
        return named
    chosen = {n: t for n, t in named.items() if only.lower() in (n, n[1:], str(t.id))}
    if not chosen:
        raise NotFound(f"There is no table {only!r} among these {len(named)}.")
    return chosen


def _describe(named: dict[str, "Table"]) -> None:
    for name, table in named.items():
        size = counted(table.row_count, "row")
        size += f" ({counted(table.total_row_count, 'total')})" * bool(table.total_row_count)
        place = (table.caption or table.node_path, pages(table.page_start, table.page_end), size)
        out.print(f"{name}  {' · '.join(filter(None, place))}", style="bold")
        out.print(f"    id {table.id}", style="dim")
        for column in table.columns:
            out.print(f"    {column.name}: {', '.join(filter(None, (column.type, column.unit)))}")
    if not named:
        out.print("No tables.")


def _used(named: dict[str, "Table"], sql: str) -> dict[str, UUID]:
    ids = {name: table.id for name, table in named.items()}
    words = set(re.findall(r"\w+", sql.lower()))
    used = {name: id for name, id in ids.items() if name in words}
    if len(ids) == 1:
        used["t"] = next(iter(ids.values()))
    if not used:
        fix = f"Call them t1 to t{len(ids)}, or choose one with --table." if ids else ""
        raise InvalidInput(f"The query names none of the {len(ids)} tables. {fix}".strip())
    return used


def _print_result(result: "QueryResult", limit: int, *, as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    print_table(result.columns, map(_shown, result.rows))
    print_notices(result.notices)
    if result.truncated:
        print_note(f"Only the first {counted(limit, 'row')} are shown. Raise --limit.")


def _shown(row: Sequence[object]) -> list[object]:
    return [
        v if v is None or isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in row
    ]


def _save(data: bytes, file: Path) -> None:
    try:
        file.write_bytes(data)
    except OSError as error:
        raise InvalidInput(f"{file} cannot be written: {error.strerror}.") from error
    print_written(file)
