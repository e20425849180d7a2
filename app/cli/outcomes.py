"""Say what became of the files that were sent."""

from collections.abc import Sequence
from pathlib import PurePath

import typer

from app.cli.terminal import Json, err, print_json, print_table
from app.cli.transfer import Transfer


def report_transfers(
    transfers: Sequence[Transfer], as_json: bool, ignored: Sequence[str] = ()
) -> None:
    stored = [transfer.document for transfer in transfers if not transfer.error]
    if as_json:
        print_json({"items": stored, "failed": failures(transfers)})
    elif stored:
        print_documents(stored)
    print_problems(transfers, ignored)
    if len(stored) < len(transfers):
        raise typer.Exit(1)


def print_documents(documents: list[Json]) -> None:
    shown = ("filename", "collection", "status", "total_pages", "total_chunks")
    print_table(
        ("id", "file", "collection", "status", "pages", "chunks"),
        ([document["id"][:8], *(document[name] for name in shown)] for document in documents),
    )


def failures(transfers: Sequence[Transfer]) -> list[Json]:
    return [{"path": t.name, "error": t.error} for t in transfers if t.error]


def print_problems(transfers: Sequence[Transfer], ignored: Sequence[str] = ()) -> None:
    for transfer in (t for t in transfers if not t.error):
        warnings = [warning["message"] for warning in transfer.document.get("warnings", [])]
        for remark in filter(None, (*warnings, transfer.document.get("error"))):
            err.print(f"note: {transfer.name}: {remark}", style="yellow")
    if ignored:
        more = f" and {len(ignored) - 3} more" if len(ignored) > 3 else ""
        some = ", ".join(ignored[:3])
        err.print(f"note: not of a type that Mulu reads: {some}{more}", style="yellow")
    for failure in failures(transfers):
        path, error = failure["path"], failure["error"]
        if error.startswith(f"{PurePath(path).name} "):  # the server knows no folders
            error = error.replace(PurePath(path).name, "It", 1)
        err.print(f"failed: {path}: {error}", style="red")
