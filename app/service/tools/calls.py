"""What every tool takes and gives: who is calling, and a reply cut to the room that it has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field

from app.answer.excerpts import Excerpt
from app.answer.toolbox import Calculation, ComparedVersions
from app.runtime import Runtime
from app.search.options import SearchOptions
from app.search.results import Hit
from app.service.access import Caller, names_in
from mulu.types import Reply
from mulu.types.base import Text
from mulu.types.scope import MAX_COLLECTIONS, MAX_SCOPE

Item = TypeVar("Item", bound=BaseModel)

MAX_REPLY = 12_000  # characters; in Chinese, about as many tokens
LABEL_SIZE = 25

AGENTS_ONLY = object()
"""Annotates a parameter that Mulu's own model is not offered: the question has settled it."""

BY_NAME = object()
"""Annotates a parameter that takes names as well as ids. An agent is told that once, for all."""

UNLISTED = object()
"""Annotates a parameter that is taken, but that another can stand for, so that none is told."""

Cursor = Annotated[int, Field(ge=0, le=10**9)]
Name = Annotated[Text, Field(max_length=1000)]
_Collection = Annotated[Text, Field(max_length=255)]
_Collections = Annotated[list[_Collection], Field(max_length=MAX_COLLECTIONS)]
_Names = Annotated[list[Name], Field(max_length=MAX_SCOPE)]
Collection = Annotated[_Collection | _Collections | None, AGENTS_ONLY]
Collections = Annotated[_Collections | None, AGENTS_ONLY, UNLISTED]
AsOf = Annotated[date | None, Field(description="YYYY-MM-DD"), BY_NAME]
DocumentName = Annotated[Name, Field(description="File name, title or id"), BY_NAME]
SectionName = Annotated[Name | None, Field(description="Section title, path or id"), BY_NAME]
DocumentNames = Annotated[_Names | None, Field(description="File names or ids"), BY_NAME]
SectionNames = Annotated[_Names | None, Field(description="Section titles or ids"), BY_NAME]


@dataclass(frozen=True, slots=True)
class ToolCall:
    """What a tool is given beside the model's own arguments."""

    runtime: Runtime
    caller: Caller  # while a question is answered, confined to its scope
    site_url: str  # of Mulu's page, for links to sections
    room: int = MAX_REPLY
    is_for_agent: bool = True  # who is sent JSON; Mulu's own model is shown text
    options: SearchOptions = field(default_factory=SearchOptions)

    def fitting(self, items: Iterable[Item]) -> list[Item]:
        """Return as many of the first items as fit in the reply, and at least one."""
        kept: list[Item] = []
        size = 0
        for item in items:
            size += (
                len(item.model_dump_json(indent=2)) if self.is_for_agent else _size_as_text(item)
            )
            if kept and size > self.room:
                break
            kept.append(item)
        return kept

    def cut(self, text: str) -> str:
        """Return as much as fits, up to a line's end where there is one near the limit."""
        if len(text) <= self.room:
            return text
        return text[: text.rfind("\n", self.room // 2, self.room) + 1 or self.room]


@dataclass(frozen=True, slots=True)
class Result:
    """An agent is sent ``reply``. The rest is for Mulu's own model, and for the answer's steps."""

    reply: Reply
    summary: str  # what came of the call, in a line
    cited: Sequence[Hit | Excerpt] = ()  # these become sources
    report: str = ""  # what the model is told besides
    calculation: Calculation | None = None
    count: int | None = None  # what the summary counts
    subject: str | None = None  # the document or section that it names
    compared: Sequence[ComparedVersions] = ()


def chosen(collection: Collection, collections: Collections) -> list[str] | None:
    """Return the collections that either argument names. Agents send "" or [] to mean no choice."""
    named = (*names_in(collection), *names_in(collections))
    return list(filter(None, named)) or None


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _size_as_text(item: BaseModel) -> int:
    """Return about what an item takes in a prompt, which has no ids or links."""
    texts = (value for name, value in item if isinstance(value, str) and name != "url")
    return LABEL_SIZE + sum(map(len, texts))
