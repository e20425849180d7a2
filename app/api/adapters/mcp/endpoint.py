"""MCP over streamable HTTP. It keeps no session, so any replica can take any request."""

import asyncio
import importlib

from fastapi import Request
from fastapi.responses import JSONResponse
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

_SERVER_ERROR = -32000  # JSON-RPC's range for errors that a server defines


def error_shape(status: int, code: str, detail: str) -> JSONResponse:
    error = {"code": _SERVER_ERROR, "message": detail, "data": {"code": code}}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status)


class _Endpoint:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["route"] = route  # names it in the metrics, as FastAPI does for its own
        # Read here, so that a body over the limit is refused as on any other route.
        body = await Request(scope, receive).body()
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await asyncio.to_thread(_load_sdk)
        from app.api.adapters.mcp.server import open_transport

        transport = open_transport(len(body))
        async with transport.run():
            await transport.handle_request(scope, replay, send)


def _load_sdk() -> None:
    """Import the SDK. That waits for the first request: it would add a second to every start."""
    importlib.import_module("app.api.adapters.mcp.server")


route = Route("/mcp", _Endpoint(), methods=["POST"], include_in_schema=False)
