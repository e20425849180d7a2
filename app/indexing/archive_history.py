"""Carry a document's earlier versions into an archive, and out of one."""

import asyncio
import zipfile
from collections.abc import Callable
from dataclasses import replace
from uuid import UUID

from app.indexing.archive_format import EarlierFile, Entry, Sent, write_earlier_file
from app.indexing.updating import revision_of
from app.indexing.upload import Upload
from app.store import revisions, shelf, versions
from app.store.database import Connection
from app.store.revisions import Revision, Sending


async def export_history(connection: Connection, archive: zipfile.ZipFile, entry: Entry) -> Entry:
    """Write the earlier versions' files, one at a time, and return the entry with their records."""
    history, earlier = [], []
    for each in reversed(await versions.list_versions(connection, entry.id)):
        if each.is_forgotten and each.error is not None:  # it was never in force
            continue
        history.append(Sent(*(getattr(each, name) for name in Sent.__slots__)))
        if each.version < entry.version and not each.is_forgotten:
            packed = await shelf.get_packed(connection, entry.id, each.version)
            own = packed.revision
            sections = (
                (await asyncio.to_thread(packed.unpack))[1] if packed.facts else own.inherited
            )
            earlier.append(
                EarlierFile(
                    own.version, own.filename, own.sha256, own.settings, own.amendments, sections
                )
            )
            data = await revisions.get_file(connection, entry.id, own.sha256)
            await asyncio.to_thread(write_earlier_file, archive, entry.id, own.version, data)
    return replace(entry, history=tuple(history) or entry.history, earlier=tuple(earlier))


async def import_history(
    connection: Connection, entry: Entry, newest: Revision, read: Callable[[EarlierFile], Upload]
) -> None:
    """Record a new document's versions. The earlier ones are read once the newest is searchable."""
    files = {each.version: each for each in entry.earlier}
    for sent in entry.history:
        if file := files.get(sent.version):
            upload = await asyncio.to_thread(read, file)
            revision = revision_of(upload, entry.id, file.version, file.settings, file.amendments)
            revision = replace(revision, inherited=file.sections)
            await revisions.add_file(connection, revision, upload.data)
        elif sent.version == entry.version:
            revision = newest
        else:
            await versions.record_forgotten(
                connection, entry.id, sent.version, sent.created_at, sent.effective_from
            )
            continue
        await versions.record_version(
            connection,
            replace(revision, sent=Sending(sent.created_by, sent.created_at, sent.effective_from)),
            is_earlier=True,  # the newest too, until it is published: an update may overtake it
            changes=sent.changes,
            compared_with=sent.compared_with,
        )
    await versions.settle_periods(connection, entry.id)


async def holds_history(connection: Connection, document_id: UUID, entry: Entry) -> bool:
    """Tell whether a document has every earlier file of an entry, and every date that was given."""
    kept = await versions.list_versions(connection, document_id)
    dates = {sent.effective_from for sent in entry.history} - {None}
    has_files = {each.sha256 for each in entry.earlier} <= {each.sha256 for each in kept}
    return has_files and dates <= {each.effective_from for each in kept}
