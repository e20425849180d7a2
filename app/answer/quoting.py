"""Choose which sources an extractive answer quotes, and in what order."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from app.answer import excerpts
from app.answer.grounding import Grounder, Statement
from app.document.references import cited_references, title_references
from app.document.sentences import Range
from app.document.terms import Tokenizer, is_code, words
from app.search.bm25 import idf
from app.search.calibration import RELEVANT
from app.search.results import Hit

MAX_QUOTES = 3
CONTENDER = 0.7  # of the best fused score, for a source to be read at all
FEW_WORDS = 0.5  # of the question's; where no quote holds more, meaning has a say
SAME_MEANING = 0.1  # cosine below the best sentence's, within which another goes with it

# A quote's strength is the share of the question that it holds, plus these.
NEARBY = 0.5  # for a word that is in the quote, but not in its best sentence
PHRASES = 0.5
RANK = 2.0
MEANING = 2.0
# A further quote is as strong as the best, within this, or adds this share of the question.
AS_STRONG = 0.25
ADDS = 0.3
AS_RELEVANT = 0.25  # one that only adds words is within this of the first in `score`

Sources = Mapping[int, Hit]  # by marker number
Terms = Mapping[int, set[str]]  # of each source


@dataclass(frozen=True, slots=True)
class Quote:
    number: int
    hit: Hit
    spans: tuple[Range, ...]  # within the chunk's content
    held: frozenset[str] = frozenset()  # of the question's words, with its headings
    strength: float = 0


async def choose_quotes(
    grounder: Grounder, question: str, sources: Sources, latest: str | None = None
) -> list[Quote]:
    """Best first, and none if no source is relevant. ``latest`` is a follow-up's own words."""
    terms = {n: set(grounder.tokenizer.terms(_all_of(hit))) for n, hit in sources.items()}
    relevant = _relevant(grounder.tokenizer, question, sources, terms)
    if latest:
        # The earlier question has found the topic; the new words choose within it.
        shares = {n: grounder.coverage(latest, _all_of(hit)) for n, hit in relevant.items()}
        if most := max(shares.values(), default=0):
            question, relevant = latest, {n: h for n, h in relevant.items() if shares[n] == most}
    contenders = _contenders(relevant)
    if cited := _cited(cited_references(question), contenders):
        return cited[:MAX_QUOTES]
    scale = _Scale(grounder.tokenizer, question, sources, terms)
    # Words that the file name or the headings have are true of every sentence below them.
    matched = {
        n: grounder.match_words(question, {n: hit.chunk}, ignoring=_headings(hit, None))
        for n, hit in contenders.items()
    }
    quotes = [scale.weigh(n, hit, matched[n]) for n, hit in contenders.items()]
    if quotes and max(len(quote.held) for quote in quotes) <= FEW_WORDS * len(scale.weights):
        texts = [statement.text for own in matched.values() for statement in own]
        if cosines := dict(zip(texts, await grounder.cosines(question, texts), strict=False)):
            quotes = [_by_meaning(scale, quote, matched[quote.number], cosines) for quote in quotes]
    return _without_repeats(scale, sorted(quotes, key=lambda quote: -quote.strength))


def _relevant(tokenizer: Tokenizer, question: str, sources: Sources, terms: Terms) -> Sources:
    """A code decides by itself: E-9999 is not answered by a table of other errors."""
    codes = [word for word in words(question) if is_code(word) and word[0].isalpha()]
    wanted = set(tokenizer.concepts(" ".join(code for code in codes if len(code) > 3)))
    numbers = {number for code in wanted for number in re.findall(r"\d{3,}", code)}
    known = " ".join(set().union(*terms.values()))
    if numbers and not any(number in known for number in numbers):
        return {}
    return {
        n: h for n, h in sources.items() if h.score >= RELEVANT or (wanted and wanted <= terms[n])
    }


def _contenders(relevant: Sources) -> Sources:
    """The hits that are close to the best. A cited clause or quoted phrase has only its like."""
    hits = {number: hit for number, hit in relevant.items() if hit.exact} or relevant
    best = max((hit.fused_score for hit in hits.values()), default=0)
    return {number: hit for number, hit in hits.items() if hit.fused_score >= CONTENDER * best}


