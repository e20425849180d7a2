"""Commands that add, show, change and remove documents."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text
from rich.tree import Tree

import mulu
from app.cli.connection import connect, find_documents, find_id
from app.cli.options import (
    ApiKey,
    AsJson,
    Collection,
    Collections,
    Concurrency,
    EffectiveFrom,
    MaxRows,
    MetadataJson,
    Reference,
    Url,
    Version,
    Wait,
    parse_metadata,
    until,
)
from app.cli.outcomes import note_unfinished, print_documents, print_problems, report_batch
from app.cli.progress import ProgressDisplay
from app.cli.terminal import counted, err, out, pages, print_json, print_notices
from mulu import InvalidInput

if TYPE_CHECKING:
    from mulu.types import Document, Node

commands = typer.Typer()

References = Annotated[list[str], typer.Argument(metavar="DOCUMENT...", help="Ids or file names.")]
Encoding = Annotated[str | None, typer.Option(help="Of a text file, if it is detected wrongly.")]


@commands.command()
def add(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", exists=True, help="Files and folders.")
    ],
    collection: Collection = None,
    metadata: MetadataJson = None,
    effective_from: EffectiveFrom = None,
    max_rows: MaxRows = None,
    encoding: Encoding = None,
    chunk_size: Annotated[int | None, typer.Option(help="In characters; 400 by default.")] = None,
    chunk_overlap: Annotated[int | None, typer.Option(help="50 by default.")] = None,
    max_concurrency: Concurrency = 4,
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Add files, and the readable files in folders, zips and mails."""
    parsed = parse_metadata(metadata)
    with connect(url, api_key, worker=True) as library, ProgressDisplay() as display:
        batch = library.add_all(
            paths,
            collection=collection,
            metadata=parsed,
            effective_from=effective_from,
            max_rows=max_rows,
            encoding=encoding,
            chunk_size=chunk_size,
            chunk_overlap=chunk_overlap,
            max_concurrency=max_concurrency,
            wait=until(wait),
            progress=display,
        )
    if not (batch.items or batch.failed):
        raise InvalidInput("There is no file there that Mulu can read.")
    report_batch(library, batch, as_json)


@commands.command()
def update(
    document: Reference,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    effective_from: EffectiveFrom = None,
    keep_earlier: Annotated[bool, typer.Option(help="Or else forget the earlier versions.")] = True,
    encoding: Encoding = None,
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Put a new version of a file in a document's place, and list the sections that changed."""
    from mulu.transfers import concerns_every_file

    with connect(url, api_key, worker=True, patient=True) as library, ProgressDisplay() as display:
        (old,) = find_documents(library, [document])
        try:
            new = library.update(
                old.id,
                file,
                effective_from=effective_from,
                keep_earlier=keep_earlier,
                encoding=encoding,
                wait=until(wait),
                progress=display,
            )
        except (mulu.MuluError, OSError) as error:
            if isinstance(error, mulu.MuluError) and concerns_every_file(error):
                raise
            raise InvalidInput(
                f"The document is as it was. {error}", code="update_failed"
            ) from error
    if as_json:
        print_json(new)
    else:
        _print_changes(new, old)
    note_unfinished(library, [new])
    print_problems([new])


@commands.command("list")
def show_list(
    collection: Collections = None,
    status: Annotated[str | None, typer.Option(help="Only those with this status.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """List documents, newest first."""
    with connect(url, api_key, patient=True) as library:
        documents = list(library.documents(collection=collection or None, status=status))
    if as_json:
        print_json({"items": documents})
    elif documents:
        print_documents(documents)
        for document in (d for d in documents if d.error):
            err.print(f"{document.status}: {document.filename}: {document.error}")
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
    version: Version = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Show a document's outline."""
    with connect(url, api_key) as library:
        document_id = find_id(library, document)
        if markdown:
            typer.echo(library.outline(document_id, version=version), nl=False)
        elif as_json:
            print_json(library.tree(document_id, version=version))
        else:
            out.print(
                _draw(library.tree(document_id, version=version).root, depth, summaries),
                soft_wrap=False,
            )


@commands.command()
def remove(
    documents: References, as_json: AsJson = False, url: Url = None, api_key: ApiKey = None
) -> None:
    """Remove documents. A zip or a mail takes its files with it."""
    with connect(url, api_key, patient=True) as library:
        ids = [document.id for document in find_documents(library, documents)]
        for document_id in ids:
            with contextlib.suppress(mulu.NotFound):  # somebody else was quicker
                library.delete(document_id)
    if as_json:
        print_json({"removed": ids})
    else:
        out.print(f"Removed {counted(len(ids), 'document')}.")


@commands.command()
def edit(
    document: Reference,
    name: Annotated[str | None, typer.Option("--name", "--filename", help="A new name.")] = None,
    aliases: Annotated[
        list[str] | None,
        typer.Option("--alias", help="Another name to search by. Repeat it to give them all."),
    ] = None,
    no_aliases: Annotated[bool, typer.Option("--no-aliases", help="Remove its aliases.")] = False,
    collection: Collection = None,
    metadata: MetadataJson = None,
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Change a document's name, aliases, collection or metadata."""
    if aliases and no_aliases:
        raise InvalidInput("Give either --alias or --no-aliases.")
    aliases = [] if no_aliases else aliases or None
    changes_names = name is not None or aliases is not None
    if not changes_names and collection is None and metadata is None:
        raise InvalidInput("Say what to change, with --name, --alias, --collection or --metadata.")
    parsed = parse_metadata(metadata)
    with connect(url, api_key, worker=changes_names) as library:
        changed = library.edit(
            find_id(library, document),
            filename=name,
            aliases=aliases,
            collection=collection,
            metadata=parsed,
            wait=until(wait),
        )
    if as_json:
        print_json(changed)
    else:
        print_documents([changed])
        if changed.aliases:
            out.print(f"Also known as: {', '.join(changed.aliases)}")
    print_notices(warning for warning in changed.warnings if warning.code == "name_shared")


def _draw(node: "Node", depth: int, summaries: bool) -> Tree:
    label = Text.assemble(node.title, ("  " + pages(node.page_start, node.page_end), "dim"))
    drawn = Tree(label.append(f"\n{node.summary}", "dim") if summaries else label)
    if node.node_level < depth:
        drawn.children = [_draw(child, depth, summaries) for child in node.children]
    return drawn


def _print_changes(document: "Document", old: "Document") -> None:
    if (changes := document.changes) and document.sha256 != old.sha256:
        groups = {"added": changes.added, "removed": changes.removed, "changed": changes.changed}
        groups["moved"] = [f"{move.before} -> {move.after}" for move in changes.moved]
        for group, paths in groups.items():
            for path in paths:
                out.print(f"{group:<8} {path}")
        out.print(f"{changes.embedded} of {document.total_chunks} chunks are new.")
    out.print(f"{document.filename} is at version {document.version}.")
    if document.version_in_force not in (None, document.version):
        out.print(f"Version {document.version_in_force} is the one in force today.")
