"""Read what Mulu made of a document, and the original that it came from."""

from collections.abc import AsyncGenerator

from mulu.api import Call, Id, route
from mulu.operations.base import OperationGroup
from mulu.results import Tree
from mulu.types import Block, Chunk, Correction, Coverage, Listing, Place, Section


class ContentOperations(OperationGroup):
    async def tree(self, document_id: Id) -> Tree:
        """Return the tree of sections."""
        return await self._api.get(Tree, route("documents", document_id, "tree"))

    async def outline(self, document_id: Id) -> str:
        """Return the tree of sections as a Markdown list."""
        return (await self._bytes(document_id, "tree", format="markdown")).decode()

    async def section(self, document_id: Id, node_id: Id) -> Section:
        """Return one section, with its text and its subsections."""
        return await self._api.get(Section, route("documents", document_id, "nodes", node_id))

    async def content(self, document_id: Id) -> str:
        """Return the canonical text, in Markdown. Every offset is an index into it."""
        return (await self._bytes(document_id, "content")).decode()

    def chunks(self, document_id: Id) -> AsyncGenerator[Chunk]:
        """Yield the chunks, in reading order."""
        return self._api.items(Listing[Chunk], route("documents", document_id, "chunks"))

    def blocks(
        self,
        document_id: Id,
        *,
        start: int | None = None,
        end: int | None = None,
        cells: bool = False,
    ) -> AsyncGenerator[Block]:
        """Yield the headings, paragraphs, lists, tables, code and figures in a range of text.

        With ``cells``, each table is cut to its rows in the range, and brings their cells.
        """
        path = route("documents", document_id, "blocks")
        return self._api.items(Listing[Block], path, start=start, end=end, cells=cells)

    async def places(self, document_id: Id, start: int, end: int) -> list[Place]:
        """Return where a range of the text is in the original: pages and boxes, or sheet rows."""
        path = route("documents", document_id, "places")
        return (await self._api.get(Listing[Place], path, start=start, end=end)).items

    async def coverage(self, document_id: Id) -> Coverage:
        """Return what was read, where the outline came from, and everything that was skipped."""
        return await self._api.get(Coverage, route("documents", document_id, "coverage"))

    async def corrections(self, document_id: Id) -> list[Correction]:
        """Return the corrections that have been made to the outline."""
        path = route("documents", document_id, "outline")
        return (await self._api.get(Listing[Correction], path)).items

    async def file(self, document_id: Id) -> bytes:
        """Return the original file."""
        return await self._bytes(document_id, "file")

    async def image(self, document_id: Id, image_id: str) -> bytes:
        """Return the picture of a figure, whose block has the id as its `image`."""
        return await self._bytes(document_id, "images", image_id)

    async def page(self, document_id: Id, number: int) -> bytes:
        """Return a page of a PDF, counted from 1, as PNG."""
        return await self._bytes(document_id, "pages", number)

    async def _bytes(self, *parts: Id | int, **query: object) -> bytes:
        return (await self._api.send(Call("GET", route("documents", *parts), query))).content
