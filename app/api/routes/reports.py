"""What the service offers, and what its chat models have cost."""

from uuid import UUID

from fastapi import APIRouter
from pydantic import AwareDatetime

from app.api.dependencies import CallerDep, RuntimeDep
from app.service import reports
from mulu.types import Info, UsageReport

router = APIRouter(tags=["service"])


@router.get("/info")
async def get_info(runtime: RuntimeDep, caller: CallerDep) -> Info:
    """The service's models and limits, and what the caller's key allows."""
    return await reports.get_info(runtime, caller)


@router.get("/usage")
async def get_usage(
    runtime: RuntimeDep, caller: CallerDep, since: AwareDatetime | None = None
) -> UsageReport:
    """Chat model calls, tokens and estimated cost: all for the admin, and its own for a key."""
    return await reports.get_usage(runtime, caller, since)


@router.get("/documents/{document_id}/usage")
async def get_document_usage(
    document_id: UUID, runtime: RuntimeDep, caller: CallerDep
) -> UsageReport:
    """What indexing a document has cost."""
    return await reports.get_document_usage(runtime, caller, document_id)
