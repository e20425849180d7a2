"""The tools that an agent is offered, defined once for every protocol that offers them.

A tool is a typed function whose first parameter is a ``ToolCall``. Its name, docstring, other
parameters and reply are what the agent is shown. To add one, write it and list it here.
"""

from collections.abc import Awaitable, Callable
from typing import Concatenate

from app.service.tools.browsing import get_outline, list_documents, read_pages, read_section
from app.service.tools.calls import ToolCall
from app.service.tools.finding import ask, search
from mulu.types import Reply

Tool = Callable[Concatenate[ToolCall, ...], Awaitable[Reply]]

TOOLS: tuple[Tool, ...] = (list_documents, get_outline, read_section, read_pages, search, ask)

__all__ = ["TOOLS", "Tool", "ToolCall"]
