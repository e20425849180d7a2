"""Run an intricate pattern over a long text quickly."""

import re
from collections.abc import Callable, Iterator

Skip = Callable[[int, int], bool]
"""Tells whether the words in a range are to be passed over."""


class Scanner:
    """A pattern whose matches all start with one of a few characters.

    ``re`` skips ahead at speed only for a pattern that opens by consuming from a set. So one
    pattern consumes the character, and then looks back at it to try the whole.
    """

    def __init__(self, first: str, pattern: str, flags: int = 0) -> None:
        self.match = re.compile(pattern, flags).match
        self._search = re.compile(f"[{first}](?<=(?={pattern}).)", flags).search

    def finditer(self, text: str, skip: Skip | None = None) -> Iterator[re.Match[str]]:
        at = 0
        while (hit := self._search(text, at)) and (match := self.match(text, hit.start())):
            at = match.end()
            if not (skip and skip(match.start(), at)):
                yield match
