"""Stretches of a text that are spoken for."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

from app.document.sentences import Range


class Ranges:
    def __init__(self, ranges: Iterable[Range]) -> None:
        ordered = sorted(ranges)
        self._starts = [start for start, _ in ordered]
        self._reach = list(accumulate((end for _, end in ordered), max))

    def touch(self, start: int, end: int) -> bool:
        """Tell whether any of them shares a character with a range."""
        count = bisect_left(self._starts, end)
        return count > 0 and self._reach[count - 1] > start
