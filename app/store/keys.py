"""Issued API keys. Only a hash of each secret is stored."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from typing import Final, assert_never
from uuid import UUID, uuid4

from app.errors import NotFound
from app.store.database import Connection
from app.store.rows import decode, decode_all


class Admin(Enum):
    ADMIN = "admin"


ADMIN: Final = Admin.ADMIN

Identity = UUID | Admin
"""Whose something is: an issued key's, by its id, or the admin's. None is nobody."""


def key_id_of(identity: Identity) -> UUID | None:
    """Return the `key_id` that stands for it in a row. The admin has no key there, so NULL."""
    if identity is ADMIN:
        return None
    if isinstance(identity, UUID):
        return identity
    assert_never(identity)


@dataclass(frozen=True, slots=True)
class ApiKey:
    id: UUID
    name: str
    prefix: str  # enough of the secret to recognise it by
    collections: tuple[str, ...]
    can_write: bool
    created_at: datetime
    revoked_at: datetime | None
    conversations: int = 0  # counted only for a listing

    @property
    def access(self) -> str:
        return "write" if self.can_write else "read"


async def issue_key(
    connection: Connection, name: str, collections: Sequence[str], *, can_write: bool
) -> tuple[ApiKey, str]:
    """Store a new key, and return it with its secret."""
    secret = f"mulu_{secrets.token_urlsafe(32)}"
    row = await connection.fetchrow(
        """INSERT INTO api_keys (id, name, secret_hash, prefix, collections, can_write)
           VALUES ($1, $2, $3, $4, $5, $6) RETURNING *""",
        uuid4(),
        name,
        _hash(secret),
        secret[:10],
        list(dict.fromkeys(collections)),
        can_write,
    )
    assert row is not None
    return decode(ApiKey, row), secret


def looks_issued(secret: str) -> bool:
    return re.fullmatch(r"mulu_[\w-]{43}", secret, re.ASCII) is not None


async def find_key(connection: Connection, secret: str) -> ApiKey | None:
    query = "SELECT * FROM api_keys WHERE secret_hash = $1 AND revoked_at IS NULL"
    row = await connection.fetchrow(query, _hash(secret))
    return decode(ApiKey, row) if row else None


async def list_keys(connection: Connection) -> list[ApiKey]:
    rows = await connection.fetch(
        """SELECT *, (SELECT count(*) FROM conversations WHERE key_id = k.id) AS conversations
           FROM api_keys k ORDER BY created_at"""
    )
    return decode_all(ApiKey, rows)


async def revoke_key(connection: Connection, key_id: UUID) -> None:
    query = (
        "UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 RETURNING id"
    )
    if not await connection.fetchval(query, key_id):
        raise NotFound(f"There is no key {key_id}.", code="key_not_found")


def _hash(secret: str) -> str:
    """Return its SHA-256. A fast hash will do for 256 random bits, which are no password."""
    return hashlib.sha256(secret.encode()).hexdigest()
