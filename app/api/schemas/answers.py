"""Questions, answers and conversations."""

from datetime import datetime
from uuid import UUID

from app.answer.history import Exchange, SourceState
from app.answer.reply import Answer, Citation, Mode, Sources, Unsupported
from app.api.schemas.base import QueryText, Reply
from app.api.schemas.contents import ChunkOut
from app.api.schemas.search import HitOut, SearchFields, chunk_fields
from app.errors import Notice
from app.inference.metering import Usage
from app.search.results import Visit


class AskIn(SearchFields):
    question: QueryText
    conversation_id: UUID | None = None
    stream: bool = False


class CitationOut(ChunkOut):
    index: int
    """The n of the marker [n]."""
    quote: str
    quote_start: int
    quote_end: int
    quote_page_start: int | None
    quote_page_end: int | None
    source_state: SourceState = "unchanged"
    """In a stored conversation: whether the passage is still in its document."""

    @classmethod
    def of(cls, citation: Citation, state: SourceState = "unchanged") -> "CitationOut":
        own = {name: getattr(citation, name) for name in Citation.__slots__ if name != "chunk"}
        return cls(**chunk_fields(citation.chunk), **own, source_state=state)


class AnswerFields(Reply):
    answer: str
    mode: Mode
    citations: list[CitationOut]
    unsupported: list[Unsupported]
    """Sentences of the answer that their sources do not bear out."""
    usage: Usage
    notices: list[Notice]

    @staticmethod
    def of_answer(answer: Answer) -> "AnswerFields":
        return AnswerFields(
            answer=answer.text,
            mode=answer.mode,
            citations=[CitationOut.of(citation) for citation in answer.citations],
            unsupported=list(answer.unsupported),
            usage=answer.usage,
            notices=list(answer.notices),
        )


class SourceFields(Reply):
    conversation_id: UUID | None
    sources: list[HitOut]
    path: list[Visit]

    @staticmethod
    def of_sources(event: Sources) -> "SourceFields":
        hits = [HitOut.of(hit) for hit in event.found.hits]
        return SourceFields(
            conversation_id=event.conversation_id, sources=hits, path=list(event.found.path)
        )


class AskOut(SourceFields, AnswerFields):
    @classmethod
    def of(cls, sources: Sources, answer: Answer) -> "AskOut":
        return cls(**dict(cls.of_sources(sources)), **dict(cls.of_answer(answer)))


class TurnOut(AnswerFields):
    question: str
    created_at: datetime

    @classmethod
    def of(cls, exchange: Exchange) -> "TurnOut":
        checked = zip(exchange.answer.citations, exchange.source_states, strict=True)
        fields = dict(cls.of_answer(exchange.answer))
        fields["citations"] = [CitationOut.of(*pair) for pair in checked]
        return cls(**fields, question=exchange.question, created_at=exchange.created_at)


class ConversationOut(Reply):
    id: UUID
    title: str
    created_at: datetime
    updated_at: datetime


class TranscriptOut(ConversationOut):
    turns: list[TurnOut]
