"""Correct an outline. The file is not read again, and unaffected chunks keep their vectors."""

import asyncio
from dataclasses import replace
from uuid import UUID, uuid4

from app.document.outline_edits import Action, OutlineEdit, apply_edit
from app.errors import NotAvailable
from app.indexing.library import Library
from app.indexing.pending import queue_revision
from app.indexing.queues import Outbox
from app.store import revisions, trees
from app.store.documents import Document
from app.store.revisions import Revision
from app.store.scope import Scope


async def correct_outline(
    library: Library,
    document_id: UUID,
    access: Scope,
    action: Action,
    target: UUID | int,
    *,
    title: str | None = None,
    level: int | None = None,
) -> UUID:
    """Returns the revision that was queued. ``target`` is a node's id, or an offset in the text."""
    async with library.revising(document_id, access) as (outbox, document):
        base = await _base(outbox, document)
        if isinstance(target, UUID):
            node = await trees.get_node(outbox.connection, document.doc_key, target)
            target = node.char_start if node.parent_id else -1
        canonical = await revisions.get_canonical(outbox.connection, document.require_live())
        edit = OutlineEdit(action, target, title, level)
        amendments = await asyncio.to_thread(apply_edit, canonical, base.amendments, edit)
        return await queue_revision(outbox, replace(base, amendments=amendments))


async def reset_outline(library: Library, document_id: UUID, access: Scope) -> UUID | None:
    """Returns the revision that was queued, or None if there was no correction to drop."""
    async with library.revising(document_id, access) as (outbox, document):
        base = await _base(outbox, document)
        if not base.amendments.corrections:
            return None
        amendments = replace(base.amendments, corrections=())
        return await queue_revision(outbox, replace(base, amendments=amendments))


async def _base(outbox: Outbox, document: Document) -> Revision:
    """A copy of the revision to build on: earlier corrections may still be on their way."""
    live = document.require_live()
    base = await revisions.get_revision(outbox.connection, document.standing_revision)
    if base.id != live and base.reread:
        message = f"{document.filename} is being read again. Correct its outline once that is done."
        raise NotAvailable(message, code="update_in_progress")
    return replace(base, id=uuid4(), reread=False)
