"""Liveness, readiness and metrics."""

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

import app
from app.api.dependencies import CallerDep, RuntimeDep
from app.service.health import check_database
from app.service.reports import get_metrics
from mulu.types import Health, Notice

router = APIRouter(tags=["service"])


@router.get("/health/live")
async def live(request: Request) -> Health:
    """200 while the process runs."""
    return _health(request)


@router.get("/health", name="ready")
async def health(request: Request, runtime: RuntimeDep) -> Health:
    """200 while the service can take uploads and searches: the database answers, and has room."""
    if full := await check_database(runtime):
        raise full
    return _health(request)


@router.get("/health/ready")
async def readiness(request: Request, runtime: RuntimeDep) -> Health:
    """200 while the service can take searches, so that a full disk turns no reader away."""
    if full := await check_database(runtime):
        return _health(request, Notice(code=full.code, message=str(full)))
    return _health(request)


def _health(request: Request, *problems: Notice) -> Health:
    return Health(
        status="degraded" if problems else "ok",
        version=app.__version__,
        instance=request.app.state.instance,
        problems=problems,
    )


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(runtime: RuntimeDep, caller: CallerDep) -> Response:
    """Prometheus metrics."""
    return Response(await get_metrics(runtime, caller), media_type=CONTENT_TYPE_LATEST)
