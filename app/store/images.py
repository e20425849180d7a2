"""The pictures of a document's figures, and the text that OCR has read in them."""

from collections.abc import Sequence
from uuid import UUID

from app.document.reading import Image
from app.errors import NotFound
from app.store.database import Connection
from app.store.rows import copy_rows


async def replace_images(
    connection: Connection, document_id: UUID, images: Sequence[Image]
) -> None:
    await connection.execute("DELETE FROM doc_images WHERE document_id = $1", document_id)
    records = (
        (document_id, id, image.media_type, image.data, image.text, image.awaits_ocr)
        for id, image in {image.id: image for image in images}.items()
    )
    await copy_rows(connection, "doc_images", records)


async def get_image(connection: Connection, document_id: UUID, image_id: str) -> Image:
    query = "SELECT data, media_type FROM doc_images WHERE document_id = $1 AND id = $2"
    row = await connection.fetchrow(query, document_id, image_id)
    if row is None:
        raise NotFound(f"The document has no image {image_id}.", code="image_not_found")
    return Image(*row)


async def list_image_ids(
    connection: Connection, document_id: UUID, *, awaiting_ocr: bool = False
) -> list[str]:
    query = (
        "SELECT id FROM doc_images WHERE document_id = $1 AND (awaits_ocr OR NOT $2) ORDER BY id"
    )
    return [row["id"] for row in await connection.fetch(query, document_id, awaiting_ocr)]


async def save_picture_text(
    connection: Connection, document_id: UUID, image_id: str, text: str | None
) -> None:
    query = "UPDATE doc_images SET text = $3, awaits_ocr = false WHERE document_id = $1 AND id = $2"
    await connection.execute(query, document_id, image_id, text)


async def picture_texts(connection: Connection, document_id: UUID) -> dict[str, str]:
    query = "SELECT id, text FROM doc_images WHERE document_id = $1 AND text IS NOT NULL"
    return {row["id"]: row["text"] for row in await connection.fetch(query, document_id)}
