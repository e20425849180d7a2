"""Make sources of ranges of text that were found by their place, and not by a search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from app.answer.filling import JOINED_LENGTH
from app.document.blocks import Kind
from app.document.canonical import page_range, places_between
from app.search.clipping import clip_to_tables
from app.search.results import Hit, asked_for
from app.store.blocks import get_blocks
from app.store.chunks import StoredChunk, chunks_between, join_chunks
from app.store.database import Connection
from app.store.revisions import get_text
from app.store.scope import ResolvedScope, Scope, resolve


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A range of the text of a version that is indexed."""

    document_id: UUID
    version: int
    start: int
    end: int


async def excerpt_hits(
    connection: Connection, scope: Scope, excerpts: Sequence[Excerpt]
) -> list[list[Hit]]:
    """Return the sources of each excerpt. One that is outside the scope has none."""
    resolved: dict[tuple[UUID, int], ResolvedScope] = {}
    found = []
    for each in excerpts:
        is_named = scope.document_ids is None or each.document_id in scope.document_ids
        only = (each.document_id,) * is_named
        edition = replace(scope, document_ids=only, as_of=None, version=each.version)
        if (key := (each.document_id, each.version)) not in resolved:
            resolved[key] = await resolve(connection, edition)
        chunks = [
            chunk
            for doc_key in resolved[key].doc_keys
            for chunk in await chunks_between(connection, doc_key, each.start, each.end)
            if resolved[key].holds(doc_key, chunk.address)
        ]
        hits = [await _hit(connection, run, each) for run in _runs(chunks)]
        parts = await clip_to_tables(connection, edition, hits)
        found.append([part for part in parts if part.chunk.char_end > each.start])
    return found


def _runs(chunks: Sequence[StoredChunk]) -> Iterator[list[StoredChunk]]:
    """Yield consecutive chunks of one section, up to the length of a good citation."""
    run: list[StoredChunk] = []
    for chunk in chunks:
        if run and (
            chunk.node_id != run[0].node_id or chunk.char_end - run[0].char_start > JOINED_LENGTH
        ):
            yield run
            run = []
        run.append(chunk)
    if run:
        yield run


async def _hit(connection: Connection, run: Sequence[StoredChunk], excerpt: Excerpt) -> Hit:
    """Return as much of a run as lies in the excerpt. Rows keep all that leads to their header."""
    first = run[0]
    start, end = max(first.char_start, excerpt.start), min(run[-1].char_end, excerpt.end)
    blocks = await get_blocks(connection, first.revision_id, start, end)
    if blocks and blocks[0].kind is Kind.TABLE:
        start = first.char_start
    if blocks and blocks[-1].kind is Kind.TABLE:
        end = min(run[-1].char_end, blocks[-1].end)
    chunk = join_chunks(
        first, run, start, await get_text(connection, first.revision_id, start, end)
    )
    page_start, page_end = page_range(places_between(blocks, start, end))
    own = {block.clause for block in blocks}
    clauses = tuple(filter(own.__contains__, chunk.clauses)) or chunk.clauses
    return asked_for(replace(chunk, page_start=page_start, page_end=page_end, clauses=clauses))
