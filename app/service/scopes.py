"""Turn what a caller asks to look in into a scope that holds only what they may see."""

from collections.abc import Sequence
from uuid import UUID

from app.answer.history import selection_of
from app.errors import NotFound
from app.runtime import Runtime
from app.service.access import Caller, Named, names_in, no_collection
from app.service.conditions import conditions_of
from app.store.collections import collection_exists
from app.store.conversations import get_conversation, list_turns
from app.store.scope import Scope, require_visible, resolve
from mulu.types import AskRequest, Filter, ScopeFields, Selection


async def checked_scope(
    runtime: Runtime,
    caller: Caller,
    collection: Named,
    document_ids: Sequence[UUID] | None = None,
    node_ids: Sequence[UUID] | None = None,
    filter: Filter | None = None,
) -> Scope:
    """Return the scope. Raise NotFound if it names anything that the caller may not see."""
    scope = _scope(caller, collection, document_ids, node_ids, filter)
    if scope.document_ids or scope.node_ids:
        await runtime.database.run(lambda c: require_visible(c, scope, caller.access))
    return caller.narrowed(scope)


async def scope_of(runtime: Runtime, caller: Caller, request: ScopeFields) -> Scope:
    """Return the checked scope of a search or a question."""
    named = request.named_collections
    return await checked_scope(
        runtime, caller, named, request.document_ids, request.node_ids, request.filter
    )


async def scope_in_conversation(
    runtime: Runtime, caller: Caller, request: AskRequest
) -> tuple[Selection, Scope]:
    """Return a question's scope, as given and as checked. With none, it keeps the last one's."""
    given = Selection(
        document_ids=request.document_ids,
        node_ids=request.node_ids,
        collections=request.named_collections,
        filter=request.filter,
    )
    if request.conversation_id is None or given != Selection():
        return given, await scope_of(runtime, caller, request)
    async with runtime.database.connection() as connection:
        await get_conversation(connection, request.conversation_id, caller.identity)
        turns = await list_turns(connection, request.conversation_id, last=1)
        kept = selection_of(turns[0]) if turns else given
        scope = _scope(caller, kept.collections, kept.document_ids, kept.node_ids, kept.filter)
        if scope.document_ids or scope.node_ids:  # those that are left will do
            left = await resolve(connection, scope)
            if not (left.doc_keys or left.unsearchable):
                raise NotFound(
                    "What this conversation asked about is no longer there. Give another scope, "
                    "or start a new conversation.",
                    code="document_not_found",
                )
    return kept, scope


def _scope(
    caller: Caller,
    collection: Named,
    document_ids: Sequence[UUID] | None,
    node_ids: Sequence[UUID] | None,
    filter: Filter | None,
) -> Scope:
    return Scope(
        collections=caller.within(collection),
        document_ids=None if document_ids is None else tuple(document_ids),
        node_ids=None if node_ids is None else tuple(node_ids),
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
