"""Who is calling, and what they may see and do."""

import hmac
import math
import time
from dataclasses import dataclass
from uuid import UUID

from app.config import reveal
from app.errors import Forbidden, NotFound, TooMany, Unauthorized
from app.runtime import Runtime
from app.store.keys import find_key
from app.store.scope import Scope


@dataclass(frozen=True, slots=True)
class Caller:
    key_id: UUID | None = None  # None is the admin
    name: str = "admin"
    collections: tuple[str, ...] | None = None  # None is all
    can_write: bool = True

    @property
    def access(self) -> Scope:
        return Scope(collections=self.collections)

    def within(self, collection: str | None) -> tuple[str, ...] | None:
        """The collections to look in. One that is not the key's does not exist for it."""
        if collection is None:
            return self.collections
        if self.collections is not None and collection not in self.collections:
            raise NotFound(f"There is no collection {collection!r}.", code="collection_not_found")
        return (collection,)

    def require_write(self) -> None:
        if not self.can_write:
            raise Forbidden("This key can only read. Ask for a write key.", code="read_only_key")

    def require_admin(self) -> None:
        if self.key_id is not None:
            raise Forbidden("This needs the admin key, MULU_API_KEY.", code="admin_only")


async def authenticate(runtime: Runtime, authorization: str | None) -> Caller:
    admin_key = reveal(runtime.settings.api_key)
    if admin_key is None:
        return Caller()
    scheme, _, secret = (authorization or "").strip().partition(" ")
    if scheme.lower() != "bearer" or not (secret := secret.strip()):
        raise Unauthorized("Send an API key: Authorization: Bearer <key>.", code="missing_key")
    if hmac.compare_digest(secret.encode(), admin_key.encode()):
        return Caller()
    key = await runtime.database.run(lambda connection: find_key(connection, secret))
    if key is None:
        raise Unauthorized("The API key is wrong, or has been revoked.", code="invalid_key")
    return Caller(key.id, key.name, key.collections, key.can_write)


class RateLimiter:
    """A token bucket for each key, in this process."""

    def __init__(self, per_minute: int) -> None:
        self._size = per_minute
        self._buckets: dict[UUID | None, tuple[float, float]] = {}

    def admit(self, caller: Caller) -> None:
        if not self._size:
            return
        now, rate = time.monotonic(), self._size / 60
        tokens, then = self._buckets.get(caller.key_id, (self._size, now))
        tokens = min(self._size, tokens + (now - then) * rate)
        if tokens < 1:
            wait = math.ceil((1 - tokens) / rate)
            message = f"This key may make {self._size} requests a minute. Try again in {wait} s."
            raise TooMany(message, code="rate_limited", retry_after=wait)
        self._buckets[caller.key_id] = (tokens - 1, now)
