"""Talk to a running server or, if there is none, to one that is started just for this command."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from uuid import UUID

import typer

from app.cli.files import display_name
from app.cli.terminal import Json
from app.errors import InvalidInput, MuluError, NotFound

if TYPE_CHECKING:
    import httpx

    from app.config import Settings

Url = Annotated[
    str | None,
    typer.Option(envvar="MULU_URL", help="The server. By default, the one on this data folder."),
]
ApiKey = Annotated[str | None, typer.Option(help="The key to use. By default, MULU_API_KEY.")]
Collection = Annotated[str | None, typer.Option("--collection", "-c", help="The collection.")]

Documents = Annotated[
    list[str] | None, typer.Option("--document", "-d", help="Only this document; may be repeated.")
]


class ServerAway(MuluError):
    code = "server_unreachable"


class Client:
    def __init__(self, http: "httpx.Client", *, is_private: bool = False) -> None:
        self._http = http
        self.is_private = is_private  # the server ends with the command

    def request(self, method: str, path: str, **options: Any) -> "httpx.Response":
        with self.stream(method, path, **options) as response:
            response.read()
        return response

    def json(self, method: str, path: str, **options: Any) -> Json:
        reply: Json = self.request(method, path, **options).json()
        return reply

    @contextmanager
    def stream(
        self,
        method: str,
        path: str,
        params: Json | None = None,
        *,
        prefix: str = "/api/v1",
        **options: Any,
    ) -> Iterator["httpx.Response"]:
        import httpx

        given = {name: value for name, value in (params or {}).items() if value is not None}
        try:
            with self._http.stream(method, prefix + path, params=given, **options) as response:
                if response.is_error:
                    raise _problem(response)
                yield response
        except httpx.TransportError as error:
            where = self._http.base_url.copy_with(userinfo=b"")
            raise ServerAway(f"The server at {where} is not answering: {error}") from error

    def items(self, path: str, **params: Any) -> Iterator[Json]:
        cursor = ""
        while cursor is not None:
            page = self.json("GET", path, params={**params, "limit": 1000, "cursor": cursor})
            yield from page["items"]
            cursor = page["next_cursor"]

    def documents(self, references: list[str]) -> list[Json]:
        """All of them or an error, so that a slip in one name leaves the others untouched."""
        ids = dict.fromkeys(map(self.document_id, references))
        return [self.json("GET", f"/documents/{document_id}") for document_id in ids]

    def document_id(self, reference: str) -> str:
        """Resolve an id, a file name, a path within a synced folder, or the start of an id."""
        with contextlib.suppress(ValueError):
            return str(UUID(reference))
        path = Path(display_name(reference))
        named = [d for d in self.items("/documents", name=path.name) if d["filename"] == path.name]
        synced = [d for d in named if len(path.parts) > 1 and d["source_path"] == path.as_posix()]
        found = synced or named
        if not found and len(reference) >= 4:
            found = [d for d in self.items("/documents") if d["id"].startswith(reference)]
        if not found:
            raise NotFound(f"No document has the id or name {reference!r}. See `mulu list`.")
        if len(found) > 1:
            ids = ", ".join(
                f"{d['id'][:8]} ({d['source_path'] or d['filename']} in {d['collection']})"
                for d in found[:5]
            )
            raise InvalidInput(f"{reference!r} fits {len(found)} documents. Give an id: {ids}")
        return str(found[0]["id"])


@contextmanager
def connect(url: str | None, api_key: str | None, *, indexing: bool = False) -> Iterator[Client]:
    """With ``indexing``, a server started for the command runs a worker too."""
    import httpx

    from app.config import load_settings, reveal

    settings = load_settings()
    key = (api_key or reveal(settings.api_key) or "").strip()
    if not key.isprintable():  # the HTTP library's own complaint would quote the key
        raise InvalidInput("The API key holds a line break or another control character.")
    options: Json = {
        "headers": {"Authorization": f"Bearer {key}".encode()} if key else {},
        "timeout": httpx.Timeout(None, connect=10),
        "trust_env": url is not None,  # a proxy must not stand between Mulu and itself
    }
    with ExitStack() as stack:
        if (url := url or _running_server(settings)) is None:
            from app.cli.private_server import private_server

            socket_path = stack.enter_context(private_server(settings, worker=indexing))
            options["transport"] = httpx.HTTPTransport(uds=socket_path)
            # Never dialled; links point to where `mulu serve` will be.
            url = "http://127.0.0.1:8090"
        try:
            http = httpx.Client(base_url=url if "://" in url else f"http://{url}", **options)
        except httpx.InvalidURL as error:
            raise InvalidInput(f"--url is malformed: {error}") from error
        yield Client(stack.enter_context(http), is_private="transport" in options)


def server_note(settings: "Settings") -> Path:
    """Where `mulu serve` leaves its address, for commands that use the same database."""
    url = settings.database_url.get_secret_value() if settings.database_url else ""
    tag = f"-{hashlib.sha256(url.encode()).hexdigest()[:8]}" if url else ""
    return settings.data_dir.expanduser() / f"server{tag}.json"


def _running_server(settings: "Settings") -> str | None:
    import httpx

    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, httpx.HTTPError):
        note = json.loads(server_note(settings).read_text(encoding="utf-8"))
        health = httpx.get(f"{note['url']}/health/live", timeout=5, trust_env=False).json()
        if health["instance"] == note["instance"]:  # and not another Mulu on the same port
            return str(note["url"])
    return None


def _problem(response: "httpx.Response") -> MuluError:
    try:
        problem = json.loads(response.read())
        if "jsonrpc" in problem:
            return MuluError(problem["error"]["message"], code=problem["error"]["data"]["code"])
        return MuluError(problem["detail"], code=problem["code"])
    except (ValueError, KeyError, TypeError):
        return MuluError(f"The server answered {response.status_code}. Is it a Mulu?")
