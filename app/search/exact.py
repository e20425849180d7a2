"""Put exact matches first: titles, cited clauses and sections, codes, and quoted phrases.

Where a clause or a code does not exist, say so, and let nothing pass for it.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from app.document.folding import squash
from app.document.postings import PostingList
from app.document.provisions import is_numbering
from app.document.terms import CURRENT, in_name
from app.errors import Notice
from app.search.clauses import Cited, Located, Presence, locate
from app.search.codes import Code
from app.search.frames import is_question
from app.search.headings import titled_chunks
from app.search.query import Query
from app.search.scores import Addresses, Scores, Values, holding_all, holding_any, inside
from app.search.stale import stale_documents, with_former_terms
from app.store.chunks import StoredChunk, chunks_at
from app.store.database import Snapshot
from app.store.postings import fetch_postings
from app.store.scope import ResolvedScope
from mulu.types import ExactMatch

# Added to the fused score, which is otherwise below 4.
EXACT_BONUS = 4.0
OPENING_BONUS = 1.5  # on top of that, for the first chunk below a heading
CODE_BONUS = 1.0
MAX_EXACT = 200
DOUBTED_SCORE = 0.4  # the most that a chunk scores in place of something that does not exist

# These say what the documents lack; a search's other notices say what failed.
NOT_FOUND = frozenset(
    {"phrase_not_found", "clause_not_found", "clause_only_cited", "code_not_found"}
)


class _Lift(NamedTuple):
    reason: ExactMatch
    chunks: Addresses
    bonuses: Values


@dataclass(frozen=True, slots=True)
class ExactMatches:
    """What the exact parts of a query mean for its ranking. Chunks are named by address."""

    bonuses: Mapping[int, float] = field(default_factory=dict)  # their chunks are candidates too
    only: frozenset[int] | None = None  # no other chunk may be a result
    barred: frozenset[int] = frozenset()  # another document's clause of the number asked for
    trusted: frozenset[int] | None = None  # something asked for is absent: only these may answer
    notices: tuple[Notice, ...] = ()
    # By a code's term, the chunks that have it spaced otherwise, or within a longer code.
    respelled: Mapping[str, set[int]] = field(default_factory=dict)
    lifts: Sequence[_Lift] = ()  # whose sums the bonuses are

    def reasons_for(self, at: int) -> tuple[ExactMatch, ...]:
        """Return what a chunk has its bonus for."""
        lifts = self.lifts if at in self.bonuses else ()
        return tuple(dict.fromkeys(lift.reason for lift in lifts if at in lift.chunks))

    def admits(self, at: int) -> bool:
        return at not in self.barred and (self.only is None or at in self.only)

    def is_exact(self, at: int) -> bool:
        return self.bonuses.get(at, 0) >= EXACT_BONUS

    def doubts(self, at: int) -> bool:
        """Tell whether a chunk could be mistaken for something that does not exist."""
        return self.trusted is not None and at not in self.trusted


async def find_exact(
    snapshot: Snapshot,
    scope: ResolvedScope,
    query: Query,
    postings: Mapping[str, PostingList] | None,
    keyword: Scores,
) -> ExactMatches:
    """Return the exact matches, given the postings of the query's terms and their BM25 scores.

    A search by vectors alone has no ``postings``. It lifts nothing, but learns what is absent.
    """
    may_lift = postings is not None
    if not scope.doc_keys or not (may_lift or query.cited or query.codes):
        return ExactMatches()
    if postings is None:
        terms = query.exact_terms
        postings = await snapshot.run(lambda c: fetch_postings(c, "chunk_postings", scope, terms))
        postings = with_former_terms(postings, query.former, scope)
    postings = _within_sections(postings, scope)
    stale = stale_documents(postings, scope) if query.cited else np.empty(0, np.int64)
    alone, sole = not query.topic, len(scope.doc_keys) == 1
    located = {c: locate(c, postings, stale, alone=alone, one_document=sole) for c in query.cited}
    unseen = [c for c in query.codes if not {c.term, in_name(c.term)} & postings.keys()]
    phrase_terms = [term for phrase in query.phrases for term in phrase.terms] if may_lift else []
    phrase_candidates = _best(holding_all(postings, phrase_terms), keyword)
    spaced = [at for code in unseen for at in _best(holding_all(postings, code.parts), keyword)]
    texts: dict[int, str] = {}
    if candidates := [*{*phrase_candidates, *spaced}]:
        chunks = await snapshot.run(lambda c: chunks_at(c, candidates))
        texts = {at: _text_of(chunk) for at, chunk in chunks.items()}
    phrased = [
        at
        for at in phrase_candidates
        for text in (squash(texts[at]),)
        if all(phrase.wording in text for phrase in query.phrases)
    ]
    respelled = {code.term: {at for at in spaced if code.is_in(texts[at])} for code in unseen}
    missing = [code for code in unseen if not respelled[code.term]]
    lifts = _lifts(query, postings, located.values(), phrased) if may_lift else []
    bonuses = _bonuses(lifts, keyword, phrased) if may_lift else {}
    for holders in respelled.values() if may_lift else ():
        bonus = CODE_BONUS / max(len(query.code_terms), len(unseen))
        bonuses |= {at: bonuses.get(at, 0) + bonus for at in holders}
        lifts.append(_Lift(ExactMatch.CODE, np.array([*holders], np.int64), _each(holders, bonus)))
    found = _with_absences(query, postings, bonuses, located, missing)
    found = replace(found, respelled=respelled, lifts=lifts)
    if may_lift and query.phrases and not phrased:
        notice = Notice("phrase_not_found", "No passage holds the quoted words exactly.")
        return replace(found, notices=(*found.notices, notice))
    if phrased and query.only_phrases:
        return ExactMatches(bonuses, only=frozenset(phrased), lifts=lifts)
    return found


def _lifts(
    query: Query,
    postings: Mapping[str, PostingList],
    located: Collection[Located],
    phrased: Sequence[int],
) -> list[_Lift]:
    held = [one.chunks for one in located if one.presence is Presence.HELD]
    if not query.cited:  # a bare "3.2" may be a section's number, or any other
        held = [holding_any(postings, query.references)]
    # "Article 3" is a title too, but not of another document than the one that is named.
    is_elsewhere = any(one.presence is Presence.MISSING and len(one.namesakes) for one in located)
    titled = titled_chunks(() if is_elsewhere else query.titles, postings)
    # A title alone means a section's start, but a question's answer may be anywhere in it.
    opening = np.float32(0 if is_question(query.text) else OPENING_BONUS)
    coded = (holding_any(postings, [term]) for term in query.code_terms if term in postings)
    for_titles = _each(titled.addresses, EXACT_BONUS) + opening * titled.values
    return [
        _Lift(ExactMatch.TITLE, titled.addresses, for_titles),
        *(_Lift(ExactMatch.CLAUSE, c, _cited_bonus(c, query, postings)) for c in held if len(c)),
        *(_Lift(ExactMatch.CODE, c, _each(c, CODE_BONUS / len(query.code_terms))) for c in coded),
        _Lift(ExactMatch.PHRASE, np.array(phrased, np.int64), _each(phrased, EXACT_BONUS)),
    ]


def _bonuses(lifts: Sequence[_Lift], keyword: Scores, phrased: Sequence[int]) -> dict[int, float]:
    bonuses = Scores.summed([(lift.chunks, lift.bonuses) for lift in lifts])
    # Where many chunks match, the rest of the query chooses among them.
    ranked = Scores(bonuses.addresses, 1000 * bonuses.values + keyword.at(bonuses.addresses))
    best = list({*ranked.top(MAX_EXACT), *phrased})
    return dict(zip(best, bonuses.at(best).tolist(), strict=True))


def _cited_bonus(chunks: Addresses, query: Query, postings: Mapping[str, PostingList]) -> Values:
    """Return a cited clause's bonus, which grows with the query's words in its document's name."""
    named = sum(np.isin(chunks, holding_any(postings, [term])) for term in query.topic)
    return (_each(chunks, EXACT_BONUS) * (1 + named / max(len(query.topic), 1))).astype(np.float32)


