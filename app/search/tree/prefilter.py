"""Narrow the library before a judge is paid to read it."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Protocol

from app.errors import SetupError
from app.search.recall import PreparedQuery, find_nearest, node_keywords
from app.store.database import Snapshot
from app.store.nearest import NODES
from app.store.scope import ResolvedScope

DEPTH = 200
ENTRY_POINTS = "mulu.prefilters"


class PreFilter(Protocol):
    async def __call__(
        self, snapshot: Snapshot, scope: ResolvedScope, prepared: PreparedQuery
    ) -> Mapping[int, float]:
        """Return positive scores, on any scale, by the address of each promising node."""


async def by_keywords(
    snapshot: Snapshot, scope: ResolvedScope, prepared: PreparedQuery
) -> dict[int, float]:
    return (
        (await node_keywords(snapshot, scope, prepared)).top(DEPTH)
        if prepared.recipe.keywords
        else {}
    )


async def by_vectors(
    snapshot: Snapshot, scope: ResolvedScope, prepared: PreparedQuery
) -> dict[int, float]:
    near = await find_nearest(snapshot, NODES, scope, prepared, DEPTH)
    if near is None:
        return {}
    mean = near.signal.mean
    return {at: cosine - mean for at, cosine in near.signal.scores.items() if cosine > mean}


BUILT_IN: tuple[PreFilter, ...] = (by_keywords, by_vectors)


def installed() -> list[PreFilter]:
    """Return the pre-filters in the order to try them: other packages', then Mulu's."""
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
