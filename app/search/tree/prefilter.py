"""Narrow the corpus before a judge is paid to read it."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Protocol

from app.errors import SetupError
from app.search.recall import Probe, nearest_signal, node_keywords
from app.store.database import Snapshot
from app.store.nearest import NODES
from app.store.scope import ResolvedScope

DEPTH = 200
ENTRY_POINTS = "mulu.prefilters"


class PreFilter(Protocol):
    async def __call__(
        self, snapshot: Snapshot, scope: ResolvedScope, probe: Probe
    ) -> Mapping[int, float]:
        """Positive scores, on any scale, by the address of each promising node."""


async def by_keywords(snapshot: Snapshot, scope: ResolvedScope, probe: Probe) -> dict[int, float]:
    return (await node_keywords(snapshot, scope, probe)).top(DEPTH) if probe.recipe.keywords else {}


async def by_vectors(snapshot: Snapshot, scope: ResolvedScope, probe: Probe) -> dict[int, float]:
    signal = await nearest_signal(snapshot, NODES, scope, probe, DEPTH)
    if signal is None:
        return {}
    return {
        at: cosine - signal.mean for at, cosine in signal.scores.items() if cosine > signal.mean
    }


BUILT_IN: tuple[PreFilter, ...] = (by_keywords, by_vectors)


def installed() -> list[PreFilter]:
    """Those that other packages register, then Mulu's. Each is tried until one finds something."""
    own: list[PreFilter] = []
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            own.append(entry.load())
        except Exception as error:
            message = (
                f"The pre-filter {entry.value} cannot be loaded: {error}. Fix or uninstall it."
            )
            raise SetupError(message) from error
    return [*own, *BUILT_IN]