def _with_absences(
    query: Query,
    postings: Mapping[str, PostingList],
    bonuses: Mapping[int, float],
    located: Mapping[Cited, Located],
    missing: Sequence[Code],
) -> ExactMatches:
    """Decide what may be returned, and trusted, where a cited number or a code leads nowhere."""
    meant = {c: at for c, at in located.items() if at.presence is not Presence.NOT_MEANT}
    unheld = {c: at for c, at in meant.items() if at.presence is not Presence.HELD}
    pinned = {at for at, bonus in bonuses.items() if bonus >= EXACT_BONUS}
    pinned |= _union(at.chunks for at in meant.values() if at.presence is Presence.HELD)
    if not (unheld or missing):
        return ExactMatches(bonuses)
    series = {code.series for code in missing}
    siblings = _union(holding_any(postings, [c.term]) for c in query.codes if c.series in series)
    names = {term for at in meant.values() for term in at.name_terms}
    is_alone = names.issuperset(query.topic)
    is_alone = is_alone and all(c in missing or c.series in series for c in query.codes)
    notices = [_code_notice(code) for code in missing]
    near: set[int] = set()
    trusted = pinned | siblings
    for cited, at in unheld.items():
        near.update(at.chunks.tolist())
        if at.presence is Presence.MISSING:
            notices.append(_clause_notice(cited, at))
        elif at.presence is Presence.MENTIONED and is_alone and cited.citation.is_clause:
            message = f"The documents cite “{cited.wording}”, but do not hold its text."
            notices.append(Notice("clause_only_cited", message))
        else:
            trusted.update(at.chunks.tolist())
    is_unsure = not notices and not is_alone  # the other words may well find the place
    return ExactMatches(
        bonuses,
        only=frozenset(trusted | near) if is_alone else None,
        barred=frozenset(_union(at.namesakes for at in unheld.values()) - pinned - near),
        trusted=None if is_unsure else frozenset(trusted),
        notices=tuple(dict.fromkeys(notices)),
    )


