"""Have a chat model propose an outline for text that has no headings."""

import re
from collections.abc import Mapping, Sequence

from pydantic import BaseModel
from rapidfuzz import fuzz

from app.document.amendments import ProposedHeading
from app.document.chunker import split_text
from app.document.hashing import text_hash
from app.document.sentences import sentences
from app.errors import ModelFailed
from app.indexing.model_calls import ModelCalls
from app.inference.prompt import Prompt, data
from app.inference.replies import UNUSABLE, Line
from app.store.database import together

MIN_TEXT = 1000  # characters; less reads well enough as one section
WINDOW = 6000
MIN_SIMILARITY = 80
OPENING_LENGTHS = (60, 240, 1000)

_TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)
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


def needs_outline(text: str) -> bool:
    """A table has no topics to divide it by."""
    return len(text) >= MIN_TEXT and 2 * len(_TABLE_ROW.sub("", text)) > len(text)


async def propose_outline(
    calls: ModelCalls, text: str, failures: list[ModelFailed]
) -> tuple[ProposedHeading, ...]:
    """A stretch whose reply is unusable joins the section before it. An outage yields nothing."""
    errors: list[ModelFailed] = []
    subject = text_hash(text)

    async def ask(window: str) -> list[Proposal]:
        try:
            prompt = Prompt.for_json("outline", _INSTRUCTIONS, data(window))
            return (await calls.json(prompt, _Proposals, subject)).sections
        except ModelFailed as error:
            errors.append(error)
            return []

    windows = split_text(text, WINDOW)
    placed: dict[int, Proposal] = {}
    start = 0
    for window, proposals in zip(windows, await together(*map(ask, windows)), strict=True):
        start = text.index(window, start)
        placed |= {start + at: found for at, found in anchor(window, proposals).items()}
        start += len(window)
    failures += errors
    return () if any(error.code != UNUSABLE for error in errors) else headings_at(text, placed)


def anchor(text: str, proposals: Sequence[Proposal]) -> dict[int, Proposal]:
    """Place each title at the sentence that it matches. One that matches nowhere is dropped."""
    starts = [start for start, _ in sentences(text)]
    placed: dict[int, Proposal] = {}
    for proposal in proposals:
        wanted = proposal.opening or proposal.title
        if not proposal.title or len(wanted) < 2:
            continue
        # After the last title, since openings repeat; anywhere, if it came out of order.
        at = _find(wanted, text, max(placed, default=-1) + 1)
        at = _find(wanted, text, 0) if at is None else at
        if at is not None:
            placed.setdefault(max((start for start in starts if start <= at), default=0), proposal)
    return placed


def _find(wanted: str, text: str, start: int) -> int | None:
    """A place just inside the match, which may begin a little early, in the sentence before."""
    if len(text) - start < len(wanted):
        return None
    found = fuzz.partial_ratio_alignment(wanted, text[start:], score_cutoff=MIN_SIMILARITY)
    return start + found.dest_start + min(len(wanted) // 4, 8) if found else None


def headings_at(text: str, placed: Mapping[int, Proposal]) -> tuple[ProposedHeading, ...]:
    """Headings are kept by wording. One in text that only repeats itself has none of its own."""
    headings, previous = [], -1
    for offset, proposal in sorted(placed.items()):
        openings = (text[offset : offset + length] for length in OPENING_LENGTHS)
        if opening := next((o for o in openings if text.find(o, previous + 1) == offset), None):
            level = min(max(proposal.level, 1), 3)
            headings.append(ProposedHeading(proposal.title[:120], level, opening))
            previous = offset
    return tuple(headings)
