"""List, read and delete documents."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from app.api.dependencies import (
    CallerDep,
    CollectionsQuery,
    PagingDep,
    RuntimeDep,
    TimePagingDep,
)
from app.service import documents
from mulu.types import Collection, Document, Listing, Status
from mulu.types.base import Text

router = APIRouter(tags=["documents"])


@router.get("/documents")
async def list_documents(
    runtime: RuntimeDep,
    caller: CallerDep,
    paging: TimePagingDep,
    collection: CollectionsQuery = None,
    status: Status | None = None,
    name: Annotated[
        Text | None, Query(max_length=255, description="Part of the file name, or of an alias")
    ] = None,
    name_or_path: Annotated[
        Text | None, Query(max_length=255, description="As `name`, or part of its path")
    ] = None,
    filenames: Annotated[
        list[Text] | None,
        Query(alias="filename", max_length=200, description="Its whole name, now or as sent"),
    ] = None,
    ids: Annotated[list[UUID] | None, Query(alias="id", max_length=200)] = None,
    parent_id: Annotated[UUID | None, Query(description="The zip or mail they came in")] = None,
) -> Listing[Document]:
    """List documents, newest first. `collection`, `filename` and `id` may be repeated."""
    return await documents.list_documents(
        runtime,
        caller,
        paging,
        collection=collection,
        status=status,
        name=name,
        name_or_path=name_or_path,
        filenames=filenames,
        ids=ids,
        parent_id=parent_id,
    )


@router.get("/documents/{document_id}")
async def get_document(document_id: UUID, runtime: RuntimeDep, caller: CallerDep) -> Document:
    """Read a document's status and details."""
    return await documents.get_document(runtime, caller, document_id)


@router.delete("/documents/{document_id}", status_code=204)
async def delete_document(document_id: UUID, runtime: RuntimeDep, caller: CallerDep) -> None:
    """Delete a document, with its file, its index and its members."""
    await documents.delete_document(runtime, caller, document_id)


@router.get("/collections")
async def list_collections(
    runtime: RuntimeDep, caller: CallerDep, paging: PagingDep
) -> Listing[Collection]:
    """List the collections that hold documents."""
    return await documents.list_collections(runtime, caller, paging)
