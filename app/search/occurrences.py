"""Find every occurrence of a text in a scope: exhaustively, where search ranks."""

import asyncio
from bisect import bisect_right
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace

from app.document.sentences import Range
from app.document.spellings import matches_of, pattern_for
from app.errors import OverLimit
from app.store import revisions
from app.store.database import Connection
from app.store.occurrences import Holder, list_holders, text_size
from app.store.scope import Scope
from app.store.tables import StoredTable, chosen_tables
from app.store.trees import Node, list_nodes, within_sections

MAX_SCANNED = 200_000_000  # bytes of text in one scope; there is no index of substrings


@dataclass(frozen=True, slots=True)
class Matches:
    """The occurrences in one document, each with the innermost section that holds it."""

    holder: Holder
    text: str
    found: Sequence[tuple[Node, Range]]


async def occurrences_of(
    connection: Connection, scope: Scope, wanted: str
) -> AsyncIterator[Matches]:
    """Yield the matches of each document that has any, the oldest document first."""
    pattern = await asyncio.to_thread(pattern_for, wanted)
    if await text_size(connection, scope) > MAX_SCANNED:
        raise OverLimit("That is too much text to go through. Name documents or a collection.")
    tables = await chosen_tables(connection, scope)
    for holder in await list_holders(connection, scope, pattern):
        text = await revisions.get_text(connection, holder.revision_id)
        nodes = within_sections(await list_nodes(connection, holder.doc_key), scope.node_ids)
        if scope.table_ids is not None:
            nodes = _cut_to(nodes, [table for table in tables if table.doc_key == holder.doc_key])
        if found := await asyncio.to_thread(_matches_in, nodes, text, pattern):
            yield Matches(holder, text, found)


def _cut_to(nodes: Sequence[Node], tables: Sequence[StoredTable]) -> list[Node]:
    """Return each table's section, as if it held nothing else."""
    sections = {node.id: node for node in nodes}
    return [
        replace(sections[table.node_id], char_start=table.extent[0], char_end=table.extent[1])
        for table in tables
    ]


def _matches_in(nodes: Sequence[Node], text: str, pattern: str) -> list[tuple[Node, Range]]:
    starts, found = [node.char_start for node in nodes], []
    for start, end in matches_of(pattern, text):
        if (place := bisect_right(starts, start)) and end <= nodes[place - 1].char_end:
            found.append((nodes[place - 1], (start, end)))
    return found
