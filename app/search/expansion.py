"""Widen hits to their neighbours, or to their section."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from app.search.options import Expand
from app.search.results import Hit
from app.store.chunks import StoredChunk, chunks_at, join_chunks
from app.store.database import Connection
from app.store.revisions import get_text

MAX_LENGTH = 4000
_REACH = {Expand.NEIGHBOURS: 1, Expand.SECTION: 40}


async def expand_hits(connection: Connection, hits: Sequence[Hit], expand: Expand) -> list[Hit]:
    """Widen the hits. One that a better hit has grown over is dropped, so no text comes twice."""
    reach = _REACH[expand]
    widened: list[Hit] = []
    taken: set[int] = set()
    for hit in hits:
        chunk = hit.chunk
        if chunk.address in taken:
            continue
        nearby = range(chunk.address - min(reach, chunk.chunk_index), chunk.address + reach + 1)
        free = {
            at: other
            for at, other in (await chunks_at(connection, nearby)).items()
            if (other.revision_id, other.node_id) == (chunk.revision_id, chunk.node_id)
            and at not in taken
        }
        run = grow(chunk, free)
        taken.update(part.address for part in run)
        if len(run) > 1:
            text = await get_text(
                connection, chunk.revision_id, run[0].char_start, run[-1].char_end
            )
            hit = replace(hit, chunk=join_chunks(chunk, run, run[0].char_start, text))
        widened.append(hit)
    return widened


def grow(chunk: StoredChunk, free: Mapping[int, StoredChunk]) -> list[StoredChunk]:
    """Take neighbours from either side in turn, while the whole stays within the limit."""
    run, size = [chunk], 0
    while size < len(run):
        size = len(run)
        after, before = free.get(run[-1].address + 1), free.get(run[0].address - 1)
        if after and after.char_end - run[0].char_start <= MAX_LENGTH:
            run.append(after)
        if before and run[-1].char_end - before.char_start <= MAX_LENGTH:
            run.insert(0, before)
    return run
