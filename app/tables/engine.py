"""Run queries in a sandbox, and keep the tables that were lately asked for ready as files."""

import asyncio
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from app.config import Settings
from app.errors import InvalidInput, MuluError, NotAvailable, Notice, OverLimit
from app.sandbox.child import Fault, Mishap
from app.sandbox.pool import Sandbox
from app.store.database import Database
from app.store.tables import StoredTable, get_packed_rows
from app.tables import calls
from app.tables.calls import IS_TOTAL, Loaded, Outcome, Query, too_greedy, too_slow
from app.tables.recent import Recent

QUERIES_AT_ONCE = 8
LOADS_AT_ONCE = 2
KEPT_CELLS = 50_000_000  # on disk, at a few bytes each
GRACE_SECONDS = 2  # for a child to start, and to stop a query by itself
CHILD_MB = 512  # for Python, DuckDB itself and the result, beside what the query may use


@dataclass(frozen=True, slots=True)
class Queried:
    outcome: Outcome
    notices: tuple[Notice, ...]


class _File:
    """A table's file, which is removed once no query and no cache holds this."""

    loaded: Loaded

    def __init__(self) -> None:
        self.folder = tempfile.mkdtemp(prefix="mulu-table-")
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)


class QueryEngine:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._files = Recent[_File](KEPT_CELLS)
        self._runners = Sandbox(
            self._query_failed,
            _environment,
            timeout=settings.query_timeout + GRACE_SECONDS,
            memory_mb=settings.query_memory_mb + CHILD_MB,
            children=QUERIES_AT_ONCE,
        )
        # Apart from those, so that no process that runs a user's SQL has seen another's table.
        self._loaders = Sandbox(
            _loading_failed,
            _environment,
            timeout=settings.reader_timeout,
            memory_mb=settings.reader_memory_mb,
            children=LOADS_AT_ONCE,
        )

    async def query(
        self, tables: Mapping[str, StoredTable], sql: str, limit: int, *, traced: bool = False
    ) -> Queried:
        """Run one SELECT over tables that the caller has been found to have access to."""
        for name, table in tables.items():
            if not table.description.is_whole:
                raise NotAvailable(
                    f"Table {name} has more rows than were read, so no result would be the "
                    f"whole. Add {table.filename} again with max_rows=0.",
                    code="table_incomplete",
                )
        files = {n: await self._files.get(t, partial(self._load, t)) for n, t in tables.items()}
        loaded = {name: file.loaded for name, file in files.items()}
        limits = (limit, self._settings.query_timeout, self._settings.query_memory_mb)
        outcome = await self._runners.run(partial(calls.run, Query(sql, loaded, *limits, traced)))
        doubts = (
            Notice("source_doubtful", f"Check {name} against {table.filename}. {doubt}")
            for name, table in tables.items()
            if (doubt := table.description.doubt)
        )
        return Queried(outcome, (*doubts, *_caveats(loaded, outcome)))

    async def close(self) -> None:
        await self._files.close()
        await asyncio.gather(self._runners.close(), self._loaders.close())

    async def _load(self, table: StoredTable) -> _File:
        async with self._database.reading() as connection:
            rows = await get_packed_rows(connection, table)
        file = _File()
        path = f"{file.folder}{os.sep}table.duckdb"
        file.loaded = await self._loaders.run(partial(calls.load, table.description, rows, path))
        return file

    def _query_failed(self, mishap: Mishap) -> MuluError:
        match mishap.fault:
            case Fault.TIME:
                return too_slow(self._settings.query_timeout)
            case Fault.MEMORY:
                return too_greedy(self._settings.query_memory_mb)
        message = f"The query could not be run ({mishap.detail}). Write it another way."
        return InvalidInput(message, code="query_failed")


def _loading_failed(mishap: Mishap) -> MuluError:
    return OverLimit(
        f"The table could not be made ready for SQL ({mishap.fault}: {mishap.detail}). It may "
        "need more than MULU_READER_MEMORY_MB or MULU_READER_TIMEOUT.",
        code="table_too_large",
    )


def _environment() -> dict[str, str]:
    """Return only what Python needs in order to start: no key, password or proxy."""
    needed = ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")
    return {"TZ": "UTC"} | {name: os.environ[name] for name in needed if name in os.environ}


def _caveats(tables: Mapping[str, Loaded], outcome: Outcome) -> Iterator[Notice]:
    for name, table in tables.items():
        drawn = outcome.drawn.get(name)
        if drawn and drawn.totals_mixed_in and IS_TOTAL not in outcome.named:
            yield Notice(
                "totals_included",
                f"The query reads {drawn.totals_mixed_in} of {name}'s total rows with the rows "
                f"that they add up. Leave them out with WHERE NOT {IS_TOTAL}.",
            )
        for column in sorted(c for c in table.merged if c.lower() in outcome.named):
            message = f"In {name}.{column}, a figure merged over several rows is only in the first."
            yield Notice("cells_merged", message)
        for column, units in table.mixed_units.items():
            if column.lower() in outcome.named:
                message = f"{name}.{column} has figures in several units: {', '.join(units[:5])}."
                yield Notice("units_mixed", message)
        for column, count in table.untyped.items():
            if column.lower() in outcome.named:
                yield Notice(
                    "cells_untyped",
                    f"In {name}.{column}, text that is not of the column's type counts as NULL: "
                    f"{count} of its cells.",
                )
