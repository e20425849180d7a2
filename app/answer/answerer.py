"""Answer a question, as a stream of events: the sources, the text, and last the checked answer."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Sequence
from dataclasses import asdict, dataclass, field, replace
from uuid import UUID, uuid4

from app.answer import extractive, prompts
from app.answer.evidence import Evidence, Gatherer
from app.answer.grounding import Grounder
from app.answer.history import with_pages
from app.answer.markers import MarkerFilter
from app.answer.reply import Answer, Citation, Event, Mode, Question, Reset, Sources, Text
from app.config import Settings
from app.document.blocks import one_line
from app.errors import DatabaseAway, ModelFailed, Notice
from app.inference.chat import Chat
from app.inference.metering import Meter
from app.inference.prompt import Message, Prompt
from app.inference.replies import Retraction
from app.search.calibration import RELEVANT
from app.search.options import SearchResult
from app.search.searcher import Searcher
from app.store import conversations
from app.store.database import Database

TITLE_LENGTH = 80


@dataclass(slots=True)
class _Draft:
    """The answer so far."""

    meter: Meter
    streamed: bool
    mode: Mode = Mode.CHAT
    text: str = ""
    citations: Sequence[Citation] = ()
    notices: list[Notice] = field(default_factory=list)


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
        conversation_id = await self._conversation(question)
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
                await self._database.run(
                    lambda c: conversations.delete_conversation(c, conversation_id)
                )
            raise
        yield await self._conclude(question, evidence, draft, conversation_id)

    def _begin(self, question: Question, streamed: bool) -> _Draft:
        meter = Meter(limit=question.max_llm_calls, key_id=question.key_id)
        draft = _Draft(meter, streamed)
        if self._chat.model_ids:
            meter.model_id = self._chat.resolve(question.model_id)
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
            turns = await conversations.list_turns(connection, question.conversation_id, last=16)
        pairs = (
            (Message("user", t.question), Message("assistant", t.answer or "…")) for t in turns
        )
        return [message for pair in pairs for message in pair]

    async def _conversation(self, question: Question) -> UUID | None:
        if question.conversation_id or question.history is not None:
            return question.conversation_id
        new, title = uuid4(), one_line(question.text)[:TITLE_LENGTH]
        await self._database.run(
            lambda c: conversations.start_conversation(c, new, question.key_id, title)
        )
        return new

    async def _converse(
        self, question: Question, history: Sequence[Message], draft: _Draft
    ) -> AsyncGenerator[Text | Reset]:
        if not self._chat.model_ids:
            draft.text = extractive.nothing_selected(question.text)
            yield Text(draft.text)
            return
        pieces = self._generate(prompts.chat_prompt(question.text, history), None, draft)
        async with contextlib.aclosing(pieces):
            async for event in pieces:
                yield event

    async def _write_from(
        self, evidence: Evidence, question: Question, history: Sequence[Message], draft: _Draft
    ) -> AsyncGenerator[Text | Reset]:
        hits = evidence.found.hits
        if not any(hit.score >= RELEVANT for hit in hits):
            draft.notices.append(
                Notice("nothing_relevant", "No passage found is clearly relevant.")
            )
        if hits and self._chat.model_ids:
            draft.mode = Mode.RAG
            prompt = prompts.grounded_prompt(question.text, history, hits)
            try:
                async with contextlib.aclosing(self._generate(prompt, len(hits), draft)) as pieces:
                    async for event in pieces:
                        yield event
                return
            except ModelFailed as error:
                message = f"The answer is extracted from the sources. {error}"
                draft.notices.append(Notice(error.code, message))
        draft.mode = Mode.EXTRACTIVE
        draft.text, draft.citations = await (
            extractive.extract_overview(self._grounder, hits)
            if evidence.is_overview
            else extractive.extract_answer(self._grounder, evidence.question, hits)
        )
        yield Text(draft.text)

    async def _generate(
        self, prompt: Prompt, sources: int | None, draft: _Draft
    ) -> AsyncGenerator[Text | Reset]:
        """Raises only if nothing came; an answer that breaks off is kept, with a notice."""
        markers = MarkerFilter(sources or 0)
        pieces = self._chat.generate(prompt, draft.meter, streamed=draft.streamed)
        try:
            async with contextlib.aclosing(pieces):
                async for piece in pieces:
                    if isinstance(piece, Retraction):
                        draft.text, markers = "", MarkerFilter(sources or 0)
                        yield Reset()
                    elif text := (markers.feed(piece) if sources else piece):
                        draft.text += text
                        yield Text(text)
        except ModelFailed as error:
            if not draft.text:
                raise
            draft.notices.append(Notice("answer_cut_short", f"The answer is incomplete. {error}"))
        if text := markers.finish():
            draft.text += text
            yield Text(text)
        draft.notices += _remarks(markers, draft.meter)
        if not draft.text.strip():
            raise ModelFailed("The model's reply held no answer.", code="model_reply_unusable")

    async def _conclude(
        self, question: Question, evidence: Evidence, draft: _Draft, conversation_id: UUID | None
    ) -> Answer:
        answer = Answer(draft.text, draft.mode, usage=draft.meter.usage)
        if draft.mode is Mode.RAG:
            draft.citations, unsupported = await self._grounder.check(
                draft.text, evidence.found.hits
            )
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
                await conversations.add_turn(
                    connection, conversation_id, question.text, answer.text, details
                )
        return answer


def _remarks(markers: MarkerFilter, meter: Meter) -> list[Notice]:
    notices = []
    if markers.removed:
        numbers = ", ".join(f"[{number}]" for number in sorted(markers.removed)[:10])
        notices.append(
            Notice("citation_removed", f"Removed markers that point to no source: {numbers}.")
        )
    if meter.finish_reason == "length":
        message = "The answer reached the token limit. Raise MULU_LLM_MAX_TOKENS."
        notices.append(Notice("answer_cut_short", message))
    return notices
