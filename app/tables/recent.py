"""Keep what was made of a table for a short while, since the next question is often about it."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Generic, TypeVar
from uuid import UUID

from app.store.tables import StoredTable

T = TypeVar("T")
Key = tuple[UUID, UUID]

KEPT_SECONDS = 300  # since its last use; so long may a copy outlive its deleted document
MAX_TABLES = 1000


@dataclass(slots=True)
class _Entry(Generic[T]):
    making: asyncio.Task[T]
    cells: int
    expiry: asyncio.TimerHandle | None = None


class Recent(Generic[T]):
    """Callers at the same time share one making, which goes on though they leave."""

    def __init__(self, cells: int) -> None:
        self._room, self._cells = cells, 0
        self._entries: dict[Key, _Entry[T]] = {}  # the last used is last

    async def get(self, table: StoredTable, make: Callable[[], Coroutine[None, None, T]]) -> T:
        key = table.revision_id, table.id
        if (entry := self._take(key)) is None:
            cells = max(table.description.size, self._room // MAX_TABLES)
            entry = _Entry(asyncio.create_task(make()), cells)
            entry.making.add_done_callback(lambda task: self._drop_if_failed(key, task))
        entry.expiry = asyncio.get_running_loop().call_later(KEPT_SECONDS, self._take, key)
        self._entries[key] = entry
        self._cells += entry.cells
        while len(self._entries) > 1 and self._cells > self._room:
            self._take(next(iter(self._entries)))
        return await asyncio.shield(entry.making)

    async def close(self) -> None:
        tasks = [entry.making for key in list(self._entries) if (entry := self._take(key))]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _take(self, key: Key) -> _Entry[T] | None:
        entry = self._entries.pop(key, None)
        if entry and entry.expiry:
            entry.expiry.cancel()
            self._cells -= entry.cells
        return entry

    def _drop_if_failed(self, key: Key, task: asyncio.Task[T]) -> None:
        if task.cancelled() or task.exception():
            self._take(key)
