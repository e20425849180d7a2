"""Commands that move documents between libraries."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.client import ApiKey, Collection, Url, connect
from app.cli.questions import Documents
from app.cli.terminal import AsJson, out, print_json
from app.cli.transfer import Transfer, Wait, print_problems, run_transfers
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
            draft.unlink(missing_ok=True)
    if as_json:
        print_json({"archive": str(archive), "size": archive.stat().st_size})
    else:
        out.print(f"Wrote {archive} ({archive.stat().st_size / 1e6:.1f} MB).")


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
        imported = set(report["imported"])
        listed = (d for d in client.items("/documents") if d["id"] in imported)
        transfers = [Transfer(d["filename"], document=d) for d in listed][::-1]
        run_transfers(client, transfers, 1, wait=wait)
    transfers += [Transfer(name, error=error) for name, error in report["failed"].items()]
    failed = {transfer.name: transfer.error for transfer in transfers if transfer.error}
    if as_json:
        print_json(report | {"failed": failed})
    else:
        done = len(transfers) - len(failed)
        out.print(f"{done} imported, {len(report['skipped'])} skipped, {len(failed)} failed.")
    print_problems(transfers)
    if failed:
        raise typer.Exit(1)
