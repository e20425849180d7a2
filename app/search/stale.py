"""Keep documents searchable that the first tokenizer indexed, until they are indexed again."""

from collections.abc import Mapping

import numpy as np

from app.document.postings import ORDINAL_BITS, PostingList
from app.document.terms import CURRENT
from app.search.scores import Addresses, holding_any
from app.store.scope import ResolvedScope


def stale_documents(postings: Mapping[str, PostingList], scope: ResolvedScope) -> Addresses:
    """Return their keys. The postings must have been fetched for the term ``CURRENT``."""
    current = holding_any(postings, [CURRENT]) >> ORDINAL_BITS
    return np.setdiff1d(np.array(scope.doc_keys, np.int64), current)


def with_former_terms(
    postings: Mapping[str, PostingList], former: Mapping[str, str], scope: ResolvedScope
) -> Mapping[str, PostingList]:
    """Add to each term's postings those of its ``former`` term in stale documents: c for c++."""
    if not former:
        return postings
    stale, merged = stale_documents(postings, scope), dict(postings)
    for term, old in former.items():
        found = postings.get(old)
        if found and (kept := np.isin(found.addresses >> ORDINAL_BITS, stale)).any():
            lists = [PostingList(found.addresses[kept], found.entries[kept])]
            lists += [postings[term]] if term in postings else []
            merged[term] = PostingList(
                np.concatenate([one.addresses for one in lists]),
                np.concatenate([one.entries for one in lists]),
            )
    return merged
