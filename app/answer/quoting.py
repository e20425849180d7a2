"""Choose which sources an extractive answer quotes, and in what order."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from app.answer import excerpts
from app.answer.matching import Match, Matcher
from app.answer.sources import Source
from app.document.references import cited_references, title_references
from app.document.sentences import Range
from app.document.statements import Statement
from app.document.terms import Tokenizer, is_code, words
from app.search.bm25 import idf
from app.search.calibration import RELEVANT

MAX_QUOTES = 3
CONTENDER = 0.7  # of the best fused score, for a source to be read at all
FEW_WORDS = 0.5  # of the question's; where no quote holds more, meaning has a say
SAME_MEANING = 0.18  # closeness below the best sentence's, within which another goes with it

# A quote's strength is the share of the question that it holds, plus these.
NEARBY_WEIGHT = 0.5  # for a word that is in the quote, but not in its best sentence
PHRASE_WEIGHT = 0.5  # for the question's word pairs, in their order
SEARCH_WEIGHT = 2.0  # for the source's fused score, as a share of the best
MEANING_WEIGHT = 1.1
# A further quote is as strong as the best, within this, or adds this share of the question.
AS_STRONG = 0.25
ADDS = 0.3
AS_RELEVANT = 0.25  # one that only adds words is within this of the first in `score`

Terms = Mapping[int, set[str]]  # of each source, by its number


@dataclass(frozen=True, slots=True)
class Quote:
    source: Source
    spans: tuple[Range, ...]
    held: frozenset[str] = frozenset()  # of the question's words, with its headings
    strength: float = 0
    labels: frozenset[str] | None = None  # for a row: those that it and its table hold

    @property
    def text(self) -> str:
        return self.source.text(self.spans[0][0], self.spans[-1][1])


async def choose_quotes(
    matcher: Matcher, question: str, sources: Sequence[Source], latest: str | None = None
) -> list[Quote]:
    """Return the quotes that answer, best first. ``latest`` is a follow-up's own words."""
    terms = {source.number: set(matcher.tokenizer.terms(_all_of(source))) for source in sources}
    relevant = _relevant(matcher.tokenizer, question, sources, terms)
    if latest:
        # The earlier question has found the topic; the new words choose within it.
        shares = {s.number: matcher.coverage(latest, _all_of(s)) for s in relevant}
        if most := max(shares.values(), default=0):
            question, relevant = latest, [s for s in relevant if shares[s.number] == most]
    contenders = _contenders(relevant)
    if cited := _cited(cited_references(question), contenders):
        return cited[:MAX_QUOTES]
    weigher = _QuoteWeigher(matcher.tokenizer, question, sources, terms)
    # Words that the file name or the headings have are true of every sentence below them.
    matches = [matcher.by_words(question, [s], ignoring=_headings(s)) for s in contenders]
    quotes = list(map(weigher.weigh, contenders, matches))
    if quotes and max(len(quote.held) for quote in quotes) <= FEW_WORDS * len(weigher.weights):
        texts = [match.statement.text for own in matches for match in own]
        if meaning := dict(zip(texts, await matcher.closeness(question, texts), strict=False)):
            pairs = zip(quotes, matches, strict=True)
            quotes = [_by_meaning(weigher, quote, own, meaning) for quote, own in pairs]
    ranked = sorted(_without_lesser_rows(quotes), key=lambda quote: -quote.strength)
    return _without_repeats(weigher, ranked)


def _relevant(
    tokenizer: Tokenizer, question: str, sources: Sequence[Source], terms: Terms
) -> list[Source]:
    """Keep the sources that score well enough, or that hold the codes asked for.

    A code that none of them holds leaves none: E-9999 is not answered by a table of other errors.
    """
    codes = [word for word in words(question) if is_code(word) and word[0].isalpha()]
    wanted = set(tokenizer.concepts(" ".join(code for code in codes if len(code) > 3)))
    numbers = {number for code in wanted for number in re.findall(r"\d{3,}", code)}
    known = " ".join(set().union(*terms.values()))
    if numbers and not any(number in known for number in numbers):
        return []
    return [s for s in sources if s.hit.score >= RELEVANT or (wanted and wanted <= terms[s.number])]


def _contenders(relevant: Sequence[Source]) -> list[Source]:
    """Keep those that are close to the best. An exact match competes only with its like."""
    sources = [source for source in relevant if source.hit.exact] or relevant
    best = max((source.hit.fused_score for source in sources), default=0)
    return [source for source in sources if source.hit.fused_score >= CONTENDER * best]


def _cited(references: Sequence[str], sources: Sequence[Source]) -> list[Quote]:
    """Quote the clauses that are asked for by number, whole, whether or not they are headings."""
    clauses = {reference for reference in references if reference.startswith("§clause")}
    quotes = []
    for source in sources:
        if clauses.intersection(title_references(source.chunk.node_title)):
            quotes.append(Quote(source, (source.whole,)))
        elif spans := excerpts.cited_clauses(source, references):
            quotes.append(Quote(source, tuple(spans)))
    return quotes


