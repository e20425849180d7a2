"""Rows in and out: bulk inserts, addresses, decoding to frozen dataclasses, and paging."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, Generic, TypeVar

import asyncpg
from pydantic import TypeAdapter

from app.document.postings import split_address
from app.store.database import Connection

T = TypeVar("T")

_COPY_ROWS = 2000


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: Sequence[T]
    next_cursor: int | None


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def decode(kind: type[T], fields: asyncpg.Record | Mapping[str, Any]) -> T:
    """Columns fill the fields of the same name; JSON columns fill nested dataclasses."""
    value: T = _adapter(kind).validate_python(dict(fields.items()))  # type: ignore[arg-type]
    return value


def decode_all(kind: type[T], rows: Iterable[asyncpg.Record]) -> list[T]:
    return [decode(kind, row) for row in rows]


def page_of(items: Sequence[T], limit: int, cursor: Callable[[T], int]) -> Page[T]:
    """``items`` were fetched with one more than the limit, to learn whether more follow."""
    return Page(items[:limit], cursor(items[limit - 1]) if len(items) > limit else None)


async def copy_rows(connection: Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    """Insert in bulk, in portions small enough to keep the event loop responsive."""
    remaining = iter(rows)
    while portion := list(islice(remaining, _COPY_ROWS)):
        await connection.copy_records_to_table(table, records=portion)


def address_columns(addresses: Sequence[int]) -> tuple[list[int], list[int]]:
    pairs = [split_address(value) for value in addresses]
    return [key for key, _ in pairs], [ordinal for _, ordinal in pairs]
