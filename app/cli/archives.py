"""Commands that move documents between libraries."""

from pathlib import Path
from typing import Annotated

import typer

import mulu
from app.cli.connection import connect, find_ids
from app.cli.options import ApiKey, AsJson, Collections, Documents, Url, Wait, until
from app.cli.outcomes import note_unfinished, print_problems
from app.cli.progress import ProgressDisplay
from app.cli.terminal import out, print_json, print_note, print_written

commands = typer.Typer()


@commands.command("export")
def export_archive(
    archive: Annotated[Path, typer.Argument(dir_okay=False, help="The zip file to write.")],
    documents: Documents = None,
    collection: Collections = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Write the library, some collections or some documents to an archive."""
    with connect(url, api_key) as library:
        ids = find_ids(library, documents)
        try:
            export = library.export_archive(
                archive, collection=collection or None, document_ids=ids
            )
        except OSError as error:
            raise mulu.InvalidInput(f"{archive} cannot be written: {error.strerror}.") from error
    if as_json:
        print_json(export)
    else:
        print_written(archive)
    for update in export.pending_updates:
        note = "a new version is still being read, so the archive holds the one before it."
        print_note(f"{update['filename']}: {note}")


@commands.command("import")
def import_archive(
    archive: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    collection: Annotated[
        str | None, typer.Option("--collection", "-c", help="Put everything in this collection.")
    ] = None,
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Add the documents of an archive. Those already in the library are skipped."""
    with connect(url, api_key, worker=True, patient=True) as library, ProgressDisplay() as display:
        report = library.import_archive(
            archive, collection=collection, wait=until(wait), progress=display
        )
        imported = set(report.imported)
        documents = [document for document in library.documents() if document.id in imported]
    if as_json:
        print_json(report)
    else:
        counts = (len(report.imported), len(report.skipped), len(report.failed))
        out.print("{} imported, {} skipped, {} failed.".format(*counts))
    note_unfinished(library, documents)
    failures = [mulu.Failure(f.filename, f.error, "import_failed") for f in report.failed]
    print_problems(documents, failures)
    if failures:
        raise typer.Exit(1)
