"""The server-sent events of a streamed answer, in their order. Each `event` is its name there."""

from collections.abc import Mapping
from typing import ClassVar, get_args
from uuid import UUID

from mulu.types.answers import Citation, Outcome, Step, UnsupportedSentence, Usage
from mulu.types.base import Reply
from mulu.types.search import Hit, Visit


class SourcesEvent(Reply):
    """The first event. Marker [n] will refer to the n-th source.

    It comes again if a tool adds some, or if the chat model refuses that many.
    """

    event: ClassVar[str] = "sources"
    conversation_id: UUID | None
    sources: list[Hit]
    path: list[Visit]


class StepEvent(Step):
    """A tool that the chat model has just called."""

    event: ClassVar[str] = "step"


class TextEvent(Reply):
    """The next piece of the answer."""

    event: ClassVar[str] = "text"
    text: str


class ResetEvent(Reply):
    """The text so far is withdrawn: it was not the answer, or the check has changed it."""

    event: ClassVar[str] = "reset"


class CitationsEvent(Reply):
    event: ClassVar[str] = "citations"
    citations: list[Citation]
    unsupported: list[UnsupportedSentence]


class UsageEvent(Reply):
    event: ClassVar[str] = "usage"
    usage: Usage


class DoneEvent(Outcome):
    """The last event, with the whole text."""

    event: ClassVar[str] = "done"
    conversation_id: UUID | None


class ErrorEvent(Reply):
    """Ends a stream that failed after its status was sent."""

    event: ClassVar[str] = "error"
    status: int
    code: str
    detail: str


AnswerEvent = (
    SourcesEvent | StepEvent | TextEvent | ResetEvent | CitationsEvent | UsageEvent | DoneEvent
)

EVENT_TYPES: Mapping[str, type[AnswerEvent | ErrorEvent]] = {
    kind.event: kind for kind in get_args(AnswerEvent | ErrorEvent)
}
"""By name. A newer server may send others, which a client should pass over."""
