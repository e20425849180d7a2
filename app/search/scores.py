"""Sparse scores by address, in numpy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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
        edges = np.array([edge for r in ranges for edge in (r.start, r.stop)], dtype=np.int64)
        inside = np.searchsorted(edges, self.addresses, side="right") % 2 == 1
        return Scores(self.addresses[inside], self.values[inside])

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
