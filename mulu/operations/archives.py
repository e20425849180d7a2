"""Move documents between libraries."""

import contextlib
import json
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from mulu.api import Call, Id, route
from mulu.errors import InvalidInput
from mulu.files import StrPath
from mulu.operations.base import OperationGroup
from mulu.progress import Until, parse_wait
from mulu.results import Export, OnProgress
from mulu.transfers import Transfer, run_transfers
from mulu.types import Document, ImportFailure, ImportReport, Listing


class ArchiveOperations(OperationGroup):
    async def export_archive(
        self,
        archive: StrPath,
        *,
        collection: str | Sequence[str] | None = None,
        document_ids: Sequence[Id] | None = None,
    ) -> Export:
        """Write some documents or collections, or all that the key may read to a zip file."""
        if document_ids is not None and not document_ids:
            raise InvalidInput("document_ids is empty. Leave it out to export every document.")
        if collection is not None and not collection:
            raise InvalidInput("collection is empty. Leave it out to export every collection.")
        call = Call("GET", route("export"), {"collection": collection, "document_id": document_ids})
        path, transport = Path(archive), self._api.transport
        draft = path.with_name(path.name + ".part")  # a cut-off export must not pass for a backup
        try:
            async with self._api.open(call) as response:
                with draft.open("wb") as file:
                    async for block in transport.blocks(response):
                        file.write(block)
            return await transport.offload(partial(_finish, draft, path))
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()

    async def import_archive(
        self,
        archive: StrPath,
        *,
        collection: str | None = None,
        wait: Until = "searchable",
        progress: OnProgress | None = None,
    ) -> ImportReport:
        """Add the documents of an archive. Those already in the library are skipped."""
        until = parse_wait(wait)
        with await self._api.transport.offload(lambda: Path(archive).open("rb")) as file:
            call = Call("POST", route("import"), {"collection": collection}, content=file)
            report = await self._api.fetch(ImportReport, call)
        # Skipped ones are followed too: an interrupted import leaves some of them unread.
        ids = {*report.imported, *report.skipped}
        listed = self._api.patient().items(Listing[Document], route("documents"))
        followed = {d.id: Transfer(d.filename, document=d) async for d in listed if d.id in ids}
        await run_transfers(self._api, [*reversed(followed.values())], until, progress)
        arrived = {id: followed[id] for id in report.imported if id in followed}
        failed = [
            ImportFailure(id=id, filename=transfer.name, error=transfer.error.detail)
            for id, transfer in arrived.items()
            if transfer.error
        ]
        imported = [id for id, transfer in arrived.items() if not transfer.error]
        return report.model_copy(update={"imported": imported, "failed": failed + report.failed})


def _finish(draft: Path, archive: Path) -> Export:
    with zipfile.ZipFile(draft) as written:
        manifest = json.loads(written.read("manifest.json"))
    draft.replace(archive)
    return Export(archive, archive.stat().st_size, manifest.get("pending_updates", []))
