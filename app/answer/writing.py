"""Write an answer's text: by a chat model from the sources, by quoting them, or as plain chat."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from app.answer import extractive, prompts
from app.answer.budget import MAX_SHRINKS, Budgets, halved, history_room
from app.answer.context import Context
from app.answer.declining import nothing_relevant
from app.answer.drafting import Draft, generate
from app.answer.evidence import Evidence
from app.answer.filling import fit_context
from app.answer.matching import Matcher
from app.answer.reply import Question, Reset, Text
from app.errors import InvalidInput, ModelFailed, Notice
from app.inference.chat import Chat
from app.inference.endpoint import PromptTooLong
from app.inference.metering import Meter
from app.inference.prompt import Message
from app.search.calibration import RELEVANT
from app.store.database import Database
from mulu.types import AnswerMode

Pieces = AsyncGenerator[Text | Reset | Context]
"""A context takes the place of the one before it, and never comes after text."""


@dataclass(frozen=True, slots=True)
class Writer:
    database: Database
    chat: Chat
    matcher: Matcher
    budgets: Budgets

    def begin(self, question: Question, meter: Meter, *, streamed: bool) -> Draft:
        """Return an empty draft. Raise InvalidInput if the meter leaves no way to write it."""
        draft = Draft(meter, streamed)
        if self.chat.model_ids and question.scope is None and meter.is_spent:
            raise InvalidInput("Plain chat takes a model call. Raise max_llm_calls.")
        if meter.model_id and not self.chat.model_ids:
            message = (
                f"No chat model is configured, so {meter.model_id!r} was ignored. "
                "Set MULU_LLM_MODEL to use one."
            )
            draft.notices.append(Notice("model_ignored", message))
        return draft

    def write(
        self, question: Question, history: Sequence[Message], evidence: Evidence, draft: Draft
    ) -> Pieces:
        """Yield the text as it is added to the draft. Only plain chat raises ModelFailed."""
        if question.scope is not None:
            return self._from_evidence(question.text, history, evidence, draft)
        if self.chat.model_ids:
            return self._plain_chat(question.text, history, draft)
        return _say(extractive.nothing_selected(question.text), draft)

    async def _from_evidence(
        self, question: str, history: Sequence[Message], evidence: Evidence, draft: Draft
    ) -> Pieces:
        """Have the chat model answer; failing that, quote the sources; failing that, decline."""
        draft.mode, context = AnswerMode.EXTRACTIVE, evidence.context
        if context.sources and self.chat.model_ids:
            draft.mode = AnswerMode.RAG
            try:
                async with aclosing(self._by_model(question, history, evidence, draft)) as pieces:
                    async for piece in pieces:
                        context = piece if isinstance(piece, Context) else context
                        yield piece
            except ModelFailed as error:
                draft.mode = AnswerMode.EXTRACTIVE
                message = f"The answer is extracted from the sources. {error}"
                draft.notices.append(Notice(error.code, message))
                if context is not evidence.context:
                    yield evidence.context
        if draft.mode is AnswerMode.EXTRACTIVE:
            yield await extractive.quote_or_refuse(self.matcher, evidence, draft)
        elif draft.text == (refusal := nothing_relevant(question)).text:
            draft.refusal = refusal  # a model may repeat it from the history

    async def _by_model(
        self, question: str, history: Sequence[Message], evidence: Evidence, draft: Draft
    ) -> Pieces:
        """Yield the chat model's answer, from half as much each time that it finds it too long.

        A model may find an answer where the scores see none, but then it has to cite it.
        """
        doubtful = not any(hit.score >= RELEVANT for hit in evidence.best)
        context, shrinks = evidence.context, 0
        while True:
            prompt = prompts.grounded_prompt(question, history, context, evidence.found.notices)
            count = len(context.sources)
            pieces = generate(self.chat, prompt, draft, sources=count, must_cite=doubtful)
            try:
                async with aclosing(pieces):
                    async for piece in pieces:
                        yield piece
                break
            except PromptTooLong:
                context, shrinks = await self._halve(evidence, context, history), shrinks + 1
                shorter = prompts.grounded_prompt(
                    question, history, context, evidence.found.notices
                )
                if shrinks > MAX_SHRINKS or shorter == prompt:
                    raise
                if draft.meter.is_spent:  # the next question may as well start from less
                    self._remember(question, context, draft)
                    raise
            yield context
        if shrinks:
            self._remember(question, context, draft)
            message = (
                "The prompt was too long for the model, so it was shown at most "
                f"{context.budget:,} characters of sources. Set its context_chars, or "
                "MULU_CONTEXT_CHARS, or give it a larger context."
            )
            draft.notices.append(Notice("context_reduced", message))

    async def _halve(
        self, evidence: Evidence, refused: Context, history: Sequence[Message]
    ) -> Context:
        shown = sum(len(source.chunk.content) for source in refused.sources)
        earlier = prompts.recent(history, history_room(refused.budget))
        budget = halved(refused.budget, shown, sum(len(message.content) for message in earlier))
        hits = evidence.found.hits
        return await fit_context(self.database, hits, budget, evidence.fit, len(evidence.sides))

    def _remember(self, question: str, context: Context, draft: Draft) -> None:
        """Lower the model's budget, unless one long question was what filled its context."""
        if len(question) < context.budget // 2:
            self.budgets.lower(draft.meter.model_id, context.budget)

    async def _plain_chat(self, question: str, history: Sequence[Message], draft: Draft) -> Pieces:
        """Yield the chat model's reply, to half the conversation each time that it is too long."""
        prompt, shrinks = prompts.chat_prompt(question, history), 0
        while True:
            try:
                async with aclosing(generate(self.chat, prompt, draft)) as pieces:
                    async for piece in pieces:
                        yield piece
                break
            except PromptTooLong:
                shorter, shrinks = prompts.with_half_the_history(prompt), shrinks + 1
                if shrinks > MAX_SHRINKS or shorter == prompt or draft.meter.is_spent:
                    raise
                prompt = shorter
        if shrinks:
            message = "The conversation was too long for the model, so its start was left out."
            draft.notices.append(Notice("context_reduced", message))


async def _say(text: str, draft: Draft) -> Pieces:
    yield draft.add(text)
