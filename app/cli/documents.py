"""Commands that add, show and remove documents."""

import json
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text
from rich.tree import Tree

from app.cli.client import ApiKey, Collection, Url, connect
from app.cli.files import display_name, readable_files
from app.cli.terminal import AsJson, Json, out, pages, print_json, print_table
from app.cli.transfer import Concurrency, Transfer, Wait, print_problems, run_transfers
from app.errors import InvalidInput

commands = typer.Typer()

Reference = Annotated[
    str, typer.Argument(metavar="DOCUMENT", help="An id, its start, or a file name.")
]
References = Annotated[list[str], typer.Argument(metavar="DOCUMENT...", help="Ids or file names.")]
MetadataJson = Annotated[str | None, typer.Option(help="A JSON object: '{\"year\": 2025}'.")]


@commands.command()
def add(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", exists=True, help="Files and folders.")
    ],
    collection: Collection = None,
    metadata: MetadataJson = None,
    max_rows: Annotated[int | None, typer.Option(help="Rows a sheet; 0 for all.")] = None,
    chunk_size: int | None = None,
    chunk_overlap: int | None = None,
    max_concurrency: Concurrency = 4,
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Add files, and the readable files in folders."""
    fields = {
        "collection": collection,
        "metadata": metadata,
        "max_rows": max_rows,
        "chunk_size": chunk_size,
        "chunk_overlap": chunk_overlap,
    }
    closed: dict[Path, str] = {}
    files = [
        f for path in paths for f in (readable_files(path, closed) if path.is_dir() else [path])
    ]
    transfers = [Transfer(display_name(str(file)), file, fields) for file in files]
    transfers += [Transfer(display_name(str(path)), error=why) for path, why in closed.items()]
    if not transfers:
        raise InvalidInput("There is no file there that Mulu can read.")
    with connect(url, api_key, indexing=True) as client:
        run_transfers(client, transfers, max_concurrency, wait=wait)
    _report(transfers, as_json)


@commands.command("list")
def list_documents(
    collection: Collection = None,
    status: Annotated[str | None, typer.Option(help="Only those with this status.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """List documents, newest first."""
    with connect(url, api_key) as client:
        documents = list(client.items("/documents", collection=collection, status=status))
    if as_json:
        print_json({"items": documents})
    elif documents:
        _print_documents(documents)
    else:
        out.print("No documents. Add some with `mulu add PATH`.")


@commands.command()
def tree(
    document: Reference,
    depth: Annotated[int, typer.Option(min=1, help="Levels to show.")] = 99,
    summaries: Annotated[bool, typer.Option("--summaries", help="Show summaries.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a Markdown outline.")] = False,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Show a document's outline."""
    with connect(url, api_key) as client:
        route = f"/documents/{client.document_id(document)}/tree"
        reply = client.request("GET", route, params={"format": "markdown" if markdown else "json"})

    def branch(node: Json) -> Tree:
        label = Text.assemble(
            node["title"], ("  " + pages(node["page_start"], node["page_end"]), "dim")
        )
        drawn = Tree(label.append(f"\n{node['summary']}", "dim") if summaries else label)
        drawn.children = [branch(child) for child in node["children"] if node["node_level"] < depth]
        return drawn

    if markdown:
        typer.echo(reply.text, nl=False)
    elif as_json:
        print_json(reply.json())
    else:
        out.print(branch(reply.json()["root"]), soft_wrap=False)


@commands.command()
def remove(
    documents: References, as_json: AsJson = False, url: Url = None, api_key: ApiKey = None
) -> None:
    """Remove documents."""
    with connect(url, api_key) as client:
        ids = list(dict.fromkeys(map(client.document_id, documents)))
        for document_id in ids:
            client.request("DELETE", f"/documents/{document_id}")
    if as_json:
        print_json({"removed": ids})
    else:
        out.print(f"Removed {len(ids)} document{'s' * (len(ids) != 1)}.")


@commands.command()
def edit(
    document: Reference,
    collection: Collection = None,
    metadata: MetadataJson = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Change a document's collection or metadata, without indexing it again."""
    try:
        patch = {"collection": collection, "metadata": json.loads(metadata or "null")}
    except ValueError as error:
        raise InvalidInput(f"--metadata is not valid JSON: {error}") from error
    with connect(url, api_key) as client:
        changed = client.json("PATCH", f"/documents/{client.document_id(document)}", json=patch)
    if as_json:
        print_json(changed)
    else:
        _print_documents([changed])


@commands.command()
def reindex(
    documents: Annotated[list[str] | None, typer.Argument(metavar="[DOCUMENT...]")] = None,
    collection: Collection = None,
    force: Annotated[bool, typer.Option("--force", help="Those that are up to date too.")] = False,
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Index stale documents again from their stored originals. They stay searchable meanwhile."""
    with connect(url, api_key, indexing=True) as client:
        current = client.json("GET", "/info")["versions"]
        ids = set(map(client.document_id, documents or []))
        transfers = [
            Transfer(
                listed["filename"],
                document=client.json(
                    "POST", f"/documents/{listed['id']}/reindex", params={"force": force}
                ),
            )
            for listed in list(client.items("/documents", collection=collection))
            if (not ids or listed["id"] in ids)
            and (force or listed["versions"] not in (None, current))
        ]
        run_transfers(client, transfers, 1, wait=wait)
    if transfers or as_json:
        _report(transfers, as_json)
    else:
        out.print("Every document is up to date.")


def _report(transfers: list[Transfer], as_json: bool) -> None:
    stored = [t.document for t in transfers if t.document and not t.error]
    failed = [{"path": t.name, "error": t.error} for t in transfers if t.error]
    if as_json:
        print_json({"items": stored, "failed": failed})
    elif stored:
        _print_documents(stored)
    print_problems(transfers)
    if failed:
        raise typer.Exit(1)


def _print_documents(documents: list[Json]) -> None:
    print_table(
        ("id", "file", "collection", "status", "pages", "chunks"),
        (
            (
                d["id"][:8],
                d["filename"],
                d["collection"],
                d["status"],
                d["total_pages"],
                d["total_chunks"],
            )
            for d in documents
        ),
    )
