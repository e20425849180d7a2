"""What indexing and search need of an embedding model, wherever it runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Passage:
    """Text, with the context (its section path, a table's header) to put in front of it."""

    context: str
    text: str

    @classmethod
    def of_chunk(cls, path: str, header: str | None, content: str) -> "Passage":
        return cls(f"{path}: {header}" if header else f"{path}:", content)


class Embedder(Protocol):
    """Turns queries and passages into vectors of unit length."""

    async def embed_query(self, query: str) -> Vectors: ...

    async def embed_passages(
        self, passages: Sequence[Passage], *, urgent: bool = False
    ) -> list[Vectors]:
        """Return a matrix for each passage, with a row for each window that it was read in."""

    async def close(self) -> None: ...


def normalise(vectors: Vectors) -> Vectors:
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(norms, 1e-12), dtype=np.float32)
