"""Move the library to the configured embedding model while the old one keeps serving."""

import asyncio
import logging

import numpy as np

from app.indexing.parts import Parts
from app.inference.embedder import Passage
from app.store import embedding_models, jobs, vector_index
from app.store.embedding_models import EmbeddingModel

log = logging.getLogger(__name__)

# Questions and passages that have nothing to do with each other. Their cosine is about 0 in some
# models and 0.7 in others, and scores are calibrated against it.
_QUESTIONS = ("How long should rice be boiled?", "火车票可以退吗？", "Who painted this portrait?")
_PASSAGES = (
    "The glacier retreated by two kilometres during the last century.",
    "会计年度结束后，公司应当编制财务报告。",
    "Tighten the four bolts before the pump is connected.",
)


class ModelChange:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._registering = asyncio.Lock()
        self._registered = False
        self._tidied_for: list[int] = []

    async def models(self) -> list[EmbeddingModel]:
        """The models that documents need vectors in, the active one first."""
        wanted, database = self._parts.models.wanted, self._parts.database
        if wanted is None:
            return []
        async with self._registering:
            if not self._registered:
                embedder = await self._parts.models.embedder(wanted)
                passages = await embedder.embed_passages([Passage("", p) for p in _PASSAGES])
                questions = np.stack([await embedder.embed_query(q) for q in _QUESTIONS])
                baseline = float((questions @ np.concatenate(passages).T).mean())
                async with database.transaction() as connection:
                    await embedding_models.want_model(
                        connection, wanted, questions.shape[1], baseline
                    )
                self._registered = True
        return await database.run(embedding_models.list_models)

    async def advance(self) -> None:
        """Queue the documents that lack vectors; once none does, switch to the new model."""
        models = await self.models()
        if not models:
            return
        target = models[-1]
        async with self._parts.database.connection() as connection:
            waiting = await embedding_models.unembedded_documents(connection, target.id)
            await jobs.schedule_idle(connection, waiting)
        async with self._parts.database.dedicated() as connection:
            if not await vector_index.take_maintenance_lock(connection):
                return
            if target.state == "active" or not waiting:
                await vector_index.ensure_indexes(connection, target)
            if target.state == "building" and not waiting:
                async with connection.transaction():
                    if await embedding_models.activate(connection, target.id):
                        log.info("Searches now use the embedding model %s", target.name)
            elif self._tidied_for != (ids := [model.id for model in models]):
                await vector_index.drop_retired_vectors(connection)
                self._parts.models.keep_only([model.spec for model in models])
                self._tidied_for = ids
