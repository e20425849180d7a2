"""Who is calling, and what they may see and do."""

import hmac
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from uuid import UUID

from app.config import reveal
from app.errors import Forbidden, NotFound, Unauthorized, UnreadableFile
from app.runtime import Runtime
from app.service.reopening import TRIES
from app.store.database import Connection
from app.store.documents import Document, get_document
from app.store.editions import get_edition, is_newest
from app.store.keys import ADMIN, Identity, find_key, looks_issued
from app.store.scope import EVERYTHING, Scope, VersionClosed
from app.store.versions import list_versions, version_numbered

Named = str | Sequence[str] | None
"""One collection or several, by name. None leaves the choice open."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    """Who asks for an operation. No right is given by omission."""

    identity: Identity
    name: str
    collections: tuple[str, ...] | None  # None is all
    can_write: bool
    confines: Scope = EVERYTHING  # narrows what is seen further, to one question's scope

    @property
    def is_admin(self) -> bool:
        return self.identity is ADMIN

    @property
    def access(self) -> Scope:
        """All that the caller may see."""
        return replace(self.confines, collections=self.collections)

    def confined_to(self, scope: Scope) -> "Caller":
        """Return a caller who can only read, and only in a scope that was checked for this one."""
        return replace(self, collections=scope.collections, can_write=False, confines=scope)

    def narrowed(self, scope: Scope) -> Scope:
        """Return a scope, whose ids have been checked, with the caller's confines added."""
        own = self.confines
        dated = own if scope.as_of is None and scope.version is None else scope
        return replace(
            scope,
            document_ids=own.document_ids if scope.document_ids is None else scope.document_ids,
            node_ids=own.node_ids if scope.node_ids is None else scope.node_ids,
            table_ids=own.table_ids if scope.table_ids is None else scope.table_ids,
            conditions=(*own.conditions, *scope.conditions),
            as_of=dated.as_of,
            version=dated.version,
        )

    def within(self, collection: Named) -> tuple[str, ...] | None:
        """Return the collections to look in. One that is not the key's does not exist for it."""
        if collection is None:
            return self.collections
        names = names_in(collection)
        for name in names:
            if self.collections is not None and name not in self.collections:
                raise no_collection(name)
        return names

    def require_write(self) -> None:
        if not self.can_write:
            raise Forbidden("This key can only read. Ask for a write key.", code="read_only_key")

    def require_admin(self) -> None:
        if not self.is_admin:
            raise Forbidden("This needs the admin key, MULU_API_KEY.", code="admin_only")


THE_ADMIN = Caller(identity=ADMIN, name="admin", collections=None, can_write=True)


async def authenticate(runtime: Runtime, secret: bytes) -> Caller:
    """Return the caller that holds this secret, which is empty if none was sent.

    With no admin key anyone is the admin, but an issued key keeps to what it was issued for.
    """
    admin_key = reveal(runtime.settings.api_key)
    if admin_key and hmac.compare_digest(secret, admin_key.encode()):
        return THE_ADMIN
    if looks_issued(text := secret.decode("latin-1")):
        if key := await runtime.database.run(lambda connection: find_key(connection, text)):
            return Caller(
                identity=key.id, name=key.name, collections=key.collections, can_write=key.can_write
            )
    elif admin_key is None:
        return THE_ADMIN
    if not secret:
        message = "Send an API key: `Authorization: Bearer KEY`, or --api-key with a mulu command."
        raise Unauthorized(message, code="missing_key")
    raise Unauthorized("The API key is wrong, or has been revoked.", code="invalid_key")


@asynccontextmanager
async def open_document(
    runtime: Runtime, caller: Caller, document_id: UUID, version: int | None = None
) -> AsyncIterator[tuple[Connection, Document]]:
    """Yield a document that the caller may see, and a connection that sees just that revision.

    The document is as a version has it: this one, or else the one that the caller's searches read.
    """
    scope = (
        caller.access if version is None else replace(caller.access, as_of=None, version=version)
    )
    async with runtime.database.reading() as connection:
        document = await get_document(connection, document_id, scope)
        if is_newest(document, scope):
            yield connection, document
            return
        if scope.version is not None:
            await require_version(connection, document, scope.version)
    for tries_left in reversed(range(TRIES)):
        await runtime.history.open(replace(scope, document_ids=(document_id,)), to_search=False)
        async with runtime.database.reading() as connection:
            try:
                edition = await get_edition(connection, document_id, scope)
            except VersionClosed:
                if not tries_left:
                    raise
                if scope.version is not None:  # it may have been forgotten
                    await require_version(connection, document, scope.version)
            else:
                yield connection, edition
                return


async def require_version(connection: Connection, document: Document, number: int) -> None:
    """Raise unless the version is kept, and can be read."""
    document.require_live()
    kept = await list_versions(connection, document.id)
    if (error := version_numbered(kept, number, document.filename).error) is not None:
        raise UnreadableFile(f"Version {number} of {document.filename} cannot be read. {error}")


async def require_writable(runtime: Runtime, caller: Caller, document_id: UUID) -> None:
    """Raise unless the caller may change the document.

    Visibility comes first: a 403 would tell a stranger that the document exists.
    """
    await runtime.database.run(lambda c: get_document(c, document_id, caller.access))
    caller.require_write()


def names_in(collection: Named) -> tuple[str, ...]:
    """Return each name once, in the order given."""
    return (collection,) if isinstance(collection, str) else tuple(dict.fromkeys(collection or ()))


def no_collection(name: str) -> NotFound:
    return NotFound(f"There is no collection {name!r}.", code="collection_not_found")
