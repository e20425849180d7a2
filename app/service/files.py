"""Read a document's original file, and the pictures of its pages and figures."""

from dataclasses import dataclass
from functools import partial
from uuid import UUID

from app.errors import NotFound
from app.indexing.naming import download_name
from app.indexing.parsing import render_pdf_page
from app.runtime import Runtime
from app.service.access import Caller, open_document
from app.service.versions import revision_of
from app.store import images, revisions
from app.store.documents import get_document


@dataclass(frozen=True, slots=True)
class File:
    data: bytes
    media_type: str
    name: str = ""


async def get_file(
    runtime: Runtime, caller: Caller, document_id: UUID, version: int | None = None
) -> File:
    """Return a version's file, or that of the one in force. It need not be readable."""
    async with runtime.database.reading() as connection:
        document = await get_document(connection, document_id, caller.access)
        revision = await revision_of(connection, document, version or document.version_in_force)
        data = await revisions.get_file(connection, document.id, revision.sha256)
    return File(data, revision.media_type, download_name(revision.name, revision.filename))


async def get_image(runtime: Runtime, caller: Caller, document_id: UUID, image_id: str) -> File:
    """Return a picture of any version."""
    async with runtime.database.reading() as connection:
        document = await get_document(connection, document_id, caller.access)
        image = await images.get_image(connection, document.id, image_id)
    return File(image.data, image.media_type)


async def render_page(
    runtime: Runtime, caller: Caller, document_id: UUID, number: int, version: int | None = None
) -> File:
    """Return a page of a PDF as PNG."""
    async with open_document(runtime, caller, document_id, version) as (connection, document):
        document.require_live()
        if document.format != "pdf" or not 1 <= number <= (document.total_pages or 0):
            message = (
                f"{document.filename} has no page image {number}. Only a PDF's pages have one."
            )
            raise NotFound(message, code="page_not_found")
        data = await revisions.get_file(connection, document.id, document.sha256)
    return File(await runtime.sandbox.run(partial(render_pdf_page, data, number)), "image/png")
