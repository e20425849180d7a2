"""Chat model calls for one document. Replies are cached, so that stopped work resumes for free."""

import asyncio
import time
from uuid import UUID

from app.document.tree import text_hash
from app.errors import ModelFailed
from app.indexing.parts import Parts, TurnOver
from app.inference.chat import Shape
from app.inference.metering import Meter
from app.inference.prompt import Prompt
from app.store.summaries import cache_output, cached_output

TURN_SECONDS = 30
UNUSABLE = "model_reply_unusable"


class ModelCalls:
    def __init__(self, parts: Parts, document_id: UUID, model_id: str | None = None) -> None:
        self._parts = parts
        self._document_id = document_id
        self.model = parts.chat.resolve(model_id)
        self._meter = Meter(self.model, document_id=document_id)
        self._deadline = time.monotonic() + TURN_SECONDS
        self._slots = asyncio.Semaphore(parts.settings.llm_concurrency)
        self._outage: ModelFailed | None = None

    async def json(self, prompt: Prompt, shape: type[Shape]) -> Shape:
        said = (m.content + (m.image.id if m.image else "") for m in prompt.messages)
        key, database = text_hash(self.model, *said), self._parts.database
        async with self._slots:
            cached = await database.run(lambda c: cached_output(c, key, self._document_id))
            if cached is not None:
                return shape.model_validate(cached)
            if self._outage:  # one failure says that the endpoint is down; a thousand say no more
                raise self._outage
            if time.monotonic() > self._deadline and self._meter.started:
                raise TurnOver
            try:
                reply = await self._parts.chat.json(prompt, self._meter, shape)
            except ModelFailed as error:
                self._outage = self._outage if error.code == UNUSABLE else error
                raise
            output = reply.model_dump(mode="json")
            await database.run(lambda c: cache_output(c, key, self._document_id, output))
        return reply
