"""What a chat model is told when it answers."""

from collections.abc import Sequence
from dataclasses import replace

from app.answer.context import render_context
from app.answer.markers import MARKER
from app.inference.prompt import DATA_RULE, Message, Prompt
from app.search.results import Hit

HISTORY_MESSAGES = 8
CHAT_HISTORY_MESSAGES = 32  # plain chat has no sources to make room for
HISTORY_LENGTH = 2000  # characters a message

_GROUNDED = f"""Answer the question from the numbered sources, and from nothing else.
End each sentence that draws on a source with that source's number in brackets, as in [2].
Keep names, figures and units exactly as the source has them.
A summary has no number; where you draw on one, cite the source that follows it.
If the sources do not hold the answer, say so plainly, cite nothing, and do not guess.
Answer in the language of the question.
{DATA_RULE}"""


def grounded_prompt(question: str, history: Sequence[Message], sources: Sequence[Hit]) -> Prompt:
    asked = Message("user", f"{render_context(sources)}\n\nQuestion: {question}")
    return Prompt(
        "answer", [Message("system", _GROUNDED), *recent(history), asked], temperature=0.2
    )


def chat_prompt(question: str, history: Sequence[Message]) -> Prompt:
    rules = [message for message in history if message.role == "system"]
    spoken = [message for message in history if message.role != "system"]
    messages = [*rules, *spoken[-CHAT_HISTORY_MESSAGES:], Message("user", question)]
    return Prompt("chat", messages, temperature=0.7)


def recent(history: Sequence[Message]) -> list[Message]:
    """Return the last messages, cut short and without markers, which numbered other sources."""
    spoken = [message for message in history if message.role != "system"][-HISTORY_MESSAGES:]
    return [replace(m, content=MARKER.sub("", m.content)[:HISTORY_LENGTH]) for m in spoken]
