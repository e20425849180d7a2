"""Cross-encoders, which read a query and a passage together and say how well they match."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import openai

from app.errors import ModelFailed
from app.inference.embedder import Vectors
from app.inference.encoder import Encoder, ModelCard
from app.inference.endpoint import explain, open_client
from app.inference.tokens import ModelTokenizer
from app.inference.wire import Reported, Reranking, Unreadable, parse

MAX_QUERY_TOKENS = 96


class Reranker(Protocol):
    async def score(self, query: str, passages: Sequence[str]) -> list[float]:
        """Return a logit for each passage: above 0 is more likely relevant than not."""

    async def close(self) -> None: ...


class LocalReranker:
    def __init__(self, folder: Path) -> None:
        if not (folder / "head.npz").is_file():
            raise ModelFailed(
                "MULU_RERANK_MODEL names a model with no classifier. Name a cross-encoder.",
                code="model_unavailable",
            )
        self._card = ModelCard.load(folder)
        self._tokenizer = ModelTokenizer(folder)
        self._encoder = Encoder(folder)
        with np.load(folder / "head.npz") as head:
            self._head: list[Vectors] = [head[name] for name in head.files]

    async def score(self, query: str, passages: Sequence[str]) -> list[float]:
        return await asyncio.to_thread(self._score, query, passages) if passages else []

    async def close(self) -> None:
        """Do nothing: it holds only memory."""

    def _score(self, query: str, passages: Sequence[str]) -> list[float]:
        asked = self._tokenizer.ids(query)[:MAX_QUERY_TOKENS]
        room = self._card.max_tokens - len(asked) - self._tokenizer.pair_overhead

        def score(number: int) -> float:
            # A passage too long for the model is read in windows, and the best one counts.
            ids = self._tokenizer.ids(passages[number])
            return max(self._logit(asked, ids[n : n + room]) for n in range(0, len(ids) or 1, room))

        return self._encoder.share_out(score, [len(passage) for passage in passages])

    def _logit(self, query: list[int], window: list[int]) -> float:
        ids, types = self._tokenizer.pair(query, window)
        state = self._encoder.encode(ids, cls=True, types=types if self._card.token_types else None)
        dense, dense_bias, output, output_bias = self._head
        # Not `@`: BLAS would wake threads of its own, which then spin on the encoder's cores.
        hidden = np.tanh(np.einsum("ij,j", dense, state) + dense_bias)
        return float(output[-1] @ hidden + output_bias[-1])


class RemoteReranker:
    """The /rerank call of Cohere, Jina, vLLM and llama.cpp."""

    def __init__(self, model: str, base_url: str, api_key: str | None, *, timeout: float) -> None:
        self._model = model
        url = base_url.rstrip("/").removesuffix("/rerank")
        self._client = open_client(url, api_key, timeout=timeout, retries=1)

    async def score(self, query: str, passages: Sequence[str]) -> list[float]:
        if not passages:
            return []
        body = {"model": self._model, "query": query, "documents": passages, "top_n": len(passages)}
        try:
            reply = await self._client.post("/rerank", cast_to=bytes, body=body)
            results = parse(Reranking, reply.decode(errors="replace")).results
        except (openai.OpenAIError, Unreadable, Reported) as error:
            raise explain(error, self._model, self._client) from None
        by_index = {item.index: item.relevance_score for item in results}
        scores = np.array([by_index.get(n, np.nan) for n in range(len(passages))])
        if not np.isfinite(scores).all():
            count = len(passages)
            raise ModelFailed(f"{self._model} did not return a score for each of {count} passages.")
        if scores.min() >= 0 and scores.max() <= 1:  # most services send probabilities
            scores = scores.clip(1e-6, 1 - 1e-6)
            scores = np.log(scores / (1 - scores))
        return [float(score) for score in scores]

    async def close(self) -> None:
        await self._client.close()
