"""Keep a collection in step with a folder."""

import hashlib
import time
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import typer

from app.cli.client import ApiKey, Client, ServerAway, Url, connect
from app.cli.files import display_name, readable_files
from app.cli.terminal import AsJson, Json, complain, out, print_json
from app.cli.transfer import Concurrency, Transfer, Wait, print_problems, run_transfers

commands = typer.Typer()

WATCH_SECONDS = 1

Stamp = tuple[int, int]  # a file's time and size


@dataclass(slots=True)
class Plan:
    added: list[Transfer] = field(default_factory=list)
    updated: list[Transfer] = field(default_factory=list)
    skipped: list[Transfer] = field(default_factory=list)
    unreadable: list[Transfer] = field(default_factory=list)
    missing: dict[str, Json] = field(default_factory=dict)  # documents whose files are gone

    @property
    def transfers(self) -> list[Transfer]:
        """Skipped files too: an interrupted run may have left some half indexed."""
        return [*self.added, *self.updated, *self.skipped, *self.unreadable]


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
    max_concurrency: Concurrency = 4,
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Add and update a folder's files, matching by relative path and skipping by content hash."""
    name = collection or " ".join(display_name(folder.name).split())[:100] or "default"

    def run(client: Client, *, force: bool, unchanged: set[Path]) -> bool:
        began = time.monotonic()
        plan = make_plan(client, folder, name, unchanged)
        if force:
            plan.updated, plan.skipped, again = plan.updated + plan.skipped, [], plan.skipped
            for transfer in again if not dry_run else []:
                route = f"/documents/{(transfer.document or {})['id']}/reindex"
                transfer.document = client.json("POST", route, params={"force": True})
        if not dry_run:
            for document in plan.missing.values() if prune else []:
                client.request("DELETE", f"/documents/{document['id']}")
            run_transfers(client, plan.transfers, max_concurrency, wait=wait and not watch)
        return _report(plan, name, time.monotonic() - began, prune, dry_run, as_json)

    with connect(url, api_key, indexing=not dry_run) as client:
        seen = _stamps(folder)
        succeeded = run(client, force=force, unchanged=set())
        while watch:
            now = _next_change(folder, seen)
            try:
                run(client, force=False, unchanged={p for p in now if seen.get(p) == now[p]})
                seen = now
            except ServerAway as error:
                complain(error, as_json=False)
    if not succeeded:
        raise typer.Exit(1)


def make_plan(client: Client, folder: Path, collection: str, unchanged: set[Path]) -> Plan:
    """``unchanged`` files were seen earlier in this run, and are not hashed or tried again."""
    listed = client.items("/documents", collection=collection)
    plan = Plan(missing={d["source_path"]: d for d in listed if d["source_path"]})
    closed: dict[Path, str] = {}
    for path in readable_files(folder, closed):
        name = _relative(path, folder)
        document = plan.missing.pop(name, None)
        if path in unchanged:
            continue
        try:
            current = (
                document and document["status"] != "failed" and document["sha256"] == _hash(path)
            )
        except OSError as error:
            plan.unreadable.append(Transfer(name, error=error.strerror))
            continue
        if current:
            plan.skipped.append(Transfer(name, document=document))
        elif document:
            plan.updated.append(Transfer(name, path, document=document))
        else:
            plan.added.append(Transfer(name, path, {"collection": collection, "source_path": name}))
    for path, reason in closed.items():
        # What is in a folder that cannot be listed is not known to be gone.
        name = _relative(path, folder)
        plan.unreadable.append(Transfer(name, error=reason))
        plan.missing = {k: d for k, d in plan.missing.items() if not Path(k).is_relative_to(name)}
    return plan


def _relative(path: Path, folder: Path) -> str:
    return unicodedata.normalize("NFC", display_name(path.relative_to(folder).as_posix()))


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stamps(folder: Path) -> dict[Path, Stamp]:
    stamps = {}
    for path in readable_files(folder, {}):
        try:
            status = path.stat()
        except OSError:
            continue  # gone since it was listed
        stamps[path] = (status.st_mtime_ns, status.st_size)
    return stamps


def _next_change(folder: Path, seen: dict[Path, Stamp]) -> dict[Path, Stamp]:
    """Wait for a change that has settled, so that no file is read while it is being written."""
    previous = seen
    while True:
        time.sleep(WATCH_SECONDS)
        now = _stamps(folder)
        if now != seen and now == previous:
            return now
        previous = now


def _report(
    plan: Plan, collection: str, seconds: float, prune: bool, dry_run: bool, as_json: bool
) -> bool:
    groups = {"added": plan.added, "updated": plan.updated, "skipped": plan.skipped}
    names = {group: [t.name for t in members if not t.error] for group, members in groups.items()}
    names["deleted"], names["missing"] = ([*plan.missing], []) if prune else ([], [*plan.missing])
    failed = [{"path": t.name, "error": t.error} for t in plan.transfers if t.error]
    if as_json:
        facts = {"collection": collection, "dry_run": dry_run, "elapsed_seconds": round(seconds, 2)}
        print_json({**facts, **names, "failed": failed})
    else:
        for group in ("added", "updated", "deleted", "missing"):
            for name in names[group]:
                out.print(f"{group:<8} {name}")
        counts = ", ".join(f"{len(members)} {group}" for group, members in names.items())
        lead = "Dry run for" if dry_run else "Synced"
        out.print(f"{lead} {collection}: {counts}, {len(failed)} failed, in {seconds:.1f} s.")
        if names["missing"]:
            out.print("Documents whose files are missing are kept; --prune deletes them.")
    print_problems([t for t in plan.transfers if t.error or t.path])
    return not failed
