"""Print to the terminal. Text from documents is printed as text, never as rich's markup."""

import io
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import filesize
from rich.console import Console
from rich.table import Table

from app.errors import MuluError

Json = dict[str, Any]

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, ensure_ascii=not out.encoding.startswith("utf"), indent=2))


def escape_what_cannot_be_printed() -> None:
    """A terminal or a pipe in an older encoding shows \\u4e2d for a character that it lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, header_style="bold", pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    wide = out if out.is_terminal else Console(markup=False, emoji=False, width=10_000)
    wide.print(table)


def print_written(file: Path) -> None:
    out.print(f"Wrote {file} ({filesize.decimal(file.stat().st_size)}).")


def print_notices(notices: Iterable[Json]) -> None:
    for notice in notices:
        err.print(f"note: {notice['message']}", style="yellow")


def complain(error: MuluError, *, as_json: bool) -> None:
    if as_json:
        print_json({"code": error.code, "detail": str(error)})
    err.print(f"error: {error}", style="red")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def pages(first: int | None, last: int | None) -> str:
    if first is None:
        return ""
    return f"p. {first}" if last in (None, first) else f"pp. {first}–{last}"
