"""Find the rows that a query draws on, by asking each of its SELECTs for their numbers."""

from collections.abc import Collection, Iterator
from contextlib import suppress

import duckdb

from app.tables.calls import IS_TOTAL, MAX_TRACED, ROW, Drawn
from app.tables.statement import Node, unparse, walk

MAX_SELECTS = 8  # that are traced; each costs about as much as the query

_NOT_BY_ITSELF = (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException)
_UNGROUPED: Node = {
    **{"modifiers": [], "group_expressions": [], "group_sets": [], "having": None},
    **{"qualify": None, "aggregate_handling": "STANDARD_HANDLING"},
}


def trace(
    connection: duckdb.DuckDBPyConnection, tree: Node, tables: Collection[str], *, listed: bool
) -> dict[str, Drawn]:
    """Return the rows of each table that pass the query's conditions. Its views must have `_row`.

    Their numbers are left out unless ``listed``. Of a table that is read twice, the larger set of
    rows is counted.
    """
    known = {name.lower(): name for name in tables}
    uses = [
        (select, known[source["table_name"].lower()], source["alias"] or source["table_name"])
        for select in walk(tree)
        if select.get("type") == "SELECT_NODE"
        for source in _sources(select["from_table"])
        if source["table_name"].lower() in known
    ]
    drawn: dict[str, Drawn] = {}
    for select, name, alias in uses[:MAX_SELECTS]:
        ctes = select["cte_map"] if select["cte_map"]["map"] else tree["cte_map"]
        new = _drawn_by(connection, select | {"cte_map": ctes}, name, alias, listed=listed)
        old = drawn.get(name, new)
        drawn[name] = Drawn(
            max(old.count, new.count),
            sorted({*old.rows, *new.rows})[:MAX_TRACED],
            max(old.totals_mixed_in, new.totals_mixed_in),
        )
    return drawn


def _sources(source: Node) -> Iterator[Node]:
    if source["type"] == "BASE_TABLE":
        yield source
    for part in ("left", "right", "source"):
        if source.get(part):
            yield from _sources(source[part])


def _drawn_by(
    connection: duckdb.DuckDBPyConnection, select: Node, name: str, alias: str, *, listed: bool
) -> Drawn:
    """Return a SELECT's rows of one table; all of them, if it cannot be run by itself."""
    marks = [_column(alias, ROW, "_n"), _column(alias, IS_TOTAL, "_t")]
    as_it_is = select | {"select_list": [*select["select_list"], *marks]}
    ungrouped = select | _UNGROUPED | {"select_list": marks}
    is_grouped = select["aggregate_handling"] != _UNGROUPED["aggregate_handling"]
    summary = f"count(DISTINCT _n), min(DISTINCT _n, {MAX_TRACED})" if listed else "count(_n), []"
    for node in [ungrouped] if is_grouped or not listed else [as_it_is, ungrouped]:
        with suppress(*_NOT_BY_ITSELF):  # an aggregate cannot have a row's number beside it
            sql = f"SELECT {summary}, count_if(_t), bool_and(_t) FROM ({unparse(connection, node)})"
            ((count, rows, totals, only_totals),) = connection.execute(sql).fetchall()
            is_mixed = totals and not only_totals
            return Drawn(count, rows or (), totals if is_mixed else 0)
    whole = f'SELECT count(*), min({ROW}, {MAX_TRACED}) FROM "{name}"'
    ((count, rows),) = connection.execute(whole).fetchall()
    return Drawn(count, rows or ())


def _column(table: str, name: str, alias: str) -> Node:
    return {
        "class": "COLUMN_REF",
        "type": "COLUMN_REF",
        "alias": alias,
        "column_names": [table, name],
    }
