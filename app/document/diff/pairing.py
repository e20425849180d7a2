"""Pair the members of two lists: by a key, by likeness, or in order."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

Pairs = dict[int, int]
"""Maps indexes of the new list to those of the old, one to one."""

ALIKE = 60  # of 100; unrelated English sentences share 40 to 50 in a hundred of their letters
_COMPARED = 2000  # characters of each text
_EFFORT = 10**10  # pairs of characters for one call, which is under a second's work
_MIN_LENGTH = 100  # a shorter text costs about as much to compare
_MIN_REACH = 10
_CANDIDATES = 5  # for each text, in case its best are better matched elsewhere


def same_pairs(
    old: Mapping[int, Hashable], new: Mapping[int, Hashable], *, only_unique: bool = False
) -> Pairs:
    """Pair those with equal keys, twins in their order. A key of None pairs with nothing."""
    before, after = _by_key(old), _by_key(new)
    pairs: Pairs = {}
    for key, indexes in after.items():
        others = before.get(key, ())
        if not only_unique or len(indexes) == len(others) == 1:
            pairs.update(zip(indexes, others, strict=False))
    return pairs


def similar_pairs(old: Mapping[int, str], new: Mapping[int, str], *, cutoff: int = ALIKE) -> Pairs:
    """Pair texts that are alike, the likest first.

    Where there are too many to compare each with all, a text is compared with those near its place.
    """
    indexes = [index for index, text in old.items() if text]
    texts = [old[index][:_COMPARED] for index in indexes]
    asked = {index: text[:_COMPARED] for index, text in new.items() if text}
    if not texts or not asked:
        return {}
    length = max(sum(map(len, texts)) // len(texts), _MIN_LENGTH)
    asked_length = sum(max(len(text), _MIN_LENGTH) for text in asked.values())
    reach = max(_EFFORT // (2 * length * asked_length), _MIN_REACH)
    claims = []
    for place, (index, text) in enumerate(asked.items()):
        middle = place * len(texts) // len(asked)
        low = max(middle - reach, 0)
        near = texts[low : middle + reach]
        found = process.extract(
            text, near, scorer=fuzz.ratio, score_cutoff=cutoff, limit=_CANDIDATES
        )
        claims += [
            (-score, abs(low + n - middle), index, indexes[low + n]) for _, score, n in found
        ]
    pairs: Pairs = {}
    taken: set[int] = set()
    for _, _, index, other in sorted(claims):
        if index not in pairs and other not in taken:
            pairs[index] = other
            taken.add(other)
    return pairs


def in_order(pairs: Pairs) -> Pairs:
    """Keep as many of the pairs as are in the same order on both sides."""
    indexes = sorted(pairs)
    others = [pairs[index] for index in indexes]
    return {indexes[n]: others[n] for _, n in aligned(sorted(others), others)}


def aligned(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """Yield the old and the new index of each member of the longest common subsequence."""
    # Rapidfuzz takes members with one hash to be equal, so each gets a number of its own.
    codes: dict[Hashable, int] = {}
    before, after = ([codes.setdefault(key, len(codes)) for key in keys] for keys in (old, new))
    for block in LCSseq.editops(before, after).as_matching_blocks():
        yield from ((block.a + n, block.b + n) for n in range(block.size))


def _by_key(keys: Mapping[int, Hashable]) -> dict[Hashable, list[int]]:
    found: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, key in keys.items():
        if key is not None:
            found[key].append(index)
    return found
