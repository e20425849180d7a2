"""Bring the index up to date with the code, the dictionary and the embedding model."""

import time
from typing import Annotated

import typer

from app.cli.client import ApiKey, Client, Collection, Url, connect
from app.cli.outcomes import report_transfers
from app.cli.progress import showing
from app.cli.terminal import AsJson, Json, err, out
from app.cli.transfer import Step, Transfer, Wait, list_documents, patiently, run_transfers
from app.errors import ModelFailed

commands = typer.Typer()

POLL_SECONDS = 1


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
    """Index stale documents again, and finish a change of embedding model. Search goes on."""
    with connect(url, api_key, indexing=True) as client:
        current = client.json("GET", "/info")["versions"]
        listed = client.documents(documents) if documents else list_documents(client)[::-1]
        chosen = [d for d in listed if collection in (None, d["collection"])]
        transfers = [t for d in chosen if (t := _plan(d, current, force))]
        run_transfers(client, transfers, 1, wait=wait)
        total = sum(document["searchable"] for document in listed)
        if wait and total and not (documents or collection):
            _await_vectors(client, total)
    if transfers or as_json:
        report_transfers(transfers, as_json)
    else:
        out.print("Every document is up to date.")


def _plan(document: Json, current: Json, force: bool) -> Transfer | None:
    if force or document["versions"] not in (None, current):
        return Transfer(document["filename"], Step.REINDEX, None, {"force": force}, document)
    if document["status"] in ("queued", "indexing"):  # left by a command that did not wait
        return Transfer(document["filename"], document=document)
    return None


def _await_vectors(client: Client, total: int) -> None:
    """Until searches use the configured model, or all that it still lacks has failed."""
    info = patiently(lambda: client.json("GET", "/info"))
    if _is_built(info):
        return
    name, earlier = info["embedding_model"], _setbacks(client)
    err.print(f"Embedding with {name}. If the count stands still, the server's log says why.")
    with showing("Embedding", total, start=1 - _waiting(info, total) / total) as report:
        while not _is_built(info):
            failed = [error for key, error in _setbacks(client).items() if key not in earlier]
            if len(failed) >= _waiting(info, total) > 0:
                raise ModelFailed(f"{len(failed)} of {total} documents lack vectors. {failed[0]}")
            report(max(0, total - _waiting(info, total)))
            time.sleep(POLL_SECONDS)
            info = patiently(lambda: client.json("GET", "/info"))
    err.print(f"Searches now use {name}.")


def _is_built(info: Json) -> bool:
    models = [(model["name"], model["waiting_documents"]) for model in info["embedding_models"]]
    return info["embedding_model"] is None or models == [(info["embedding_model"], 0)]


def _waiting(info: Json, total: int) -> int:
    """A model is listed only once it has loaded."""
    waiting = {model["name"]: model["waiting_documents"] for model in info["embedding_models"]}
    return int(waiting.get(info["embedding_model"], total))


def _setbacks(client: Client) -> dict[tuple[str, str], str]:
    """The errors of partial documents, by id and time, so that a new failure can be told."""
    return {
        (d["id"], d["updated_at"]): d["error"] for d in list_documents(client, status="partial")
    }
