"""Have a chat model propose an outline for text that has no headings."""

from collections.abc import Sequence

from pydantic import BaseModel
from rapidfuzz import fuzz

from app.document.amendments import ProposedHeading
from app.document.chunker import split_text
from app.document.sentences import sentences
from app.indexing.model_calls import ModelCalls
from app.inference.prompt import Prompt, data
from app.inference.replies import Line
from app.store.database import together

MIN_TEXT = 1000  # characters; less reads well enough as one section
WINDOW = 6000
MIN_SIMILARITY = 80
OPENING = 60

_INSTRUCTIONS = (
    "This text has no headings. Divide it into a few sections by topic. For each, give a short "
    "title in the text's language, a level (1, or 2 for a subsection), and `opening`: the "
    "section's first ten words, copied exactly. "
    'The form is {"sections": [{"title": "...", "level": 1, "opening": "..."}]}.'
)


class Proposal(BaseModel):
    title: Line
    level: int = 1
    opening: Line = ""


class _Proposals(BaseModel):
    sections: list[Proposal]


async def propose_outline(calls: ModelCalls, text: str) -> tuple[ProposedHeading, ...]:
    windows = split_text(text, WINDOW)
    prompts = (Prompt.for_json("outline", _INSTRUCTIONS, data(window)) for window in windows)
    replies = await together(*(calls.json(prompt, _Proposals) for prompt in prompts))
    placed: dict[int, Proposal] = {}
    start = 0
    for window, reply in zip(windows, replies, strict=True):
        start = text.index(window, start)
        placed |= {start + at: found for at, found in anchor(window, reply.sections).items()}
        start += len(window)
    headings, previous = [], -1
    for offset, proposal in sorted(placed.items()):
        length = OPENING
        while text.find(text[offset : offset + length], previous + 1) != offset:
            length *= 2  # until the opening singles out its place
        level = min(max(proposal.level, 1), 3)
        headings.append(
            ProposedHeading(proposal.title[:120], level, text[offset : offset + length])
        )
        previous = offset
    return tuple(headings)


def anchor(text: str, proposals: Sequence[Proposal]) -> dict[int, Proposal]:
    """Place each title at the sentence that it matches. One that matches nowhere is dropped."""
    starts = [start for start, _ in sentences(text)]
    placed: dict[int, Proposal] = {}
    for proposal in proposals:
        after = max(placed, default=-1) + 1
        wanted = proposal.opening or proposal.title
        found = fuzz.partial_ratio_alignment(wanted, text[after:], score_cutoff=MIN_SIMILARITY)
        if found and proposal.title and len(wanted) >= 2:
            # A fuzzy match may begin a few characters early, in the sentence before.
            inside = after + found.dest_start + min(len(wanted) // 4, 8)
            placed.setdefault(max((s for s in starts if s <= inside), default=0), proposal)
    return placed
