"""What the server and the process that runs SQL say to each other."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import TypeAlias

from app.document.tables.laid import LaidTable
from app.errors import OverLimit

Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"

ROW, GROUP, IS_TOTAL = "_row", "_group", "_is_total"
"""The columns that Mulu adds. No column of a document's has a name that opens with _."""

MAX_TRACED = 200  # rows of one table, whose numbers are given


@dataclass(frozen=True, slots=True)
class Loaded:
    """A table, in a DuckDB file of its own."""

    path: str
    marks: Sequence[str]  # those of the added columns that say anything about it
    untyped: Mapping[str, int]  # by column: cells that are not of its type, and so are NULL
    mixed_units: Mapping[str, Sequence[str]]  # by column, where its cells are in several
    merged: Set[str]  # the columns with an amount that stands only in the first of its rows


@dataclass(frozen=True, slots=True)
class Query:
    sql: str
    tables: Mapping[str, Loaded]  # by their names in the SQL
    limit: int
    seconds: float
    memory_mb: int
    traced: bool = False  # say which rows the result draws on


@dataclass(frozen=True, slots=True)
class Drawn:
    """The rows of one table that a query drew on."""

    count: int
    rows: Sequence[int]  # the first of them, numbered as a cell's row is
    totals_mixed_in: int = 0  # total rows that were aggregated together with others


@dataclass(frozen=True, slots=True)
class Outcome:
    columns: Sequence[str]
    rows: Sequence[list[Json]]
    truncated: bool
    named: frozenset[str]  # the columns that the query mentions, in lower case
    drawn: Mapping[str, Drawn] = field(default_factory=dict)


def load(table: LaidTable, packed_rows: Sequence[str], path: str) -> Loaded:
    from app.tables import loading  # keeps DuckDB out of the server's process

    return loading.load(table, packed_rows, path)


def run(query: Query) -> Outcome:
    from app.tables import running

    return running.run(query)


def too_slow(seconds: float) -> OverLimit:
    return OverLimit(
        f"The query took more than {seconds:g} seconds. Narrow it, or raise MULU_QUERY_TIMEOUT.",
        code="query_timeout",
    )


def too_greedy(memory_mb: int) -> OverLimit:
    return OverLimit(
        f"The query needs more than {memory_mb} MB of memory. Narrow it, or raise "
        "MULU_QUERY_MEMORY_MB.",
        code="query_memory",
    )
