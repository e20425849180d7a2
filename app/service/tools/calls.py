"""What every tool needs: who is calling, and replies cut to a size that an agent can take in."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field

from app.runtime import Runtime
from app.service.access import Caller

Item = TypeVar("Item", bound=BaseModel)

MAX_REPLY = 12_000  # characters; in Chinese, about as many tokens

Cursor = Annotated[
    int, Field(ge=0, le=10**9, description="The next_cursor of the reply before; 0 to begin.")
]


@dataclass(frozen=True, slots=True)
class ToolCall:
    """What a tool is given beside the agent's own arguments."""

    runtime: Runtime
    caller: Caller
    site_url: str  # of Mulu's page, for links to sections


def fitting(items: Iterable[Item]) -> list[Item]:
    """Return as many of the first items as fit in a reply, and at least one."""
    kept: list[Item] = []
    size = 0
    for item in items:
        size += len(item.model_dump_json(indent=2))
        if kept and size > MAX_REPLY:
            break
        kept.append(item)
    return kept


def cut(text: str, room: int) -> str:
    """Return the start of a text, up to a line's end where there is one near the limit."""
    if len(text) <= room:
        return text
    return text[: text.rfind("\n", room // 2, room) + 1 or room]
