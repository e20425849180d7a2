"""Hybrid ranking: recall three ways, add routed sections, fuse, and put exact matches first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from app.document.postings import split_address
from app.search.exact import ExactMatches, find_exact
from app.search.fusion import Fused, Signal, fuse
from app.search.recall import CHUNK_DEPTH, PreparedQuery, Recalled, recall
from app.search.scripts import credit_other_scripts
from app.store.chunks import locate_chunks
from app.store.database import Snapshot
from app.store.scope import ResolvedScope

ROUTED_SECTIONS = 5
CHUNKS_A_SECTION = 20


@dataclass(frozen=True, slots=True)
class Ranking:
    recalled: Recalled
    best: Sequence[Fused]
    copies: Mapping[int, Sequence[int]]  # keys of other documents with the passage, by fingerprint
    exact: ExactMatches
    routed: Sequence[int]


async def rank(
    snapshot: Snapshot, scope: ResolvedScope, prepared: PreparedQuery, count: int
) -> Ranking:
    """Return the best ``count`` chunks, by address."""
    depth = max(CHUNK_DEPTH, 2 * count)
    recalled = await recall(snapshot, scope, prepared, depth)
    postings = recalled.postings if prepared.recipe.keywords else None
    exact = await find_exact(snapshot, scope, prepared.query, postings, recalled.keyword)
    keyword = Signal(recalled.keyword.top(depth), *recalled.keyword.spread(scope.chunks))
    signals = [signal for signal in (keyword, recalled.vector) if signal and signal.scores]
    routed = sorted(recalled.nodes, key=lambda node: -recalled.nodes[node])[:ROUTED_SECTIONS]
    listed = [*{*exact.bonuses, *(at for signal in signals for at in signal.scores)}]
    sections = routed if prepared.recipe.routing else []
    keys = await snapshot.run(lambda c: locate_chunks(c, listed, sections, CHUNKS_A_SECTION))
    keys = [key for key in keys if exact.admits(key.address)]
    credits = {**credit_other_scripts(prepared, scope, recalled, keyword, keys), **exact.bonuses}
    fused = [
        replace(f, score=f.score + credits[f.key.address]) if f.key.address in credits else f
        for f in fuse(keys, signals, recalled.nodes, prepared.recipe)
    ]
    best, copies = without_copies(sorted(fused, key=lambda f: -f.score), count)
    return Ranking(recalled, best, copies, exact, routed)


def without_copies(fused: Sequence[Fused], count: int) -> tuple[list[Fused], dict[int, list[int]]]:
    """Return the best ``count``, each passage from one document only, and who else holds it."""
    holders: dict[int, list[int]] = {}
    kept = []
    for candidate in fused:
        doc_key = split_address(candidate.key.address)[0]
        keys = holders.setdefault(candidate.key.fingerprint, [doc_key])
        if doc_key == keys[0]:
            kept.append(candidate)
        elif doc_key not in keys:
            keys.append(doc_key)
    return kept[:count], {f.key.fingerprint: holders[f.key.fingerprint][1:] for f in kept[:count]}
