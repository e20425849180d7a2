"""Correct an outline. The file is not read again, and unaffected chunks keep their vectors."""

import asyncio
from dataclasses import dataclass
from uuid import UUID

from app.document.outline_edits import Action, OutlineEdit, apply_edit, undo_all, undo_edit
from app.errors import NotAvailable
from app.indexing.library import Library
from app.indexing.pending import queue_revision
from app.indexing.queues import Outbox
from app.store import blocks, revisions, trees
from app.store.documents import Document
from app.store.revisions import Cause, Revision
from app.store.scope import Scope


@dataclass(frozen=True, slots=True)
class View:
    """What a user was looking at when they made an edit, as far as they say."""

    tree_id: UUID | None = None
    version: int | None = None


async def correct_outline(
    library: Library,
    document_id: UUID,
    access: Scope,
    action: Action,
    target: UUID | int,
    *,
    title: str | None = None,
    level: int | None = None,
    view: View,
) -> UUID:
    """Queue a correction and return its revision. ``target`` is a node's id, or a text offset."""
    async with library.revising(document_id, access) as (outbox, document):
        base = await _base(outbox, document)
        await _require_newest(outbox, document, view)
        if isinstance(target, UUID):
            node = await trees.get_node(outbox.connection, document.doc_key, target)
            target = node.char_start if node.parent_id else -1
        canonical = await blocks.get_canonical(outbox.connection, document.require_live())
        edit = OutlineEdit(action, target, title, level)
        amendments = await asyncio.to_thread(apply_edit, canonical, base.amendments, edit)
        corrected = base.successor(Cause.CORRECTION, amendments, reread=False)
        return await queue_revision(outbox, corrected)


async def undo_corrections(
    library: Library,
    document_id: UUID,
    access: Scope,
    edit_id: int | None = None,
    tree_id: UUID | None = None,
) -> UUID | None:
    """Queue a revision without one edit, or without all, and return it. None if there was none."""
    async with library.revising(document_id, access) as (outbox, document):
        base = await _base(outbox, document)
        if tree_id:
            await _require_newest(outbox, document, View(tree_id))
        if edit_id is None and not base.amendments.corrections:
            return None
        left = undo_all(base.amendments) if edit_id is None else undo_edit(base.amendments, edit_id)
        return await queue_revision(outbox, base.successor(Cause.CORRECTION, left, reread=False))


async def _require_newest(outbox: Outbox, document: Document, view: View) -> None:
    """Raise unless the edit was made on the live revision, in whose text its offset counts.

    A view that names no version is of the one in force, since that is what a read gives.
    """
    tree = await trees.get_tree(outbox.connection, document.require_live())
    seen = view.version or (None if view.tree_id else document.version_in_force)
    if view.tree_id in (None, tree.tree_id) and seen in (None, document.version):
        return
    name, newest, in_force = document.filename, document.version, document.version_in_force
    if in_force not in (None, newest) and seen in (None, in_force):
        message = (
            f"Only the version of {name} that was sent last, {newest}, can be corrected, with its "
            f"current tree's tree_id. To correct version {in_force}, which is in force, restore it "
            "with its own effective_from, and correct the version that this makes."
        )
    else:
        message = (
            f"{name} has changed since this view of it. Load its newest version, {newest}, and "
            "send the correction again with that tree's tree_id."
        )
    raise NotAvailable(message, code="out_of_date")


async def _base(outbox: Outbox, document: Document) -> Revision:
    """Return the revision to build on, which may be an earlier correction that is pending."""
    live = document.require_live()
    base = await revisions.get_revision(outbox.connection, document.base_revision)
    if base.id != live and base.reread:
        message = f"{document.filename} is being read again. Correct its outline once that is done."
        raise NotAvailable(message, code="update_in_progress")
    return base
