"""Point at a block by its wording, so that it can be found again in another version of the text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rapidfuzz import fuzz

from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock
from app.document.diff.labels import unnumbered, written_label
from app.document.diff.pairing import ALIKE
from app.document.gist import plain
from app.document.hashing import text_hash

ANCHOR_LENGTH = 200
_NAME_LENGTH = 150  # less, since a longer number pushes the last words out of an anchor


@dataclass(frozen=True, slots=True)
class Namesakes:
    """The blocks that open alike but for their numbers, such as each chapter's "N.1 Overview"."""

    occurrence: int  # of one block among them, from 0
    count: int
    siblings: int  # how many come under the same heading as that one, with itself


@dataclass(frozen=True, slots=True)
class Anchor:
    """How a block opens, and what tells it from others that open alike."""

    wording: str
    occurrence: int = 0  # among those others, from 0
    alike: int = 1  # how many they are, with itself
    under: str = ""  # the heading that it comes under
    followed_by: str = ""  # how the next block opens
    label: str = ""  # its number, which the wording of a list's item lacks
    namesakes: Namesakes | None = None  # None if it was made by a release that counted none
    followed_by_hash: str = ""  # stands in for `followed_by` while the block is gone
    under_hash: str = ""  # and this for `under`

    @property
    def number(self) -> str:
        return self.label or written_label(self.wording)


def anchors(canonical: Canonical) -> list[Anchor]:
    """Return an anchor for each block."""
    text, blocks = canonical.text, canonical.blocks
    wordings = [_wording(text, block) for block in blocks]
    names, above = list(map(_name, wordings)), _headings_above(blocks)
    totals, seen = Counter(wordings), Counter[str]()
    named, seen_named = Counter(names), Counter[str]()
    siblings = Counter(zip(names, above, strict=True))
    found = []
    for block, wording, name, under, following in zip(
        blocks, wordings, names, above, [*wordings[1:], ""], strict=False
    ):
        label = written_label(text[block.start : min(block.end, block.start + ANCHOR_LENGTH)])
        namesakes = Namesakes(seen_named[name], named[name], siblings[name, under])
        found.append(
            Anchor(wording, seen[wording], totals[wording], under, following, label, namesakes)
        )
        seen[wording] += 1
        seen_named[name] += 1
    return found


def adrift(anchor: Anchor) -> Anchor:
    """Return the anchor of a block that is gone, without the words of the blocks around it."""
    return replace(
        anchor,
        followed_by="",
        followed_by_hash=_sequel(anchor),
        under="",
        under_hash=_heading(anchor),
    )


def locate(wanted: Sequence[Anchor], present: Sequence[Anchor]) -> dict[int, int]:
    """Map indexes of ``wanted`` to those of ``present``, one to one, the surest first."""
    by_name: defaultdict[str, list[int]] = defaultdict(list)
    for index, anchor in enumerate(present):
        by_name[_name(anchor.wording)].append(index)
    # Of two equally sure claims on a block, the later correction wins.
    claims = [
        (likeness, number, index)
        for number, anchor in enumerate(wanted)
        for index in by_name[_name(anchor.wording)]
        if (likeness := _likeness(anchor, present[index]))
    ]
    places: dict[int, int] = {}
    taken: set[int] = set()
    for _, number, index in sorted(claims, reverse=True):
        if number not in places and index not in taken:
            places[number] = index
            taken.add(index)
    return places


def _likeness(old: Anchor, new: Anchor) -> tuple[float, ...] | None:
    """Rate how alike two namesakes' surroundings are. None if nothing says that they are one.

    Every chapter may have an "Overview", and counting them fails once a chapter is added. A number
    only breaks a tie, since another block may have taken it over.
    """
    same_wording = old.wording == new.wording
    same_heading = _heading(old) == _heading(new)
    sequel = (
        100
        if _sequel(old) == _sequel(new)
        else fuzz.ratio(_name(old.followed_by), _name(new.followed_by), score_cutoff=ALIKE)
    )
    same_twin = same_wording and (old.occurrence, old.alike) == (new.occurrence, new.alike)
    was, now = old.namesakes, new.namesakes
    if was and now:
        same_count = (was.occurrence, was.count) == (now.occurrence, now.count)
    else:
        same_count = same_twin and now is not None and now.count == new.alike
    is_alone = all(namesakes.siblings == 1 for namesakes in (was, now) if namesakes)
    by_heading = same_heading and (is_alone or (same_wording and not old.number))
    # Parallel clauses read alike, so a sequel that is merely similar needs the heading too.
    if not (by_heading or same_count or sequel == 100 or (sequel and same_heading)):
        return None
    return same_heading, sequel, same_count, same_wording, old.under == new.under, same_twin


@lru_cache(maxsize=4096)
def _name(wording: str) -> str:
    return unnumbered(wording)[:_NAME_LENGTH]


def _sequel(anchor: Anchor) -> str:
    return anchor.followed_by_hash or text_hash(_name(anchor.followed_by))


def _heading(anchor: Anchor) -> str:
    return anchor.under_hash or text_hash(_name(anchor.under))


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
