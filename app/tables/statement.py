"""Parse a query, and refuse all but one SELECT over the tables that it was given.

The connection is locked besides. This check comes first so that a refusal can name its cause.
"""

import json
from collections.abc import Collection, Iterator
from typing import Any

from duckdb import DuckDBPyConnection

from app.errors import InvalidInput

Node = dict[str, Any]  # of DuckDB's parse tree

_GENERATORS = ("range", "generate_series", "unnest")  # the table functions that read nothing
_AGGREGATES = (
    *("count", "count_star", "count_if", "sum", "fsum", "avg", "mean", "median"),
    *("min", "max", "arg_min", "arg_max", "min_by", "max_by", "stddev"),
)
_ONE_SELECT = "Only one SELECT can be run."


def parse(connection: DuckDBPyConnection, sql: str) -> Node:
    """Return the tree of a single query. Raise InvalidInput for anything else."""
    ((serialised,),) = connection.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()
    parsed = json.loads(serialised)
    if parsed["error"] and parsed["error_type"] == "parser":
        raise InvalidInput(f"The SQL cannot be read: {parsed['error_message']}.", code="bad_sql")
    if parsed["error"]:
        hint = " A PIVOT must list its values with IN." * ("pivot" in sql.lower())
        raise _refused(f"{_ONE_SELECT} Nothing can be written, set, loaded or attached.{hint}")
    if (count := len(parsed["statements"])) != 1:
        raise _refused(f"{_ONE_SELECT} This has {count} statements.")
    tree: Node = parsed["statements"][0]["node"]
    return tree


def unparse(connection: DuckDBPyConnection, tree: Node) -> str:
    statements = json.dumps({"error": False, "statements": [{"node": tree}]})
    ((sql,),) = connection.execute("SELECT json_deserialize_sql(?)", [statements]).fetchall()
    return str(sql)


def check(tree: Node, tables: Collection[str]) -> None:
    """Raise InvalidInput if the query writes, or reads from anything but its tables."""
    nodes = list(walk(tree))
    own = (entry["key"] for node in nodes if "cte_map" in node for entry in node["cte_map"]["map"])
    known = {name.lower() for name in (*tables, *own)}
    allowed = f"A query reads only its own tables ({', '.join(tables)}), and no file or address"
    for node in nodes:
        kind = node.get("type")
        if "cte_map" in node and str(kind).endswith("_QUERY_NODE"):
            raise _refused(f"{_ONE_SELECT} Nothing can be written.")
        if kind == "BASE_TABLE":
            name = ".".join(node["qualified_name"]["path"])
            if name.lower() not in known:
                raise _refused(f"{allowed}: {name!r} is not one of them.")
        elif kind == "TABLE_FUNCTION":
            name = node["function"].get("function_name", "")
            if name.lower() not in _GENERATORS:
                raise _refused(f"{allowed}: it cannot call {name}.")
        elif (kind == "SHOW_REF" and not node.get("query")) or _reads_settings(node):
            raise _refused(f"{allowed}.")


def aggregates(tree: Node) -> bool:
    """Tell whether a query counts, adds or ranks anywhere."""
    return any(
        node.get("class") == "WINDOW" or str(node.get("function_name")).lower() in _AGGREGATES
        for node in walk(tree)
    )


def columns_named(tree: Node) -> frozenset[str]:
    """Return the names of the columns that a query mentions, in lower case."""
    names: set[str] = set()
    for node in walk(tree):
        names.update(node.get("column_names", ())[-1:], node.get("using_columns", ()))
    return frozenset(name.lower() for name in names)


def walk(value: object) -> Iterator[Node]:
    waiting = [value]
    while waiting:
        match waiting.pop():
            case dict() as node:
                yield node
                waiting.extend(node.values())
            case list() as items:
                waiting.extend(items)


def _reads_settings(node: Node) -> bool:
    return str(node.get("function_name")).lower() == "current_setting"  # some are paths


def _refused(message: str) -> InvalidInput:
    return InvalidInput(message, code="sql_not_allowed")
