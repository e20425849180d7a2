"""Questions, answers and conversations."""

from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, JsonValue

from mulu.types.base import Notice, QueryText, Reply
from mulu.types.contents import Chunk
from mulu.types.search import MAX_HITS, Hit, SearchFields, Visit

SourceState = Literal["unchanged", "changed", "deleted"]
InputKind = Literal["figure", "rows", "result"]


class AskRequest(SearchFields):
    top_k: Annotated[int, Field(ge=1, le=MAX_HITS)] | None = None  # type: ignore[assignment]
    """The most sources. Without it, the best evidence fills the chat model's budget."""
    rerank: bool | None = None  # type: ignore[assignment]
    """Without it, a question with no `top_k` is reranked."""
    question: QueryText
    conversation_id: UUID | None = None
    """A follow-up with no scope keeps that of the turn before. `filter: {}` drops it."""
    without_scope: Literal["search", "chat"] | None = None
    """Whether no scope means everything or plain chat, in place of `MULU_ASK_WITHOUT_SCOPE`."""
    stream: bool = False


class AnswerMode(StrEnum):
    """Written by a chat model from sources, quoted from them, or plain chat with none."""

    RAG = "rag"
    EXTRACTIVE = "extractive"
    CHAT = "chat"


class Grade(StrEnum):
    """An answer; no answer, but the nearest passage; or nothing relevant at all."""

    ANSWER = "answer"
    NEAREST = "nearest"
    NOTHING = "nothing"


class QuotedAt(Reply):
    version: int
    quote_start: int
    quote_end: int


class Citation(Chunk):
    """A source that an answer cites, with the exact words that bear it out."""

    index: int
    """The n of the marker [n]."""
    quote: str
    quote_start: int
    quote_end: int
    quote_page_start: int | None
    quote_page_end: int | None
    source_state: SourceState = "unchanged"
    """In a stored conversation: whether the passage is still in its document."""
    first_quoted: QuotedAt | None = None
    """Where it was quoted, if a later version has it elsewhere and the citation has followed it."""


class UnsupportedSentence(Reply):
    """A sentence of the answer that its sources do not bear out. Offsets are in the answer."""

    text: str
    start: int
    end: int


class Step(Reply):
    """A tool that the chat model called."""

    tool: str
    arguments: dict[str, JsonValue]
    summary: str
    """What came of it, in a line."""
    failed: bool = False
    """The summary is then its error."""
    count: int | None = None
    """What the summary counts: passages, occurrences, sections, characters, rows and so on."""
    subject: str | None = None
    """The name of the document or section that it read, however the arguments gave that."""


class ComparedVersions(Reply):
    """Two versions of a document, whose differences an answer draws on."""

    document_id: UUID
    filename: str
    from_version: int
    to_version: int


class ComputationInput(Reply):
    text: str
    """The figure as its source has it; or which rows were counted or queried."""
    value: float
    """The figure, or the number of those rows."""
    citation: int | None
    """The `index` of the citation that holds it; null for a figure from the question."""
    table_id: UUID | None = None
    rows: list[int] = Field(default_factory=list)
    """The `row` of its cell in that table, or of the first 200 of its rows."""
    column: int | None = None
    kind: InputKind = "figure"
    """A figure as it is written, some rows of a table, or the result of a query over them."""
    label: str = ""
    """What its cell or its table is called: "North · Q2 2024"."""
    ranges: list[tuple[int, int]] = Field(default_factory=list)
    """The start and end of the figure, or of each cell or row, in its citation's document."""


class Computation(Reply):
    """How a computed answer was worked out."""

    expression: str
    result: JsonValue
    inputs: list[ComputationInput]


class Usage(Reply):
    """The chat model calls that one answer took."""

    calls: int
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int
    latency_ms: int
    cost: float
    estimated: bool
    """The endpoint did not report its token counts."""


class Outcome(Reply):
    """What an answer came to."""

    answer: str
    mode: AnswerMode
    grade: Grade = Grade.ANSWER
    """A reply of any other grade than `answer` has no citations, and a notice that says why."""
    nearest: Citation | None = None
    """With the grade `nearest`: where that passage is. It does not answer the question."""
    short_answer: str | None = None
    """The bare value, with its unit, where the question asks for one."""
    computation: Computation | None = None
    steps: list[Step] = Field(default_factory=list)
    compared: list[ComparedVersions] = Field(default_factory=list)
    notices: list[Notice]


class CheckedAnswer(Outcome):
    """What a fresh answer and a stored one have in common."""

    citations: list[Citation]
    unsupported: list[UnsupportedSentence]
    """Sentences of the answer that their sources do not bear out."""
    usage: Usage


class Answer(CheckedAnswer):
    conversation_id: UUID | None
    sources: list[Hit]
    """All that the chat model was shown, best first. Marker [n] refers to the n-th."""
    path: list[Visit]


class Selection(Reply):
    """The scope that a question was asked in. Null is no restriction."""

    document_ids: list[UUID] | None = None
    node_ids: list[UUID] | None = None
    table_ids: list[UUID] | None = None
    collections: list[str] | None = None
    filter: dict[str, JsonValue] | None = None
    as_of: date | None = None
    version: int | None = None


class Turn(CheckedAnswer):
    """A question of a conversation, and its answer."""

    question: str
    scope: Selection = Field(default_factory=Selection)
    created_at: datetime


class Conversation(Reply):
    id: UUID
    title: str
    created_at: datetime
    updated_at: datetime


class Transcript(Conversation):
    turns: list[Turn]
