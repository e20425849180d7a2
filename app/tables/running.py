"""Run one query, on a fresh and locked connection. This runs in a child process."""

import math
import threading
from collections.abc import Container, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, time
from decimal import Decimal

import duckdb

from app.errors import InvalidInput, OverLimit
from app.tables import statement, tracing
from app.tables.calls import (
    GROUP,
    IS_TOTAL,
    ROW,
    Json,
    Loaded,
    Outcome,
    Query,
    too_greedy,
    too_slow,
)

MAX_RESULT = 8 << 20  # characters
MAX_MESSAGE = 600

_ADDED = (GROUP, IS_TOTAL, ROW)
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "threads": 1,
    "temp_directory": "",  # what does not fit in memory is refused, and not written to disk
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
}


class _Connections:
    """Gives each query a database of its own. Opening and closing one takes longer than a count,
    so both are done between queries.
    """

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._next = self._thread.submit(_connect)

    @contextmanager
    def fresh(self) -> Iterator[duckdb.DuckDBPyConnection]:
        ready, self._next = self._next, self._thread.submit(_connect)
        connection = ready.result()
        try:
            yield connection
        finally:
            self._thread.submit(connection.close)


def _connect() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config=_CONFIG)


_connections = _Connections()


def run(query: Query) -> Outcome:
    with _connections.fresh() as connection:
        for number, table in enumerate(query.tables.values()):
            path = table.path.replace("'", "''")
            connection.execute(f"ATTACH '{path}' AS file_{number} (READ_ONLY)")
        connection.execute(
            f"""SET memory_limit = '{query.memory_mb:d}MiB';
                SET enable_external_access = false; SET lock_configuration = true"""
        )
        alarm = threading.Timer(query.seconds, connection.interrupt)
        alarm.start()
        try:
            return _outcome(connection, query)
        except duckdb.InterruptException:
            raise too_slow(query.seconds) from None
        except duckdb.OutOfMemoryException:
            raise too_greedy(query.memory_mb) from None
        except duckdb.Error as error:
            message = str(error).partition("\n\nLINE")[0][:MAX_MESSAGE]
            raise InvalidInput(" ".join(message.split()), code="bad_sql") from None
        except RecursionError:
            raise InvalidInput("The query is nested too deeply.", code="bad_sql") from None
        finally:
            alarm.cancel()


def _outcome(connection: duckdb.DuckDBPyConnection, query: Query) -> Outcome:
    tree = statement.parse(connection, query.sql)
    statement.check(tree, query.tables)
    named = statement.columns_named(tree)
    _show(connection, query.tables, named)
    outcome = _fetch(connection.execute(query.sql), query.limit, named)
    may_mix = IS_TOTAL not in named and any(IS_TOTAL in t.marks for t in query.tables.values())
    is_aggregated = statement.aggregates(tree)
    if not (query.traced or (may_mix and is_aggregated)):
        return outcome
    _show(connection, query.tables, _ADDED)
    drawn = tracing.trace(connection, tree, query.tables, listed=query.traced)
    unmixed = {name: replace(rows, totals_mixed_in=0) for name, rows in drawn.items()}
    return replace(outcome, drawn=drawn if is_aggregated else unmixed)


def _show(
    connection: duckdb.DuckDBPyConnection, tables: Mapping[str, Loaded], named: Container[str]
) -> None:
    """Give each table its name. An added column shows if it says anything, or is asked for."""
    for number, (name, table) in enumerate(tables.items()):
        hidden = ", ".join(c for c in _ADDED if c not in named and c not in table.marks)
        shown = f"* EXCLUDE ({hidden})" if hidden else "*"
        connection.execute(
            f'CREATE OR REPLACE VIEW "{name}" AS SELECT {shown} FROM file_{number}.cells'
        )


def _fetch(result: duckdb.DuckDBPyConnection, limit: int, named: frozenset[str]) -> Outcome:
    columns = [name for name, *_ in result.description]
    fetched = result.fetchmany(limit + 1)
    result.abort()
    rows, size = list[list[Json]](), 0
    for row in fetched[:limit]:
        if (size := size + len(str(row))) > MAX_RESULT:
            raise OverLimit(
                f"The result has more than {MAX_RESULT:,} characters. Select less.",
                code="result_too_large",
            )
        rows.append([*map(_as_json, row)])
    return Outcome(columns, rows, len(fetched) > limit, named)


def _as_json(value: object) -> Json:
    """Return a value as JSON holds it. A number that would lose digits there is a string."""
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal() if value == value.to_integral_value():
            return int(value)
        case Decimal():
            return float(value) if Decimal(repr(float(value))) == value else f"{value:f}"
        case date() | time():
            return value.isoformat()
        case list() | tuple():
            return [*map(_as_json, value)]
        case dict():
            return {str(key): _as_json(item) for key, item in value.items()}
    return str(value)
