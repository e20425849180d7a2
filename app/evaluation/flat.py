"""The traditional baseline: fixed-size chunks that ignore structure, ranked by their vectors."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.document.chunker import ChunkSettings
from app.evaluation.targets import IndexedDocument, Stretch
from app.inference.embedder import Embedder, Passage, Vectors

_BATCH = 64


@dataclass(frozen=True, slots=True)
class FlatIndex:
    embedder: Embedder
    chunks: list[Stretch]
    names: NDArray[np.str_]
    windows: list[Vectors]  # of each chunk

    @classmethod
    async def build(
        cls, embedder: Embedder, documents: Iterable[IndexedDocument], settings: ChunkSettings
    ) -> "FlatIndex":
        """Same model, size and overlap as Mulu's own chunks, and each counts by its best window."""
        chunks, passages = [], []
        for document in documents:
            for start in range(
                0, max(len(document.text) - settings.overlap, 1), settings.size - settings.overlap
            ):
                text = document.text[start : start + settings.size]
                chunks.append(Stretch(document.name, start, start + len(text)))
                passages.append(Passage("", text))
        rows = [
            windows
            for start in range(0, len(passages), _BATCH)
            for windows in await embedder.embed_passages(passages[start : start + _BATCH])
        ]
        return cls(embedder, chunks, np.array([chunk.document for chunk in chunks]), rows)

    async def search(self, query: str, scope: Collection[str], count: int) -> list[Stretch]:
        allowed = np.flatnonzero(np.isin(self.names, list(scope)))
        asked = await self.embedder.embed_query(query)
        cosines = np.array([(self.windows[n] @ asked).max() for n in allowed])
        return [self.chunks[n] for n in allowed[np.argsort(-cosines, kind="stable")[:count]]]
