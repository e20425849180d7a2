"""Align two runs of words, sentence by sentence and then word by word."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from app.document.diff.pairing import aligned, in_order, similar_pairs
from app.document.diff.prose import Prose
from app.document.diff.words import Role, spelling

_MAX_WORDS = 20_000  # in one alignment, whose memory grows with the square of this


class Hunk(NamedTuple):
    """Words of the old text and those that stand in their place, by index."""

    old: range
    new: range


@dataclass(frozen=True, slots=True)
class Alignment:
    old: Prose
    new: Prose
    is_typeset: bool
    hunks: Sequence[Hunk]
    numbers: Sequence[tuple[int, int]]  # labels and citations in one place, which are not the same


def align(old: Prose, new: Prose, *, is_typeset: bool) -> Alignment:
    """Find where two texts differ, other than in the numbers of clauses."""
    shapes = [word.shape for word in old.words], [word.shape for word in new.words]
    whole = Hunk(range(len(old.words)), range(len(new.words)))
    links = _link_sentences(old, new, *shapes)
    # A sentence that a page's end has cut in two is paired by one half, and leaves the other over.
    for gap in list(_gaps(links, whole)):
        before, after = (
            "".join(shapes[0][i] for i in gap.old),
            "".join(shapes[1][i] for i in gap.new),
        )
        if similar_pairs({0: before}, {0: after}):
            links += _link_words(gap, *shapes)
    links.sort()
    numbers = [(o, n) for o, n in links if old.words[o].key != new.words[n].key]
    hunks = [_slid(gap, old, new) for gap in _gaps(links, whole)]
    real = [hunk for hunk in hunks if not is_layout(hunk, old, new, is_typeset=is_typeset)]
    return Alignment(old, new, is_typeset, real, numbers)


def is_layout(hunk: Hunk, old: Prose, new: Prose, *, is_typeset: bool) -> bool:
    """Tell whether two runs say the same. A link's address counts only against another."""
    sides = (old, hunk.old), (new, hunk.new)
    addresses = [
        [p.words[i].key for i in run if p.words[i].role is Role.ADDRESS] for p, run in sides
    ]
    if all(addresses) and addresses[0] != addresses[1]:
        return False
    # Whether a hyphen or a space counts depends on the word to either side of it.
    before, after = (
        spelling(
            [w for w in p.words[max(run.start - 1, 0) : run.start] if w.role is Role.TEXT]
            + list(p.words[run.start : run.stop])
            + [w for w in p.words[run.stop : run.stop + 1] if w.role is Role.TEXT],
            p.text,
            is_typeset=is_typeset,
        )
        for p, run in sides
    )
    return before == after


def _link_sentences(
    old: Prose, new: Prose, old_shapes: Sequence[str], new_shapes: Sequence[str]
) -> list[tuple[int, int]]:
    """Link the words of sentences that are the same, and between those, of those that are alike."""
    before, after = (
        [range(*ends) for ends in pairwise([*p.sentence_starts, len(p.words)])] for p in (old, new)
    )
    old_keys = [tuple(old_shapes[run.start : run.stop]) for run in before]
    new_keys = [tuple(new_shapes[run.start : run.stop]) for run in after]
    same = list(aligned(old_keys, new_keys))
    links = [link for o, n in same for link in zip(before[o], after[n], strict=True)]
    for gap in _gaps(same, Hunk(range(len(before)), range(len(after)))):
        texts = (
            {o: "".join(old_keys[o]) for o in gap.old},
            {n: "".join(new_keys[n]) for n in gap.new},
        )
        alike = in_order(similar_pairs(*texts))
        if len(gap.old) == len(gap.new) == 1 and not alike:
            alike = similar_pairs(*texts, cutoff=_ALIKE_ALONE)
        for n, o in alike.items():
            links += _link_words(Hunk(before[o], after[n]), old_shapes, new_shapes)
    return sorted(links)


_ALIKE_ALONE = 40  # of 100, for a sentence that is the only one that could have become the other


def _link_words(hunk: Hunk, old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    before, after = hunk.old[:_MAX_WORDS], hunk.new[:_MAX_WORDS]
    found = aligned(old[before.start : before.stop], new[after.start : after.stop])
    return [(before[o], after[n]) for o, n in found]


def _gaps(links: Iterable[tuple[int, int]], whole: Hunk) -> Iterator[Hunk]:
    """Yield what lies between the links."""
    old, new = whole.old.start, whole.new.start
    for o, n in (*links, (whole.old.stop, whole.new.stop)):
        if o > old or n > new:
            yield Hunk(range(old, o), range(new, n))
        old, new = o + 1, n + 1


def _slid(hunk: Hunk, old: Prose, new: Prose) -> Hunk:
    return hunk
