"""Chat model calls for one document. Replies are cached, so that stopped work resumes for free."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence

from app.document.hashing import text_hash
from app.errors import ModelFailed
from app.indexing.parts import Parts, TurnOver
from app.inference.chat import Shape
from app.inference.endpoint import REFUSED
from app.inference.metering import Meter
from app.inference.prompt import Prompt
from app.inference.replies import UNUSABLE
from app.store import summaries
from app.store.documents import Document

Ask = Callable[[Meter], Awaitable[Shape]]

TURN_SECONDS = 30
GIVE_UP_AFTER = 8  # bad replies without one good: the model cannot do this, and each try is paid


class ModelCalls:
    """One turn's calls. A prompt that fails by itself raises UNUSABLE, and the others go on."""

    def __init__(self, parts: Parts, document: Document, model_id: str | None = None) -> None:
        self._parts = parts
        self._document = document
        self.model = parts.chat.resolve(model_id)
        self._meter = Meter(self.model, document_id=document.id)
        self._deadline = time.monotonic() + TURN_SECONDS
        self._slots = asyncio.Semaphore(parts.settings.llm_concurrency)
        self._outage: ModelFailed | None = None
        self._good = self._bad = 0

    async def json(self, prompt: Prompt, shape: type[Shape], subject: str) -> Shape:
        said = [message.content for message in prompt.messages]
        return await self.once(
            said, shape, subject, lambda meter: self._parts.chat.json(prompt, meter, shape)
        )

    async def once(
        self, about: Sequence[str], shape: type[Shape], subject: str, ask: Ask[Shape]
    ) -> Shape:
        """``about`` is all that the reply depends on, besides the model.

        The reply is kept for as long as the document holds ``subject``.
        """
        key = text_hash(self.model, *about)
        async with self._slots:
            try:
                reply = await self._cached(key, shape) or await self._ask(key, subject, ask)
            except ModelFailed as error:
                self._bad += 1
                hopeless = not self._good and self._bad >= GIVE_UP_AFTER
                if error.code != UNUSABLE or hopeless:  # a thousand more failures would say no more
                    self._outage = error
                raise
        self._good += 1
        return reply

    async def _cached(self, key: str, shape: type[Shape]) -> Shape | None:
        async with self._parts.database.connection() as connection:
            output = await summaries.cached_output(connection, key, self._document.id)
        if isinstance(output, str):
            raise ModelFailed(output, code=UNUSABLE)
        return None if output is None else shape.model_validate(output)

    async def _ask(self, key: str, subject: str, ask: Ask[Shape]) -> Shape:
        if self._outage:
            raise self._outage
        if time.monotonic() > self._deadline and self._meter.started:
            raise TurnOver
        database, document = self._parts.database, self._document
        try:
            reply = await ask(self._meter)
        except ModelFailed as error:
            # A refusal is about this text: a content filter, or a context too small for it.
            if error.code not in (UNUSABLE, REFUSED):
                raise
            reason = str(error)  # kept, so that every later turn does not pay to fail again
            await database.run(lambda c: summaries.cache_output(c, key, document, subject, reason))
            raise ModelFailed(reason, code=UNUSABLE) from None
        output = reply.model_dump(mode="json")
        await database.run(lambda c: summaries.cache_output(c, key, document, subject, output))
        return reply
