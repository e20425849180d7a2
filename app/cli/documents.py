"""Commands that add, show, change and remove documents."""

import json
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text
from rich.tree import Tree

from app.cli.client import ApiKey, Collection, Url, connect
from app.cli.files import display_name, survey
from app.cli.outcomes import print_documents, print_problems, report_transfers
from app.cli.terminal import AsJson, Json, counted, err, out, pages, print_json
from app.cli.transfer import (
    Concurrency,
    MaxRows,
    Step,
    Transfer,
    Wait,
    delete_document,
    list_documents,
    run_transfers,
)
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
    max_rows: MaxRows = None,
    chunk_size: Annotated[int | None, typer.Option(help="In characters; 400 by default.")] = None,
    chunk_overlap: Annotated[int | None, typer.Option(help="50 by default.")] = None,
    max_concurrency: Concurrency = 4,
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Add files, and the readable files in folders."""
    _parse_metadata(metadata)
    fields = {
        "collection": collection,
        "metadata": metadata,
        "max_rows": max_rows,
        "chunk_size": chunk_size,
        "chunk_overlap": chunk_overlap,
    }
    found = survey(*paths)
    transfers = [Transfer(display_name(str(file)), Step.ADD, file, fields) for file in found.files]
    transfers += [Transfer(display_name(str(p)), error=why) for p, why in found.closed.items()]
    if not transfers:
        raise InvalidInput("There is no file there that Mulu can read.")
    with connect(url, api_key, indexing=True) as client:
        run_transfers(client, transfers, max_concurrency, wait=wait)
    report_transfers(transfers, as_json, [display_name(str(path)) for path in found.ignored])


@commands.command()
def update(
    document: Reference,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Put a new version of a file in a document's place, and list the sections that changed."""
    with connect(url, api_key, indexing=True) as client:
        (old,) = client.documents([document])
        transfer = Transfer(display_name(str(file)), Step.UPDATE, file, document=old)
        run_transfers(client, [transfer], 1, wait=wait)
    if transfer.error:
        raise InvalidInput(f"The document is as it was. {transfer.error}", code="update_failed")
    if as_json:
        print_json(transfer.document)
    else:
        _print_changes(transfer.document, old)
    print_problems([transfer])


@commands.command("list")
def show_list(
    collection: Collection = None,
    status: Annotated[str | None, typer.Option(help="Only those with this status.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """List documents, newest first."""
    with connect(url, api_key) as client:
        documents = list_documents(client, collection=collection, status=status)
    if as_json:
        print_json({"items": documents})
    elif documents:
        print_documents(documents)
        for document in (d for d in documents if d["error"]):
            err.print(f"{document['status']}: {document['filename']}: {document['error']}")
    elif collection or status:
        out.print("No documents match.")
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
        ids = [document["id"] for document in client.documents(documents)]
        for document_id in ids:
            delete_document(client, document_id)
    if as_json:
        print_json({"removed": ids})
    else:
        out.print(f"Removed {counted(len(ids), 'document')}.")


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
    if collection is None and metadata is None:
        raise InvalidInput("Say what to change, with --collection or --metadata.")
    patch = {"collection": collection, "metadata": _parse_metadata(metadata)}
    with connect(url, api_key) as client:
        changed = client.json("PATCH", f"/documents/{client.document_id(document)}", json=patch)
    if as_json:
        print_json(changed)
    else:
        print_documents([changed])


def _parse_metadata(text: str | None) -> Json | None:
    if text is None:
        return None
    try:
        metadata = json.loads(text)
        json.dumps(metadata, allow_nan=False)
    except ValueError as error:
        raise InvalidInput(f"--metadata is not valid JSON: {error}") from error
    if not isinstance(metadata, dict):
        raise InvalidInput("--metadata must be a JSON object, such as '{\"year\": 2025}'.")
    return metadata


def _print_changes(document: Json, old: Json) -> None:
    changes = document["changes"]
    if changes and document["sha256"] != old["sha256"]:
        for group in ("added", "removed", "changed"):
            for path in changes[group]:
                out.print(f"{group:<8} {path}")
        for move in changes["moved"]:
            out.print(f"{'moved':<8} {move['before']} -> {move['after']}")
        out.print(f"{changes['embedded']} of {document['total_chunks']} chunks are new.")
    out.print(f"{document['filename']} is at version {document['version']}.")
