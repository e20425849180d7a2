"""List, read, describe and delete documents."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from app.api.dependencies import Mulu, Paging, PagingByTime, Reading, Visible, Who, Writable
from app.api.schemas.base import CollectionName, Listing, Text, listing
from app.api.schemas.documents import CollectionOut, DocumentOut, DocumentPatch
from app.store import collections, documents
from app.store.documents import DocumentFilter, Status
from app.store.scope import Scope

router = APIRouter(tags=["documents"])


@router.get("/documents")
async def list_documents(
    connection: Reading,
    who: Who,
    paging: PagingByTime,
    collection: CollectionName | None = None,
    status: Status | None = None,
    name: Annotated[Text | None, Query(max_length=255, description="Part of the file name")] = None,
    ids: Annotated[list[UUID] | None, Query(alias="id", max_length=200)] = None,
) -> Listing[DocumentOut]:
    """List documents, newest first. `id` may be repeated, to follow several at once."""
    page = await documents.list_documents(
        connection,
        Scope(who.within(collection), document_ids=tuple(ids) if ids else None),
        limit=paging.limit,
        cursor=paging.cursor,
        only=DocumentFilter(status, name),
    )
    return listing(page, DocumentOut.model_validate)


@router.get("/documents/{document_id}")
async def get_document(document: Visible) -> DocumentOut:
    """Read a document's status and details."""
    return DocumentOut.model_validate(document)


@router.patch("/documents/{document_id}")
async def describe_document(
    document_id: Writable, patch: DocumentPatch, mulu: Mulu, who: Who
) -> DocumentOut:
    """Change a document's metadata or collection, without indexing it again."""
    who.within(patch.collection)
    document = await mulu.library.describe(
        document_id, who.access, metadata=patch.metadata, collection=patch.collection
    )
    return DocumentOut.model_validate(document)


@router.delete("/documents/{document_id}", status_code=204)
async def delete_document(document_id: Writable, mulu: Mulu, who: Who) -> None:
    """Delete a document, with its file and its index."""
    await mulu.library.delete(document_id, who.access)


@router.post("/documents/{document_id}/cancel")
async def cancel_indexing(document_id: Writable, mulu: Mulu, who: Who) -> DocumentOut:
    """Stop indexing a document. What is already searchable stays so."""
    await mulu.library.cancel(document_id, who.access)
    document = await mulu.database.run(lambda c: documents.get_document(c, document_id))
    return DocumentOut.model_validate(document)


@router.get("/collections")
async def list_collections(connection: Reading, who: Who, paging: Paging) -> Listing[CollectionOut]:
    """List the collections that hold documents."""
    found = await collections.list_collections(connection, who.access)
    return listing(paging.cut(found), CollectionOut.model_validate)
