"""Print to the terminal. Text from documents is printed as text, never as rich's markup."""

import io
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from rich import filesize
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    from mulu.types import Chunk, Notice, Visit

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def print_json(value: object) -> None:
    """Print a value as JSON, with any replies in it as the server sent them."""
    from pydantic_core import to_jsonable_python

    escaped = not out.encoding.startswith("utf")
    typer.echo(json.dumps(value, ensure_ascii=escaped, indent=2, default=to_jsonable_python))


def escape_what_cannot_be_printed() -> None:
    """Have a terminal or a pipe in an older encoding show \\u4e2d for a character that it lacks."""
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


def print_note(text: str) -> None:
    err.print(f"note: {text}", style="yellow")


def print_notices(notices: Iterable["Notice"]) -> None:
    for notice in notices:
        print_note(notice.message)


def print_path(path: Iterable["Visit"]) -> None:
    for visit in path:
        out.print(f"judged {visit.score:.2f}  {visit.node_path}", style="dim")


def complain(code: str, detail: str, *, as_json: bool) -> None:
    if as_json:
        print_json({"code": code, "detail": detail})
    err.print(f"error: {detail}", style="red")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def place(chunk: "Chunk", first_page: int | None, last_page: int | None) -> str:
    rows = f"rows {chunk.row_start}–{chunk.row_end}" if chunk.row_start else ""
    section = chunk.node_path if chunk.level else ""
    name = chunk.filename + f" (version {chunk.version})" * chunk.has_other_versions
    return " · ".join(filter(None, (name, section, rows or pages(first_page, last_page))))


def pages(first: int | None, last: int | None) -> str:
    if first is None:
        return ""
    return f"p. {first}" if last in (None, first) else f"pp. {first}–{last}"
