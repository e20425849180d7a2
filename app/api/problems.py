"""The one mapping from errors to replies: RFC 9457, or the shape that another client expects."""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from app.document.spans import clean
from app.errors import InvalidInput, MuluError, TooMany
from app.service.faults import invalid
from mulu.types import Problem

MEDIA_TYPE = "application/problem+json"

ErrorShape = Callable[[int, str, str], JSONResponse]
"""From a status, a code and a detail to a reply."""


def error_responses(
    shape: type[BaseModel], media_type: str = "application/json"
) -> dict[int | str, dict[str, Any]]:
    """Describe a router's errors for the OpenAPI schema."""
    content = {media_type: {"schema": shape.model_json_schema()}}
    described = {"description": "An error, with its cause and its fix", "content": content}
    return {"4XX": described, "5XX": described}


def problem_shape(status: int, code: str, detail: str) -> JSONResponse:
    problem = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    return JSONResponse(problem.model_dump(), status, media_type=MEDIA_TYPE)


def error_reply(request: Request, error: MuluError) -> JSONResponse:
    reply = _shaped(request, error.status, error.code, str(error))
    if isinstance(error, TooMany):
        reply.headers["Retry-After"] = str(error.retry_after)
    elif error.status == HTTPStatus.UNAUTHORIZED:
        reply.headers["WWW-Authenticate"] = "Bearer"
    return reply


def handle_errors(app: FastAPI, shapes: Mapping[str, ErrorShape]) -> None:
    """Install the error handlers. ``shapes`` is by the path prefix of each other protocol."""
    app.state.error_shapes = shapes

    @app.exception_handler(MuluError)
    async def explained(request: Request, error: MuluError) -> JSONResponse:
        return error_reply(request, error)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        return error_reply(request, invalid(error.errors()))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> JSONResponse:
        if isinstance(error.__cause__, MuluError):  # raised while the body was being read
            return error_reply(request, error.__cause__)
        if error.status_code == HTTPStatus.BAD_REQUEST:
            return error_reply(request, InvalidInput(f"The body is malformed: {error.detail}"))
        detail = f"There is no {request.method} {request.url.path[:200]}. See /openapi.json."
        code = HTTPStatus(error.status_code).name.lower()
        reply = _shaped(request, error.status_code, code, detail)
        reply.headers.update(error.headers or {})
        return reply


def _shaped(request: Request, status: int, code: str, detail: str) -> JSONResponse:
    shapes: Mapping[str, ErrorShape] = request.app.state.error_shapes
    path = request.scope["path"]
    shape = next((shapes[prefix] for prefix in shapes if path.startswith(prefix)), problem_shape)
    return shape(status, code, clean(detail))
