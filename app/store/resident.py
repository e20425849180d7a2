"""Keep a small library's vectors in memory, where they are scanned several times faster.

A revision's vectors never change once it has them all. So each search asks only which revisions
are in force in its snapshot, and reads the vectors of those that are new.
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from app.document.postings import ORDINAL_BITS
from app.store.database import Connection
from app.store.embedding_models import EmbeddingModel
from app.store.nearest import CHUNKS, NODES, Nearest, Target
from app.store.scope import EVERYTHING, ResolvedScope, in_force_sql
from app.store.vector_index import EXACT_ROWS, indexed_rows
from app.store.vectors import Vectors

MIN_CHUNKS = EXACT_ROWS // 4  # PostgreSQL scans a smaller scope while the keywords are scored
MAX_NUMBERS = 8_000_000  # in the library's chunk vectors: 32 MB
_HALFVEC_HEADER = 2  # of its binary form, in units of two bytes

Revisions = Mapping[int, UUID]  # by the document's key


@dataclass(frozen=True, slots=True)
class Matrix:
    """The vectors of some revisions' chunks or nodes, a row for each window."""

    model_id: int
    revisions: Revisions
    addresses: NDArray[np.int64]
    wide: NDArray[np.bool_]
    vectors: Vectors

    def rows_of(self, doc_keys: Sequence[int]) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(self.addresses >> ORDINAL_BITS, doc_keys))

    def scan(
        self, scope: ResolvedScope, query: Vectors, limit: int
    ) -> tuple[Nearest, tuple[float, float]]:
        """Return the nearest, and the mean and deviation of all the cosines in the scope."""
        rows = np.arange(len(self.wide)) if scope.unrestricted else self.rows_of(scope.doc_keys)
        # Unlike a matrix product, this gives equal rows equal results, so copies share a rank.
        cosines = np.vecdot(self.vectors, query)[rows]
        if not len(rows):
            return Nearest({}, frozenset()), (0, 0)
        windows = np.argpartition(-cosines, min(2 * limit, len(rows) - 1))[: 2 * limit]
        windows = windows[np.argsort(-cosines[windows])]
        _, firsts = np.unique(self.addresses[rows[windows]], return_index=True)
        best = windows[np.sort(firsts)[:limit]]
        addresses = self.addresses[rows[best]]
        found = dict(zip(addresses.tolist(), cosines[best].tolist(), strict=True))
        wide = frozenset(addresses[self.wide[rows[best]]].tolist())
        return Nearest(found, wide), (float(cosines.mean()), float(cosines.std()))


Matrices = Mapping[Target, Matrix]


class ResidentVectors:
    def __init__(self) -> None:
        self._held: Matrices = {}
        self._loading = asyncio.Lock()

    async def matrices(
        self, connection: Connection, scope: ResolvedScope, model: EmbeddingModel
    ) -> Matrices:
        """Return the vectors that the connection sees, or none where PostgreSQL is to scan."""
        most = min(EXACT_ROWS, MAX_NUMBERS // model.dimensions)
        if scope.subtrees is not None or not MIN_CHUNKS <= scope.chunks <= most:
            return {}
        if not scope.unrestricted and await indexed_rows(connection, CHUNKS.vectors, model.id):
            return {}  # the library is large, which this tells sooner than a list of it
        rows = await connection.fetch(
            f"""SELECT doc_key, e.revision_id, total_chunks FROM editions d
                LEFT JOIN embedded_revisions e ON e.revision_id = d.revision_id AND model_id = $1
                WHERE total_chunks > 0 AND {in_force_sql(EVERYTHING, [])}""",
            model.id,
        )
        live = {key: revision for key, revision, _ in rows}
        if not all(live.values()) or sum(chunks for *_, chunks in rows) > most:
            return {}
        if not live.keys() >= {*scope.doc_keys}:  # it reads versions that are not in force today
            return {}
        async with self._loading:
            held = {t: matrix for t, matrix in self._held.items() if matrix.model_id == model.id}
            if not held or held[CHUNKS].revisions != live:
                self._held = {
                    target: await _load(connection, target, model, live, held.get(target))
                    for target in (CHUNKS, NODES)
                }
            return self._held


async def _load(
    connection: Connection,
    target: Target,
    model: EmbeddingModel,
    live: Revisions,
    held: Matrix | None,
) -> Matrix:
    """Return the matrix of the live revisions, reading only what is not held already."""
    same = {key for key in live if held and held.revisions.get(key) == live[key]}
    rows = await connection.fetch(
        f"""SELECT {target.address}, {target.is_wide}, halfvec_send(embedding)
            FROM {target.vectors} e JOIN {target.owner}
            WHERE model_id = $1 AND e.doc_key = ANY($2)""",
        model.id,
        list(live.keys() - same),
    )
    addresses = np.array([row[0] for row in rows], np.int64)
    wide = np.array([row[1] for row in rows], bool)
    halves = np.frombuffer(b"".join(row[2] for row in rows), ">f2")
    halves = halves.reshape(-1, _HALFVEC_HEADER + model.dimensions)[:, _HALFVEC_HEADER:]
    vectors = halves.astype(np.float32)
    if held:
        kept = held.rows_of(list(same))
        addresses = np.concatenate([held.addresses[kept], addresses])
        wide = np.concatenate([held.wide[kept], wide])
        vectors = np.concatenate([held.vectors[kept], vectors])
    return Matrix(model.id, live, addresses, wide, vectors)
