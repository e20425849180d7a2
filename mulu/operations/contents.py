"""Read what Mulu made of a document, and the original that it came from.

Each reads the version in force today, unless it is given another.
"""

from collections.abc import AsyncGenerator

from mulu.api import Call, Id, route
from mulu.operations.base import OperationGroup
from mulu.results import Tree
from mulu.types import Block, Chunk, Correction, Coverage, Listing, MadeEdit, Place, Section


class ContentOperations(OperationGroup):
    async def tree(self, document_id: Id, *, version: int | None = None) -> Tree:
        """Return the tree of sections."""
        return await self._api.get(Tree, route("documents", document_id, "tree"), version=version)

    async def outline(self, document_id: Id, *, version: int | None = None) -> str:
        """Return the tree of sections as a Markdown list."""
        return (await self._bytes(document_id, "tree", format="markdown", version=version)).decode()

    async def section(self, document_id: Id, node_id: Id, *, version: int | None = None) -> Section:
        """Return one section, with its text and its subsections."""
        return await self._api.get(
            Section, route("documents", document_id, "nodes", node_id), version=version
        )

    async def content(self, document_id: Id, *, version: int | None = None) -> str:
        """Return the canonical text, in Markdown. Every offset is an index into it."""
        return (await self._bytes(document_id, "content", version=version)).decode()

    def chunks(self, document_id: Id, *, version: int | None = None) -> AsyncGenerator[Chunk]:
        """Yield the chunks, in reading order."""
        return self._api.items(
            Listing[Chunk], route("documents", document_id, "chunks"), version=version
        )

    def blocks(
        self,
        document_id: Id,
        *,
        start: int | None = None,
        end: int | None = None,
        cells: bool = False,
        version: int | None = None,
    ) -> AsyncGenerator[Block]:
        """Yield the headings, paragraphs, lists, tables, code and figures in a range of text.

        With ``cells``, each table is cut to its rows in the range, and brings their cells.
        """
        path = route("documents", document_id, "blocks")
        return self._api.items(
            Listing[Block], path, start=start, end=end, cells=cells, version=version
        )

    async def places(
        self, document_id: Id, start: int, end: int, *, version: int | None = None
    ) -> list[Place]:
        """Return where a range of the text is in the original: pages and boxes, or sheet rows."""
        path = route("documents", document_id, "places")
        return (
            await self._api.get(Listing[Place], path, start=start, end=end, version=version)
        ).items

    async def coverage(self, document_id: Id, *, version: int | None = None) -> Coverage:
        """Return what was read, where the outline came from, and everything that was skipped."""
        return await self._api.get(
            Coverage, route("documents", document_id, "coverage"), version=version
        )

    async def corrections(self, document_id: Id) -> list[Correction]:
        """Return the corrections that have been made to the outline."""
        path = route("documents", document_id, "outline")
        return (await self._api.get(Listing[Correction], path)).items

    async def outline_edits(self, document_id: Id) -> list[MadeEdit]:
        """Return the edits of the outline that can be undone, oldest first."""
        path = route("documents", document_id, "outline", "edits")
        return (await self._api.get(Listing[MadeEdit], path)).items

    async def file(self, document_id: Id, *, version: int | None = None) -> bytes:
        """Return the original file."""
        return await self._bytes(document_id, "file", version=version)

    async def image(self, document_id: Id, image_id: str) -> bytes:
        """Return the picture of a figure, whose block has the id as its `image`."""
        return await self._bytes(document_id, "images", image_id)

    async def page(self, document_id: Id, number: int, *, version: int | None = None) -> bytes:
        """Return a page of a PDF, counted from 1, as PNG."""
        return await self._bytes(document_id, "pages", number, version=version)

    async def _bytes(self, *parts: Id | int, **query: object) -> bytes:
        return (await self._api.send(Call("GET", route("documents", *parts), query))).content
