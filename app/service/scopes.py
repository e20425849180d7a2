"""Turn what a caller asks to look in into a scope that holds only what they may see."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from uuid import UUID

from app.answer.history import selection_of
from app.errors import InvalidInput, NotFound
from app.runtime import Runtime
from app.service.access import Caller, Named, names_in, no_collection, require_version
from app.service.conditions import conditions_of
from app.store.collections import collection_exists
from app.store.conversations import get_conversation, list_turns
from app.store.documents import get_document, list_ids
from app.store.members import list_in_zips, list_roots_in_zips
from app.store.scope import Scope, require_open, require_visible
from app.store.tables import chosen_tables, get_tables
from mulu.types import AskRequest, Filter, ScopeFields, Selection


async def checked_scope(
    runtime: Runtime,
    caller: Caller,
    collection: Named,
    document_ids: Sequence[UUID] | None = None,
    node_ids: Sequence[UUID] | None = None,
    filter: Filter | None = None,
    table_ids: Sequence[UUID] | None = None,
) -> Scope:
    """Return the scope. Raise NotFound if it names anything that the caller may not see.

    To read any text in it, pass it through ``at_time``.
    """
    scope = _scope(caller, collection, document_ids, node_ids, filter, table_ids)
    if scope.document_ids or scope.node_ids or scope.table_ids:
        await runtime.database.run(lambda c: require_visible(c, scope, caller.access))
    return caller.narrowed(scope)


async def at_time(
    runtime: Runtime,
    scope: Scope,
    as_of: date | None = None,
    version: int | None = None,
    *,
    to_search: bool = True,
) -> Scope:
    """Return a checked scope on a day or at a version, if one is given, with its versions open.

    A zip that it names stands for its members too, as a folder would. So does its root,
    where it is named whole beside the sections of other documents.
    """
    if version is None and (named := scope.document_ids):
        inside = await runtime.database.run(lambda c: list_in_zips(c, named))
        scope = replace(scope, document_ids=tuple(dict.fromkeys((*named, *inside))))
    if as_of is not None or version is not None:
        scope = replace(scope, as_of=as_of, version=version)
    if version is not None:
        async with runtime.database.reading() as connection:
            if len(ids := await list_ids(connection, _with_any_part(scope), limit=2)) != 1:
                raise InvalidInput(
                    "A version needs a scope of one document, since each numbers its own. Name "
                    "one in document_ids, or give as_of."
                )
            await require_version(connection, await get_document(connection, ids[0]), version)
        scope = replace(scope, document_ids=(ids[0],))
    await runtime.history.open(_with_any_part(scope), to_search=to_search)
    if version is None and scope.document_ids and (nodes := scope.node_ids):
        roots = await runtime.database.run(lambda c: list_roots_in_zips(c, nodes))
        scope = replace(scope, node_ids=tuple(dict.fromkeys((*nodes, *roots))))
    return scope


def _with_any_part(scope: Scope) -> Scope:
    """Leave out sections and tables if the documents are named: a closed version's are unknown."""
    return replace(scope, node_ids=None, table_ids=None) if scope.document_ids else scope


async def scope_of(
    runtime: Runtime, caller: Caller, request: ScopeFields, *, to_search: bool = True
) -> Scope:
    """Return the checked scope of a search or a question, ready to be read."""
    named, documents = request.named_collections, request.document_ids
    nodes, tables = request.node_ids, request.table_ids
    if documents and (nodes or tables):  # they may be only in a version that is closed
        scope = await checked_scope(runtime, caller, named, documents)
        await at_time(runtime, scope, request.as_of, request.version, to_search=False)
    scope = await checked_scope(runtime, caller, named, documents, nodes, request.filter, tables)
    scope = await at_time(runtime, scope, request.as_of, request.version, to_search=to_search)
    if tables:  # a table that has been edited is another, so this version may lack it
        then = replace(caller.access, as_of=scope.as_of, version=scope.version)
        async with runtime.database.reading() as connection:
            await require_open(connection, scope)
            await get_tables(connection, then, tables)
    return scope


async def scope_in_conversation(
    runtime: Runtime, caller: Caller, request: AskRequest
) -> tuple[Selection, Scope]:
    """Return a question's scope, as given and as checked. With none, it keeps the last one's.

    A day or a version alone keeps the last one's documents.
    """
    where = Selection(
        document_ids=request.document_ids,
        node_ids=request.node_ids,
        table_ids=request.table_ids,
        collections=request.named_collections,
        filter=request.filter,
    )
    when = {"as_of": request.as_of, "version": request.version}
    if request.conversation_id is None or where != Selection():
        return where.model_copy(update=when), await scope_of(runtime, caller, request)
    async with runtime.database.connection() as connection:
        await get_conversation(connection, request.conversation_id, caller.identity)
        turns = await list_turns(connection, request.conversation_id, last=1)
        kept = selection_of(turns[0]) if turns else where
        kept = kept.model_copy(update=when) if any(when.values()) else kept
    scope = _scope(
        caller, kept.collections, kept.document_ids, kept.node_ids, kept.filter, kept.table_ids
    )
    scope = replace(scope, as_of=kept.as_of, version=kept.version)
    await _require_any_left(runtime, _with_any_part(scope))
    opened = await at_time(runtime, scope, kept.as_of, kept.version)
    if scope.document_ids and scope.node_ids:  # they are known now that their version is open
        await _require_any_left(runtime, scope)
    if scope.table_ids and not await runtime.database.run(lambda c: chosen_tables(c, opened)):
        raise NotFound(
            "The table that this conversation asked about has changed, or is not in this version. "
            "Give another scope, or start a new conversation.",
            code="table_not_found",
        )
    return kept, opened


async def _require_any_left(runtime: Runtime, scope: Scope) -> None:
    """Raise NotFound if all that an earlier turn named is gone. Those that are left will do."""
    is_named = scope.document_ids or scope.node_ids or scope.table_ids
    if is_named and not await runtime.database.run(lambda c: list_ids(c, scope, 1)):
        raise NotFound(
            "What this conversation asked about is no longer there. Give another scope, "
            "or start a new conversation.",
            code="document_not_found",
        )


def _scope(
    caller: Caller,
    collection: Named,
    document_ids: Sequence[UUID] | None,
    node_ids: Sequence[UUID] | None,
    filter: Filter | None,
    table_ids: Sequence[UUID] | None,
) -> Scope:
    return Scope(
        collections=caller.within(collection),
        document_ids=None if document_ids is None else tuple(document_ids),
        node_ids=None if node_ids is None else tuple(node_ids),
        table_ids=None if table_ids is None else tuple(table_ids),
        conditions=conditions_of(filter or {}),
    )


async def require_collection(runtime: Runtime, caller: Caller, collection: Named) -> None:
    """Raise NotFound unless each collection is one of the key's or, for the admin, exists.

    This is for clients that show no notice, where a mistyped name would just find nothing.
    """
    caller.within(collection)
    if caller.collections is None and (absent := await absent_collections(runtime, collection)):
        raise no_collection(absent[0])


async def absent_collections(runtime: Runtime, collection: Named) -> list[str]:
    """Return the names that no collection has. Check first that the caller may know."""
    if not (names := names_in(collection)):
        return []
    async with runtime.database.connection() as connection:
        return [name for name in names if not await collection_exists(connection, name)]
