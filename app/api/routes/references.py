"""The references in a document, and every occurrence of a text."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request

from app.api.dependencies import CallerDep, Offset, PagingDep, RuntimeDep, VersionQuery
from app.api.streaming import until_disconnect
from app.service import links, occurrences
from app.service.links import LinkQuery
from mulu.types import FindRequest, Link, LinkKind, Listing, Occurrences
from mulu.types.base import MAX_INTEGER, Title

router = APIRouter(tags=["references"])


@router.get("/documents/{document_id}/links")
async def list_links(
    document_id: UUID,
    runtime: RuntimeDep,
    caller: CallerDep,
    paging: PagingDep,
    to: Annotated[Title | None, Query(description="A number, title or node id: 第三十九条")] = None,
    incoming: Annotated[bool, Query(description="Those that lead here, from any document")] = False,
    broken: Annotated[bool, Query(description="Only those that lead nowhere")] = False,
    kind: LinkKind | None = None,
    start: Offset = 0,
    end: Offset = MAX_INTEGER - 1,
    version: VersionQuery = None,
) -> Listing[Link]:
    """The references in a document, or in a range of its text, in reading order."""
    wanted = LinkQuery(to, incoming, broken, kind, start, end, version)
    return await links.list_links(runtime, caller, document_id, paging, wanted)


@router.post("/find")
async def find(
    body: FindRequest, request: Request, runtime: RuntimeDep, caller: CallerDep
) -> Occurrences:
    """List every occurrence of a word or phrase, in reading order, with their total."""
    return await until_disconnect(request, occurrences.find_text(runtime, caller, body))
