"""Point at a block by its wording, so that it can be found again in another version of the text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock
from app.document.gist import plain

ANCHOR_LENGTH = 200


@dataclass(frozen=True, slots=True)
class Anchor:
    """How a block opens, and what tells it from others that open alike."""

    wording: str
    occurrence: int = 0  # among those others, from 0
    alike: int = 1  # how many they are, with itself
    under: str = ""  # the heading that it comes under
    followed_by: str = ""  # how the next block opens


def anchors(canonical: Canonical) -> list[Anchor]:
    """Return an anchor for each block."""
    wordings = [_wording(canonical.text, block) for block in canonical.blocks]
    totals, seen = Counter(wordings), Counter[str]()
    found = []
    for wording, under, following in zip(
        wordings, _headings_above(canonical.blocks), [*wordings[1:], ""], strict=False
    ):
        found.append(Anchor(wording, seen[wording], totals[wording], under, following))
        seen[wording] += 1
    return found


def locate(wanted: Sequence[Anchor], present: Sequence[Anchor]) -> dict[int, int]:
    """Map indexes of ``wanted`` to those of ``present``, one to one, the surest first."""
    by_wording: defaultdict[str, list[int]] = defaultdict(list)
    for index, anchor in enumerate(present):
        by_wording[anchor.wording].append(index)
    # Of two equally sure claims on a block, the later correction wins.
    claims = [
        (_likeness(anchor, present[index]), number, index)
        for number, anchor in enumerate(wanted)
        for index in by_wording[anchor.wording]
    ]
    places: dict[int, int] = {}
    taken: set[int] = set()
    for likeness, number, index in sorted(claims, reverse=True):
        if any(likeness) and number not in places and index not in taken:
            places[number] = index
            taken.add(index)
    return places


def _likeness(old: Anchor, new: Anchor) -> tuple[bool, bool, bool]:
    """Rate how alike two anchors' surroundings are.

    Every chapter may have an "Overview", and counting them fails once a chapter is added.
    """
    same_count = (old.occurrence, old.alike) == (new.occurrence, new.alike)
    return old.under == new.under, old.followed_by == new.followed_by, same_count


def _wording(text: str, block: LaidBlock) -> str:
    return plain(text[block.start : min(block.end, block.start + ANCHOR_LENGTH)]) or block.title


def _headings_above(blocks: Sequence[LaidBlock]) -> list[str]:
    titles = []
    open_headings: list[LaidBlock] = []
    for block in blocks:
        while block.kind is Kind.HEADING and open_headings:
            if open_headings[-1].level < block.level:
                break
            open_headings.pop()
        titles.append(open_headings[-1].title[:ANCHOR_LENGTH] if open_headings else "")
        if block.kind is Kind.HEADING:
            open_headings.append(block)
    return titles
