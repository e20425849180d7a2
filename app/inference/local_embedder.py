"""A sentence-transformers model on the CPU."""

import asyncio
import math
import threading
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np

from app.inference.embedder import Passage, Vectors, normalise
from app.inference.encoder import Encoder, ModelCard, load_tokenizer

CONTEXT_SHARE = 0.3  # of a window; a longer context keeps its end, the nearest headings
WINDOW_OVERLAP = 8  # tokens


class LocalEmbedder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._card = ModelCard.load(folder)
        self._tokenizer = load_tokenizer(folder)
        self._opening, self._closing = self._tokenizer.encode("").ids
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
        windows = self._windows(self._ids(self._card.query_prompt), self._ids(query))
        vectors = self._queries.encode(windows, cls=self._card.cls_pooling)
        return normalise(normalise(vectors).mean(axis=0))

    def _background(self) -> Encoder:
        with self._bulk_lock:
            self._bulk = self._bulk or Encoder(self._folder, background=True)
            return self._bulk

    def _embed_passages(self, passages: Sequence[Passage], urgent: bool) -> list[Vectors]:
        bulk = self._queries if urgent else self._background()
        prompt = self._ids(self._card.document_prompt)
        context_room = int(self._card.max_tokens * CONTEXT_SHARE)
        windows = [
            self._windows(prompt + self._ids(p.context)[-context_room:], self._ids(p.text))
            for p in passages
        ]
        vectors = bulk.encode([w for group in windows for w in group], cls=self._card.cls_pooling)
        return np.split(normalise(vectors), list(accumulate(map(len, windows)))[:-1])

    def _ids(self, text: str) -> list[int]:
        # The batch call releases the GIL; the single one does not.
        return list(self._tokenizer.encode_batch_fast([text], add_special_tokens=False)[0].ids)

    def _windows(self, prefix: list[int], ids: list[int]) -> list[list[int]]:
        """Cut the tokens into equal windows that fit the model, each led by the prefix."""
        room = self._card.max_tokens - 2 - len(prefix)
        count = max(1, math.ceil((len(ids) - WINDOW_OVERLAP) / (room - WINDOW_OVERLAP)))
        step = max(1, math.ceil((len(ids) - WINDOW_OVERLAP) / count))
        stops = [n * step + step + WINDOW_OVERLAP for n in range(count)]
        return [
            [self._opening, *prefix, *ids[n * step : stop], self._closing]
            for n, stop in enumerate(stops)
        ]
