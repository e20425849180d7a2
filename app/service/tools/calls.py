"""What every tool needs: who is calling, and replies cut to a size that an agent can take in."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field

from app.runtime import Runtime
from app.service.access import Caller, names_in
from mulu.types.base import Text
from mulu.types.scope import MAX_COLLECTIONS

Item = TypeVar("Item", bound=BaseModel)

MAX_REPLY = 12_000  # characters; in Chinese, about as many tokens

Cursor = Annotated[
    int, Field(ge=0, le=10**9, description="The next_cursor of the reply before; 0 to begin.")
]
_Name = Annotated[Text, Field(max_length=255)]
_Names = Annotated[list[_Name], Field(max_length=MAX_COLLECTIONS)]
Collection = Annotated[_Name | _Names | None, Field(description="Only this collection.")]
Collections = Annotated[_Names | None, Field(description="Only these collections.")]


@dataclass(frozen=True, slots=True)
class ToolCall:
    """What a tool is given beside the agent's own arguments."""

    runtime: Runtime
    caller: Caller
    site_url: str  # of Mulu's page, for links to sections


def chosen(collection: Collection, collections: Collections) -> list[str] | None:
    """Return the collections that either argument names. Agents send "" or [] to mean no choice."""
    named = (*names_in(collection), *names_in(collections))
    return list(filter(None, named)) or None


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
