"""Give a passage that several documents hold one place in a ranking."""

from collections.abc import Mapping, Sequence
from functools import partial

from app.document.postings import ORDINAL_BITS, split_address
from app.search.fusion import Fused
from app.store.chunks import fingerprints_at
from app.store.database import Snapshot

SPARE = 20  # copies rank close together, so one that is not among so many more is unlikely


async def without_copies(
    snapshot: Snapshot, fused: Sequence[Fused], count: int
) -> tuple[list[Fused], dict[int, list[int]]]:
    """Return the best ``count``, and by address the keys of the other documents that hold each."""
    if all(f.address >> ORDINAL_BITS == fused[0].address >> ORDINAL_BITS for f in fused):
        return list(fused[:count]), {}
    for looked_at in (fused[: count + SPARE], fused):
        addresses = [f.address for f in looked_at]
        fingerprints = await snapshot.run(partial(fingerprints_at, addresses=addresses))
        kept, copies = _first_holders(looked_at, fingerprints)
        if len(kept) == len(looked_at):
            break
    return kept[:count], {f.address: copies[f.address] for f in kept[:count]}


def _first_holders(
    fused: Sequence[Fused], fingerprints: Mapping[int, int]
) -> tuple[list[Fused], dict[int, list[int]]]:
    holders: dict[int, list[int]] = {}
    kept = []
    for candidate in fused:
        doc_key = split_address(candidate.address)[0]
        keys = holders.setdefault(fingerprints[candidate.address], [doc_key])
        if doc_key == keys[0]:
            kept.append(candidate)
        elif doc_key not in keys:
            keys.append(doc_key)
    return kept, {f.address: holders[fingerprints[f.address]][1:] for f in kept}
