"""A sentence-transformers model on the CPU."""

import asyncio
import math
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from app.inference.embedder import Passage, Vectors, normalise
from app.inference.encoder import Encoder, ModelCard
from app.inference.tokens import ModelTokenizer

CONTEXT_SHARE = 0.3  # of a window; a longer context keeps its end, the nearest headings
WINDOW_OVERLAP = 8  # tokens


class LocalEmbedder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._card = ModelCard.load(folder)
        self._tokenizer = ModelTokenizer(folder)
        self._queries = Encoder(folder)
        self._bulk: Encoder | None = None
        self._bulk_lock = threading.Lock()

    async def embed_query(self, query: str) -> Vectors:
        return await asyncio.to_thread(self._embed_query, query)

    async def embed_passages(
        self, passages: Sequence[Passage], *, urgent: bool = False
    ) -> list[Vectors]:
        return await asyncio.to_thread(self._embed_passages, passages, urgent) if passages else []

    async def close(self) -> None:
        self._bulk = None

    def _embed_query(self, query: str) -> Vectors:
        prompt = self._tokenizer.ids(self._card.query_prompt)
        return normalise(self._embed(self._queries, prompt, query).mean(axis=0))

    def _background(self) -> Encoder:
        with self._bulk_lock:
            self._bulk = self._bulk or Encoder(self._folder, background=True)
            return self._bulk

    def _embed_passages(self, passages: Sequence[Passage], urgent: bool) -> list[Vectors]:
        encoder = self._queries if urgent else self._background()
        prompt = self._tokenizer.ids(self._card.document_prompt)
        context_room = int(self._card.max_tokens * CONTEXT_SHARE)

        def embed(number: int) -> Vectors:
            # Tokenizing holds the GIL, so all passages at one go would keep requests waiting.
            context = self._tokenizer.ids(passages[number].context)[-context_room:]
            return self._embed(encoder, prompt + context, passages[number].text)

        return encoder.share_out(embed, [len(passage.text) for passage in passages])

    def _embed(self, encoder: Encoder, prefix: list[int], text: str) -> Vectors:
        """Return a unit vector for each of the text's windows."""
        windows = self._windows(prefix, self._tokenizer.ids(text))
        return normalise(np.stack([encoder.encode(w, cls=self._card.cls_pooling) for w in windows]))

    def _windows(self, prefix: list[int], ids: list[int]) -> list[list[int]]:
        """Cut the tokens into equal windows that fit the model, each led by the prefix."""
        room = self._card.max_tokens - 2 - len(prefix)
        count = max(1, math.ceil((len(ids) - WINDOW_OVERLAP) / (room - WINDOW_OVERLAP)))
        step = max(1, math.ceil((len(ids) - WINDOW_OVERLAP) / count))
        stops = [n * step + step + WINDOW_OVERLAP for n in range(count)]
        return [
            [self._tokenizer.opening, *prefix, *ids[n * step : stop], self._tokenizer.closing]
            for n, stop in enumerate(stops)
        ]
