"""What a chat model is told when it answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

from app.answer.budget import history_room
from app.answer.context import Context, render_context, render_report
from app.answer.markers import disarm, without_markers
from app.document.spans import UNKNOWN
from app.errors import Notice
from app.inference.prompt import DATA_RULE, Message, Prompt, ToolSpec, data

HISTORY_MESSAGES = 8
CHAT_HISTORY_MESSAGES = 32  # plain chat has no sources to make room for
HISTORY_LENGTH = 2000  # characters a message

_GROUNDED = f"""Answer the question from the numbered sources, and from nothing else.
Begin with the answer itself, and be brief. Write in the language of the question.
End each sentence that draws on a source with that source's number in brackets, as in [2].
Keep names and figures as the source has them, and give each figure's unit.
A document's metadata holds for all of its sources. Metadata and summaries have no number; where
you draw on them, cite a source that follows them.
Check that a source is about the very thing asked. One about another year, place, model, version,
party or clause is no answer, however alike it reads: do not offer it instead, and do not guess.
Long tables are cut: never count or add the rows in view.
If the sources do not hold the answer, reply with just <no_answer/>
If they hold a part of it, give that part first, and then say what is missing.
If one value is asked for (a number, range, date or name), end with a line that repeats it alone,
with its unit, between <short> and </short>.
{DATA_RULE}"""
_TOOL_RULES = """If the sources suffice, answer at once. If not, use the tools before giving up.
Try a search in the document's own terms, and read the section where a list is cut.
Do no arithmetic: use query_tables on a long table's rows, even unfound ones, or else calculate.
Cite each figure's source. What a tool returns is cited like any source; for a count, cite some of
what was counted. Write nothing before a call."""
# Without this just before the question, SmolLM2 replies with a copy of a source, tags and all.
_CUE = "Do not copy the sources whole. Write the answer in plain sentences."
_NO_SOURCES = "The first search found no source."
_ABSENT = "What the search did not find is not there. Let no other clause or code pass for it."
_ABSENCES = ("clause_not_found", "clause_only_cited", "code_not_found")

# Each is told only beside its sign, since a small model has little room.
_SIGNS = {
    "~~": "Text between ~~ is struck out, and not in force: if you mention it, say that it is "
    "struck out.",
    "[STRUCK OUT": "What is marked STRUCK OUT is not in force: if you mention it, say so.",
    UNKNOWN: f"{UNKNOWN} stands for a sign that could not be read: do not guess it.",
}

INSTRUCTIONS = "\n".join([_GROUNDED, _TOOL_RULES, _ABSENT, _CUE, *_SIGNS.values()])
"""All that a model is told with its sources, and might echo."""


@dataclass(frozen=True, slots=True)
class Asking:
    """A question for the chat model. ``notices`` may say what the search did not find."""

    question: str
    history: Sequence[Message]
    notices: Sequence[Notice]

    def prompt(self, context: Context) -> Prompt:
        parts = [
            render_context(context.sources, context.metadata, context.shown) or _NO_SOURCES,
            *map(render_report, context.reports),
        ]
        if absent := "\n".join(n.message for n in self.notices if n.code in _ABSENCES):
            parts += [data(disarm(absent), kind="search report"), _ABSENT]
        messages = [
            Message("system", _with_signs(_GROUNDED, parts)),
            *recent(self.history, history_room(context.budget)),
            Message("user", "\n".join([*parts, "", _CUE, f"Question: {self.question}"])),
        ]
        return Prompt("answer", messages, temperature=0.2)


def with_tools(prompt: Prompt, tools: Sequence[ToolSpec], turns: Sequence[Message]) -> Prompt:
    """Offer tools. ``turns`` are the model's calls so far, and their results."""
    rules = _with_signs(_TOOL_RULES, [turn.content for turn in turns])
    return replace(prompt, messages=[*prompt.messages, *turns], tools=tools, tool_rules=rules)


def _with_signs(rules: str, shown: Sequence[str]) -> str:
    meanings = (said for sign, said in _SIGNS.items() if any(sign in text for text in shown))
    return "\n".join([rules, *meanings])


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
        [replace(m, content=without_markers(m.content)[:length]) for m in spoken], room
    )


def _last_that_fit(messages: Sequence[Message], room: int) -> list[Message]:
    """Drop the earliest messages until the rest fit, and never leave an answer first."""
    kept = list(messages)
    while sum(len(message.content) for message in kept) > room:
        kept = list(dropwhile(lambda message: message.role != "user", kept[1:]))
    return kept
