"""Rows in and out: bulk inserts, addresses, decoding to frozen dataclasses, and paging."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

import asyncpg
from pydantic import TypeAdapter

from app.document.postings import ORDINAL_BITS
from app.errors import InvalidInput
from app.store.database import Connection

T = TypeVar("T")
Dated = TypeVar("Dated", bound="_HasCreatedAt")

END = 2**31 - 1  # past every offset and count: PostgreSQL's largest integer
EPOCH = datetime.fromtimestamp(0, UTC)
MAX_TIME_CURSOR = 10**16 - 1  # in the 23rd century
_MIN_TIME_CURSOR = 10**9
_TICK = timedelta(microseconds=1)
_COPY_ROWS = 2000


class _HasCreatedAt(Protocol):
    @property
    def created_at(self) -> datetime: ...


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: Sequence[T]
    next_cursor: int | None


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def decode(kind: type[T], fields: asyncpg.Record | Mapping[str, Any]) -> T:
    """Build a dataclass from the columns of the same names. JSON fills nested dataclasses."""
    value: T = _adapter(kind).validate_python(dict(fields.items()))  # type: ignore[arg-type]
    return value


def decode_all(kind: type[T], rows: Iterable[asyncpg.Record]) -> list[T]:
    return [decode(kind, row) for row in rows]


def page_of(items: Sequence[T], limit: int, cursor: Callable[[T], int]) -> Page[T]:
    """Cut a page from a list.

    ``items`` were fetched with one more than the limit, to learn whether more follow.
    """
    return Page(items[:limit], cursor(items[limit - 1]) if len(items) > limit else None)


def page_by_time(items: Sequence[Dated], limit: int) -> Page[Dated]:
    """Cut a page from a list that is newest first.

    Its cursor is the last item's time, which the caller can see anyway; a serial number would tell
    how much others have added.

    ``items`` were fetched with one more than the limit, and with its ties: no page ends among them.
    """
    if len(items) <= limit:
        return Page(items, None)
    last = items[limit - 1].created_at
    return Page([item for item in items if item.created_at >= last], (last - EPOCH) // _TICK)


def time_of(cursor: int | None) -> datetime | None:
    if cursor is not None and cursor < _MIN_TIME_CURSOR:
        raise InvalidInput("The cursor is not one of this list's. Begin again without a cursor.")
    return None if cursor is None else EPOCH + cursor * _TICK


async def copy_rows(connection: Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    """Insert in bulk, in portions small enough to keep the event loop responsive."""
    remaining = iter(rows)
    while portion := list(islice(remaining, _COPY_ROWS)):
        await connection.copy_records_to_table(table, records=portion)


def address_columns(addresses: Sequence[int]) -> tuple[list[int], list[int]]:
    mask = (1 << ORDINAL_BITS) - 1
    return [at >> ORDINAL_BITS for at in addresses], [at & mask for at in addresses]
