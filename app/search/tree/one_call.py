"""Show a chat model the outline, and let it name the sections in one call."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from app.inference.chat import Chat
from app.inference.metering import Meter
from app.inference.prompt import Prompt, data
from app.search.tree.outline import Branch

MAX_SECTIONS = 150
SUMMARISED_SECTIONS = 40
SUMMARY_LENGTH = 160

_INSTRUCTIONS = (
    "You are given a table of contents and a question. Choose up to five sections that most likely "
    "hold the answer, as specific as possible, each with its relevance from 0 to 1. "
    'The form is {"sections": [{"id": 12, "relevance": 0.9}]}.'
)


class _Choice(BaseModel):
    id: int
    relevance: float = Field(default=1, allow_inf_nan=False)


class _Choices(BaseModel):
    sections: list[_Choice | int]


def outline_lines(tops: Sequence[Branch]) -> dict[Branch, str]:
    """Return the outline to choose from. Of a long one, its upper levels and likeliest sections."""
    branches = [branch for top in tops for branch in top.walk()]
    ranked = sorted(branches, key=lambda b: 0.1 * b.node.node_level - b.prior)
    kept, summarised = set(ranked[:MAX_SECTIONS]), set(ranked[:SUMMARISED_SECTIONS])
    return {
        branch: branch.node.path
        + (f" — {branch.node.summary[:SUMMARY_LENGTH]}" if branch in summarised else "")
        for branch in branches
        if branch in kept
    }


async def choose_sections(
    chat: Chat, meter: Meter, query: str, tops: Sequence[Branch]
) -> dict[Branch, float]:
    outline = outline_lines(tops)
    shown = dict(enumerate(outline, start=1))
    lines = (f"{number}. {outline[branch]}" for number, branch in shown.items())
    material = data("\n".join(lines)) + f"\nQuestion: {query}"
    reply = await chat.json(
        Prompt.for_json("outline_search", _INSTRUCTIONS, material), meter, _Choices
    )
    choices = (_Choice(id=c) if isinstance(c, int) else c for c in reply.sections)
    return {shown[c.id]: min(max(c.relevance, 0), 1) for c in choices if c.id in shown}