def _clause_notice(cited: Cited, located: Located) -> Notice:
    if located.documents is None:
        message = f"No document in the scope has “{cited.wording}”."
    elif len(located.documents):
        message = f"The document that the query names has no “{cited.wording}”."
    else:
        message = f"No document in the scope has the name that is given for “{cited.wording}”."
    return Notice("clause_not_found", message)


def _code_notice(code: Code) -> Notice:
    return Notice("code_not_found", f"No document in the scope has “{code.wording}”.")


def _within_sections(
    postings: Mapping[str, PostingList], scope: ResolvedScope
) -> Mapping[str, PostingList]:
    """Keep the postings in the chosen sections, and those that describe a whole document."""
    if scope.subtrees is None:
        return postings
    kept = {}
    for term, found in postings.items():
        mask = inside(found.addresses, [subtree.chunks for subtree in scope.subtrees])
        if term == CURRENT or term.startswith("@") or is_numbering(term):
            kept[term] = found
        elif mask.any():
            kept[term] = PostingList(found.addresses[mask], found.entries[mask])
    return kept


def _best(chunks: Addresses, keyword: Scores) -> list[int]:
    return list(Scores(chunks, keyword.at(chunks)).top(MAX_EXACT)) if len(chunks) else []


def _text_of(chunk: StoredChunk) -> str:
    return f"{chunk.node_path} {chunk.content}"


def _each(chunks: Sized, bonus: float) -> Values:
    return np.full(len(chunks), bonus, np.float32)


def _union(groups: Iterable[Addresses]) -> set[int]:
    return {at for group in groups for at in group.tolist()}
