"""Commands that move documents between libraries."""

import contextlib
import json
import zipfile
from pathlib import Path
from typing import Annotated

import typer

from app.cli.client import ApiKey, Collection, Documents, Url, connect
from app.cli.outcomes import print_problems
from app.cli.terminal import AsJson, err, out, print_json, print_written
from app.cli.transfer import Transfer, Wait, list_documents, run_transfers
from app.errors import InvalidInput

commands = typer.Typer()


@commands.command("export")
def export_archive(
    archive: Annotated[Path, typer.Argument(dir_okay=False, help="The zip file to write.")],
    documents: Documents = None,
    collection: Collection = None,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Write the library, a collection or some documents to an archive."""
    draft = archive.with_name(archive.name + ".part")  # a cut-off export must not pass for a backup
    with connect(url, api_key) as client:
        ids = [client.document_id(reference) for reference in documents] if documents else None
        params = {"collection": collection, "document_id": ids}
        try:
            with (
                client.stream("GET", "/export", params=params) as response,
                draft.open("wb") as file,
            ):
                file.writelines(response.iter_bytes())
            draft.replace(archive)
        except OSError as error:
            raise InvalidInput(f"{archive} cannot be written: {error.strerror}.") from error
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()
    with zipfile.ZipFile(archive) as written:
        pending = json.loads(written.read("manifest.json")).get("pending_updates", [])
    if as_json:
        size = archive.stat().st_size
        print_json({"archive": str(archive), "size": size, "pending_updates": pending})
    else:
        print_written(archive)
    for update in pending:
        note = "a new version is still being read, so the archive holds the one before it."
        err.print(f"note: {update['filename']}: {note}", style="yellow")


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
    with connect(url, api_key, indexing=True) as client, archive.open("rb") as file:
        report = client.json("POST", "/import", params={"collection": collection}, content=file)
        stored = {document["id"]: document for document in list_documents(client)}
        # Skipped ones are followed too: an interrupted import leaves some of them unread.
        ids = [id for id in (*report["imported"], *report["skipped"]) if id in stored]
        followed = {id: Transfer(stored[id]["filename"], document=stored[id]) for id in ids}
        run_transfers(client, list(followed.values()), 1, wait=wait)
    transfers = [followed[id] for id in report["imported"] if id in followed]
    transfers += [Transfer(f["filename"], document=f, error=f["error"]) for f in report["failed"]]
    done = [t.document["id"] for t in transfers if not t.error]
    failed = [
        {"id": t.document["id"], "filename": t.name, "error": t.error} for t in transfers if t.error
    ]
    if as_json:
        print_json({"imported": done, "skipped": report["skipped"], "failed": failed})
    else:
        out.print(f"{len(done)} imported, {len(report['skipped'])} skipped, {len(failed)} failed.")
    print_problems(transfers)
    if failed:
        raise typer.Exit(1)
