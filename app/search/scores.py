"""Sparse scores and sets of addresses, in numpy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from app.document.postings import ORDINAL_BITS, PostingList

Addresses = NDArray[np.int64]
Values = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Scores:
    """The scores of some addresses, which are sorted and distinct. All others score 0."""

    addresses: Addresses
    values: Values

    @classmethod
    def summed(cls, parts: Sequence[tuple[Addresses, Values]]) -> "Scores":
        addresses = np.concatenate([np.empty(0, np.int64), *(part[0] for part in parts)])
        values = np.concatenate([np.empty(0, np.float32), *(part[1] for part in parts)])
        if not len(addresses):
            return cls(addresses, values)
        order = np.argsort(addresses, kind="stable")  # merges the sorted runs
        addresses = addresses[order]
        starts = np.flatnonzero(np.concatenate([[True], addresses[1:] != addresses[:-1]]))
        return cls(addresses[starts], np.add.reduceat(values[order], starts))

    def within(self, ranges: Sequence[range]) -> "Scores":
        """Keep the addresses inside ``ranges``, which are sorted and do not overlap."""
        kept = inside(self.addresses, ranges)
        return Scores(self.addresses[kept], self.values[kept])

    def at(self, addresses: Sequence[int] | Addresses) -> Values:
        if not len(self.addresses):
            return np.zeros(len(addresses), np.float32)
        wanted = np.asarray(addresses, dtype=np.int64)
        places = np.searchsorted(self.addresses, wanted).clip(max=len(self.addresses) - 1)
        return np.where(self.addresses[places] == wanted, self.values[places], np.float32(0))

    def top(self, count: int) -> dict[int, float]:
        """Return the best ``count``, best first, and ties in reading order."""
        floor = np.partition(self.values, -count)[-count] if len(self.values) > count else -np.inf
        kept = np.flatnonzero(self.values >= floor)
        kept = kept[np.argsort(-self.values[kept], kind="stable")[:count]]
        return dict(zip(self.addresses[kept].tolist(), self.values[kept].tolist(), strict=True))

    def spread(self, population: int) -> tuple[float, float]:
        """Return the mean and standard deviation, counting the zeros."""
        population = max(population, len(self.values), 1)
        mean = float(self.values.sum()) / population
        square = float(np.square(self.values).sum()) / population
        return mean, max(square - mean**2, 0) ** 0.5


def inside(addresses: Addresses, ranges: Sequence[range]) -> NDArray[np.bool_]:
    """Say which addresses are in ``ranges``, which are sorted and do not overlap."""
    edges = np.array([edge for r in ranges for edge in (r.start, r.stop)], dtype=np.int64)
    return np.asarray(np.searchsorted(edges, addresses, side="right") % 2 == 1)


def in_documents(addresses: Addresses, doc_keys: Addresses) -> Addresses:
    return addresses[np.isin(addresses >> ORDINAL_BITS, doc_keys)]


def holding_any(postings: Mapping[str, PostingList], terms: Iterable[str]) -> Addresses:
    """Return the addresses that have one of the terms, each once."""
    lists = [postings[term].addresses for term in terms if term in postings]
    return reduce(np.union1d, lists) if lists else np.empty(0, np.int64)


def holding_all(postings: Mapping[str, PostingList], terms: Iterable[str]) -> Addresses:
    """Return the addresses that have all of the terms; for no terms, none."""
    wanted = set(terms)
    if not wanted or not wanted <= postings.keys():
        return np.empty(0, np.int64)
    return reduce(np.intersect1d, (postings[term].addresses for term in wanted))
