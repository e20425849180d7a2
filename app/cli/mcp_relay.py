"""MCP over stdio. Calls are passed on to /mcp, so tools, keys and limits are the same for both."""

import asyncio
import threading
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

import app
from mulu import Mulu, MuluError

_PROTOCOL = "2025-06-18"  # towards Mulu; the SDK agrees its own with the agent
_HEADERS = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": _PROTOCOL}


def relay(library: Mulu) -> None:
    """Serve until the agent closes standard input. A wrong key or address fails at once."""
    caller = {"name": "mulu mcp", "version": app.__version__}
    greeting = {"protocolVersion": _PROTOCOL, "capabilities": {}, "clientInfo": caller}
    upstream = _send(library, "initialize", greeting)
    tools = types.ListToolsResult.model_validate(_send(library, "tools/list", {}))

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return tools

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call = {"name": params.name, "arguments": params.arguments or {}}
        try:
            result = await asyncio.to_thread(_send, library, "tools/call", call)
        except MuluError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult.model_validate(result)

    server = Server(
        "mulu",
        version=upstream["serverInfo"]["version"],
        instructions=upstream["instructions"],
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    # A read of standard input cannot be cancelled, so a signal must not have to wait for one.
    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    thread.join()


def _send(library: Mulu, method: str, params: dict[str, Any]) -> dict[str, Any]:
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    reply = library.request("POST", "/mcp", json=message, headers=_HEADERS).json()
    if "error" in reply:
        raise MCPError(reply["error"]["code"], reply["error"]["message"])
    result: dict[str, Any] = reply["result"]
    return result
