"""Liveness, readiness and metrics."""

import asyncio

from fastapi import APIRouter, Depends, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

import app
from app import telemetry
from app.api.dependencies import Mulu, Reading, require_admin
from app.api.schemas.base import Reply
from app.errors import DatabaseAway
from app.store import documents, jobs
from app.store.embedding_models import list_models

router = APIRouter(tags=["service"])

READY_SECONDS = 5


class HealthOut(Reply):
    status: str = "ok"
    version: str = app.__version__
    instance: str
    """Changes with every start."""


@router.get("/health/live")
async def live(request: Request) -> HealthOut:
    """200 while the process runs."""
    return HealthOut(instance=request.app.state.instance)


@router.get("/health")
@router.get("/health/ready", name="readiness")
async def ready(request: Request, mulu: Mulu) -> HealthOut:
    """200 while the service can take uploads and searches, which needs only the database."""
    try:
        await asyncio.wait_for(mulu.database.run(list_models), READY_SECONDS)
    except TimeoutError:
        raise DatabaseAway(f"The database did not answer within {READY_SECONDS} s.") from None
    return await live(request)


@router.get(
    "/metrics",
    response_class=Response,
    dependencies=[Depends(require_admin)],
    responses={200: {"content": {"text/plain": {}}}},
)
async def metrics(connection: Reading) -> Response:
    """Prometheus metrics."""
    backlog = await jobs.backlog(connection)
    telemetry.QUEUE_DEPTH.set(backlog.jobs)
    telemetry.QUEUE_AGE.set(backlog.oldest_seconds)
    for status, count in (await documents.count_by_status(connection)).items():
        telemetry.DOCUMENTS.labels(status).set(count)
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
