"""Make sources of the tables that a question is limited to, whether or not its words are there."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from app.document.gist import spread
from app.search.clipping import clip_to_tables
from app.search.results import Hit, asked_for
from app.store.chunks import chunks_at
from app.store.database import Connection
from app.store.scope import Scope, resolve


async def with_other_rows(
    connection: Connection, scope: Scope, hits: Sequence[Hit], count: int
) -> list[Hit]:
    """Return the hits and then, up to a count, the start of each table, with no score.

    "How many rows are there?" shares no word with its table.
    """
    found = await clip_to_tables(connection, scope, hits)
    each = [tree.chunks[:count] for tree in (await resolve(connection, scope)).subtrees or ()]
    in_turn = [at for at in chain.from_iterable(zip_longest(*each)) if at is not None]
    others = [
        replace(hit, score=0, fused_score=0, node_score=0)
        for hit in await _parts_at(connection, scope, in_turn[:count])
        if not any(_starts_in(hit, other) for other in found)
    ]
    return [*found, *others][:count]


async def sample_tables(connection: Connection, scope: Scope, count: int) -> list[Hit]:
    """Return parts of the tables from end to end, for a summary."""
    trees = (await resolve(connection, scope)).subtrees or ()
    sample = spread([at for tree in trees for at in tree.chunks], count)
    return await _parts_at(connection, scope, sorted(sample))


async def _parts_at(connection: Connection, scope: Scope, addresses: Sequence[int]) -> list[Hit]:
    chunks = await chunks_at(connection, addresses)
    return await clip_to_tables(connection, scope, [asked_for(chunks[at]) for at in addresses])


def _starts_in(hit: Hit, other: Hit) -> bool:
    own, chunk = hit.chunk, other.chunk
    return own.doc_key == chunk.doc_key and chunk.char_start <= own.char_start < chunk.char_end
