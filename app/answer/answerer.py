"""Answer a question, as a stream of events: the sources, the text, and last the checked answer."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import replace
from uuid import UUID

import anyio

from app.answer import conversation
from app.answer.budget import Budgets
from app.answer.checking import Checker
from app.answer.context import Context
from app.answer.drafting import Draft
from app.answer.evidence import Evidence, Gatherer
from app.answer.matching import Matcher
from app.answer.ranking import Ranker
from app.answer.reply import Answer, Event, Question, Sources
from app.answer.routing import Router
from app.answer.tabular.gathering import Tables
from app.answer.versions.differences import Differences
from app.answer.writing import Writer
from app.config import Settings
from app.errors import DatabaseAway, Notice
from app.indexing.history import History
from app.inference.chat import Chat
from app.inference.metering import Meter
from app.sandbox.pool import Sandbox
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
        history: History,
        sandbox: Sandbox,
    ) -> None:
        self._database = database
        self._checker = Checker(database, matcher, chat if settings.llm_verify else None)
        self._budgets = Budgets(settings)
        ranker = Ranker(settings, searcher, matcher.models)
        gatherer = Gatherer(settings, database, searcher, ranker, chat, matcher)
        self._router = Router(gatherer, history, Differences(history, sandbox, matcher))
        self._tables = Tables(database, matcher.tokenizer.dictionary)
        self._writer = Writer(database, chat, matcher, self._tables, self._budgets)

    async def close(self) -> None:
        await self._tables.close()

    async def answer(self, question: Question, meter: Meter) -> tuple[Sources, Answer]:
        """Return the sources and the answer, without streaming from the chat model."""
        *events, last = [event async for event in self.events(question, meter, streamed=False)]
        assert isinstance(last, Answer)
        return [event for event in events if isinstance(event, Sources)][-1], last

    async def events(
        self, question: Question, meter: Meter, *, streamed: bool = True
    ) -> AsyncGenerator[Event]:
        """Yield the events of an answer. A request that is at fault raises before the first."""
        draft = self._writer.begin(question, meter, streamed=streamed)
        history = await conversation.earlier_messages(self._database, question)
        budget = self._budgets.of(meter.model_id)
        evidence = await self._router.gather(question, history, budget, meter)
        context = evidence.context
        draft.notices += evidence.found.notices
        conversation_id = await conversation.join_or_start(self._database, question, draft.notices)
        try:
            yield _sources(evidence, context, conversation_id)
            async with aclosing(self._writer.write(question, history, evidence, draft)) as pieces:
                async for piece in pieces:
                    if isinstance(piece, Context):
                        context = piece
                        yield _sources(evidence, context, conversation_id)
                    else:
                        yield piece
            for correction in await self._checker.check(draft, evidence, context):
                yield correction
            if evidence.remark:
                yield draft.add(f"\n\n{evidence.remark}")
        except (GeneratorExit, asyncio.CancelledError):
            # The client has gone, but what it was shown stays in the conversation.
            draft.notices.append(_STOPPED)
            with anyio.CancelScope(shield=True), suppress(DatabaseAway):
                await self._checker.check_stopped(draft, evidence, context)
                await self._store(question, draft, conversation_id)
            raise
        except Exception:
            with suppress(DatabaseAway):
                await conversation.discard_if_new(self._database, question, conversation_id)
            raise
        with anyio.CancelScope(shield=True):  # a client that leaves now was shown all of it
            answer = await self._store(question, draft, conversation_id)
        yield answer

    async def _store(
        self, question: Question, draft: Draft, conversation_id: UUID | None
    ) -> Answer:
        answer = await self._checker.finish(draft)
        return await conversation.store_turn(self._database, conversation_id, question, answer)


def _sources(evidence: Evidence, context: Context, conversation_id: UUID | None) -> Sources:
    return Sources(replace(evidence.found, hits=tuple(context.sources)), conversation_id)
