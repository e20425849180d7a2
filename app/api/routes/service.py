"""What the service offers, and what its chat models have cost."""

from fastapi import APIRouter
from pydantic import AwareDatetime

import app
from app.api.dependencies import Mulu, Reading, Visible, Who
from app.api.schemas.base import Reply
from app.formats.registry import SUFFIXES
from app.store import embedding_models
from app.store.revisions import Versions
from app.store.usage import UsageTotal, usage_totals

router = APIRouter(tags=["service"])


class EmbeddingOut(Reply):
    name: str
    dimensions: int
    state: str
    """`active` serves searches; `building` replaces it once no document is waiting."""
    waiting_documents: int


class InfoOut(Reply):
    version: str
    key_name: str | None
    """Null if the service needs no key."""
    is_admin: bool
    can_write: bool
    collections: list[str] | None
    """Those that the key is for; null for all."""
    chat_models: list[str]
    """The values of `model_id`, the default first."""
    embedding_model: str | None
    """The configured one, or else the library's. It joins `embedding_models` once loaded."""
    embedding_models: list[EmbeddingOut]
    versions: Versions
    file_types: list[str]
    max_upload_mb: int


class UsageOut(Reply):
    calls: int
    failed_calls: int
    prompt_tokens: int
    completion_tokens: int
    latency_ms: int
    cost: float
    """From the configured prices."""
    items: list[UsageTotal]
    """By model and purpose."""

    @classmethod
    def of(cls, items: list[UsageTotal]) -> "UsageOut":
        names = cls.model_fields.keys() - {"items"}
        return cls(items=items, **{name: sum(getattr(i, name) for i in items) for name in names})


@router.get("/info")
async def get_info(mulu: Mulu, who: Who, connection: Reading) -> InfoOut:
    """The service's models and limits, and what the caller's key allows."""
    stored = await embedding_models.list_models(connection)
    mulu.models.follow(embedding_models.target_of(stored))
    embeddings = [
        EmbeddingOut(
            name=model.name,
            dimensions=model.dimensions,
            state=model.state,
            waiting_documents=len(
                await embedding_models.unembedded_documents(connection, model.id, who.access)
            ),
        )
        for model in stored
    ]
    return InfoOut(
        version=app.__version__,
        key_name=who.name if mulu.settings.api_key else None,
        is_admin=who.key_id is None,
        can_write=who.can_write,
        collections=None if who.collections is None else list(who.collections),
        chat_models=mulu.chat.model_ids,
        embedding_model=mulu.models.wanted.name if mulu.models.wanted else None,
        embedding_models=embeddings if mulu.models.wanted else [],
        versions=mulu.library.versions,
        file_types=sorted(SUFFIXES),
        max_upload_mb=mulu.settings.max_upload_mb,
    )


@router.get("/usage")
async def get_usage(connection: Reading, who: Who, since: AwareDatetime | None = None) -> UsageOut:
    """Chat model calls, tokens and estimated cost: all for the admin, and its own for a key."""
    return UsageOut.of(await usage_totals(connection, key_id=who.key_id, since=since))


@router.get("/documents/{document_id}/usage")
async def get_document_usage(document: Visible, connection: Reading) -> UsageOut:
    """What indexing a document has cost."""
    return UsageOut.of(await usage_totals(connection, document_id=document.id))
