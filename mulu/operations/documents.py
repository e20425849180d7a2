"""Add, list, change and delete single documents."""

import io
import os
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import ExitStack
from http import HTTPStatus
from pathlib import Path
from typing import IO

from mulu.api import Call, Day, Fields, Id, parse, route
from mulu.errors import InvalidInput
from mulu.files import StrPath, stored_name
from mulu.operations.base import OperationGroup, fields_of
from mulu.progress import Until, has_reached, parse_wait
from mulu.results import OnProgress
from mulu.transfers import Transfer, run_transfers, upload
from mulu.types import Collection, Document, Listing, OutlineAction, Status, Wait

File = StrPath | bytes | IO[bytes]

_NOT_IN_FORM = ("document_id", "file", "filename", "wait", "progress")


class DocumentOperations(OperationGroup):
    async def add(
        self,
        file: File,
        *,
        filename: str | None = None,
        collection: str | None = None,
        metadata: Mapping[str, object] | None = None,
        source_path: str | None = None,
        effective_from: Day | None = None,
        keep_earlier: bool | None = None,
        max_rows: int | None = None,
        encoding: str | None = None,
        chunk_size: int | None = None,
        chunk_overlap: int | None = None,
        min_chunk_size: int | None = None,
        max_chunk_size: int | None = None,
        wait: Until = "searchable",
        progress: OnProgress | None = None,
    ) -> Document:
        """Add a file, and wait until it is searchable, or with `wait="ready"` has its vectors too.

        `file` is a path, an open binary file, or bytes with a `filename`. If the collection has
        that name with those bytes already, that document is returned. The files in a zip or a mail
        become documents of their own, and are waited for too.
        """
        form = fields_of(locals(), *_NOT_IN_FORM)
        return await self._upload(None, file, filename, form, parse_wait(wait), progress)

    async def update(
        self,
        document_id: Id,
        file: File,
        *,
        filename: str | None = None,
        metadata: Mapping[str, object] | None = None,
        source_path: str | None = None,
        effective_from: Day | None = None,
        keep_earlier: bool | None = None,
        max_rows: int | None = None,
        encoding: str | None = None,
        chunk_size: int | None = None,
        chunk_overlap: int | None = None,
        min_chunk_size: int | None = None,
        max_chunk_size: int | None = None,
        wait: Until = "searchable",
        progress: OnProgress | None = None,
    ) -> Document:
        """Send a new version of a document. Its `changes` name the sections that differ.

        It answers at once, or from `effective_from`. `keep_earlier=False` forgets those before it.
        """
        form = fields_of(locals(), *_NOT_IN_FORM)
        return await self._upload(
            str(document_id), file, filename, form, parse_wait(wait), progress
        )

    async def document(self, document_id: Id) -> Document:
        """Return a document's status and details."""
        return await self._api.get(Document, route("documents", document_id))

    async def documents(
        self,
        *,
        collection: str | Sequence[str] | None = None,
        status: Status | str | None = None,
        name: str | None = None,
        name_or_path: str | None = None,
        filename: str | Sequence[str] | None = None,
        ids: Sequence[Id] | None = None,
        parent_id: Id | None = None,
    ) -> AsyncGenerator[Document]:
        """Yield documents, newest first. `name` is a part of the file name, or of an alias.

        `name_or_path` may be a part of its path too. `filename` is a whole name: its own, or the
        one that it was sent under. `parent_id` chooses the members of a zip or a mail.
        """
        query: dict[str, object] = {
            "collection": collection,
            "status": status,
            "name": name,
            "name_or_path": name_or_path,
            "filename": filename,
            "id": ids,
        }
        query["parent_id"] = parent_id
        # A query cannot hold an empty list, which would thus stand for all.
        if all(isinstance(chosen, str | None) or chosen for chosen in (collection, filename, ids)):
            async for document in self._api.items(Listing[Document], route("documents"), **query):
                yield document

    def collections(self) -> AsyncGenerator[Collection]:
        """Yield the collections that hold documents."""
        return self._api.items(Listing[Collection], route("collections"))

    async def edit(
        self,
        document_id: Id,
        *,
        filename: str | None = None,
        aliases: Sequence[str] | None = None,
        collection: str | None = None,
        metadata: Mapping[str, object] | None = None,
        set_metadata: Mapping[str, object] | None = None,
        remove_metadata: Sequence[str] | None = None,
        wait: Until = "searchable",
    ) -> Document:
        """Rename a document, move it to another collection, or replace its aliases or metadata.

        Only names are indexed, so only they are waited for. `aliases=[]` removes all aliases.
        `set_metadata` and `remove_metadata` change some keys, and leave the others.
        """
        patch, until = fields_of(locals(), "document_id", "wait"), parse_wait(wait)
        call = Call("PATCH", route("documents", document_id), {"wait": until}, patch)
        response = await self._api.send(call)
        document = parse(Document, response.content)
        if response.status_code == HTTPStatus.OK or has_reached(document, until):
            return document
        return await self._follow(document, until, None)

    async def delete(self, document_id: Id) -> None:
        """Delete a document, with its file, its index and its members."""
        await self._api.send(Call("DELETE", route("documents", document_id)))

    async def wait(
        self, document_id: Id, until: Until = "ready", *, progress: OnProgress | None = None
    ) -> Document:
        """Wait for a document to be indexed, and return it. Raise its error if it fails."""
        wait = parse_wait(until)
        return await self._follow(await self.document(document_id), wait, progress)

    async def cancel(self, document_id: Id) -> Document:
        """Stop indexing a document. What is already searchable stays so."""
        return await self._api.fetch(
            Document, Call("POST", route("documents", document_id, "cancel"))
        )

    async def retry(self, document_id: Id, *, wait: Until = "searchable") -> Document:
        """Try a failed, partial or cancelled document again."""
        return await self._revise("POST", route("documents", document_id, "retry"), wait)

    async def reindex(
        self, document_id: Id, *, force: bool = False, wait: Until = "searchable"
    ) -> Document:
        """Index the stored file again, if older code indexed it or if `force` is set."""
        path = route("documents", document_id, "reindex")
        return await self._revise("POST", path, wait, force=force)

    async def correct_outline(
        self,
        document_id: Id,
        action: OutlineAction | str,
        *,
        node_id: Id | None = None,
        char_start: int | None = None,
        title: str | None = None,
        level: int | None = None,
        tree_id: Id | None = None,
        version: int | None = None,
        wait: Until = "searchable",
    ) -> Document:
        """Correct the outline. Corrections carry over to later versions where the text matches.

        `rename`, `promote`, `demote` and `make_body` act on `node_id`, and `make_heading` on the
        paragraph at `char_start`. With the `tree_id` that those were read from, an edit of a
        document that has changed since is refused.
        """
        edit = fields_of(locals(), "document_id", "wait")
        return await self._revise("POST", route("documents", document_id, "outline"), wait, edit)

    async def undo_outline_edit(
        self,
        document_id: Id,
        edit_id: int,
        *,
        tree_id: Id | None = None,
        wait: Until = "searchable",
    ) -> Document:
        """Undo one of the edits that `outline_edits` lists, unless `tree_id` is out of date."""
        path = route("documents", document_id, "outline", "edits", edit_id)
        return await self._revise("DELETE", path, wait, tree_id=tree_id)

    async def reset_outline(
        self, document_id: Id, *, tree_id: Id | None = None, wait: Until = "searchable"
    ) -> Document:
        """Drop all corrections of the outline, unless `tree_id` is out of date."""
        path = route("documents", document_id, "outline")
        return await self._revise("DELETE", path, wait, tree_id=tree_id)

    async def _upload(
        self,
        to: Id | None,
        file: File,
        filename: str | None,
        form: Fields,
        wait: Wait,
        progress: OnProgress | None,
    ) -> Document:
        with ExitStack() as stack:
            named = _open(file, filename, stack)
            # The server's own waiting is quicker than polling, but tells of no progress.
            document, is_new = await upload(
                self._api, to, named, form, Wait.NONE if progress else wait
            )
        if has_reached(document, wait) and not progress:
            return document
        return await self._follow(document, wait, progress, is_new=is_new)

    async def _revise(
        self, method: str, path: str, until: Until, body: Fields | None = None, **query: object
    ) -> Document:
        """Make a request that has a document indexed, and wait even after the server has done."""
        wait = parse_wait(until)
        document = await self._api.fetch(
            Document, Call(method, path, {**query, "wait": wait}, body)
        )
        return document if has_reached(document, wait) else await self._follow(document, wait, None)

    async def _follow(
        self, document: Document, wait: Wait, progress: OnProgress | None, *, is_new: bool = False
    ) -> Document:
        transfer = Transfer(document.filename, document=document, is_new=is_new)
        await run_transfers(self._api, [transfer], wait, progress)
        if transfer.error:
            raise transfer.error
        return transfer.document or document


def _open(file: File, filename: str | None, stack: ExitStack) -> tuple[str, IO[bytes]]:
    """Return a file's name and its bytes to read."""
    if isinstance(file, str | os.PathLike):
        if Path(file).is_dir():
            raise InvalidInput(f"{stored_name(file)} is a folder. Use add_all() or sync().")
        file = stack.enter_context(Path(file).open("rb"))  # noqa: SIM115
    elif isinstance(file, bytes | bytearray):
        file = io.BytesIO(file)
    elif isinstance(file, io.TextIOBase):
        raise InvalidInput("The file is open as text. Open it with 'rb', or give its path.")
    name = filename or getattr(file, "name", None)
    if not isinstance(name, str):
        raise InvalidInput(
            "Give a filename, such as filename='notes.md': it tells the file's type."
        )
    return stored_name(Path(name).name), file
