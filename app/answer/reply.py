"""A question, and the events that answer it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from app.errors import Notice
from app.inference.metering import Usage
from app.inference.prompt import Message
from app.search.options import SearchOptions
from app.search.results import SearchResult
from app.store.chunks import StoredChunk
from app.store.keys import Identity
from app.store.scope import Scope
from mulu.types import AnswerMode


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    asker: Identity
    scope: Scope | None  # None is plain chat
    options: SearchOptions = field(default_factory=SearchOptions)  # but for these two:
    top_k: int | None = None  # None fills the budget
    rerank: bool | None = None  # None reranks where a budget is filled
    conversation_id: UUID | None = None
    history: Sequence[Message] | None = None  # from a client that keeps its own; nothing is stored


@dataclass(frozen=True, slots=True)
class Citation:
    index: int
    chunk: StoredChunk
    quote: str
    quote_start: int
    quote_end: int
    quote_page_start: int | None = None
    quote_page_end: int | None = None


@dataclass(frozen=True, slots=True)
class Unsupported:
    """A sentence of the answer that its sources do not bear out. Offsets are in the answer."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Sources:
    """The first event. Marker [n] will refer to the n-th hit.

    It comes again, before any text, if the chat model refuses that many.
    """

    found: SearchResult
    conversation_id: UUID | None


@dataclass(frozen=True, slots=True)
class Text:
    text: str


@dataclass(frozen=True, slots=True)
class Reset:
    """The text so far is withdrawn: it turned out to be the model's reasoning."""


@dataclass(frozen=True, slots=True)
class Answer:
    """The last event, and what a conversation stores."""

    text: str
    mode: AnswerMode
    citations: tuple[Citation, ...] = ()
    unsupported: tuple[Unsupported, ...] = ()
    usage: Usage = field(default_factory=Usage)
    notices: tuple[Notice, ...] = ()


Event = Sources | Text | Reset | Answer
