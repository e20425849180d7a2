"""Put exact matches first: cited clauses and sections, codes, and quoted phrases."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import numpy as np

from app.document.folding import squash
from app.document.postings import PostingList
from app.search.query import Query
from app.search.scores import Scores
from app.store.chunks import StoredChunk

# Added to the fused score, which is otherwise below 4.
EXACT_BONUS = 4.0
CODE_BONUS = 1.0
MAX_EXACT = 200


def exact_bonuses(
    query: Query, postings: Mapping[str, PostingList], keyword: Scores
) -> dict[int, float]:
    """Return bonuses for chunks that a cited number leads to, or that hold the query's codes."""
    cited = [term for term in query.references if term in postings]
    weights = dict.fromkeys(_narrowest(cited), EXACT_BONUS)
    weights |= {term: CODE_BONUS / len(query.codes) for term in query.codes if term in postings}
    bonuses = Scores.summed(
        [
            (found := postings[term].addresses, np.full(len(found), weight, np.float32))
            for term, weight in weights.items()
        ]
    )
    bonuses = _favour_named(bonuses, query, postings)
    # Where many chunks match, the rest of the query chooses among them.
    ranked = Scores(bonuses.addresses, 1000 * bonuses.values + keyword.at(bonuses.addresses))
    best = list(ranked.top(MAX_EXACT))
    return dict(zip(best, bonuses.at(best).tolist(), strict=True))


def _favour_named(bonuses: Scores, query: Query, postings: Mapping[str, PostingList]) -> Scores:
    """Raise the bonus of a cited clause in the document that the query's other words name.

    Every law has a 第十九条, and 民法典第十九条 says which. Laws that mention it come after.
    """
    holders = [postings[term].addresses for term in query.cited_from if term in postings]
    held = sum(np.isin(bonuses.addresses, addresses) for addresses in holders)
    share = held * (bonuses.values >= EXACT_BONUS) / max(len(query.cited_from), 1)
    return Scores(bonuses.addresses, (bonuses.values + EXACT_BONUS * share).astype(np.float32))


def _narrowest(references: Sequence[str]) -> list[str]:
    """Keep the clauses, as 第三章第二十条 means one; with none, the kind of number cited last."""
    kinds = [reference.split()[0] for reference in references]
    meant = ["§clause"] if "§clause" in kinds else kinds[-1:]
    return [reference for reference, kind in zip(references, kinds, strict=True) if kind in meant]


def phrase_candidates(
    query: Query, postings: Mapping[str, PostingList], keyword: Scores
) -> list[int]:
    """Return the chunks that have every term of the quoted phrases, and so may hold them."""
    terms = {term for phrase in query.phrases for term in phrase.terms}
    if not terms or not terms <= postings.keys():
        return []
    common = reduce(np.intersect1d, (postings[term].addresses for term in terms))
    scores = keyword.at(common)
    return list(Scores(common[scores > 0], scores[scores > 0]).top(MAX_EXACT))


def holding_phrases(query: Query, chunks: Iterable[StoredChunk]) -> list[int]:
    texts = ((chunk.address, squash(f"{chunk.node_path} {chunk.content}")) for chunk in chunks)
    return [at for at, text in texts if all(phrase.wording in text for phrase in query.phrases)]
