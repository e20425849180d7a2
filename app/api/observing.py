"""Give each request an id, a log line, a timing, and headers that keep its reply inert."""

import logging
import re
import time
from uuid import uuid4

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import telemetry
from app.api import parameters
from app.api.gate import API_PREFIX
from app.api.problems import error_reply
from app.errors import MuluError, full_temporary_disk

log = logging.getLogger(__name__)

_CLIENT_GONE = 499
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")


class Observer:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, path, began, status = Request(scope), scope["path"], time.monotonic(), _CLIENT_GONE
        offered = request.headers.get("x-request-id", "")
        request_id = (
            offered if re.fullmatch(r"[\w.-]{1,64}", offered, re.ASCII) else uuid4().hex[:16]
        )
        telemetry.request_id.set(request_id)

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                headers["X-Request-ID"] = request_id
                headers["X-Content-Type-Options"] = "nosniff"
                if scope["query_string"] and (ignored := parameters.ignored_parameters(request)):
                    headers[parameters.HEADER] = ignored
                # An uploaded page or SVG that is opened directly must not run as Mulu's own.
                headers.setdefault("Content-Security-Policy", "default-src 'none'; sandbox")
            await send(message)

        try:
            await self._app(scope, receive, sending)
        except ClientDisconnect:
            pass
        except Exception as cause:
            log.exception("%s %s failed", request.method, path)
            if status == _CLIENT_GONE:
                unexplained = MuluError(f"Something went wrong. The log has it under {request_id}.")
                error = full_temporary_disk(cause) or unexplained
                await error_reply(request, error)(scope, receive, sending)
        finally:
            seconds = time.monotonic() - began
            method = request.method if request.method in _METHODS else "other"
            telemetry.REQUEST_SECONDS.labels(method, _route(scope), status).observe(seconds)
            routine = method == "GET" and status < 400
            level = logging.DEBUG if routine else logging.INFO
            log.log(level, "%s %s %d %.0f ms", method, path[:200], status, 1000 * seconds)


def _route(scope: Scope) -> str:
    """Return the path with its ids left as names. A route does not know its own prefix."""
    if "route" not in scope:
        return "other"
    prefix = API_PREFIX if scope["path"].startswith(API_PREFIX) else ""
    return prefix + str(scope["route"].path).removeprefix(prefix)
