"""Turn what a caller asks to look in into a scope that holds only what they may see."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from app.runtime import Runtime
from app.service.access import Caller, no_collection
from app.store.collections import collection_exists
from app.store.scope import Condition, Operator, Scalar, Scope, require_visible
from mulu.types import Filter, SearchFields

# An adapter with a filter language of its own states it in the first three.
__all__ = ["Condition", "Operator", "Scalar", "checked_scope", "require_collection", "scope_of"]


async def checked_scope(
    runtime: Runtime,
    caller: Caller,
    collection: str | None,
    document_ids: Sequence[UUID] | None = None,
    node_ids: Sequence[UUID] | None = None,
    filter: Filter | None = None,
) -> Scope:
    """Return the scope. Raise NotFound if it names anything that the caller may not see."""
    scope = Scope(
        collections=caller.within(collection),
        document_ids=None if document_ids is None else tuple(document_ids),
        node_ids=None if node_ids is None else tuple(node_ids),
        conditions=tuple(_conditions(filter or {})),
    )
    if scope.document_ids or scope.node_ids:
        await runtime.database.run(lambda c: require_visible(c, scope, caller.access))
    return scope


async def scope_of(runtime: Runtime, caller: Caller, request: SearchFields) -> Scope:
    """Return the checked scope of a search or a question."""
    return await checked_scope(
        runtime, caller, request.collection, request.document_ids, request.node_ids, request.filter
    )


async def require_collection(runtime: Runtime, caller: Caller, name: str) -> None:
    """Raise NotFound unless the collection is one of the key's or, for the admin, exists.

    This is for clients that show no notice, where a mistyped name would just find nothing.
    """
    caller.within(name)
    if caller.collections is None and not await runtime.database.run(
        lambda connection: collection_exists(connection, name)
    ):
        raise no_collection(name)


def _conditions(filter: Filter) -> Iterator[Condition]:
    for key, test in filter.items():
        if isinstance(test, dict):
            yield from (Condition(key, Operator(name), (bound,)) for name, bound in test.items())
        else:
            yield Condition(
                key, Operator.ONE_OF, tuple(test) if isinstance(test, list) else (test,)
            )
