"""Load what a chat model is told of each document, before its first source."""

from collections.abc import Sequence
from uuid import UUID

from app.answer.context import render_metadata
from app.answer.versions.timeline import history_of
from app.search.results import Hit
from app.store.database import Connection
from app.store.names import get_metadata
from app.store.scope import Scope
from app.store.versions import list_revised, list_versions

_TOOLS = "tools read the version in force, and NAME@N reads version N"


async def describe_documents(connection: Connection, hits: Sequence[Hit]) -> dict[UUID, str]:
    """Return each one's metadata and, if it has several versions, when each is in force."""
    if not hits:
        return {}
    stored = await get_metadata(connection, {hit.chunk.doc_key for hit in hits})
    described = {document: render_metadata(fields) for document, fields in stored.items()}
    for document in await list_revised(connection, Scope(document_ids=tuple(stored)), len(stored)):
        history = history_of(await list_versions(connection, document))
        described[document] = f"{described[document]}\n{history}\n{_TOOLS}".strip()
    return described
