"""Embeddings from an OpenAI-compatible endpoint."""

import math
from collections.abc import Iterable, Sequence, Sized
from itertools import accumulate

import numpy as np
import openai

from app.config import EmbeddingSpec
from app.errors import ModelFailed
from app.inference.embedder import Passage, Vectors, normalise
from app.inference.endpoint import explain, open_client
from app.inference.wire import Embeddings, Reported, Unreadable, parse

WINDOW = 2000  # characters, to begin with; halved whenever the endpoint refuses one input
MIN_WINDOW = 100
QUERY_TIMEOUT = 10  # a search goes on without vectors sooner than it keeps someone waiting


class _Refused(Exception):
    """The endpoint found a request too large, or so it may be."""


class RemoteEmbedder:
    def __init__(
        self, spec: EmbeddingSpec, api_key: str | None, *, batch_size: int, timeout: float
    ) -> None:
        self._spec = spec
        self._client = open_client(spec.base_url, api_key, timeout=timeout, retries=1)
        self._quick = self._client.with_options(timeout=min(timeout, QUERY_TIMEOUT), max_retries=0)
        self._batch_size = batch_size
        self._window = WINDOW

    async def embed_query(self, query: str) -> Vectors:
        (windows,) = await self._embed([Passage("", query)], self._quick)
        return normalise(windows.mean(axis=0))

    async def embed_passages(
        self, passages: Sequence[Passage], *, urgent: bool = False
    ) -> list[Vectors]:
        client = self._quick if urgent else self._client
        return await self._embed(passages, client) if passages else []

    async def close(self) -> None:
        await self._client.close()

    async def _embed(
        self, passages: Sequence[Passage], client: openai.AsyncOpenAI
    ) -> list[Vectors]:
        """Embed the texts, in smaller requests if the endpoint refuses them.

        Limits are learned from refusals, and kept only once a smaller request succeeds.
        """
        batch_size, window = self._batch_size, self._window
        windows = [_windows(passage, window) for passage in passages]
        rows: list[Vectors] = []
        while waiting := [text for group in windows for text in group][len(rows) :]:
            batch = waiting[:batch_size]
            try:
                rows.extend(await self._request(batch, client))
            except _Refused as refusal:
                if len(batch) > 1:
                    batch_size = len(batch) // 2
                elif len(batch[0]) >= 2 * MIN_WINDOW and window >= 2 * MIN_WINDOW:
                    batch_size, window = self._batch_size, min(window, len(batch[0])) // 2
                    windows, rows = [_windows(passage, window) for passage in passages], []
                else:
                    raise refusal.args[0] from None
        self._batch_size, self._window = batch_size, window
        self._require_one_size(rows)
        return np.split(np.stack(rows), list(accumulate(map(len, windows)))[:-1])

    async def _request(self, texts: list[str], client: openai.AsyncOpenAI) -> Vectors:
        name = self._spec.name
        try:
            reply = await client.embeddings.with_raw_response.create(
                model=name,
                input=texts,
                encoding_format="float",  # the SDK's default, base64, is not widely served
                dimensions=self._spec.requested_dimensions or openai.omit,
            )
            items = sorted(parse(Embeddings, reply.text).data, key=lambda item: item.index or 0)
        except (openai.OpenAIError, Unreadable, Reported) as error:
            failure = explain(error, name, client)
            status = error.status_code if isinstance(error, openai.APIStatusError) else 0
            # llama.cpp answers 500 to an input that is too long.
            if status in (400, 413, 422) or (status == 500 and "too large" in str(failure)):
                raise _Refused(failure) from None
            raise failure from None
        if len(items) != len(texts):
            raise ModelFailed(f"{name} did not return one vector for each of {len(texts)} inputs.")
        self._require_one_size([item.embedding for item in items])
        vectors = np.array([item.embedding for item in items], dtype=np.float32)
        if not np.isfinite(vectors).all():
            raise ModelFailed(f"{name} returned a vector with values that are not finite numbers.")
        return normalise(vectors)

    def _require_one_size(self, vectors: Iterable[Sized]) -> None:
        if len({*map(len, vectors)}) > 1:
            raise ModelFailed(f"{self._spec.name} returned vectors of different sizes.")


def _windows(passage: Passage, size: int) -> list[str]:
    context = passage.context[-size // 4 :]
    count = max(1, math.ceil(len(passage.text) / (size - len(context) - 1)))
    step = math.ceil(len(passage.text) / count)
    parts = (passage.text[n * step : (n + 1) * step] for n in range(count))
    return [f"{context}\n{part}".strip() or "-" for part in parts]  # empty input is refused
