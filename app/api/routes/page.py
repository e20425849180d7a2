"""The web page and its static files. They hold no data, so they need no key."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from starlette.staticfiles import StaticFiles

import app

router = APIRouter(include_in_schema=False)

_FILES = StaticFiles(directory=Path(app.__file__).parent / "web")
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' blob:",  # figures are fetched with the key, and shown as blobs
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy allowed, the browser refuses innerHTML and every other way from text to markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # revalidate, so that an upgrade never mixes old and new modules
}


@router.api_route("/", methods=["GET", "HEAD"])
async def get_web_page(request: Request) -> Response:
    return await get_static_file("index.html", request)


@router.get("/favicon.ico")
async def get_icon(request: Request) -> Response:
    return await get_static_file("icon.svg", request)


@router.get("/static/{path:path}")
async def get_static_file(path: str, request: Request) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    return response
