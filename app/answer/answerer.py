"""Answer a question, as a stream of events: the sources, the text, and last the checked answer."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from uuid import UUID

import anyio

from app.answer import conversation
from app.answer.checking import check_draft
from app.answer.drafting import Draft
from app.answer.evidence import Evidence, Gatherer
from app.answer.matching import Matcher
from app.answer.reply import Answer, Event, Question, Sources
from app.answer.writing import Writer
from app.config import Settings
from app.errors import DatabaseAway, ModelFailed, Notice
from app.inference.chat import Chat
from app.inference.metering import Meter
from app.search.searcher import Searcher
from app.store.database import Database

_STOPPED = Notice("stopped", "The answer was stopped before it was complete.")


class Answerer:
    """The pipeline: recall the conversation, gather, write, check, and store the turn."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        searcher: Searcher,
        chat: Chat,
        matcher: Matcher,
    ) -> None:
        self._database = database
        self._matcher = matcher
        self._gatherer = Gatherer(settings, database, searcher, chat)
        self._writer = Writer(chat, matcher)

    async def answer(self, question: Question, meter: Meter) -> tuple[Sources, Answer]:
        """Return the first event and the last, without streaming from the chat model."""
        first, *_, last = [event async for event in self.events(question, meter, streamed=False)]
        assert isinstance(first, Sources) and isinstance(last, Answer)
        return first, last

    async def events(
        self, question: Question, meter: Meter, *, streamed: bool = True
    ) -> AsyncGenerator[Event]:
        """Yield the events of an answer. A request that is at fault raises before the first."""
        draft = self._writer.begin(question, meter, streamed=streamed)
        history = await conversation.earlier_messages(self._database, question)
        evidence = await self._gatherer.gather(question, history, meter)
        draft.notices += evidence.found.notices
        conversation_id = await conversation.join_or_start(self._database, question, draft.notices)
        try:
            yield Sources(evidence.found, conversation_id)
            async with aclosing(self._writer.write(question, history, evidence, draft)) as pieces:
                async for piece in pieces:
                    yield piece
        except (GeneratorExit, asyncio.CancelledError):
            # The client has gone, but what it was shown stays in the conversation.
            draft.notices.append(_STOPPED)
            with anyio.CancelScope(shield=True), suppress(DatabaseAway):
                await self._check_and_store(question, evidence, draft, conversation_id)
            raise
        except ModelFailed:
            await conversation.discard_if_new(self._database, question, conversation_id)
            raise
        yield await self._check_and_store(question, evidence, draft, conversation_id)

    async def _check_and_store(
        self, question: Question, evidence: Evidence, draft: Draft, conversation_id: UUID | None
    ) -> Answer:
        answer = await check_draft(self._database, self._matcher, draft, evidence.sources)
        return await conversation.store_turn(self._database, conversation_id, question, answer)
