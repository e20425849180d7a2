"""Find every occurrence of a text."""

import asyncio
from bisect import bisect_right
from collections.abc import Sequence
from itertools import islice
from typing import Annotated
from uuid import UUID

from pydantic import Field

from app.document.canonical import page_range, places_between
from app.document.sentences import Range
from app.document.spellings import matches_of, pattern_for
from app.errors import OverLimit
from app.runtime import Runtime
from app.service.access import Caller
from app.service.scopes import scope_of
from app.store import revisions
from app.store.blocks import get_blocks
from app.store.database import Connection
from app.store.occurrences import Holder, list_holders, text_size
from app.store.trees import Node, list_nodes, within_sections
from mulu.types import Reply, ScopeFields
from mulu.types.base import MAX_INTEGER, Title

MAX_SCANNED = 200_000_000  # bytes of text in one scope; there is no index of substrings
SNIPPET_REACH = 100  # characters on either side, within the paragraph


class FindRequest(ScopeFields):
    text: Title
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    cursor: Annotated[int, Field(ge=0, le=MAX_INTEGER)] = 0
    """How many occurrences to pass over."""


class Occurrence(Reply):
    document_id: UUID
    filename: str
    node_id: UUID
    node_path: str
    clause: int | None
    char_start: int
    char_end: int
    page_start: int | None
    page_end: int | None
    snippet: str
    snippet_start: int


class Occurrences(Reply):
    total: int
    items: list[Occurrence]
    next_cursor: int | None


async def find_text(runtime: Runtime, caller: Caller, request: FindRequest) -> Occurrences:
    """Count the occurrences in a scope, and list a page of them in reading order."""
    scope = await scope_of(runtime, caller, request)
    pattern = await asyncio.to_thread(pattern_for, request.text)
    stop, total, items = request.cursor + request.limit, 0, []
    async with runtime.database.reading() as connection:
        if await text_size(connection, scope) > MAX_SCANNED:
            raise OverLimit("That is too much text to go through. Name documents or a collection.")
        for holder in await list_holders(connection, scope, pattern):
            text = await revisions.get_text(connection, holder.live_revision)
            nodes = within_sections(await list_nodes(connection, holder.doc_key), scope.node_ids)
            found = await asyncio.to_thread(_matches_in, nodes, text, pattern)
            for node, span in islice(found, max(request.cursor - total, 0), max(stop - total, 0)):
                items.append(await _occurrence(connection, holder, node, text, span))
            total += len(found)
    return Occurrences(total=total, items=items, next_cursor=stop if stop < total else None)


def _matches_in(nodes: Sequence[Node], text: str, pattern: str) -> list[tuple[Node, Range]]:
    """Return the matches that lie in these sections, each with the innermost that holds it."""
    starts, found = [node.char_start for node in nodes], []
    for start, end in matches_of(pattern, text):
        if (place := bisect_right(starts, start)) and end <= nodes[place - 1].char_end:
            found.append((nodes[place - 1], (start, end)))
    return found


async def _occurrence(
    connection: Connection, holder: Holder, node: Node, text: str, span: Range
) -> Occurrence:
    start, end = span
    blocks = await get_blocks(connection, holder.live_revision, start, end)
    first, last = page_range(places_between(blocks, start, end))
    before = text[max(start - SNIPPET_REACH, node.char_start) : start].rpartition("\n")[2]
    after = text[end : min(end + SNIPPET_REACH, node.char_end)].partition("\n")[0]
    return Occurrence(
        document_id=holder.id,
        filename=holder.filename,
        node_id=node.id,
        node_path=node.node_path,
        clause=blocks[0].clause if blocks else None,
        char_start=start,
        char_end=end,
        page_start=first,
        page_end=last,
        snippet=before + text[start:end] + after,
        snippet_start=start - len(before),
    )
