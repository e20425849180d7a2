"""The service itself: its keys, models, usage and health."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from datetime import datetime
from typing import Literal

import httpx

from mulu.api import Call, Id, route
from mulu.errors import InvalidInput
from mulu.operations.base import OperationGroup, fields_of
from mulu.types import Health, Info, IssuedKey, Key, KeyAccess, Listing, UsageReport


class ServiceOperations(OperationGroup):
    async def create_key(
        self, name: str, collections: Sequence[str], *, access: KeyAccess = "read"
    ) -> IssuedKey:
        """Issue a key for some collections. Its secret, `key`, is returned only this once."""
        body = fields_of(locals())
        return await self._api.fetch(IssuedKey, Call("POST", route("keys"), json=body))

    def keys(self) -> AsyncGenerator[Key]:
        """Yield the keys, revoked ones too."""
        return self._api.items(Listing[Key], route("keys"))

    async def revoke_key(self, key_id: Id, *, delete_conversations: bool = False) -> None:
        """Revoke a key, at once. Repeat it to delete the key's conversations later."""
        query = {"delete_conversations": delete_conversations}
        await self._api.send(Call("DELETE", route("keys", key_id), query))

    async def info(self) -> Info:
        """Return the service's models and limits, and what this key allows."""
        return await self._api.get(Info, route("info"))

    async def usage(self, *, since: datetime | None = None) -> UsageReport:
        """Return chat model calls, tokens and cost. A time with no zone is this machine's."""
        return await self._api.get(UsageReport, route("usage"), since=since and since.astimezone())

    async def document_usage(self, document_id: Id) -> UsageReport:
        """Return what indexing a document has cost."""
        return await self._api.get(UsageReport, route("documents", document_id, "usage"))

    async def health(self, probe: Literal["live", "ready"] | None = None) -> Health:
        """Raise unless the service takes uploads; or only searches (`ready`); or runs (`live`)."""
        paths = {None: "/health", "live": "/health/live", "ready": "/health/ready"}
        if probe not in paths:
            raise InvalidInput(f"The probe is 'live', 'ready' or None, not {probe!r}.")
        return await self._api.get(Health, paths[probe])

    async def metrics(self) -> str:
        """Return Prometheus metrics, in their text format."""
        return (await self._api.send(Call("GET", "/metrics"))).text

    async def request(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, object] | None = None,
        json: Mapping[str, object] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> httpx.Response:
        """Call a route that has no method, such as `/mcp`. The path is from the server's root."""
        if not path.startswith("/"):  # a whole URL would take the key to another host
            raise InvalidInput("The path must begin with a slash, as in /api/v1/info.")
        return await self._api.send(Call(method, path, query, json, headers=headers))
