"""Keep a collection in step with a folder."""

from pathlib import Path
from typing import Annotated

import typer

import mulu
from app.cli.connection import connect
from app.cli.options import (
    ApiKey,
    AsJson,
    Concurrency,
    MaxRows,
    MetadataJson,
    Url,
    Wait,
    parse_metadata,
    until,
)
from app.cli.outcomes import failures_as_json, note_unfinished, print_problems
from app.cli.progress import ProgressDisplay
from app.cli.terminal import err, out, print_json

commands = typer.Typer()

_GROUPS = ("added", "updated", "skipped", "deleted", "missing", "failed")


@commands.command()
def sync(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, resolve_path=True)],
    collection: Annotated[
        str | None, typer.Option("--collection", "-c", help="By default, the folder's name.")
    ] = None,
    metadata: MetadataJson = None,
    force: Annotated[bool, typer.Option("--force", help="Index unchanged files again.")] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Delete documents whose files are gone.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep syncing as files change.")] = False,
    max_rows: MaxRows = None,
    max_concurrency: Concurrency = 4,
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Add and update a folder's files, matching by relative path and skipping by content hash."""
    parsed = parse_metadata(metadata)
    with connect(url, api_key, worker=not dry_run) as library, ProgressDisplay() as display:
        outcome = (library.watch if watch else library.sync)(
            folder,
            collection=collection,
            metadata=parsed,
            force=force,
            prune=prune,
            dry_run=dry_run,
            max_rows=max_rows,
            max_concurrency=max_concurrency,
            wait=until(wait and not watch),
            progress=display,
        )
        reports = [outcome] if isinstance(outcome, mulu.SyncReport) else outcome
        for number, report in enumerate(reports):
            display.clear()
            _print_report(report, as_json, with_ignored=number == 0)
            if watch and number == 0:
                err.print(f"Watching {typer.format_filename(folder)}. Ctrl-C stops.")
    if not dry_run:
        note_unfinished(library, report.documents.values())
    if report.failed:
        raise typer.Exit(1)


def _print_report(report: "mulu.SyncReport", as_json: bool, *, with_ignored: bool) -> None:
    if as_json:
        fields = ("collection", "dry_run", "elapsed_seconds", *_GROUPS[:-1], "ignored")
        plain = {name: getattr(report, name) for name in fields}
        print_json(plain | {"failed": failures_as_json(report.failed)})
    else:
        for group in ("added", "updated", "deleted", "missing"):
            for name in getattr(report, group):
                out.print(f"{group:<8} {name}")
        counts = ", ".join(f"{len(getattr(report, group))} {group}" for group in _GROUPS)
        lead = "Dry run for" if report.dry_run else "Synced"
        out.print(f"{lead} {report.collection}: {counts}, in {report.elapsed_seconds:.1f} s.")
        if report.missing:
            out.print("Documents whose files are missing are kept; --prune deletes them.")
    touched = {*report.added, *report.updated}
    documents = (document for name, document in report.documents.items() if name in touched)
    print_problems(documents, report.failed, report.ignored if with_ignored else ())
