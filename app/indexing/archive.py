"""Export documents to an archive, and import them from one."""

import asyncio
import contextlib
import zipfile
from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import IO
from uuid import UUID, uuid4

from app.document.amendments import Amendments
from app.errors import MuluError, NotFound
from app.indexing import archive_format
from app.indexing.archive_format import ArchivedSection, Entry, Listed, Membership, Sent
from app.indexing.archive_history import export_history, holds_history, import_history
from app.indexing.library import Library
from app.indexing.naming import Naming
from app.indexing.pending import queue_revision
from app.indexing.updating import revision_of
from app.indexing.upload import Upload, check_collection
from app.store import documents, members, revisions, trees
from app.store.database import Connection, Database
from app.store.documents import Document
from app.store.revisions import Revision
from app.store.scope import Scope
from app.store.trees import Node


@dataclass(frozen=True, slots=True)
class Refused:
    id: UUID
    filename: str
    error: str


@dataclass(frozen=True, slots=True)
class ImportReport:
    """Ids are those of this library, except for the documents that failed."""

    imported: list[UUID] = field(default_factory=list)
    skipped: list[UUID] = field(default_factory=list)  # already in the library
    failed: list[Refused] = field(default_factory=list)


async def export_archive(database: Database, scope: Scope, target: IO[bytes]) -> None:
    """Write the scope's documents, each container before its members, which always go with it."""
    async with database.connection() as connection:
        ids = await documents.list_ids(connection, scope)
    listed = set(ids)
    exported, pending, version = [], [], archive_format.FIRST_VERSION
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for document_id in ids:
            try:
                async with database.reading() as connection:
                    entry, original, update = await _read_entry(connection, document_id)
                    entry = await export_history(connection, archive, entry)
                    inside = await members.list_members(connection, document_id)
            except NotFound:
                continue  # deleted meanwhile
            ids += [id for id in inside.values() if id not in listed]
            await asyncio.to_thread(archive_format.write_document, archive, entry, original)
            exported.append(Listed(entry.id, entry.given_name or entry.filename))
            version = max(version, archive_format.version_needed(entry))
            pending += [Listed(entry.id, update.filename)] if update else []
        archive_format.write_manifest(archive, version, exported, pending)


async def _read_entry(
    connection: Connection, document_id: UUID
) -> tuple[Entry, bytes, Revision | None]:
    """Return the version that serves, its file, and any pending update, which is left out.

    An update may yet fail. Corrections to the serving version go with it, even if they are pending.
    """
    document = await documents.get_document(connection, document_id)
    pending = await revisions.list_pending(connection, document_id)
    first = pending[-1].id if pending else document.latest_revision  # for want of one that serves
    base = await revisions.get_revision(connection, document.live_revision or first)
    updates = [r for r in pending if r.source != base.source or r.sent.is_restore]
    update = next(iter(updates), None)
    revision = next((r for r in pending if r not in updates), base)
    tree = tuple(map(_archived, await trees.list_nodes(connection, document.doc_key)))
    entry = Entry(
        id=document.id,
        filename=revision.filename,
        collection=document.collection,
        source_path=document.source_path,
        metadata=dict(document.user_metadata if revision.metadata is None else revision.metadata),
        version=revision.version,
        sha256=revision.sha256,
        settings=revision.settings,
        amendments=revision.amendments,
        sections=tree or tuple(ArchivedSection(**asdict(s)) for s in revision.inherited),
        given_name=revision.given_name,
        aliases=revision.aliases,
        history=_unpublished(revision),
        member=_membership(document),
        unpacked=await members.get_unpacked(connection, document_id),
    )
    return entry, await revisions.get_file(connection, document.id, revision.sha256), update


def _membership(document: Document) -> Membership | None:
    if document.parent_id is None or document.member_path is None:
        return None
    return Membership(document.parent_id, document.member_path, document.dropped_in)


def _unpublished(revision: Revision) -> tuple[Sent, ...]:
    """Return the record that a first version is to get, if it has not been published yet."""
    sent = revision.sent
    if sent.at is None:
        return ()
    return (Sent(revision.version, sent.at, sent.by, sent.effective_from, None, None),)


def _archived(node: Node) -> ArchivedSection:
    return ArchivedSection(
        id=node.id,
        title=node.title,
        path=node.path,
        body_hash=node.body_hash,
        content_hash=node.content_hash,
        summary=node.summary,
        keywords=node.keywords,
        summary_model=node.summary_model,
        parent_id=node.parent_id,
        page_start=node.page_start,
        page_end=node.page_end,
    )


