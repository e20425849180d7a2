"""Work out what is being asked before searching for it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from pydantic import BaseModel

from app.answer.budget import SMALLEST_BUDGET, history_room
from app.answer.prompts import recent
from app.document.folding import fold
from app.inference.chat import Chat
from app.inference.endpoint import PromptTooLong
from app.inference.metering import Meter
from app.inference.prompt import Message, Prompt, data
from app.inference.replies import Line
from app.store.trees import Node

OUTLINE_TITLES = 120
MESSAGE_LENGTH = 500

_INSTRUCTIONS = (
    "Prepare a document search for the user's last question. Give: `question`, the same question "
    "made to stand alone, in its own language, with whatever it refers to in the conversation "
    'spelled out; `kind`, which is "summary" if it asks for an overview of a document or section '
    'and otherwise "fact"; `sections`, up to three section titles likely to hold the answer, from '
    'the outline if there is one. The form is {"question": "...", "kind": "fact", "sections": []}.'
)
# 总结 and "summary" are also things that documents are about, as in 年终总结何时提交.
_ASKS_FOR_SUMMARY = re.compile(
    r"""\bsummari[sz]e | \b(?:summary|overview|gist|main\ points|key\ points)\ of\b
      | ^(?:(?:please|give\ me|write|an?|short|brief)\ )*(?:summary|tl;?dr)(?:\W+please)?\W*$
      | ^what(?:'s|\ is|\ does)\ (?:this|chapter|section|part)\b.*\b(?:about|cover|say)\W*$
      | (?:^|请|帮我|给我|能否|简要|简单|句话)(?:总结|概括|概述|归纳) | (?:总结|概括|概述|归纳)一?下
      | (?:主要内容|大意|要点|摘要)(?:是什么|有哪些)?\W*$
      | [讲说写][了的]?(?:是|些)?(?:什么|啥)(?:内容)?\W*$""",
    re.VERBOSE,
)
_ONLY_A_NUMBER = re.compile(
    r"(?:(?:chapter|section|part|§) ?[\d.]+"
    r"|(?:第?[\d.一二三四五六七八九十百 ]+(?:[章节编篇]|部分))+)\W*"
)


@dataclass(frozen=True, slots=True)
class Intent:
    question: str
    wants_summary: bool
    sections: tuple[str, ...] = ()
    latest: str | None = None  # a follow-up's own words, where an earlier question was joined on
    turns: tuple[str, ...] = ()  # the parts that were joined


class _Reply(BaseModel):
    question: Line
    kind: str | None = None
    sections: list[Line] | Line | None = None


def asks_for_summary(question: str) -> bool:
    folded = fold(question).strip()
    return bool(_ASKS_FOR_SUMMARY.search(folded) or _ONLY_A_NUMBER.fullmatch(folded))


async def ask_intent(
    chat: Chat,
    meter: Meter,
    question: str,
    history: Sequence[Message],
    outline: Sequence[Node],
    budget: int,
) -> Intent:
    """Have the chat model read the intent, from the conversation and the outline's titles."""
    prompt = _prompt(question, history, outline, budget)
    try:
        reply = await chat.json(prompt, meter, _Reply)
    except PromptTooLong:
        shorter = _prompt(question, history, outline, min(budget, SMALLEST_BUDGET))
        if shorter == prompt or meter.is_spent:
            raise
        reply = await chat.json(shorter, meter, _Reply)
    # With no conversation there is nothing to spell out, and the user's own words search best.
    standalone = reply.question[:1000] if history else ""
    sections = [reply.sections] if isinstance(reply.sections, str) else reply.sections or []
    return Intent(
        standalone or question,
        reply.kind == "summary" or asks_for_summary(question),
        tuple(title[:200] for title in sections[:3]),
    )


def _prompt(
    question: str, history: Sequence[Message], outline: Sequence[Node], budget: int
) -> Prompt:
    """Word the request, with as many of the upper titles as fit the budget."""
    upper = sorted(outline, key=lambda node: node.node_level)[:OUTLINE_TITLES]
    lines = [(node.address, "  " * node.node_level + node.title) for node in upper]
    fitting = bisect_right([*accumulate(len(line) + 1 for _, line in lines)], budget)
    titles = "\n".join(line for _, line in sorted(lines[:fitting]))
    earlier = recent(history, history_room(budget), MESSAGE_LENGTH)
    spoken = "\n".join(f"{message.role}: {message.content}" for message in earlier)
    parts = [
        data(text, kind=kind)
        for kind, text in (("outline", titles), ("conversation", spoken))
        if text
    ]
    material = "\n".join([*parts, f"Last question: {question}"])
    return Prompt.for_json("intent", _INSTRUCTIONS, material)
