"""List, date, compare and forget a document's versions."""

from collections.abc import Sequence
from datetime import date
from uuid import UUID

from app.document.diff import model
from app.errors import NotFound
from app.indexing.comparing import Comparison, Side, compare
from app.indexing.naming import with_names_of
from app.runtime import Runtime
from app.service.access import Caller, require_version, require_writable
from app.service.blocks import marked_runs
from app.service.paging import Paging, listing
from app.store import revisions, shelf, versions
from app.store.database import Connection
from app.store.documents import Document, get_document
from app.store.revisions import Revision
from mulu.types import Diff, DiffSide, Edit, Listing, SectionDiff, Version, VersionPatch

MAX_EDITS = 10_000  # of one section; two unrelated sheets differ in every cell


async def list_versions(
    runtime: Runtime, caller: Caller, document_id: UUID, paging: Paging
) -> Listing[Version]:
    """List the versions that are kept, newest first."""
    async with runtime.database.reading() as connection:
        await get_document(connection, document_id, caller.access)
        found = await versions.list_versions(connection, document_id)
    return listing(paging.cut([each for each in found if not each.is_forgotten]), _version)


async def date_version(
    runtime: Runtime, caller: Caller, document_id: UUID, number: int, patch: VersionPatch
) -> Version:
    await require_writable(runtime, caller, document_id)
    day = patch.effective_from
    return _version(await runtime.library.redate(document_id, caller.access, number, day))


async def forget_version(runtime: Runtime, caller: Caller, document_id: UUID, number: int) -> None:
    await require_writable(runtime, caller, document_id)
    await runtime.library.forget(document_id, caller.access, number)


async def get_diff(
    runtime: Runtime,
    caller: Caller,
    document_id: UUID,
    old: int | None = None,
    new: int | None = None,
    against: UUID | None = None,
) -> Diff:
    return diff_of(await compare_versions(runtime, caller, document_id, old, new, against))


async def compare_versions(
    runtime: Runtime,
    caller: Caller,
    document_id: UUID,
    old: int | None = None,
    new: int | None = None,
    against: UUID | None = None,
) -> Comparison:
    """Compare two versions: by default the last to take effect, and the one before it.

    ``against`` is another document, which takes the old side. Each is then the version in force.
    """
    async with runtime.database.reading() as connection:
        document = other = await get_document(connection, document_id, caller.access)
        document.require_live()
        if against is not None and against != document_id:
            other = await get_document(connection, against, caller.access)
        if against is not None:
            old = old or other.version_in_force or other.version
            new = new or document.version_in_force or document.version
        kept = await versions.list_versions(connection, document_id)
        new = new or versions.last_to_take_effect(kept).version
        await require_version(connection, document, new)
        old = old or _version_before(kept, new, document.filename)
        await require_version(connection, other, old)
    return await compare(runtime.history, runtime.sandbox, (other.id, old), (document.id, new))


def diff_of(compared: Comparison) -> Diff:
    old, new = compared.old, compared.new
    sections = [
        SectionDiff(
            status=section.status,
            before=section.before,
            after=section.after,
            before_range=_range_of(old, section.before_ordinal),
            after_range=_range_of(new, section.after_ordinal),
            edits=[_edit(edit, old, new) for edit in section.edits[:MAX_EDITS]],
            total_edits=len(section.edits),
        )
        for section in compared.sections
    ]
    return Diff(old=_side(old), new=_side(new), sections=sections)


async def revision_of(connection: Connection, document: Document, number: int | None) -> Revision:
    """Return a version's last revision; with no number, that of the document's own details."""
    own = await revisions.get_revision(
        connection, document.live_revision or document.latest_revision
    )
    if number is None or (number == document.version and document.searchable):
        return own
    kept = await versions.list_versions(connection, document.id)
    versions.version_numbered(kept, number, document.filename)
    return with_names_of(own, await shelf.get_shelved_revision(connection, document.id, number))


def _version_before(kept: Sequence[versions.Version], number: int, filename: str) -> int:
    version = versions.version_numbered(kept, number, filename)
    if (earlier := versions.kept_predecessor(version, kept)) is None:
        raise NotFound(
            f"{filename} has no version before {number} to compare it with. Name another "
            "version, or another document.",
            code="version_not_found",
        )
    return earlier.version


def _range_of(side: Side, ordinal: int | None) -> tuple[int, int] | None:
    return None if ordinal is None else side.sections[ordinal]


def _edit(edit: model.Edit, old: Side, new: Side) -> Edit:
    return Edit(
        old=edit.old,
        new=edit.new,
        old_range=edit.old_range,
        new_range=edit.new_range,
        old_context=old.text_at(edit.old_context),
        new_context=new.text_at(edit.new_context),
        old_context_range=edit.old_context,
        new_context_range=edit.new_context,
        old_marks=marked_runs(old.marks_at(edit.old_context)),
        new_marks=marked_runs(new.marks_at(edit.new_context)),
        clause=edit.clause,
        row=edit.row,
        column=edit.column,
        old_columns=[*edit.old_columns],
        new_columns=[*edit.new_columns],
    )


def _side(side: Side) -> DiffSide:
    return DiffSide(
        document_id=side.document_id,
        filename=side.filename,
        version=side.version,
        format=side.format,
    )


def _version(version: versions.Version) -> Version:
    ends = {name: getattr(version, name) for name in ("in_force_from", "in_force_until")}
    unbounded = {name: None for name, day in ends.items() if day in (date.min, date.max)}
    return Version.model_validate(version).model_copy(update=unbounded)
