"""Answer a question, as a stream of events: the sources, the text, and last the checked answer."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Sequence
from dataclasses import asdict, replace
from uuid import UUID, uuid4

from app.answer import extractive, prompts
from app.answer.drafting import Draft, generate
from app.answer.evidence import Evidence, Gatherer
from app.answer.grounding import Grounder
from app.answer.history import with_pages
from app.answer.reply import Answer, Event, Mode, Question, Reset, Sources, Text
from app.config import Settings
from app.document.blocks import one_line
from app.errors import DatabaseAway, DiskFull, InvalidInput, ModelFailed, NotFound, Notice
from app.inference.chat import Chat
from app.inference.metering import Meter
from app.inference.prompt import Message
from app.search.calibration import RELEVANT
from app.search.results import SearchResult
from app.search.searcher import Searcher
from app.store import conversations
from app.store.database import Database

TITLE_LENGTH = 80


class Answerer:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        searcher: Searcher,
        chat: Chat,
        grounder: Grounder,
    ) -> None:
        self._database = database
        self._chat = chat
        self._grounder = grounder
        self._gatherer = Gatherer(settings, database, searcher, chat)

    async def answer(self, question: Question) -> tuple[Sources, Answer]:
        first, *_, last = [event async for event in self.events(question, streamed=False)]
        assert isinstance(first, Sources) and isinstance(last, Answer)
        return first, last

    async def events(self, question: Question, *, streamed: bool = True) -> AsyncGenerator[Event]:
        """A request that is at fault raises before the first event."""
        draft = self._begin(question, streamed)
        history = await self._history(question)
        evidence = Evidence(question.text, SearchResult())
        if question.scope is not None:
            evidence = await self._gatherer.gather(question, question.scope, history, draft.meter)
            draft.notices += evidence.found.notices
        conversation_id = await self._conversation(question, draft)
        writing = (
            self._converse(question, history, draft)
            if question.scope is None
            else self._write_from(evidence, question, history, draft)
        )
        try:
            yield Sources(evidence.found, conversation_id)
            async with contextlib.aclosing(writing):
                async for event in writing:
                    yield event
        except (GeneratorExit, asyncio.CancelledError):
            # The client has gone, but what it was shown stays in the conversation.
            draft.notices.append(
                Notice("stopped", "The answer was stopped before it was complete.")
            )
            with contextlib.suppress(DatabaseAway):
                await asyncio.shield(self._conclude(question, evidence, draft, conversation_id))
            raise
        except ModelFailed:
            if conversation_id and not question.conversation_id:
                with contextlib.suppress(NotFound):
                    await self._database.run(
                        lambda c: conversations.delete_conversation(
                            c, conversation_id, question.key_id
                        )
                    )
            raise
        yield await self._conclude(question, evidence, draft, conversation_id)

    def _begin(self, question: Question, streamed: bool) -> Draft:
        deadline = self._chat.deadline()
        meter = Meter(limit=question.max_llm_calls, deadline=deadline, key_id=question.key_id)
        draft = Draft(meter, streamed)
        if self._chat.model_ids:
            meter.model_id = self._chat.resolve(question.model_id)
            if question.scope is None and meter.is_spent:
                raise InvalidInput("Plain chat takes a model call. Raise max_llm_calls.")
        elif question.model_id:
            message = f"No chat model is configured, so {question.model_id!r} was ignored."
            draft.notices.append(
                Notice("model_ignored", f"{message} Set MULU_LLM_MODEL to use one.")
            )
        return draft

    async def _history(self, question: Question) -> Sequence[Message]:
        if question.conversation_id is None:
            return question.history or ()
        async with self._database.connection() as connection:
            await conversations.get_conversation(
                connection, question.conversation_id, question.key_id
            )
            turns = await conversations.list_turns(
                connection, question.conversation_id, last=prompts.CHAT_HISTORY_MESSAGES // 2
            )
        pairs = (
            (Message("user", t.question), Message("assistant", t.answer or "…")) for t in turns
        )
        return [message for pair in pairs for message in pair]

    async def _conversation(self, question: Question, draft: Draft) -> UUID | None:
        if question.conversation_id or question.history is not None:
            return question.conversation_id
        new, title = uuid4(), one_line(question.text)[:TITLE_LENGTH]
        try:
            await self._database.require_room()
            await self._database.run(
                lambda c: conversations.start_conversation(c, new, question.key_id, title)
            )
        except DiskFull as error:
            draft.notices.append(_not_stored(error))
            return None
        return new

    async def _converse(
        self, question: Question, history: Sequence[Message], draft: Draft
    ) -> AsyncGenerator[Text | Reset]:
        if not self._chat.model_ids:
            yield draft.add(extractive.nothing_selected(question.text))
            return
        pieces = generate(self._chat, prompts.chat_prompt(question.text, history), draft)
        async with contextlib.aclosing(pieces):
            async for event in pieces:
                yield event

    async def _write_from(
        self, evidence: Evidence, question: Question, history: Sequence[Message], draft: Draft
    ) -> AsyncGenerator[Text | Reset]:
        """A model may find an answer where the scores see none, but then it has to cite it."""
        hits = evidence.found.hits
        doubtful = not any(hit.score >= RELEVANT for hit in hits)
        if hits and self._chat.model_ids:
            draft.mode = Mode.RAG
            prompt = prompts.grounded_prompt(question.text, history, hits)
            pieces = generate(self._chat, prompt, draft, sources=len(hits), must_cite=doubtful)
            try:
                async with contextlib.aclosing(pieces):
                    async for event in pieces:
                        yield event
            except ModelFailed as error:
                draft.mode = Mode.EXTRACTIVE
                message = f"The answer is extracted from the sources. {error}"
                draft.notices.append(Notice(error.code, message))
        else:
            draft.mode = Mode.EXTRACTIVE
        if draft.mode is Mode.EXTRACTIVE:
            text, draft.citations = await extractive.extract(self._grounder, evidence)
            if text:
                yield draft.add(text)
        if not draft.text:
            draft.notices.append(Notice("nothing_relevant", "No passage found is relevant."))
            yield draft.add(extractive.nothing_relevant(question.text))

    async def _conclude(
        self, question: Question, evidence: Evidence, draft: Draft, conversation_id: UUID | None
    ) -> Answer:
        answer = Answer(draft.text, draft.mode, usage=draft.meter.usage)
        if draft.mode is Mode.RAG and draft.text != extractive.nothing_relevant(question.text):
            hits = evidence.found.hits
            draft.citations, unsupported = await self._grounder.check(draft.text, hits)
            answer = replace(answer, unsupported=tuple(unsupported))
            for sentence in unsupported:
                message = f"The sources do not support this sentence: {sentence.text}"
                draft.notices.append(Notice("unsupported_sentence", message))
            if draft.text and not draft.citations:
                draft.notices.append(Notice("no_citations", "The answer cites no source."))
        async with self._database.connection() as connection:
            citations = [await with_pages(connection, citation) for citation in draft.citations]
        answer = replace(answer, citations=tuple(citations), notices=tuple(draft.notices))
        if conversation_id:
            details = {k: v for k, v in asdict(answer).items() if k != "text"}
            try:
                async with self._database.connection() as connection:
                    await conversations.add_turn(
                        connection, conversation_id, question.text, answer.text, details
                    )
            except DiskFull as error:
                return replace(answer, notices=(*answer.notices, _not_stored(error)))
        return answer


def _not_stored(error: DiskFull) -> Notice:
    return Notice("not_stored", f"This answer is not kept in a conversation. {error}")
