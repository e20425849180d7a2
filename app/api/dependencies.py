"""What routes are handed: the runtime, the caller, and the part of a list that is asked for."""

from typing import Annotated
from uuid import UUID

from fastapi import Depends, Path, Query, Request

from app.runtime import Runtime
from app.service.access import Caller, require_writable
from app.service.paging import Paging
from mulu.types.base import MAX_INTEGER, CollectionName
from mulu.types.scope import CollectionNames


async def runtime_of(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


async def caller_of(request: Request) -> Caller:
    """Return the caller that the gate has authenticated."""
    caller: Caller = request.state.caller
    return caller


RuntimeDep = Annotated[Runtime, Depends(runtime_of)]
CallerDep = Annotated[Caller, Depends(caller_of)]


async def site_url_of(request: Request) -> str:
    """Return the address at which users' browsers reach Mulu's page."""
    return (await runtime_of(request)).settings.public_url or str(request.base_url)


SiteUrl = Annotated[str, Depends(site_url_of)]


async def _writable(document_id: UUID, runtime: RuntimeDep, caller: CallerDep) -> None:
    await require_writable(runtime, caller, document_id)


async def _admin(caller: CallerDep) -> None:
    caller.require_admin()


# The operation makes these checks itself. A route with a JSON body makes them early too, so that
# a caller who will be refused hears that first, and not of a fault in the body.
REFUSE_UNWRITABLE_FIRST = Depends(_writable)
REFUSE_NON_ADMIN_FIRST = Depends(_admin)

Offset = Annotated[int, Query(ge=0, lt=MAX_INTEGER)]
VersionQuery = Annotated[
    int | None, Query(ge=1, le=MAX_INTEGER, description="By default, the one in force today")
]
VersionPath = Annotated[int, Path(ge=1, le=MAX_INTEGER)]
Limit = Annotated[int, Query(ge=1, le=1000)]


async def _paging(
    limit: Limit = 100, cursor: Annotated[str | None, Query(pattern=r"^[0-9]{0,9}$")] = None
) -> Paging:
    return Paging(limit, int(cursor) if cursor else None)


async def _paging_by_time(
    limit: Limit = 100, cursor: Annotated[str | None, Query(pattern=r"^[0-9]{0,16}$")] = None
) -> Paging:
    return await _paging(limit, cursor)


PagingDep = Annotated[Paging, Depends(_paging)]
TimePagingDep = Annotated[Paging, Depends(_paging_by_time)]

CollectionsQuery = Annotated[
    CollectionNames | CollectionName | None, Query(description="May be repeated")
]
