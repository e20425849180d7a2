"""Liveness, readiness and metrics."""

import asyncio

from fastapi import APIRouter, Depends, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import Field

import app
from app import telemetry
from app.api.dependencies import Mulu, Reading, require_admin
from app.api.schemas.base import Reply
from app.errors import DatabaseAway, DiskFull, Notice
from app.store import documents, jobs
from app.store.database import Database
from app.store.embedding_models import list_models

router = APIRouter(tags=["service"])

READY_SECONDS = 5


class HealthOut(Reply):
    status: str = "ok"
    version: str = app.__version__
    instance: str
    """Changes with every start."""
    problems: list[Notice] = Field(default_factory=list)
    """Why `status` is `degraded`, and not `ok`."""


@router.get("/health/live")
async def live(request: Request) -> HealthOut:
    """200 while the process runs."""
    return HealthOut(instance=request.app.state.instance)


@router.get("/health", name="ready")
async def health(request: Request, mulu: Mulu) -> HealthOut:
    """200 while the service can take uploads and searches: the database answers, and has room."""
    if full := await _probe(mulu.database):
        raise full
    return await live(request)


@router.get("/health/ready")
async def readiness(request: Request, mulu: Mulu) -> HealthOut:
    """200 while the service can take searches, so that a full disk turns no reader away."""
    if full := await _probe(mulu.database):
        problems = [Notice(full.code, str(full))]
        return HealthOut(instance=request.app.state.instance, status="degraded", problems=problems)
    return await live(request)


async def _probe(database: Database) -> DiskFull | None:
    """Raises if the database cannot be read in time. Returns why it cannot be written, if so."""
    try:
        async with asyncio.timeout(READY_SECONDS):
            await database.run(list_models)
            try:
                await database.require_room()
            except DiskFull as full:
                return full
    except TimeoutError:
        raise DatabaseAway(f"The database did not answer within {READY_SECONDS} s.") from None
    return None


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
