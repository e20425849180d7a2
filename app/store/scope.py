"""What a caller may see and has asked to see. Every search query passes through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from functools import cache
from uuid import UUID

from app.document.analysis import Lengths
from app.document.postings import address
from app.errors import NotAvailable, NotFound
from app.store.database import Connection

FIRST_OPEN_KEY = 1 << 30  # the keys of open versions start here, past those of documents

Scalar = str | int | float | bool | None


class VersionClosed(NotAvailable):
    """A version that a scope reads was shelved or closed after the scope had been opened."""

    code = "version_changed"


class Operator(StrEnum):
    ONE_OF = "one_of"
    GT = "gt"
    GTE = "gte"
    LT = "lt"
    LTE = "lte"
    CONTAINS = "contains"
    STARTS_WITH = "starts_with"
    ENDS_WITH = "ends_with"
    EMPTY = "empty"
    EXISTS = "exists"


@dataclass(frozen=True, slots=True)
class KeyTest:
    """A test of one metadata key. It holds if it holds for any of the values."""

    key: str
    operator: Operator
    values: tuple[Scalar, ...] = (None,)


@dataclass(frozen=True, slots=True)
class AllOf:
    conditions: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    conditions: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Not:
    """Holds wherever its condition does not, and so for a document that lacks the key."""

    condition: "Condition"


Condition = KeyTest | AllOf | AnyOf | Not


@dataclass(frozen=True, slots=True)
class Scope:
    """Which documents, sections and tables to look in. None is any; () matches nothing.

    Of each document it reads one version: by number, or else the one in force on a day or today.
    """

    collections: tuple[str, ...] | None = None
    document_ids: tuple[UUID, ...] | None = None
    node_ids: tuple[UUID, ...] | None = None
    table_ids: tuple[UUID, ...] | None = None
    conditions: tuple[Condition, ...] = ()  # all must hold
    as_of: date | None = None
    version: int | None = None


EVERYTHING = Scope()


@dataclass(frozen=True, slots=True)
class Subtree:
    """A chosen section, or the section and chunks that hold a chosen table, as addresses."""

    nodes: range
    chunks: range


@dataclass(frozen=True, slots=True)
class ResolvedScope:
    """The searchable documents of a scope, with the totals that BM25 needs."""

    doc_keys: Sequence[int]
    unrestricted: bool  # the keys are all that there are below FIRST_OPEN_KEY
    subtrees: Sequence[Subtree] | None
    chunks: int
    nodes: int
    lengths: Lengths
    unsearchable: int  # documents in scope that are not indexed
    out_of_force: int = 0  # documents in scope that have no kept version for its day

    def holds(self, doc_key: int, chunk_address: int) -> bool:
        return self.is_chosen(chunk_address) and doc_key in self.doc_keys

    def is_chosen(self, chunk_address: int) -> bool:
        """Tell whether a chunk is in the chosen sections or tables, if there are any."""
        return self.subtrees is None or any(chunk_address in tree.chunks for tree in self.subtrees)


def _ordered(symbol: str) -> str:
    return f"jsonb_typeof(held) = jsonb_typeof(wanted) AND held {symbol} wanted"


_NODES = "doc_nodes n JOIN doc_trees t USING (tree_id)"
_TABLES = "doc_tables t JOIN doc_trees USING (revision_id)"
_TESTS = {
    Operator.ONE_OF: "held @> wanted",  # equal, or a member where the document holds a list
    Operator.GT: _ordered(">"),
    Operator.GTE: _ordered(">="),
    Operator.LT: _ordered("<"),
    Operator.LTE: _ordered("<="),
    Operator.CONTAINS: "strpos(held #>> '{}', wanted #>> '{}') > 0",
    Operator.STARTS_WITH: "starts_with(held #>> '{}', wanted #>> '{}')",
    Operator.ENDS_WITH: "starts_with(reverse(held #>> '{}'), reverse(wanted #>> '{}'))",
    Operator.EMPTY: """coalesce(held, 'null') IN ('null', '""', '[]')""",
    Operator.EXISTS: "held IS NOT NULL",
}


def scope_sql(scope: Scope, arguments: list[object]) -> str:
    """Return a condition on ``documents d``, whichever of their versions are indexed.

    A filter tests the version that the scope reads. The values are appended to ``arguments``.
    """

    def bind(value: object) -> str:
        arguments.append(value)
        return f"${len(arguments)}"

    tests = ["true"]
    if scope.collections is not None:
        names = bind(scope.collections)
        tests.append(f"d.collection_id IN (SELECT id FROM collections WHERE name = ANY({names}))")
    if scope.document_ids is not None:
        tests.append(f"d.id = ANY({bind(scope.document_ids)})")
    if scope.node_ids is not None:
        nodes = bind(scope.node_ids)
        tests.append(f"d.id IN (SELECT document_id FROM {_NODES} WHERE id = ANY({nodes}))")
    if scope.table_ids is not None:
        tables = bind(scope.table_ids)
        tests.append(f"d.id IN (SELECT document_id FROM {_TABLES} WHERE t.id = ANY({tables}))")
    metadata = cache(lambda: _metadata_sql(scope, arguments))  # binds only if a test needs it
    tests += [_condition_sql(condition, metadata, bind) for condition in scope.conditions]
    return " AND ".join(tests)


def _metadata_sql(scope: Scope, arguments: list[object]) -> str:
    """Return the metadata of the version that the scope reads, be it open or closed."""
    shelved = f"""coalesce((SELECT (facts -> 'metadata') || d.user_metadata FROM versions shelved
                            WHERE document_id = d.id AND {in_force_sql(scope, arguments, "shelved")}
                           ), d.metadata)"""
    if scope.version is not None:
        return shelved
    return f"CASE WHEN {in_force_sql(scope, arguments)} THEN d.metadata ELSE {shelved} END"


def earlier_sql(scope: Scope, arguments: list[object]) -> str:
    """Return the source of the kept versions ``v`` that a scope reads in place of the newest.

    One whose file is unread passes any filter, since its metadata is not known yet.
    """
    unfiltered, filters = (
        replace(scope, conditions=()),
        replace(scope, collections=None, document_ids=None, node_ids=None, table_ids=None),
    )
    return f"""documents d JOIN versions v ON v.document_id = d.id
               LEFT JOIN open_versions o USING (document_id, version)
               WHERE {scope_sql(unfiltered, arguments)} AND v.version < d.live_version
                 AND v.revision IS NOT NULL AND v.error IS NULL
                 AND NOT {in_force_sql(scope, arguments, "d", "live_version")}
                 AND {in_force_sql(scope, arguments, "v")}
                 AND (v.facts IS NULL OR {scope_sql(filters, arguments)})"""


def edition_sql(scope: Scope, arguments: list[object]) -> str:
    """Return a condition on ``editions d``, which holds for one of each document at most."""
    return f"{scope_sql(scope, arguments)} AND {in_force_sql(scope, arguments)}"


def out_of_force_sql(scope: Scope, arguments: list[object]) -> str:
    """Return a condition on ``editions d``: the newest of a document that has none to be read."""
    return f"""{scope_sql(scope, arguments)} AND d.is_newest AND NOT EXISTS (
                   SELECT FROM versions v WHERE v.document_id = d.id AND v.sha256 IS NOT NULL
                     AND {in_force_sql(scope, arguments, "v")})"""


def in_force_sql(
    scope: Scope, arguments: list[object], row: str = "d", number: str = "version"
) -> str:
    """Return a condition that a row stands for the version that the scope reads."""
    if scope.version is not None:
        arguments.append(scope.version)
        return f"({row}.{number} IS NOT DISTINCT FROM ${len(arguments)})"
    day = "current_date"
    if scope.as_of is not None:
        arguments.append(min(scope.as_of, date.max - date.resolution))  # that is stored as infinity
        day = f"${len(arguments)}::date"
    return f"({row}.in_force_from <= {day} AND {day} < {row}.in_force_until)"


def _condition_sql(
    condition: Condition, metadata: Callable[[], str], bind: Callable[[object], str]
) -> str:
    """Return SQL that is true or false, and never null, so that NOT gives all the rest."""
    match condition:
        case AllOf(parts):
            tests = (_condition_sql(part, metadata, bind) for part in parts)
            return f"({' AND '.join(tests) or 'true'})"
        case AnyOf(parts):
            tests = (_condition_sql(part, metadata, bind) for part in parts)
            return f"({' OR '.join(tests) or 'false'})"
        case Not(negated):
            return f"NOT {_condition_sql(negated, metadata, bind)}"
        case KeyTest(key, operator, values):
            return f"""EXISTS (
                SELECT FROM jsonb_array_elements({bind(list(values))}::jsonb) wanted,
                            LATERAL (SELECT {metadata()} -> {bind(key)}::text AS held) h
                WHERE {_TESTS[operator]})"""


async def require_visible(connection: Connection, scope: Scope, access: Scope) -> None:
    """Raise NotFound if the scope names a document, section or table that is outside ``access``."""
    for kind, wanted, query in (
        ("document", scope.document_ids, "SELECT d.id FROM documents d WHERE d.id = ANY($1)"),
        (
            "section",
            scope.node_ids,
            f"""SELECT n.id FROM {_NODES} JOIN documents d ON d.id = document_id
                WHERE n.id = ANY($1)""",
        ),
        (
            "table",
            scope.table_ids,
            f"""SELECT t.id FROM {_TABLES} JOIN documents d ON d.id = document_id
                WHERE t.id = ANY($1)""",
        ),
    ):
        if wanted:
            arguments: list[object] = [wanted]
            rows = await connection.fetch(f"{query} AND {scope_sql(access, arguments)}", *arguments)
            if missing := set(wanted) - {row["id"] for row in rows}:
                raise NotFound(f"There is no {kind} {min(missing)}.", code=f"{kind}_not_found")
    if scope.node_ids and access.node_ids is not None:
        outside = await connection.fetchval(
            """SELECT n.id FROM doc_nodes n WHERE n.id = ANY($1) AND NOT EXISTS (
                   SELECT FROM doc_nodes top WHERE top.id = ANY($2) AND top.doc_key = n.doc_key
                   AND n.ordinal BETWEEN top.ordinal AND top.last_descendant) LIMIT 1""",
            *(scope.node_ids, access.node_ids),
        )
        if outside:
            raise NotFound(f"There is no section {outside}.", code="section_not_found")


async def require_open(connection: Connection, scope: Scope) -> None:
    """Raise VersionClosed unless this connection sees every version that the scope reads."""
    arguments: list[object] = []
    query = f"SELECT d.filename FROM {earlier_sql(scope, arguments)} AND o.doc_key IS NULL LIMIT 1"
    if name := await connection.fetchval(query, *arguments):
        raise VersionClosed(f"The versions of {name} have just changed. Try again.")


async def resolve(connection: Connection, scope: Scope) -> ResolvedScope:
    """Look up the scope's editions and chosen sections, or raise VersionClosed."""
    arguments: list[object] = []
    totals = (
        "total_chunks",
        "total_nodes",
        "chunk_terms",
        "title_terms",
        "summary_terms",
        "body_terms",
    )
    row = await connection.fetchrow(
        f"""SELECT coalesce(array_agg(doc_key) FILTER (WHERE is_read AND total_chunks > 0), '{{}}')
                       AS keys,
                   count(*) FILTER (WHERE revision_id IS NULL) AS unsearchable,
                   sum(is_newest::int - is_read::int) AS out_of_force,
                   bool_and(is_newest = is_read) AS all_newest,
                   {", ".join(f"sum({total}) FILTER (WHERE is_read)" for total in totals)}
            FROM (SELECT *, {in_force_sql(scope, arguments)} AS is_read FROM editions d
                  WHERE {scope_sql(scope, arguments)}) d""",
        *arguments,
    )
    assert row is not None
    if row["out_of_force"]:
        await require_open(connection, scope)
    chunks, nodes, *lengths = (total or 0 for total in list(row)[-len(totals) :])
    keys = sorted(row["keys"])
    subtrees = None if scope.node_ids is None else await _subtrees(connection, scope, keys)
    if scope.table_ids is not None:
        subtrees = await _around_tables(connection, scope.table_ids, keys, subtrees)
    return ResolvedScope(
        doc_keys=keys,
        unrestricted=scope == EVERYTHING and bool(row["all_newest"]),
        subtrees=subtrees,
        chunks=chunks,
        nodes=nodes,
        lengths=Lengths(*lengths),
        unsearchable=row["unsearchable"],
        out_of_force=row["out_of_force"] or 0,
    )


