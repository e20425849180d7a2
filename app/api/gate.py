"""What every request passes before its body is read: host, origin, key, rate and size."""

import ipaddress
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.problems import error_reply
from app.api.rate_limit import RateLimiter
from app.errors import Forbidden, MuluError, OverLimit
from app.runtime import Runtime
from app.service.access import authenticate

API_PREFIX = "/api/v1"
_OPEN_PATHS = ("/", "/health", "/health/live", "/health/ready", "/favicon.ico")
_FORM_OVERHEAD = 1 << 20


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Gate:
    def __init__(self, app: ASGIApp, runtime: Runtime) -> None:
        self._app = app
        self._runtime = runtime
        self._settings = runtime.settings
        self._limiter = RateLimiter(runtime.settings.requests_per_minute)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, path = Request(scope), scope["path"]
        try:
            if self._settings.api_key is None:
                self._refuse_other_sites(request)
            if path not in _OPEN_PATHS and not path.startswith("/static/"):
                token = bearer_token(request.headers.get("authorization", ""))
                caller = await authenticate(self._runtime, token)
                await self._limiter.admit(caller)
                request.state.caller = caller
            receive = self._bounded(request, receive)
        except MuluError as error:
            await error_reply(request, error)(scope, receive, send)
            return
        await self._app(scope, receive, send)

    def _refuse_other_sites(self, request: Request) -> None:
        """Refuse a foreign host name, and a write from another site's page.

        With no key, any web page that the user visits could otherwise reach the library.
        """
        settings = self._settings
        authority = request.headers.get("host", "").lower()
        host = _hostname(f"//{authority}")
        named = host in settings.allowed_hosts or "*" in settings.allowed_hosts
        # DNS rebinding needs a name, so an address is safe once serving the network was chosen.
        if not (is_loopback(host) or named or (settings.allow_no_key and _is_address(host))):
            raise Forbidden(
                f"With no MULU_API_KEY, Mulu does not answer to the host {host[:100]!r}. Set a "
                "key, or list the host in MULU_ALLOWED_HOSTS.",
                code="foreign_host",
            )
        origin = request.headers.get("origin")
        if origin is None or request.method in ("GET", "HEAD", "OPTIONS"):
            return
        if origin.partition("://")[2] != authority and not {origin, "*"} & {*settings.cors_origins}:
            raise Forbidden(
                "Requests from other sites are refused. List the site in MULU_CORS_ORIGINS.",
                code="cross_origin",
            )

    def _bounded(self, request: Request, receive: Receive) -> Receive:
        """Refuse a body that is too large: by its declared size, or else as it streams in."""
        path = request.scope["path"]
        if path == f"{API_PREFIX}/import":  # the admin's alone; each file has the upload limit
            return receive
        limit, error = self._size_limit(path)
        if int(request.headers.get("content-length") or 0) > limit:
            raise error
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise error
            return message

        return counting

    def _size_limit(self, path: str) -> tuple[int, OverLimit]:
        megabytes, kilobytes = self._settings.max_upload_mb, self._settings.max_body_kb
        if path.startswith(f"{API_PREFIX}/documents/") and path.endswith(("/upload", "/file")):
            return (megabytes << 20) + _FORM_OVERHEAD, file_too_large(megabytes)
        message = f"The request is over {kilobytes} KB. Shorten it, or raise MULU_MAX_BODY_KB."
        return kilobytes << 10, OverLimit(message, code="body_too_large")


def file_too_large(megabytes: int) -> OverLimit:
    message = (
        f"The file is over the limit of {megabytes} MB. Split it, or raise MULU_MAX_UPLOAD_MB."
    )
    return OverLimit(message, code="file_too_large")


def bearer_token(authorization: str) -> bytes:
    """Return the token of an Authorization header; empty if it is of another scheme."""
    scheme, _, token = authorization.partition(" ")
    # A header is decoded as Latin-1, so this gives back the bytes that were sent.
    return token.strip(" ").encode("latin-1") if scheme.lower() == "bearer" else b""


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
