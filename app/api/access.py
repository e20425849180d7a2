"""Who is calling, and what they may see and do."""

import hmac
import math
import time
from dataclasses import dataclass
from uuid import UUID

from app.config import reveal
from app.errors import Forbidden, NotFound, TooMany, Unauthorized
from app.runtime import Runtime
from app.store.keys import find_key, looks_issued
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
            raise no_collection(collection)
        return (collection,)

    def require_write(self) -> None:
        if not self.can_write:
            raise Forbidden("This key can only read. Ask for a write key.", code="read_only_key")

    def require_admin(self) -> None:
        if self.key_id is not None:
            raise Forbidden("This needs the admin key, MULU_API_KEY.", code="admin_only")


def no_collection(name: str) -> NotFound:
    return NotFound(f"There is no collection {name!r}.", code="collection_not_found")


async def authenticate(runtime: Runtime, authorization: str | None) -> Caller:
    """With no admin key anyone is the admin, but an issued key keeps to what it was issued for."""
    admin_key = reveal(runtime.settings.api_key)
    scheme, _, secret = (authorization or "").partition(" ")
    secret = secret.strip(" ") if scheme.lower() == "bearer" else ""
    # A header is decoded as Latin-1, so this gives back the bytes that were sent.
    if admin_key and hmac.compare_digest(secret.encode("latin-1"), admin_key.encode()):
        return Caller()
    if looks_issued(secret):
        if key := await runtime.database.run(lambda connection: find_key(connection, secret)):
            return Caller(key.id, key.name, key.collections, key.can_write)
    elif admin_key is None:
        return Caller()
    if not secret:
        message = "Send an API key: `Authorization: Bearer KEY`, or --api-key with a mulu command."
        raise Unauthorized(message, code="missing_key")
    raise Unauthorized("The API key is wrong, or has been revoked.", code="invalid_key")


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
