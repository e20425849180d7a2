"""How the adapters name a collection, and point to a section of it."""

from uuid import UUID

from fastapi import Request

from app.api.access import Caller, no_collection
from app.document.tree import PATH_SEPARATOR
from app.runtime import Runtime
from app.store.chunks import StoredChunk
from app.store.collections import collection_exists
from app.store.scope import Scope


async def collection_scope(mulu: Runtime, caller: Caller, name: str) -> Scope:
    """A mistyped name is an error here, since these clients show no notice."""
    scope = Scope(caller.within(name))
    if caller.collections is None and not await mulu.database.run(
        lambda connection: collection_exists(connection, name)
    ):
        raise no_collection(name)
    return scope


def section_url(request: Request, document_id: UUID, node_id: UUID) -> str:
    base = request.app.state.runtime.settings.public_url or str(request.base_url)
    return f"{base.rstrip('/')}/#/documents/{document_id}?node={node_id}"


def section_title(chunk: StoredChunk) -> str:
    """The root's path is the file's name already."""
    return chunk.filename + (PATH_SEPARATOR + chunk.node_path if chunk.level else "")


def passage(chunk: StoredChunk) -> str:
    """The rows of a later piece of a table mean little without its header."""
    return f"{chunk.header}\n{chunk.content}" if chunk.header else chunk.content
