"""The baseline: ordinary RAG, with chunks that ignore the outline, found by cosine alone."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.document.sentences import Range
from app.evaluation.targets import IndexedDocument, Stretch
from app.inference.embedder import Embedder, Passage, Vectors

_BATCH = 64
_BREAKS = ("\n\n", "\n", "。", ". ", " ")  # best first


@dataclass(frozen=True, slots=True)
class FlatIndex:
    embedder: Embedder
    chunks: list[Stretch]
    names: NDArray[np.str_]
    windows: list[Vectors]  # of each chunk

    @classmethod
    async def build(
        cls, embedder: Embedder, documents: Iterable[IndexedDocument], size: int
    ) -> "FlatIndex":
        """Cut and embed with Mulu's own size and model. A chunk counts by its best window."""
        chunks, passages = [], []
        for document in documents:
            for start, end in flat_chunks(document.text, size):
                chunks.append(Stretch(document.name, start, end))
                passages.append(Passage("", document.text[start:end]))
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


def flat_chunks(text: str, size: int) -> Iterator[Range]:
    """Cut at breaks, as common splitters do: cuts within words would make the baseline too weak."""
    start = 0
    while len(text) - start > size:
        found = ((text.rfind(mark, start + size // 8, start + size), mark) for mark in _BREAKS)
        end = next((at + len(mark) for at, mark in found if at >= 0), start + size)
        yield start, end
        start = end
    yield start, len(text)