def _cited(references: Sequence[str], sources: Sources) -> list[Quote]:
    """The clauses that are asked for by number, whole, whether or not they are headings."""
    clauses = {reference for reference in references if reference.startswith("§clause")}
    quotes = []
    for number, hit in sources.items():
        if clauses.intersection(title_references(hit.chunk.node_title)):
            quotes.append(Quote(number, hit, ((0, len(hit.chunk.content)),)))
        elif spans := excerpts.cited_clauses(hit.chunk.content, references):
            quotes.append(Quote(number, hit, tuple(spans)))
    return quotes


class _Scale:
    """Weighs quotes against a question. Words that few sources have tell them apart."""

    def __init__(self, tokenizer: Tokenizer, question: str, sources: Sources, terms: Terms) -> None:
        self._tokenizer = tokenizer
        asked = tokenizer.concepts(question)
        self._phrases = set(pairwise(asked))
        self._best_rank = max((hit.fused_score for hit in sources.values()), default=0) or 1
        spread = {word: sum(word in held for held in terms.values()) for word in asked}
        self.weights = {w: idf(n, 2 * len(sources)) if n else 0 for w, n in spread.items()}

    def share(self, held: frozenset[str]) -> float:
        return sum(self.weights[word] for word in held) / (sum(self.weights.values()) or 1)

    def weigh(self, number: int, hit: Hit, matched: Sequence[Statement]) -> Quote:
        start, end = excerpts.best_excerpt(hit.chunk.content, matched, hit.chunk.overlap)
        best = max(matched, key=lambda statement: statement.match).text if matched else ""
        core = f"{_headings(hit, end if best.startswith('|') else None)}\n{best}"
        in_core = self._held(core)
        held = in_core | self._held(hit.chunk.content[start:end])
        phrases = self._phrases.intersection(pairwise(self._tokenizer.concepts(core)))
        strength = (
            self.share(in_core)
            + NEARBY * self.share(held - in_core)
            + PHRASES * len(phrases) / max(len(self._phrases), 1)
            + RANK * hit.fused_score / self._best_rank
        )
        return Quote(number, hit, ((start, end),), held, strength)

    def _held(self, text: str) -> frozenset[str]:
        return frozenset(self.weights.keys() & self._tokenizer.terms(text))


def _by_meaning(
    scale: _Scale, quote: Quote, matched: Sequence[Statement], cosines: Mapping[str, float]
) -> Quote:
    """A paraphrase or a translation shares few words with the sentence that answers it."""
    closeness = [cosines[s.text] + SAME_MEANING * s.match for s in matched]
    best = max(closeness, default=0)
    if len(quote.hit.chunk.content) <= excerpts.QUOTE_LENGTH and not any(s.match for s in matched):
        # Among a few sentences on one topic, the embedder often takes the wrong one.
        return replace(quote, strength=quote.strength + MEANING * best)
    rematched = [
        replace(statement, match=max(close - best + SAME_MEANING, 0))
        for statement, close in zip(matched, closeness, strict=True)
    ]
    weighed = scale.weigh(quote.number, quote.hit, rematched)
    return replace(weighed, strength=weighed.strength + MEANING * best)


def _without_repeats(scale: _Scale, ranked: Sequence[Quote]) -> list[Quote]:
    """Those that are about as strong as the best come first, in the order of the search."""
    enough = ranked[0].strength - AS_STRONG if ranked else 0
    strong = sorted((q for q in ranked if q.strength >= enough), key=lambda quote: quote.number)
    chosen: list[Quote] = []
    for quote in (*strong, *ranked[len(strong) :]):
        new = quote.held.difference(*(other.held for other in chosen))
        adds = scale.share(new) >= ADDS and quote.hit.score >= strong[0].hit.score - AS_RELEVANT
        if (quote.strength >= enough or adds) and not any(
            _text(quote) in _text(other) for other in chosen
        ):
            chosen.append(quote)
    return chosen[:MAX_QUOTES]


def _text(quote: Quote) -> str:
    return quote.hit.chunk.content[quote.spans[0][0] : quote.spans[-1][1]]


def _headings(hit: Hit, row_end: int | None) -> str:
    """The section path and, for the table row that ends there, the header."""
    chunk = hit.chunk
    header = row_end and (excerpts.table_header(chunk.content[:row_end]) or chunk.header)
    return f"{chunk.filename} {chunk.node_path} {header or ''}"


def _all_of(hit: Hit) -> str:
    chunk = hit.chunk
    return f"{chunk.filename} {chunk.node_path} {chunk.header or ''} {chunk.content}"
