"""Have a chat model propose an outline for text that has no headings."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel
from rapidfuzz import fuzz

from app.document.amendments import ProposedHeading
from app.document.blocks import Kind
from app.document.canonical import LaidBlock
from app.document.chunker import split_text
from app.document.hashing import text_hash
from app.document.sentences import sentences
from app.indexing.findings import NOTHING, OUT_OF_TIME, Additions, Findings
from app.indexing.lease import Lease
from app.indexing.model_calls import ModelCalls
from app.inference.prompt import Prompt, data
from app.inference.replies import Line
from app.store import revisions, trees
from app.store.blocks import get_blocks
from app.store.database import together
from app.store.documents import Document

MIN_TEXT = 1000  # characters; less reads well enough as one section
WINDOW = 6000
MIN_SIMILARITY = 80
OPENING_LENGTHS = (60, 240, 1000)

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


def needs_outline(text: str, blocks: Sequence[LaidBlock]) -> bool:
    """Tell whether the text is long and mostly prose. A table has no topics to divide it by."""
    in_tables = sum(block.end - block.start for block in blocks if block.kind is Kind.TABLE)
    return len(text) >= MIN_TEXT and 2 * in_tables < len(text)


async def propose_outline(lease: Lease, document: Document, calls: ModelCalls) -> Findings:
    """Propose headings, if the live revision has none and its outline was never corrected.

    A stretch whose reply is unusable joins the section before it. An outage yields nothing.
    """
    async with lease.transaction() as outbox:
        revision = await revisions.get_revision(outbox.connection, document.require_live())
        tree = await trees.get_tree(outbox.connection, revision.id)
        if tree.total_nodes > 1 or revision.amendments.corrections:
            return NOTHING
        text = await revisions.get_text(outbox.connection, revision.id)
        blocks = await get_blocks(outbox.connection, revision.id, origins=False)
    if not needs_outline(text, blocks):
        return NOTHING
    outline = await _ask_for_headings(calls, text)
    if calls.out_of_time:
        return OUT_OF_TIME
    if outline and not calls.met_outage:
        return Findings(Additions(outline=outline))
    return Findings(failure=calls.failure("No outline could be proposed."))


async def _ask_for_headings(calls: ModelCalls, text: str) -> tuple[ProposedHeading, ...]:
    windows, subject = split_text(text, WINDOW), text_hash(text)
    prompts = (Prompt.for_json("outline", _INSTRUCTIONS, data(window)) for window in windows)
    replies = await together(*(calls.json(prompt, _Proposals, subject) for prompt in prompts))
    placed: dict[int, Proposal] = {}
    start = 0
    for window, reply in zip(windows, replies, strict=True):
        start = text.index(window, start)
        if reply:
            placed |= {start + at: found for at, found in anchor(window, reply.sections).items()}
        start += len(window)
    return headings_at(text, placed)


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
    """Return an offset just inside the best match, whose start may lie in the sentence before."""
    if len(text) - start < len(wanted):
        return None
    found = fuzz.partial_ratio_alignment(wanted, text[start:], score_cutoff=MIN_SIMILARITY)
    return start + found.dest_start + min(len(wanted) // 4, 8) if found else None


def headings_at(text: str, placed: Mapping[int, Proposal]) -> tuple[ProposedHeading, ...]:
    """Tie each placed title to the wording that follows it, by which it is found again.

    One in text that only repeats itself has no wording of its own, and is dropped.
    """
    headings, previous = [], -1
    for offset, proposal in sorted(placed.items()):
        openings = (text[offset : offset + length] for length in OPENING_LENGTHS)
        if opening := next((o for o in openings if text.find(o, previous + 1) == offset), None):
            level = min(max(proposal.level, 1), 3)
            headings.append(ProposedHeading(proposal.title[:120], level, opening))
            previous = offset
    return tuple(headings)
