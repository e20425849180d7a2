"""Follow a document's references, and find every occurrence of a text."""

from collections.abc import AsyncGenerator, Mapping, Sequence

from mulu.api import Call, Day, Id, route
from mulu.operations.base import OperationGroup, fields_of
from mulu.types import Link, LinkKind, Listing, Occurrences


class ReferenceOperations(OperationGroup):
    def links(
        self,
        document_id: Id,
        *,
        to: str | None = None,
        incoming: bool = False,
        broken: bool = False,
        kind: LinkKind | str | None = None,
        start: int | None = None,
        end: int | None = None,
        version: int | None = None,
    ) -> AsyncGenerator[Link]:
        """Yield the references in a document; with `incoming`, those from anywhere that lead to it.

        `to` keeps those that point at a clause or a section, and `broken` those that lead nowhere.
        """
        query = fields_of(locals(), "document_id")
        return self._api.items(Listing[Link], route("documents", document_id, "links"), **query)

    async def find(
        self,
        text: str,
        *,
        document_ids: Sequence[Id] | None = None,
        node_ids: Sequence[Id] | None = None,
        table_ids: Sequence[Id] | None = None,
        collection: str | Sequence[str] | None = None,
        collections: Sequence[str] | None = None,
        filter: Mapping[str, object] | None = None,
        as_of: Day | None = None,
        version: int | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Occurrences:
        """Count every occurrence of a word or phrase, and list up to `limit` in reading order."""
        body = fields_of(locals())
        return await self._api.fetch(Occurrences, Call("POST", route("find"), json=body))
