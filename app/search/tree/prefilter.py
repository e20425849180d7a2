"""Narrow the corpus before a judge is paid to read it."""

from collections.abc import Mapping
from typing import Protocol

from app.search.recall import Probe, nearest_signal, node_keywords
from app.store.database import Snapshot
from app.store.nearest import NODES
from app.store.scope import ResolvedScope

DEPTH = 200


class PreFilter(Protocol):
    async def __call__(
        self, snapshot: Snapshot, scope: ResolvedScope, probe: Probe
    ) -> Mapping[int, float]:
        """Positive scores, on any scale, by the address of each promising node."""


async def by_keywords(snapshot: Snapshot, scope: ResolvedScope, probe: Probe) -> dict[int, float]:
    return (await node_keywords(snapshot, scope, probe)).top(DEPTH) if probe.recipe.keywords else {}


async def by_vectors(snapshot: Snapshot, scope: ResolvedScope, probe: Probe) -> dict[int, float]:
    signal = await nearest_signal(snapshot, NODES, scope, probe, DEPTH)
    return (
        {at: s - signal.mean for at, s in signal.scores.items() if s > signal.mean}
        if signal
        else {}
    )


DEFAULT: tuple[PreFilter, ...] = (by_keywords, by_vectors)
"""Tried in order, until one finds something."""
