"""List, compare, restore and forget a document's versions."""

from collections.abc import AsyncGenerator

from mulu.api import Call, Day, Id, route
from mulu.operations.documents import DocumentOperations
from mulu.progress import Until
from mulu.types import Diff, Document, Listing, Version


class VersionOperations(DocumentOperations):
    def versions(self, document_id: Id) -> AsyncGenerator[Version]:
        """Yield the versions that are kept, newest first."""
        return self._api.items(Listing[Version], route("documents", document_id, "versions"))

    async def diff(
        self,
        document_id: Id,
        old: int | None = None,
        new: int | None = None,
        *,
        against: Id | None = None,
    ) -> Diff:
        """Compare two versions: by default, the newest and the one before it.

        `against` is another document, which takes the old side.
        """
        query = {"from": old, "to": new, "against": against}
        return await self._api.get(Diff, route("documents", document_id, "diff"), **query)

    async def restore_version(
        self,
        document_id: Id,
        version: int,
        *,
        effective_from: Day | None = None,
        wait: Until = "searchable",
    ) -> Document:
        """Make a new version from an earlier one."""
        path = route("documents", document_id, "versions", version, "restore")
        return await self._revise("POST", path, wait, effective_from=effective_from)

    async def date_version(
        self, document_id: Id, version: int, effective_from: Day | None
    ) -> Version:
        """Change the day on which a version takes effect. None takes its date away."""
        path = route("documents", document_id, "versions", version)
        return await self._api.fetch(
            Version, Call("PATCH", path, json={"effective_from": effective_from})
        )

    async def forget_version(self, document_id: Id, version: int) -> None:
        """Forget an earlier version for good, with all that only it held."""
        await self._api.send(Call("DELETE", route("documents", document_id, "versions", version)))
