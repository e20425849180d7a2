"""What routes are handed: the runtime, the caller, and the document that the path names."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Annotated, TypeVar
from uuid import UUID

from fastapi import Depends, Query, Request

from app.api.access import Caller
from app.runtime import Runtime
from app.store.database import Connection
from app.store.documents import Document, get_document
from app.store.rows import Page

T = TypeVar("T")


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


Mulu = Annotated[Runtime, Depends(_runtime)]
Who = Annotated[Caller, Depends(_caller)]


async def _reading(mulu: Mulu) -> AsyncIterator[Connection]:
    async with mulu.database.reading() as connection:
        yield connection


Reading = Annotated[Connection, Depends(_reading, scope="function")]
"""A connection that sees one version of every document, released before the reply is sent."""


async def _visible(document_id: UUID, connection: Reading, who: Who) -> Document:
    return await get_document(connection, document_id, who.access)


async def _writable(document_id: UUID, mulu: Mulu, who: Who) -> UUID:
    """Visibility comes first: a 403 would tell a stranger that the document exists."""
    await mulu.database.run(lambda connection: get_document(connection, document_id, who.access))
    who.require_write()
    return document_id


async def require_admin(who: Who) -> None:
    who.require_admin()


Visible = Annotated[Document, Depends(_visible)]
Writable = Annotated[UUID, Depends(_writable)]


@dataclass(frozen=True, slots=True)
class Window:
    limit: int
    cursor: int | None

    def cut(self, items: Sequence[T]) -> Page[T]:
        """A page of a list that is short enough to fetch whole."""
        start = self.cursor or 0
        stop = start + self.limit
        return Page(items[start:stop], stop if stop < len(items) else None)


Limit = Annotated[int, Query(ge=1, le=1000)]


async def _window(
    limit: Limit = 100,
    cursor: Annotated[str | None, Query(pattern=r"^[0-9]{0,9}$")] = None,
) -> Window:
    return Window(limit, int(cursor) if cursor else None)


async def _window_in_time(
    limit: Limit = 100, cursor: Annotated[str | None, Query(pattern=r"^[0-9]{0,16}$")] = None
) -> Window:
    return await _window(limit, cursor)


Paging = Annotated[Window, Depends(_window)]
PagingByTime = Annotated[Window, Depends(_window_in_time)]
