"""The arguments and options that several commands take."""

import json
from typing import Annotated, Literal
from uuid import UUID

import typer

from mulu import InvalidInput

Url = Annotated[
    str | None,
    typer.Option(envvar="MULU_URL", help="The server. By default, the one on this data folder."),
]
ApiKey = Annotated[str | None, typer.Option(help="The key to use. By default, MULU_API_KEY.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Collection = Annotated[str | None, typer.Option("--collection", "-c", help="The collection.")]
Collections = Annotated[
    list[str] | None,
    typer.Option("--collection", "-c", help="Only this collection; may be repeated."),
]
Documents = Annotated[
    list[str] | None, typer.Option("--document", "-d", help="Only this document; may be repeated.")
]
Tables = Annotated[
    list[UUID] | None, typer.Option("--table", help="Only the table with this id; may be repeated.")
]
Reference = Annotated[
    str, typer.Argument(metavar="DOCUMENT", help="An id, its start, or a file name.")
]
Filter = Annotated[str | None, typer.Option("--filter", help="By metadata: '{\"year\": 2025}'.")]
AsOf = Annotated[str | None, typer.Option(help="Read the versions in force on a day: 2025-06-30.")]
Version = Annotated[int | None, typer.Option(help="Read this version of the one document.")]
EffectiveFrom = Annotated[str | None, typer.Option(help="The day it takes effect: 2025-06-30.")]
MetadataJson = Annotated[str | None, typer.Option(help="A JSON object: '{\"year\": 2025}'.")]
Concurrency = Annotated[int, typer.Option(min=1, max=64, help="Files sent at once.")]
MaxRows = Annotated[int | None, typer.Option(min=0, help="Rows to read of a sheet; 0 for all.")]
Wait = Annotated[
    bool, typer.Option(help="Wait for vectors and summaries too, not only for search.")
]


def until(wait: bool) -> Literal["ready", "searchable"]:
    """Return how far indexing must get, with --wait and with --no-wait."""
    return "ready" if wait else "searchable"


def parse_metadata(text: str | None) -> dict[str, object] | None:
    """Return the object that --metadata holds, or raise InvalidInput."""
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


def parse_filter(text: str | None) -> dict[str, object] | None:
    try:
        conditions: dict[str, object] | None = json.loads(text or "null")  # the server checks it
    except ValueError as error:
        raise InvalidInput(f"--filter is not valid JSON: {error}") from error
    return conditions