class _QuoteWeigher:
    """Weighs quotes against a question. Words that few sources have tell them apart."""

    def __init__(
        self, tokenizer: Tokenizer, question: str, sources: Sequence[Source], terms: Terms
    ) -> None:
        self._tokenizer = tokenizer
        asked = tokenizer.concepts(question)
        self._phrases = set(pairwise(asked))
        self._best_score = max((source.hit.fused_score for source in sources), default=0) or 1
        spread = {word: sum(word in held for held in terms.values()) for word in asked}
        self.weights = {w: idf(n, 2 * len(sources)) if n else 0 for w, n in spread.items()}

    def share(self, held: frozenset[str]) -> float:
        return sum(self.weights[word] for word in held) / (sum(self.weights.values()) or 1)

    def weigh(self, source: Source, matches: Sequence[Match]) -> Quote:
        span = excerpts.best_excerpt(source, matches)
        best = max(matches, key=lambda match: match.score).statement if matches else None
        core = f"{_headings(source)}\n{_with_header(best) if best else ''}"
        in_core = self._held(core)
        held = in_core | self._held(source.text(*span))
        phrases = self._phrases.intersection(pairwise(self._tokenizer.concepts(core)))
        strength = (
            self.share(in_core)
            + NEARBY_WEIGHT * self.share(held - in_core)
            + PHRASE_WEIGHT * len(phrases) / max(len(self._phrases), 1)
            + SEARCH_WEIGHT * source.hit.fused_score / self._best_score
        )
        labels = self._held(_with_header(best)) if best and best.row else None
        return Quote(source, (span,), held, strength, labels)

    def _held(self, text: str) -> frozenset[str]:
        return frozenset(self.weights.keys() & self._tokenizer.terms(text))


def _by_meaning(
    weigher: _QuoteWeigher, quote: Quote, matches: Sequence[Match], meaning: Mapping[str, float]
) -> Quote:
    """Weigh a quote again by meaning, since a paraphrase or a translation shares few words."""
    closeness = [meaning[m.statement.text] + SAME_MEANING * m.score for m in matches]
    best = max(closeness, default=0)
    # The reranker has compared the sources by meaning already, and better.
    gain = MEANING_WEIGHT * best if quote.source.hit.rerank_score is None else 0
    is_short = len(quote.source.chunk.content) <= excerpts.QUOTE_LENGTH
    if is_short and not any(match.score for match in matches):
        # Among a few sentences on one topic, the embedder often takes the wrong one.
        return replace(quote, strength=quote.strength + gain)
    rescored = [
        replace(match, score=max(close - best + SAME_MEANING, 0))
        for match, close in zip(matches, closeness, strict=True)
    ]
    weighed = weigher.weigh(quote.source, rescored)
    return replace(weighed, strength=weighed.strength + gain)


def _without_lesser_rows(quotes: Sequence[Quote]) -> list[Quote]:
    """Drop a row if another holds all the words of the question that it does, and more.

    A row has nothing but its labels to say what it is, so one that lacks the year asked for is the
    same figure for another year.
    """

    def is_lesser(row: Quote, other: Quote) -> bool:
        if row.labels is None or other.labels is None:
            return False
        return row.held < other.held or (row.held == other.held and row.labels < other.labels)

    return [quote for quote in quotes if not any(is_lesser(quote, other) for other in quotes)]


def _without_repeats(weigher: _QuoteWeigher, ranked: Sequence[Quote]) -> list[Quote]:
    """Keep the quotes about as strong as the best, in search order, then those that add words."""
    enough = ranked[0].strength - AS_STRONG if ranked else 0
    strong = sorted((q for q in ranked if q.strength >= enough), key=lambda q: q.source.number)
    chosen: list[Quote] = []
    for quote in (*strong, *ranked[len(strong) :]):
        new = quote.held.difference(*(other.held for other in chosen))
        is_relevant = quote.source.hit.score >= strong[0].source.hit.score - AS_RELEVANT
        adds = weigher.share(new) >= ADDS and is_relevant
        if (quote.strength >= enough or adds) and not any(quote.text in q.text for q in chosen):
            chosen.append(quote)
    return chosen[:MAX_QUOTES]


def _with_header(statement: Statement) -> str:
    table = statement.block.table
    return f"{table.header}\n{statement.in_context}" if table else statement.text


def _headings(source: Source) -> str:
    return f"{source.chunk.filename} {source.chunk.node_path}"


def _all_of(source: Source) -> str:
    return f"{_headings(source)} {source.chunk.header or ''} {source.chunk.content}"
