"""A document's versions, and what differs between them."""

import asyncio
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response

from app.api.dependencies import (
    REFUSE_UNWRITABLE_FIRST,
    CallerDep,
    PagingDep,
    RuntimeDep,
    VersionPath,
)
from app.api.streaming import until_disconnect
from app.service import versions
from mulu.types import Diff, Listing, Version, VersionPatch
from mulu.types.base import MAX_INTEGER

router = APIRouter(prefix="/documents/{document_id}", tags=["versions"])


@router.get("/versions")
async def list_versions(
    document_id: UUID, runtime: RuntimeDep, caller: CallerDep, paging: PagingDep
) -> Listing[Version]:
    """The versions that are kept, newest first."""
    return await versions.list_versions(runtime, caller, document_id, paging)


@router.patch("/versions/{version}", dependencies=[REFUSE_UNWRITABLE_FIRST])
async def date_version(
    document_id: UUID,
    version: VersionPath,
    patch: VersionPatch,
    runtime: RuntimeDep,
    caller: CallerDep,
) -> Version:
    """Change the day on which a version takes effect."""
    return await versions.date_version(runtime, caller, document_id, version, patch)


@router.delete("/versions/{version}", status_code=204)
async def forget_version(
    document_id: UUID, version: VersionPath, runtime: RuntimeDep, caller: CallerDep
) -> None:
    """Forget an earlier version for good, with all that only it held."""
    await versions.forget_version(runtime, caller, document_id, version)


@router.get("/diff", response_model=Diff)
async def get_diff(
    document_id: UUID,
    request: Request,
    runtime: RuntimeDep,
    caller: CallerDep,
    old: Annotated[int | None, Query(alias="from", ge=1, le=MAX_INTEGER)] = None,
    new: Annotated[int | None, Query(alias="to", ge=1, le=MAX_INTEGER)] = None,
    against: Annotated[UUID | None, Query(description="A document for the old side")] = None,
) -> Response:
    """The sections that differ: by default, between the last two versions to take effect."""
    found = versions.get_diff(runtime, caller, document_id, old, new, against)
    diff = await until_disconnect(request, found)
    return Response(await asyncio.to_thread(diff.model_dump_json), media_type="application/json")
