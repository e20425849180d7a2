"""Which part of a list is asked for, and the listing that answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from app.store.rows import Page
from mulu.types import Listing

T = TypeVar("T")
Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Paging:
    limit: int
    cursor: int | None = None

    def cut(self, items: Sequence[T]) -> Page[T]:
        """Return this page of a list that is short enough to fetch whole."""
        start = self.cursor or 0
        stop = start + self.limit
        return Page(items[start:stop], stop if stop < len(items) else None)


def listing(page: Page[T], convert: Callable[[T], Item]) -> Listing[Item]:
    cursor = None if page.next_cursor is None else str(page.next_cursor)
    return Listing(items=[convert(item) for item in page.items], next_cursor=cursor)
