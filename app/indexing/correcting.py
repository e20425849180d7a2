"""Correct an outline. The file is not read again, and unaffected chunks keep their vectors."""

import asyncio
from dataclasses import replace
from uuid import UUID

from app.document.outline_edits import Action, OutlineEdit, apply_edit
from app.errors import NotAvailable
from app.indexing.library import Library
from app.indexing.pending import queue_revision
from app.indexing.queues import Outbox
from app.store import blocks, revisions, trees
from app.store.documents import Document
from app.store.revisions import Cause, Revision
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
    """Queue a correction and return its revision. ``target`` is a node's id, or a text offset."""
    async with library.revising(document_id, access) as (outbox, document):
        base = await _base(outbox, document)
        if isinstance(target, UUID):
            node = await trees.get_node(outbox.connection, document.doc_key, target)
            target = node.char_start if node.parent_id else -1
        canonical = await blocks.get_canonical(outbox.connection, document.require_live())
        edit = OutlineEdit(action, target, title, level)
        amendments = await asyncio.to_thread(apply_edit, canonical, base.amendments, edit)
        corrected = base.successor(Cause.CORRECTION, amendments, reread=False)
        return await queue_revision(outbox, corrected)


async def reset_outline(library: Library, document_id: UUID, access: Scope) -> UUID | None:
    """Queue a revision with no corrections, and return it. None if there was none to drop."""
    async with library.revising(document_id, access) as (outbox, document):
        base = await _base(outbox, document)
        if not base.amendments.corrections:
            return None
        amendments = replace(base.amendments, corrections=())
        corrected = base.successor(Cause.CORRECTION, amendments, reread=False)
        return await queue_revision(outbox, corrected)


async def _base(outbox: Outbox, document: Document) -> Revision:
    """Return the revision to build on, which may be an earlier correction that is pending."""
    live = document.require_live()
    base = await revisions.get_revision(outbox.connection, document.base_revision)
    if base.id != live and base.reread:
        message = f"{document.filename} is being read again. Correct its outline once that is done."
        raise NotAvailable(message, code="update_in_progress")
    return base
