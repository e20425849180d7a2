"""Find every occurrence of a text in a scope: exhaustively, where search ranks."""

import asyncio
import re
from bisect import bisect_left, bisect_right
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace

from app.document.sentences import Range
from app.document.spellings import matches_of, pattern_for
from app.document.tables.laid import LaidRow
from app.errors import OverLimit
from app.store import revisions
from app.store.database import Connection
from app.store.occurrences import Holder, list_holders, text_size
from app.store.scope import Scope
from app.store.tables import StoredTable, chosen_tables, get_rows_ending_at
from app.store.trees import Node, list_nodes, within_sections

MAX_SCANNED = 200_000_000  # bytes of text in one scope; there is no index of substrings

Found = tuple[Node, Range]

_TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Matches:
    """The occurrences in one document, each with the innermost section that holds it."""

    holder: Holder
    text: str
    found: Sequence[Found]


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
        found = await asyncio.to_thread(_matches_in, nodes, text, pattern)
        if ends := await asyncio.to_thread(_ends_of_rows_with, found, text):
            rows = await get_rows_ending_at(connection, holder.revision_id, ends)
            found = await asyncio.to_thread(_without_repeats, found, rows)
        if found:
            yield Matches(holder, text, found)


def _cut_to(nodes: Sequence[Node], tables: Sequence[StoredTable]) -> list[Node]:
    """Return each table's section, as if it held nothing else."""
    sections = {node.id: node for node in nodes}
    return [
        replace(sections[table.node_id], char_start=table.extent[0], char_end=table.extent[1])
        for table in tables
    ]


def _matches_in(nodes: Sequence[Node], text: str, pattern: str) -> list[Found]:
    starts, found = [node.char_start for node in nodes], []
    for start, end in matches_of(pattern, text):
        if (place := bisect_right(starts, start)) and end <= nodes[place - 1].char_end:
            found.append((nodes[place - 1], (start, end)))
    return found


def _within(found: Sequence[Found], start: int, end: int) -> Sequence[Found]:
    first, stop = (bisect_left(found, at, key=lambda each: each[1][0]) for at in (start, end))
    return found[first:stop]


def _ends_of_rows_with(found: Sequence[Found], text: str) -> list[int]:
    return [row.end() for row in _TABLE_ROW.finditer(text) if _within(found, *row.span())]


def _without_repeats(found: Sequence[Found], rows: Sequence[LaidRow]) -> list[Found]:
    """Leave out the matches that are on a row's line but in none of its cells.

    The text repeats a merged cell in each row and column that it spans, and the file has it once.
    """
    on_lines, in_cells = set[Range](), set[Range]()
    for row in rows:
        for _, (start, end) in _within(found, row.start, row.end) if row.cells else ():
            is_in_cell = any(cell.start < end and start < cell.end for cell in row.cells)
            (in_cells if is_in_cell else on_lines).add((start, end))
    repeats = on_lines - in_cells  # header rows may share a line
    return [(node, span) for node, span in found if span not in repeats]
