"""Align two runs of words: clause by clause, then sentence by sentence, then word by word."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from app.document.diff.pairing import ALIKE, aligned, in_order, similar_pairs
from app.document.diff.prose import Prose
from app.document.diff.words import Role, Word, spelling

_MAX_WORDS = 20_000  # in one alignment, whose memory grows with the square of this
_ALIKE_ALONE = 40  # of 100, for a sentence that is the only one that could have become the other

_Link = tuple[int, int]  # an old index and a new one


class Hunk(NamedTuple):
    """Words of the old text and those that stand in their place, by index."""

    old: range
    new: range


@dataclass(frozen=True, slots=True)
class Alignment:
    old: Prose
    new: Prose
    hunks: Sequence[Hunk]
    numbers: Sequence[_Link]  # labels and citations in one place, which are not the same


def align(old: Prose, new: Prose) -> Alignment:
    """Find where two texts differ, other than in their layout and the numbers of clauses."""
    whole = Hunk(range(len(old.words)), range(len(new.words)))
    links, hunks = [], []
    clause_links, rests = _link_same(whole, old, new, old.item_starts, new.item_starts)
    links += clause_links
    for rest in rests:
        sentence_links, gaps = _link_same(rest, old, new, old.sentence_starts, new.sentence_starts)
        links += sentence_links
        for gap in gaps:
            word_links = _link_alike(gap, old, new)
            links += word_links
            hunks += [hunk for hunk in _gaps(word_links, gap) if not _is_layout(hunk, old, new)]
    numbers = [(o, n) for o, n in links if old.words[o].key != new.words[n].key]
    return Alignment(old, new, hunks, numbers)


def cut(run: range, starts: Sequence[int]) -> list[range]:
    """Cut a run at each of the sorted ``starts`` within it."""
    within = starts[bisect_right(starts, run.start) : bisect_left(starts, run.stop)]
    return [range(*ends) for ends in pairwise([run.start, *within, run.stop])] if run else []


def _link_same(
    hunk: Hunk, old: Prose, new: Prose, old_starts: Sequence[int], new_starts: Sequence[int]
) -> tuple[list[_Link], list[Hunk]]:
    """Link the words of the parts that are the same, and return what really differs between."""
    before, after = cut(hunk.old, old_starts), cut(hunk.new, new_starts)
    same = aligned([old.shapes(run) for run in before], [new.shapes(run) for run in after])
    links = [link for o, n in same for link in zip(before[o], after[n], strict=True)]
    return links, [gap for gap in _gaps(links, hunk) if not _is_layout(gap, old, new)]


def _link_alike(hunk: Hunk, old: Prose, new: Prose) -> list[_Link]:
    """Link the words that similar sentences share."""
    before, after = cut(hunk.old, old.sentence_starts), cut(hunk.new, new.sentence_starts)
    alike = similar_pairs(
        {o: "".join(old.shapes(run)) for o, run in enumerate(before)},
        {n: "".join(new.shapes(run)) for n, run in enumerate(after)},
        cutoff=_ALIKE_ALONE if len(before) == len(after) == 1 else ALIKE,
    )
    sentences = (Hunk(before[o], after[n]) for n, o in in_order(alike).items())
    links = [link for pair in sentences for link in _link_words(pair, old, new)]
    # A sentence that was cut in two is paired by one half, and leaves the other over.
    for gap in list(_gaps(links, hunk)):
        if similar_pairs({0: "".join(old.shapes(gap.old))}, {0: "".join(new.shapes(gap.new))}):
            links += _link_words(gap, old, new)
    return sorted(links)


def _link_words(hunk: Hunk, old: Prose, new: Prose) -> list[_Link]:
    before, after = hunk.old[:_MAX_WORDS], hunk.new[:_MAX_WORDS]
    return [(before[o], after[n]) for o, n in aligned(old.shapes(before), new.shapes(after))]


def _gaps(links: Iterable[_Link], whole: Hunk) -> Iterator[Hunk]:
    """Yield what lies between the links."""
    old, new = whole.old.start, whole.new.start
    for o, n in (*links, (whole.old.stop, whole.new.stop)):
        if o > old or n > new:
            yield Hunk(range(old, o), range(new, n))
        old, new = o + 1, n + 1


def _is_layout(hunk: Hunk, old: Prose, new: Prose) -> bool:
    """Tell whether two runs say the same. A link's address counts only against another."""
    before, after = _with_neighbours(old, hunk.old), _with_neighbours(new, hunk.new)
    addresses = [[w.key for w in words if w.role is Role.ADDRESS] for words in (before, after)]
    if all(addresses) and addresses[0] != addresses[1]:
        return False
    was = spelling(before, old.text, is_typeset=old.is_typeset)
    return was == spelling(after, new.text, is_typeset=new.is_typeset)


def _with_neighbours(prose: Prose, run: range) -> list[Word]:
    """Return a run with the word to either side, on which it depends whether a hyphen counts."""
    around = range(max(run.start - 1, 0), min(run.stop + 1, len(prose.words)))
    return [prose.words[i] for i in around if i in run or prose.words[i].role is Role.TEXT]
