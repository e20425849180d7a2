"""Stream a chat model's reply into a draft, with its markers checked on the way."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from app.answer.declining import Refusal
from app.answer.markers import MARKER, MarkerFilter, blank_code
from app.answer.reply import Citation, Computation, Reset, Step, Text
from app.errors import ModelFailed, Notice
from app.inference.chat import Chat
from app.inference.metering import Meter
from app.inference.prompt import Prompt
from app.inference.replies import UNUSABLE, Retraction
from mulu.types import AnswerMode

_EARLY_ENDS = {
    "length": "The answer reached the token limit. Raise MULU_LLM_MAX_TOKENS.",
    "content_filter": "The provider's content filter stopped the answer.",
}


@dataclass(slots=True)
class Draft:
    """The answer so far."""

    meter: Meter
    streamed: bool
    mode: AnswerMode = AnswerMode.CHAT
    text: str = ""  # what the client has been sent
    withheld: str = ""  # a model's reply that was not sent, for the check to judge
    refusal: Refusal | None = None  # if the text only says that there is no answer
    citations: Sequence[Citation] = ()  # of a quoted answer; a model's come from checking it
    notices: list[Notice] = field(default_factory=list)
    short_answer: str | None = None
    computation: Computation | None = None
    steps: list[Step] = field(default_factory=list)

    def add(self, text: str) -> Text:
        self.text += text
        return Text(text)

    def refuse(self, refusal: Refusal) -> Text:
        """Say that there is no answer. Any earlier text must have been reset."""
        self.refusal, self.citations, self.withheld = refusal, (), ""
        self.short_answer = self.computation = None
        self.notices.append(refusal.reason)
        return self.add(refusal.text)

    def reset(self) -> Reset:
        self.text = ""
        return Reset()


async def generate(
    chat: Chat, prompt: Prompt, draft: Draft, *, sources: int = 0, must_cite: bool = False
) -> AsyncGenerator[Text | Reset]:
    """Yield the chat model's reply as it is added to the draft.

    It raises only if nothing came; an answer that breaks off is kept, with a notice.
    With ``must_cite``, text is held back until it cites a source, and withheld if it never does.
    """
    held = ""
    async with aclosing(_without_stray_markers(chat, prompt, draft, sources)) as pieces:
        try:
            async for piece in pieces:
                if isinstance(piece, Retraction):
                    held = ""
                    if draft.text:
                        yield draft.reset()
                    continue
                held += piece
                if held and (draft.text or _may_be_shown(held, must_cite)):
                    yield draft.add(held)
                    held = ""
        except ModelFailed as error:
            if not draft.text:
                raise
            draft.notices.append(Notice("answer_cut_short", f"The answer is incomplete. {error}"))
            return
    if not (draft.text or held.strip()):
        raise ModelFailed("The model's reply held no answer.", code=UNUSABLE)
    if not draft.text:
        draft.withheld = held
    if reason := _EARLY_ENDS.get(draft.meter.finish_reason or ""):
        draft.notices.append(Notice("answer_cut_short", reason))


def _may_be_shown(text: str, must_cite: bool) -> bool:
    return bool(MARKER.search(blank_code(text)) if must_cite else text.strip())


async def _without_stray_markers(
    chat: Chat, prompt: Prompt, draft: Draft, sources: int
) -> AsyncGenerator[str | Retraction]:
    """Yield the reply without markers that point to no source. Plain chat's brackets stay."""
    markers, failure = MarkerFilter(sources), None
    async with aclosing(chat.generate(prompt, draft.meter, streamed=draft.streamed)) as pieces:
        try:
            async for piece in pieces:
                if isinstance(piece, Retraction):
                    markers = MarkerFilter(sources)
                yield markers.feed(piece) if sources and isinstance(piece, str) else piece
        except ModelFailed as error:
            failure = error
    yield markers.finish()
    if markers.removed:
        numbers = ", ".join(f"[{number}]" for number in sorted(markers.removed)[:10])
        message = f"Removed markers that point to no source: {numbers}."
        draft.notices.append(Notice("citation_removed", message))
    if failure:
        raise failure
