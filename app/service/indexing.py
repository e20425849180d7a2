"""Have a stored document indexed again: with other names, a corrected outline or newer code."""

from uuid import UUID

from app.document.metadata import MetadataEdit
from app.document.outline_edits import Action
from app.indexing.correcting import View, correct_outline, undo_corrections
from app.indexing.naming import Naming
from app.runtime import Runtime
from app.service.access import Caller, require_writable
from app.service.documents import get_document
from app.service.metadata import checked_metadata
from app.service.receipts import Outcome, Receipt, wait_for_revision
from app.store.documents import name_is_shared
from mulu import types
from mulu.types import (
    DocumentPatch,
    OutlineAction,
    OutlineEdit,
    Wait,
)


async def describe_document(
    runtime: Runtime, caller: Caller, document_id: UUID, patch: DocumentPatch, wait: Wait
) -> Receipt:
    """Change a document's names, metadata or collection. Only names are indexed, and waited for."""
    await require_writable(runtime, caller, document_id)
    metadata, naming = checked_metadata(patch.metadata), Naming.check(patch.filename, patch.aliases)
    caller.within(patch.collection)
    given, removed = patch.set_metadata or {}, patch.remove_metadata or ()
    queued = await runtime.library.describe(
        document_id,
        caller.access,
        metadata=metadata,
        edit=MetadataEdit(given, removed) if given or removed else None,
        collection=patch.collection,
        naming=naming,
    )
    if queued is None:
        return Receipt(await get_document(runtime, caller, document_id), Outcome.DONE)
    receipt = await wait_for_revision(runtime, document_id, queued, wait)
    if not (name := naming.name):
        return receipt
    if await runtime.database.run(lambda c: name_is_shared(c, document_id, name)):
        message = f"Another document in {receipt.document.collection} is named {name} too."
        receipt.document.warnings.append(types.Notice(code="name_shared", message=message))
    return receipt


async def retry_document(
    runtime: Runtime, caller: Caller, document_id: UUID, wait: Wait
) -> Receipt:
    """Try a failed, partial or cancelled document again."""
    await require_writable(runtime, caller, document_id)
    queued = await runtime.library.retry(document_id, caller.access)
    return await wait_for_revision(runtime, document_id, queued, wait)


async def reindex_document(
    runtime: Runtime, caller: Caller, document_id: UUID, wait: Wait, *, force: bool = False
) -> Receipt:
    """Index the stored original again, if older code or another dictionary indexed it."""
    await require_writable(runtime, caller, document_id)
    queued = await runtime.library.reindex(document_id, caller.access, force=force)
    return await wait_for_revision(runtime, document_id, queued, wait)


async def edit_outline(
    runtime: Runtime, caller: Caller, document_id: UUID, edit: OutlineEdit, wait: Wait
) -> Receipt:
    await require_writable(runtime, caller, document_id)
    target = edit.char_start if edit.action is OutlineAction.MAKE_HEADING else edit.node_id
    assert target is not None  # OutlineEdit requires the one that its action needs
    queued = await correct_outline(
        runtime.library,
        document_id,
        caller.access,
        Action(edit.action),
        target,
        title=edit.title,
        level=edit.level,
        view=View(edit.tree_id, edit.version),
    )
    return await wait_for_revision(runtime, document_id, queued, wait)


async def undo_outline_edits(
    runtime: Runtime,
    caller: Caller,
    document_id: UUID,
    wait: Wait,
    edit_id: int | None = None,
    tree_id: UUID | None = None,
) -> Receipt:
    """Undo one edit of the outline, or all."""
    await require_writable(runtime, caller, document_id)
    queued = await undo_corrections(runtime.library, document_id, caller.access, edit_id, tree_id)
    return await wait_for_revision(runtime, document_id, queued, wait)


async def cancel_indexing(runtime: Runtime, caller: Caller, document_id: UUID) -> types.Document:
    """Stop indexing a document. What is already searchable stays so."""
    await require_writable(runtime, caller, document_id)
    await runtime.library.cancel(document_id, caller.access)
    return await get_document(runtime, caller, document_id)
