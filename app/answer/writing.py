"""Write an answer's text: by a chat model from the sources, by quoting them, or as plain chat."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from app.answer import extractive, prompts
from app.answer.drafting import Draft, generate
from app.answer.evidence import Evidence
from app.answer.matching import Matcher
from app.answer.reply import Question, Reset, Text
from app.errors import InvalidInput, ModelFailed, Notice
from app.inference.chat import Chat
from app.inference.metering import Meter
from app.inference.prompt import Message
from app.search.calibration import RELEVANT
from app.search.results import Hit
from mulu.types import AnswerMode

Pieces = AsyncGenerator[Text | Reset]


@dataclass(frozen=True, slots=True)
class Writer:
    chat: Chat
    matcher: Matcher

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
            return generate(self.chat, prompts.chat_prompt(question.text, history), draft)
        return _say(extractive.nothing_selected(question.text), draft)

    async def _from_evidence(
        self, question: str, history: Sequence[Message], evidence: Evidence, draft: Draft
    ) -> Pieces:
        """Have the chat model answer; failing that, quote the sources; failing that, decline."""
        draft.mode = AnswerMode.EXTRACTIVE
        if (sources := evidence.found.hits) and self.chat.model_ids:
            draft.mode = AnswerMode.RAG
            try:
                async with aclosing(self._by_model(question, history, sources, draft)) as pieces:
                    async for piece in pieces:
                        yield piece
            except ModelFailed as error:
                draft.mode = AnswerMode.EXTRACTIVE
                message = f"The answer is extracted from the sources. {error}"
                draft.notices.append(Notice(error.code, message))
        if draft.mode is AnswerMode.EXTRACTIVE:
            text, draft.citations = await extractive.extract(self.matcher, evidence)
            if text:
                yield draft.add(text)
        refusal = extractive.nothing_relevant(question)
        draft.declined = draft.text in ("", refusal)  # a model may repeat it from the history
        if not draft.text:
            draft.notices.append(Notice("nothing_relevant", "No passage found is relevant."))
            yield draft.add(refusal)

    def _by_model(
        self, question: str, history: Sequence[Message], sources: Sequence[Hit], draft: Draft
    ) -> Pieces:
        """Yield the chat model's answer from the sources.

        A model may find an answer where the scores see none, but then it has to cite it.
        """
        doubtful = not any(source.score >= RELEVANT for source in sources)
        prompt = prompts.grounded_prompt(question, history, sources)
        return generate(self.chat, prompt, draft, sources=len(sources), must_cite=doubtful)


async def _say(text: str, draft: Draft) -> Pieces:
    yield draft.add(text)
