"""Assemble the HTTP application around a runtime."""

from typing import Any
from uuid import uuid4

from fastapi import APIRouter, Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer

import app
from app.api import problems
from app.api.gate import Gate
from app.api.observing import Observer
from app.api.routes import (
    archives,
    contents,
    conversations,
    documents,
    health,
    keys,
    search,
    service,
    uploads,
)
from app.runtime import Runtime

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {
        "description": "A problem, with its cause and its fix",
        "content": {problems.MEDIA_TYPE: {"schema": problems.Problem.model_json_schema()}},
    }
    for status in ("4XX", "5XX")
}


def create_app(runtime: Runtime) -> FastAPI:
    application = FastAPI(
        title="Mulu",
        version=app.__version__,
        summary="Search and answers that follow a document's outline.",
        responses=_PROBLEMS,
        generate_unique_id_function=lambda route: route.name,
        docs_url=None,  # these two pages load their scripts from a CDN
        redoc_url=None,
    )
    application.state.runtime = runtime
    application.state.instance = uuid4().hex
    problems.handle_errors(application, {})

    # The gate checks the key; this only declares it in the schema.
    api = APIRouter(prefix="/api/v1", dependencies=[Depends(HTTPBearer(auto_error=False))])
    for module in (uploads, documents, contents, search, conversations, archives, keys, service):
        api.include_router(module.router)
    application.include_router(api)
    application.include_router(health.router)

    application.add_middleware(Gate, runtime=runtime)
    if origins := runtime.settings.cors_origins:
        application.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["*"],
        )
    application.add_middleware(Observer)
    return application
