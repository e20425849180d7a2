"""What a chat model is told when it answers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from app.answer.budget import history_room
from app.answer.context import Context, render_context
from app.answer.markers import MARKER, disarm
from app.errors import Notice
from app.inference.prompt import DATA_RULE, Message, Prompt, data

HISTORY_MESSAGES = 8
CHAT_HISTORY_MESSAGES = 32  # plain chat has no sources to make room for
HISTORY_LENGTH = 2000  # characters a message

_GROUNDED = f"""Answer the question from the numbered sources, and from nothing else.
End each sentence that draws on a source with that source's number in brackets, as in [2].
Keep names, figures and units exactly as the source has them.
A document's metadata holds for all of its sources. Metadata and summaries have no number; where
you draw on them, cite a source that follows them.
If the sources do not hold the answer, say so plainly, cite nothing, and do not guess.
Answer in the language of the question.
{DATA_RULE}"""
_ABSENT = "Let no other clause or code pass for one that the search did not find."
_ABSENCES = ("clause_not_found", "clause_only_cited", "code_not_found")


def grounded_prompt(
    question: str, history: Sequence[Message], context: Context, notices: Sequence[Notice]
) -> Prompt:
    """Word the request for an answer. ``notices`` may say what the search did not find."""
    sources = render_context(context.sources, context.metadata)
    if absent := "\n".join(notice.message for notice in notices if notice.code in _ABSENCES):
        sources += f"\n{data(disarm(absent), kind='search report')}\n{_ABSENT}"
    messages = [
        Message("system", _GROUNDED),
        *recent(history, history_room(context.budget)),
        Message("user", f"{sources}\n\nQuestion: {question}"),
    ]
    return Prompt("answer", messages, temperature=0.2)


def chat_prompt(question: str, history: Sequence[Message]) -> Prompt:
    rules = [message for message in history if message.role == "system"]
    spoken = [message for message in history if message.role != "system"]
    messages = [*rules, *spoken[-CHAT_HISTORY_MESSAGES:], Message("user", question)]
    return Prompt("chat", messages, temperature=0.7)


def with_half_the_history(prompt: Prompt) -> Prompt:
    """Return a plain chat's prompt with at most half of its earlier text, and all of its rules."""
    *earlier, asked = prompt.messages
    rules = [message for message in earlier if message.role == "system"]
    spoken = [message for message in earlier if message.role != "system"]
    kept = _last_that_fit(spoken, sum(len(message.content) for message in spoken) // 2)
    return replace(prompt, messages=[*rules, *kept, asked])


def recent(history: Sequence[Message], room: int, length: int = HISTORY_LENGTH) -> list[Message]:
    """Return the last messages that fit, cut short and without markers of other sources."""
    spoken = [message for message in history if message.role != "system"][-HISTORY_MESSAGES:]
    length = min(length, room // 2)  # so that the last question and its answer always fit
    return _last_that_fit(
        [replace(m, content=MARKER.sub("", m.content)[:length]) for m in spoken], room
    )


def _last_that_fit(messages: Sequence[Message], room: int) -> list[Message]:
    """Drop the earliest messages until the rest fit, and never leave an answer first."""
    kept = list(messages)
    while sum(len(message.content) for message in kept) > room:
        kept = list(dropwhile(lambda message: message.role != "user", kept[1:]))
    return kept
