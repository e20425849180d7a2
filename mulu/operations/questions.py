"""Search, ask, and read conversations. An option left as None takes the server's default."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from typing import Literal

from mulu.api import Call, Day, Id, parse, route
from mulu.errors import MuluError, refusal
from mulu.operations.base import OperationGroup, fields_of
from mulu.results import Answer, Hits
from mulu.types import (
    EVENT_TYPES,
    AnswerEvent,
    Conversation,
    DoneEvent,
    ErrorEvent,
    Expand,
    Labels,
    Listing,
    Strategy,
    Transcript,
)


class QuestionOperations(OperationGroup):
    async def search(
        self,
        query: str,
        *,
        document_ids: Sequence[Id] | None = None,
        node_ids: Sequence[Id] | None = None,
        table_ids: Sequence[Id] | None = None,
        collection: str | Sequence[str] | None = None,
        collections: Sequence[str] | None = None,
        filter: Mapping[str, object] | None = None,
        as_of: Day | None = None,
        version: int | None = None,
        top_k: int | None = None,
        min_score: float | None = None,
        strategy: Strategy | str | None = None,
        use_bm25: bool | None = None,
        rerank: bool | None = None,
        expand: Expand | str | None = None,
        include_summaries: bool | None = None,
        max_llm_calls: int | None = None,
        model_id: str | None = None,
    ) -> Hits:
        """Find the passages that best match a query, the best first.

        `filter` tests metadata, by key: a value, a list of allowed values, {"gte": 2024},
        {"not": "draft"} or {"exists": True}. {"or": [...]} and {"not": {...}} combine filters.
        `as_of` searches the versions in force on a day, and `version` one of a single document.
        """
        return await self._api.fetch(Hits, Call("POST", route("search"), json=fields_of(locals())))

    async def ask(
        self,
        question: str,
        *,
        document_ids: Sequence[Id] | None = None,
        node_ids: Sequence[Id] | None = None,
        table_ids: Sequence[Id] | None = None,
        collection: str | Sequence[str] | None = None,
        collections: Sequence[str] | None = None,
        filter: Mapping[str, object] | None = None,
        as_of: Day | None = None,
        version: int | None = None,
        top_k: int | None = None,
        min_score: float | None = None,
        strategy: Strategy | str | None = None,
        use_bm25: bool | None = None,
        rerank: bool | None = None,
        expand: Expand | str | None = None,
        include_summaries: bool | None = None,
        max_llm_calls: int | None = None,
        model_id: str | None = None,
        conversation_id: Id | None = None,
        without_scope: Literal["search", "chat"] | None = None,
    ) -> Answer:
        """Answer a question, with citations. Pass a reply's `conversation_id` to follow it up.

        A follow-up with no scope of its own keeps the conversation's; `filter={}` is everything.
        A reply whose `grade` is not "answer" has no citations.
        """
        body = fields_of(locals())
        return await self._api.fetch(Answer, Call("POST", route("chat", "ask"), json=body))

    async def ask_stream(
        self,
        question: str,
        *,
        document_ids: Sequence[Id] | None = None,
        node_ids: Sequence[Id] | None = None,
        table_ids: Sequence[Id] | None = None,
        collection: str | Sequence[str] | None = None,
        collections: Sequence[str] | None = None,
        filter: Mapping[str, object] | None = None,
        as_of: Day | None = None,
        version: int | None = None,
        top_k: int | None = None,
        min_score: float | None = None,
        strategy: Strategy | str | None = None,
        use_bm25: bool | None = None,
        rerank: bool | None = None,
        expand: Expand | str | None = None,
        include_summaries: bool | None = None,
        max_llm_calls: int | None = None,
        model_id: str | None = None,
        conversation_id: Id | None = None,
        without_scope: Literal["search", "chat"] | None = None,
    ) -> AsyncGenerator[AnswerEvent]:
        """Yield an answer as it is written: sources, steps, text, citations, usage and done.

        A `ResetEvent` withdraws the text so far, and the last `SourcesEvent` counts. Closing the
        iterator stops the model.
        """
        call = Call("POST", route("chat", "ask"), json={**fields_of(locals()), "stream": True})
        is_complete = False
        async with self._api.open(call) as response:
            async for sent in self._api.transport.events(response):
                if sent.event in EVENT_TYPES:
                    event: AnswerEvent | ErrorEvent = parse(EVENT_TYPES[sent.event], sent.data)
                    if isinstance(event, ErrorEvent):
                        raise refusal(event.status, event.code, event.detail)
                    is_complete = is_complete or isinstance(event, DoneEvent)
                    yield event
        if not is_complete:
            message = "The server stopped before the answer was complete."
            raise MuluError(message, code="answer_cut_short")

    async def labels(
        self,
        *,
        document_ids: Sequence[Id] | None = None,
        node_ids: Sequence[Id] | None = None,
        table_ids: Sequence[Id] | None = None,
        as_of: Day | None = None,
        version: int | None = None,
    ) -> Labels:
        """Look up what a scope names, such as a turn's. Whatever is gone is left out."""
        return await self._api.fetch(
            Labels, Call("POST", route("labels"), json=fields_of(locals()))
        )

    def conversations(self) -> AsyncGenerator[Conversation]:
        """Yield this key's conversations, newest first."""
        return self._api.items(Listing[Conversation], route("conversations"))

    async def conversation(self, conversation_id: Id) -> Transcript:
        """Return a conversation. Each citation says whether its source has changed since."""
        return await self._api.get(Transcript, route("conversations", conversation_id))

    async def delete_conversation(self, conversation_id: Id) -> None:
        """Delete a conversation."""
        await self._api.send(Call("DELETE", route("conversations", conversation_id)))
