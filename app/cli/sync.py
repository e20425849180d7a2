"""Keep a collection in step with a folder."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from app.cli.client import ApiKey, Url, connect
from app.cli.files import display_name
from app.cli.outcomes import failures, print_problems
from app.cli.sync_plan import Goal, Plan, make_plan
from app.cli.terminal import AsJson, Json, complain, err, out, print_json
from app.cli.transfer import (
    OUTAGES,
    Concurrency,
    MaxRows,
    Step,
    Wait,
    delete_document,
    list_documents,
    run_transfers,
)
from app.cli.watching import Watcher
from app.errors import MuluError

commands = typer.Typer()

WATCH_SECONDS = 1

_GROUPS = {
    Step.ADD: "added",
    Step.UPDATE: "updated",
    Step.REINDEX: "updated",
    Step.FOLLOW: "skipped",
}


@commands.command()
def sync(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, resolve_path=True)],
    collection: Annotated[
        str | None, typer.Option("--collection", "-c", help="By default, the folder's name.")
    ] = None,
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
    name = collection or " ".join(display_name(folder.name)[:100].split()) or "default"
    goal = Goal(folder, name, force, max_rows)
    with connect(url, api_key, indexing=not dry_run) as client:

        def run(goal: Goal, only: set[Path] | None = None) -> Json:
            began = time.monotonic()
            plan = make_plan(goal, list_documents(client, collection=name), only)
            if not dry_run:
                run_transfers(client, plan.transfers, max_concurrency, wait=wait and not watch)
            if prune and not dry_run:  # last, so that a file that moved is searchable throughout
                for document_id in plan.missing.values():
                    delete_document(client, document_id)
            seconds = round(time.monotonic() - began, 2)
            outcome = {"collection": name, "dry_run": dry_run, "elapsed_seconds": seconds}
            outcome |= _sort_names(plan, prune)
            (print_json if as_json else _print_outcome)(outcome)
            touched = [t for t in plan.transfers if t.error or t.step is not Step.FOLLOW]
            print_problems(touched, plan.ignored if only is None else ())
            return outcome

        watcher = Watcher(folder) if watch else None  # first, so that no change slips between
        outcome = run(goal)
        if watcher:
            err.print(f"Watching {display_name(str(folder))}. Ctrl-C stops.")
            _watch(watcher, lambda changed: run(replace(goal, force=False), changed))
    if outcome["failed"]:
        raise typer.Exit(1)


def _watch(watcher: Watcher, run: Callable[[set[Path]], object]) -> NoReturn:
    """Changes made while the server is away are sent once it is back."""
    changed: set[Path] = set()
    away = False
    while True:
        time.sleep(WATCH_SECONDS)
        changed |= watcher.poll()
        try:
            if changed:
                run(changed)
            changed, away = set(), False
        except MuluError as error:
            if error.code not in OUTAGES:
                raise
            if not away:
                complain(error, as_json=False)
            away = True


def _sort_names(plan: Plan, prune: bool) -> Json:
    names: Json = {"added": [], "updated": [], "skipped": [], "deleted": [], "missing": []}
    for transfer in plan.transfers:
        if not transfer.error:
            names[_GROUPS[transfer.step]].append(transfer.name)
    names["deleted" if prune else "missing"] += plan.missing
    return names | {"ignored": plan.ignored, "failed": failures(plan.transfers)}


def _print_outcome(outcome: Json) -> None:
    for group in ("added", "updated", "deleted", "missing"):
        for name in outcome[group]:
            out.print(f"{group:<8} {name}")
    groups = ("added", "updated", "skipped", "deleted", "missing", "failed")
    counts = ", ".join(f"{len(outcome[group])} {group}" for group in groups)
    lead = "Dry run for" if outcome["dry_run"] else "Synced"
    out.print(f"{lead} {outcome['collection']}: {counts}, in {outcome['elapsed_seconds']:.1f} s.")
    if outcome["missing"]:
        out.print("Documents whose files are missing are kept; --prune deletes them.")
