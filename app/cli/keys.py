"""Commands that issue and revoke API keys."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.connection import connect
from app.cli.options import ApiKey, AsJson, Url
from app.cli.terminal import counted, err, out, print_json, print_table
from mulu import InvalidInput, NotFound

if TYPE_CHECKING:
    from mulu import Mulu
    from mulu.types import Key

commands = typer.Typer(no_args_is_help=True, help="Issue, list and revoke API keys.")


@commands.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what the key is for.")],
    collections: Annotated[
        list[str], typer.Option("--collection", "-c", help="A collection to allow. Repeatable.")
    ],
    write: Annotated[bool, typer.Option("--write", help="Allow uploads and changes.")] = False,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Issue a key, and print its secret."""
    with connect(url, api_key) as library:
        key = library.create_key(name, collections, access="write" if write else "read")
    if as_json:
        print_json(key)
        return
    out.print(key.key)
    err.print(f"This key may {key.access} {', '.join(collections)}. It is not shown again.")


@commands.command("list")
def list_keys(as_json: AsJson = False, url: Url = None, api_key: ApiKey = None) -> None:
    """List the keys, revoked ones too."""
    with connect(url, api_key) as library:
        keys = list(library.keys())
    if as_json:
        print_json({"items": keys})
    else:
        columns = (
            "id",
            "name",
            "key",
            "access",
            "collections",
            "created",
            "revoked",
            "conversations",
        )
        print_table(columns, map(_row, keys))


@commands.command()
def revoke(
    key: Annotated[str, typer.Argument(help="Its id, its name, or the key itself.")],
    delete_conversations: Annotated[
        bool, typer.Option("--delete-conversations", help="Even if it was revoked earlier.")
    ] = False,
    as_json: AsJson = False,
    url: Url = None,
    api_key: ApiKey = None,
) -> None:
    """Revoke a key, at once."""
    with connect(url, api_key) as library:
        found = _find(library, key, with_conversations=delete_conversations)
        library.revoke_key(found.id, delete_conversations=delete_conversations)
    if as_json:
        print_json({"revoked": found.id})
    else:
        out.print(f"Revoked {found.name} ({found.prefix}…).")
        if count := found.conversations:
            fate = (
                "deleted" if delete_conversations else "kept; --delete-conversations deletes them"
            )
            out.print(f"{counted(count, 'conversation')} {fate}.")


def _row(key: "Key") -> tuple[object, ...]:
    dates = (time and time.date() for time in (key.created_at, key.revoked_at))
    collections = ", ".join(key.collections)
    return (
        key.id,
        key.name,
        f"{key.prefix}…",
        key.access,
        collections,
        *dates,
        key.conversations,
    )


def _find(library: "Mulu", reference: str, *, with_conversations: bool) -> "Key":
    """Return the key that is meant. The reference stays out of messages: it may be the secret."""
    found = [
        key
        for key in library.keys()  # noqa: SIM118
        if reference in (str(key.id), key.name) or reference.startswith(key.prefix)
    ]
    in_use = [key for key in found if not key.revoked_at]
    # A name may have passed to a new key, which deleting the old one's conversations must spare.
    left_behind = [key for key in found if key.revoked_at and key.conversations]
    found = (in_use + left_behind if with_conversations else in_use) or found[:1]
    if not found:
        raise NotFound("There is no such key. See `mulu keys list`.", code="key_not_found")
    if len(found) > 1:
        ids = ", ".join(str(key.id) for key in found)
        raise InvalidInput(f"{len(found)} keys have that name. Give an id: {ids}")
    return found[0]
