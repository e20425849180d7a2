"""Dify's external knowledge API. A knowledge id is a collection."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, JsonValue

from app.api.adapters.dify_conditions import MetadataCondition
from app.api.adapters.sources import collection_scope, passage, section_title, section_url
from app.api.dependencies import Mulu, Who
from app.api.problems import error_responses
from app.api.schemas.base import MAX_QUERY, ForeignBody, Reply, Text
from app.inference.metering import Meter
from app.search.options import SearchOptions
from app.search.results import Hit
from app.store.documents import list_documents
from app.store.revisions import Metadata
from app.store.scope import Scope

_ERROR_CODES = {"missing_key": 1001, "invalid_key": 1002, "collection_not_found": 2001}


class DifyError(BaseModel):
    error_code: int
    error_msg: str


def error_shape(status: int, code: str, detail: str) -> JSONResponse:
    if code == "invalid_key":  # the one status for which Dify's form says that the key is wrong
        status = HTTPStatus.FORBIDDEN
    error = DifyError(error_code=_ERROR_CODES.get(code, status), error_msg=detail)
    return JSONResponse(error.model_dump(), status)


router = APIRouter(prefix="/dify", tags=["dify"], responses=error_responses(DifyError))


class RetrievalSetting(ForeignBody):
    top_k: Annotated[int, Field(ge=0, le=100)] = 5
    score_threshold: Annotated[float, Field(ge=0, le=1)] = 0


class RetrievalIn(ForeignBody):
    knowledge_id: Annotated[Text, Field(max_length=200)] = ""
    query: Annotated[Text, Field(max_length=MAX_QUERY)] = ""
    retrieval_setting: RetrievalSetting = RetrievalSetting()
    metadata_condition: MetadataCondition = MetadataCondition()


class Record(Reply):
    content: str
    score: float
    title: str
    metadata: dict[str, JsonValue]
    """The document's own, and where the passage is."""


class RetrievalOut(Reply):
    records: list[Record] = Field(default_factory=list)


@router.post("/retrieval")
async def retrieve(
    request: Request, mulu: Mulu, who: Who, body: RetrievalIn | None = None
) -> RetrievalOut:
    """Search a collection. Dify registers with an empty body or id, which finds nothing."""
    if body is None or not (name := body.knowledge_id.strip()):
        return RetrievalOut()
    scope = body.metadata_condition.narrow(await collection_scope(mulu, who, name))
    setting = body.retrieval_setting
    if not (setting.top_k and (query := body.query.strip())):
        return RetrievalOut()
    options = SearchOptions(top_k=setting.top_k, min_score=setting.score_threshold)
    meter = Meter(deadline=mulu.chat.deadline(), key_id=who.key_id)
    hits = (await mulu.searcher.search(query, scope, options, meter)).hits
    found = Scope(document_ids=tuple(hit.chunk.document_id for hit in hits))
    page = await mulu.database.run(lambda c: list_documents(c, found, limit=setting.top_k))
    metadata = {document.id: document.metadata for document in page.items}
    return RetrievalOut(
        records=[_record(request, hit, metadata.get(hit.chunk.document_id, {})) for hit in hits]
    )


def _record(request: Request, hit: Hit, metadata: Metadata) -> Record:
    chunk = hit.chunk
    place: Metadata = {
        "document_id": str(chunk.document_id),
        "filename": chunk.filename,
        "node_id": str(chunk.node_id),
        "node_path": chunk.node_path,
        "page_start": chunk.page_start,
        "page_end": chunk.page_end,
        "url": section_url(request, chunk.document_id, chunk.node_id),
    }
    return Record(
        content=passage(chunk),
        score=hit.score,
        title=section_title(chunk),
        metadata={**metadata, **place},
    )