async def _subtrees(connection: Connection, scope: Scope, keys: list[int]) -> list[Subtree]:
    rows = await connection.fetch(
        """SELECT doc_key, ordinal, last_descendant, chunk_start, chunk_end FROM doc_nodes
           WHERE id = ANY($1) AND doc_key = ANY($2) ORDER BY doc_key, ordinal""",
        scope.node_ids,
        keys,
    )
    subtrees: list[Subtree] = []
    for key, first, last, chunk_start, chunk_end in rows:
        nodes = range(address(key, first), address(key, last + 1))
        if not subtrees or nodes.start >= subtrees[-1].nodes.stop:  # not inside the one before
            subtrees.append(
                Subtree(nodes, range(address(key, chunk_start), address(key, chunk_end)))
            )
    return subtrees


async def _around_tables(
    connection: Connection, ids: Sequence[UUID], keys: list[int], within: Sequence[Subtree] | None
) -> list[Subtree]:
    """Return the section and the chunks of each table. What two share goes with the first."""
    rows = await connection.fetch(
        """SELECT doc_key, min(node_ordinal), min(chunk_index), max(chunk_index)
           FROM doc_tables t JOIN editions USING (revision_id)
           JOIN document_chunks c USING (doc_key)
           WHERE t.id = ANY($1) AND doc_key = ANY($2)
             AND (c.metadata ->> 'char_start')::int < t.char_end
             AND (c.metadata ->> 'char_end')::int > t.char_start
           GROUP BY doc_key, t.char_start ORDER BY doc_key, t.char_start""",
        *(ids, keys),
    )
    found = [Subtree(range(0), range(0))]
    for key, ordinal, first, last in rows:
        node, before = address(key, ordinal), found[-1]
        if within is None or any(node in tree.nodes for tree in within):
            chunks = range(max(address(key, first), before.chunks.stop), address(key, last + 1))
            found.append(Subtree(range(max(node, before.nodes.stop), node + 1), chunks))
    return found[1:]
