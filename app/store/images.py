"""The pictures of a document's figures, and the text that OCR has read in them."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from app.document.reading import Image
from app.errors import NotFound
from app.store.database import Connection
from app.store.rows import copy_rows


async def replace_images(
    connection: Connection, document_id: UUID, images: Sequence[Image]
) -> None:
    """Make these the live revision's pictures. Others stay if an earlier version has them."""
    await connection.execute(
        """DELETE FROM doc_images WHERE document_id = $1 AND (id = ANY($2)
               OR id NOT IN (SELECT unnest(images) FROM versions WHERE document_id = $1))""",
        *(document_id, [image.id for image in images]),
    )
    query = "UPDATE doc_images SET is_live = false WHERE document_id = $1 AND is_live"
    await connection.execute(query, document_id)
    await copy_rows(connection, "doc_images", _records(document_id, images, is_live=True))


async def add_earlier_images(
    connection: Connection, document_id: UUID, images: Sequence[Image]
) -> None:
    query = "INSERT INTO doc_images VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING"
    await connection.executemany(query, _records(document_id, images, is_live=False))


def _records(
    document_id: UUID, images: Sequence[Image], *, is_live: bool
) -> Iterator[tuple[object, ...]]:
    for id, image in {image.id: image for image in images}.items():
        yield document_id, id, image.media_type, image.data, image.text, image.awaits_ocr, is_live


async def get_image(connection: Connection, document_id: UUID, image_id: str) -> Image:
    query = "SELECT data, media_type FROM doc_images WHERE document_id = $1 AND id = $2"
    row = await connection.fetchrow(query, document_id, image_id)
    if row is None:
        raise NotFound(f"The document has no image {image_id}.", code="image_not_found")
    return Image(*row)


async def list_image_ids(
    connection: Connection, document_id: UUID, *, awaiting_ocr: bool = False
) -> list[str]:
    query = """SELECT id FROM doc_images WHERE document_id = $1 AND is_live
               AND (awaits_ocr OR NOT $2) ORDER BY id"""
    return [row["id"] for row in await connection.fetch(query, document_id, awaiting_ocr)]


async def save_picture_text(
    connection: Connection, document_id: UUID, image_id: str, text: str | None
) -> None:
    query = "UPDATE doc_images SET text = $3, awaits_ocr = false WHERE document_id = $1 AND id = $2"
    await connection.execute(query, document_id, image_id, text)


async def picture_texts(connection: Connection, document_id: UUID) -> dict[str, str]:
    query = """SELECT id, text FROM doc_images
               WHERE document_id = $1 AND is_live AND text IS NOT NULL"""
    return {row["id"]: row["text"] for row in await connection.fetch(query, document_id)}
