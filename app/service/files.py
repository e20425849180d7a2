"""Read a document's original file, and the pictures of its pages and figures."""

from dataclasses import dataclass
from functools import partial
from uuid import UUID

from app.errors import NotFound
from app.indexing.naming import download_name
from app.indexing.parsing import render_pdf_page
from app.runtime import Runtime
from app.service.access import Caller, open_document
from app.store import images, revisions


@dataclass(frozen=True, slots=True)
class File:
    data: bytes
    media_type: str
    name: str = ""


async def get_file(runtime: Runtime, caller: Caller, document_id: UUID) -> File:
    async with open_document(runtime, caller, document_id) as (connection, document):
        data = await revisions.get_file(connection, document.id, document.sha256)
    name = download_name(document.filename, document.original_filename)
    return File(data, document.media_type, name)


async def get_image(runtime: Runtime, caller: Caller, document_id: UUID, image_id: str) -> File:
    async with open_document(runtime, caller, document_id) as (connection, document):
        image = await images.get_image(connection, document.id, image_id)
    return File(image.data, image.media_type)


async def render_page(runtime: Runtime, caller: Caller, document_id: UUID, number: int) -> File:
    """Return a page of a PDF as PNG."""
    async with open_document(runtime, caller, document_id) as (connection, document):
        document.require_live()
        if document.format != "pdf" or not 1 <= number <= (document.total_pages or 0):
            message = (
                f"{document.filename} has no page image {number}. Only a PDF's pages have one."
            )
            raise NotFound(message, code="page_not_found")
        data = await revisions.get_file(connection, document.id, document.sha256)
    return File(await runtime.sandbox.run(partial(render_pdf_page, data, number)), "image/png")
