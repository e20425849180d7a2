"""Load the tables that a question may be about: those of the documents with its best hits."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from app.answer.evidence import Evidence
from app.answer.tabular.asking import Asked
from app.answer.tabular.labels import Labelled, index_table, label_of
from app.answer.tabular.matching import Matched
from app.document.tables.grid import grid_of
from app.document.tables.packing import unpack_rows
from app.document.terms import Dictionary
from app.errors import NotFound
from app.search.results import Hit
from app.store.database import Database
from app.store.tables import StoredTable, get_packed_rows, tables_in
from app.tables.recent import Recent

MAX_DOCUMENTS = 3
MAX_HITS = 12
MAX_TABLES = 300
SMALL = 5000  # cells; a larger table is loaded only if a hit is in it
MAX_CELLS = 3_000_000  # of one table, and of all that are kept in memory
MAX_PROSE = 3000  # characters, of the text around a table


class Tables:
    """Keeps tables with their labels in memory for a while. A large one takes seconds to load."""

    def __init__(self, database: Database, dictionary: Dictionary) -> None:
        self.database, self.dictionary = database, dictionary
        self._recent = Recent[Labelled](MAX_CELLS)

    async def near(self, evidence: Evidence) -> list[Labelled]:
        """Return all of a document's tables, since the one that fits best may not have been hit."""
        hits = evidence.found.hits[:MAX_HITS]
        documents = tuple(dict.fromkeys(hit.chunk.document_id for hit in hits))[:MAX_DOCUMENTS]
        if not (evidence.scope and documents):
            return []
        scope = replace(evidence.scope, document_ids=documents)
        stored = await self.database.run(lambda c: tables_in(c, scope, limit=MAX_TABLES))
        revisions, tables = {hit.chunk.revision_id for hit in hits}, []
        for table in stored:
            room = SMALL if rank_of(table, hits) is None else MAX_CELLS
            if 0 < table.description.size <= room and table.revision_id in revisions:
                with suppress(NotFound):  # replaced meanwhile
                    tables.append(await self._recent.get(table, partial(self._load, table)))
        return tables

    async def close(self) -> None:
        await self._recent.close()

    async def _load(self, table: StoredTable) -> Labelled:
        async with self.database.reading() as connection:
            packed = await get_packed_rows(connection, table)
        grid = await asyncio.to_thread(grid_of, table.description, unpack_rows(packed))
        return await asyncio.to_thread(index_table, table, grid, self.dictionary)


def as_seen(asked: Asked, table: Labelled, evidence: Evidence) -> Matched:
    """Return a table with the prose of the sources that are in its section."""
    stored = table.stored
    rank = rank_of(stored, evidence.found.hits[:MAX_HITS])
    own = (s.chunk for s in evidence.context.sources if s.chunk.node_id == stored.node_id)
    nearest = sorted(own, key=lambda chunk: abs(chunk.char_start - stored.char_start))
    lines = (line for chunk in nearest for line in chunk.content.splitlines() if line[:1] != "|")
    prose = "" if rank is None else "\n".join(lines)
    return Matched(asked, table, rank, label_of(prose[:MAX_PROSE], table.dictionary, None))


def rank_of(table: StoredTable, hits: Sequence[Hit]) -> int | None:
    """Return the place of the best hit that is in a table."""
    return next((rank for rank, hit in enumerate(hits) if table.overlaps(hit.chunk)), None)