async def import_archive(
    library: Library, source: IO[bytes], collection: str | None
) -> ImportReport:
    """Queue an archive's documents, under their own ids where these are free.

    A bad one does not stop the rest.
    """
    report, limit = ImportReport(), library.max_upload_bytes
    with await asyncio.to_thread(archive_format.open_archive, source) as archive:
        manifest = await asyncio.to_thread(archive_format.read_manifest, archive, limit)
        spoken_for = {listed.id for listed in manifest}
        stored: dict[UUID, UUID] = {}  # this library's ids, by the archive's
        for listed in manifest:
            try:
                entry, upload = await asyncio.to_thread(
                    archive_format.read_document, archive, listed.id, limit
                )
                entry = replace(entry, collection=collection or check_collection(entry.collection))
                entry = _under_stored_parent(entry, stored)
                document_id, is_new = await _store(library, archive, entry, upload, spoken_for)
                stored[listed.id] = document_id
                spoken_for.add(document_id)
            except MuluError as error:
                if error.status >= 500:
                    raise
                report.failed.append(Refused(listed.id, listed.filename, str(error)))
            else:
                (report.imported if is_new else report.skipped).append(document_id)
    return report


def _under_stored_parent(entry: Entry, stored: Mapping[UUID, UUID]) -> Entry:
    """Point a member at its container here. One that came without it stands alone."""
    if entry.member and (parent_id := stored.get(entry.member.parent_id)):
        return replace(entry, member=replace(entry.member, parent_id=parent_id))
    return replace(entry, member=None)


async def _store(
    library: Library,
    archive: zipfile.ZipFile,
    entry: Entry,
    upload: Upload,
    spoken_for: Container[UUID],
) -> tuple[UUID, bool]:
    """Add the entry unless it is here. Returns its document's id, and whether that is new."""
    naming = Naming.check(entry.given_name, entry.aliases)
    async with library.adding(len(upload.data)) as outbox:
        connection = outbox.connection
        if found := await _already_here(connection, entry, upload, spoken_for):
            return found, False
        node_ids, archived_id = [section.id for section in entry.sections], entry.id
        if await documents.ids_are_taken(connection, entry.id, node_ids):
            entry = _with_new_ids(entry)
        revision = revision_of(upload, entry.id, entry.version, entry.settings, entry.amendments)
        revision = replace(revision, given_name=naming.name, aliases=naming.aliases or ())
        await documents.insert_document(
            connection, entry.id, entry.collection, revision.name, revision.id
        )
        await documents.describe_document(
            connection, entry.id, metadata=entry.metadata, source_path=entry.source_path
        )
        if member := entry.member:
            await members.join(
                connection, entry.id, member.parent_id, member.path, member.dropped_in
            )
        if entry.unpacked:  # its members have entries of their own, so it is to add none
            await members.set_unpacked(connection, entry.id, entry.unpacked)
        await queue_revision(outbox, replace(revision, inherited=entry.sections), upload.data)
        limit = library.max_upload_bytes
        read = partial(archive_format.read_earlier_file, archive, archived_id, limit=limit)
        await import_history(connection, entry, revision, read)
    return entry.id, True


def _with_new_ids(entry: Entry) -> Entry:
    """Give a copy ids of its own. A section keeps one id through all its versions."""
    fresh: defaultdict[UUID, UUID] = defaultdict(uuid4)
    return replace(
        entry,
        id=uuid4(),
        sections=tuple(replace(s, id=fresh[s.id], parent_id=None) for s in entry.sections),
        earlier=tuple(
            replace(each, sections=tuple(replace(s, id=fresh[s.id]) for s in each.sections))
            for each in entry.earlier
        ),
    )


async def _already_here(
    connection: Connection, entry: Entry, upload: Upload, spoken_for: Container[UUID]
) -> UUID | None:
    """Find the document that the entry is, or a copy of it that lacks nothing.

    Name and bytes do not make two documents one: they may differ in what users attached to them.
    Those ``spoken_for`` stand for other entries of the archive.
    """
    if member := entry.member:
        await documents.lock_document(connection, member.parent_id)
        return await members.find_member(connection, member.parent_id, member.path)
    found = await documents.find_uploads(
        *(connection, entry.collection, upload.filename, upload.sha256, entry.source_path),
        members_too=entry.source_path is not None,
    )
    if entry.id in found:
        return entry.id
    for document_id in (id for id in found if id not in spoken_for):
        with contextlib.suppress(NotFound):  # deleted just now
            document = await documents.lock_document(connection, document_id)
            revision = await revisions.get_revision(connection, document.base_revision)
            described = entry.metadata.items() <= document.user_metadata.items()
            corrected = _edits(entry.amendments) <= _edits(revision.amendments)
            named = entry.given_name in (None, revision.name)
            aliased = {*entry.aliases} <= {*revision.aliases}
            if (
                described
                and corrected
                and named
                and aliased
                and entry.settings == revision.settings
                and await holds_history(connection, document_id, entry)
            ):
                await documents.describe_document(
                    connection, document_id, source_path=entry.source_path
                )
                return document_id
    return None


def _edits(amendments: Amendments) -> set[tuple[str, int | None, str | None]]:
    return {(c.anchor.wording, c.level, c.title) for c in amendments.corrections}
