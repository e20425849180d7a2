"""Work out what is being asked before searching for it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from app.answer.prompts import recent
from app.document.blocks import one_line
from app.document.folding import fold
from app.inference.chat import Chat
from app.inference.metering import Meter
from app.inference.prompt import Message, Prompt, data
from app.store.trees import Node

OUTLINE_TITLES = 120

_INSTRUCTIONS = (
    "Prepare a document search for the user's last question. Give: `question`, the same question "
    "made to stand alone, in its own language, with whatever it refers to in the conversation "
    'spelled out; `kind`, which is "summary" if it asks for an overview of a document or section '
    'and otherwise "fact"; `sections`, up to three section titles likely to hold the answer, from '
    'the outline if there is one. The form is {"question": "...", "kind": "fact", "sections": []}.'
)
_ASKS_FOR_SUMMARY = re.compile(
    r"\bsummari[sz]e|\b(?:summary|overview|gist) of\b"
    r"|^what(?:'s| is) (?:this|chapter|section).* about"
    r"|总结|概括|概述一下|归纳|主要内容|[讲说写][了的]?(?:是|些)?(?:什么|啥)"
)
_LEANS_ON_HISTORY = re.compile(
    r"^(?:and|what about|how about)\b|\b(?:it|its|they|them|their|that one)\b|^那|它|呢[?？]?$"
)


@dataclass(frozen=True, slots=True)
class Intent:
    question: str
    wants_summary: bool
    sections: tuple[str, ...] = ()


class _Reply(BaseModel):
    question: str
    kind: str = "fact"
    sections: list[str] = []


def guess_intent(question: str, history: Sequence[Message]) -> Intent:
    """Without a model: a short question that points back is searched with the one before it."""
    folded = fold(question).strip()
    earlier = [message.content for message in history if message.role == "user"]
    follows_up = earlier and len(folded) < 60 and _LEANS_ON_HISTORY.search(folded)
    standalone = f"{earlier[-1][:300]} {question}" if follows_up else question
    return Intent(standalone, wants_summary=bool(_ASKS_FOR_SUMMARY.search(folded)))


async def ask_intent(
    chat: Chat, meter: Meter, question: str, history: Sequence[Message], outline: Sequence[Node]
) -> Intent:
    upper = sorted(outline, key=lambda node: node.node_level)[:OUTLINE_TITLES]
    titles = "\n".join(
        "  " * n.node_level + n.title for n in sorted(upper, key=lambda n: n.address)
    )
    spoken = "\n".join(f"{message.role}: {message.content[:500]}" for message in recent(history))
    parts = [
        data(text, kind=kind)
        for kind, text in (("outline", titles), ("conversation", spoken))
        if text
    ]
    material = "\n".join([*parts, f"Last question: {question}"])
    reply = await chat.json(Prompt.for_json("intent", _INSTRUCTIONS, material), meter, _Reply)
    # With no conversation there is nothing to spell out, and the user's own words search best.
    standalone = one_line(reply.question)[:1000] if history else ""
    return Intent(
        standalone or question,
        reply.kind == "summary" or guess_intent(question, ()).wants_summary,
        tuple(one_line(title)[:200] for title in reply.sections[:3]),
    )
