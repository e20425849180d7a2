"""The command that an agent starts, to reach Mulu over MCP."""

import typer

from app.cli.connection import connect
from app.cli.options import ApiKey, Url

commands = typer.Typer()


@commands.command()
def mcp(url: Url = None, api_key: ApiKey = None) -> None:
    """Serve MCP on standard input and output, for an agent that starts its own tools."""
    from app.cli.mcp_relay import relay

    with connect(url, api_key) as library:
        relay(library)
