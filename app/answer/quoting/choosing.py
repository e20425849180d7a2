"""Choose the quotes that answer a question, or find why none does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.answer.matching import Match, Matcher
from app.answer.pins import Pin
from app.answer.quoting import excerpts
from app.answer.quoting.demands import Demands
from app.answer.quoting.reading import Reading, with_header
from app.answer.quoting.values import Wanted
from app.document.references import cited_references, title_references
from app.document.sentences import Range
from app.document.statements import Statement
from app.inference.reranker import Reranker

ROWS_READ = 2  # of a hit; a cross-encoder tells a table from prose, but words tell its rows apart
SENTENCES_READ = 16
# A quote's strength is its hit's fused score, and this for each logit of its best sentence.
SENTENCE_WEIGHT = 0.015
SPREAD = 3  # in logits: a sentence this far below the best has a third of its match


@dataclass(frozen=True, slots=True)
class Quote:
    reading: Reading
    spans: tuple[Range, ...]
    strength: float = 0
    best: Statement | None = None
    lacking: tuple[Pin, ...] = ()
    logit: float | None = None

    @property
    def text(self) -> str:
        return self.reading.source.text(self.spans[0][0], self.spans[-1][1])


@dataclass(frozen=True, slots=True)
class Chooser:
    matcher: Matcher
    reranker: Reranker | None

    async def quotes(
        self, question: str, readings: Sequence[Reading], demands: Demands, wanted: Wanted | None
    ) -> list[Quote]:
        """Return the best quote of each reading, the strongest first."""
        matched = [self._by_words(question, reading, demands, wanted) for reading in readings]
        logits: list[float | None] = [None] * len(readings)
        if self.reranker:
            read = [_worth_reading(matches) for matches in matched]
            texts = [
                f"{match.source.chunk.node_path}: {with_header(match.statement)}"
                for matches in read
                for match in matches
            ]
            scores = iter(await self.reranker.score(question, texts))
            for number, matches in enumerate(read):
                scored = {match.statement.start: next(scores) for match in matches}
                matched[number], logits[number] = _rescored(matched[number], scored)
        quotes = map(_quote, readings, matched, logits)
        return sorted(quotes, key=lambda quote: -quote.strength)

    def _by_words(
        self, question: str, reading: Reading, demands: Demands, wanted: Wanted | None
    ) -> list[Match]:
        """Score a reading's statements, without those about another year, model or place."""
        own = reading.statements
        own = [s for s in own if not demands.contradicts(with_header(s))] or own
        matches = self.matcher.by_words(question, [reading.source], ignoring=reading.headings)
        return [match for match in matches if any(match.statement is s for s in own)]


def cited_quotes(question: str, readings: Sequence[Reading]) -> list[Quote]:
    """Quote the clauses that are asked for by number, whole, whether or not they are headings."""
    references = cited_references(question)
    clauses = {reference for reference in references if reference.startswith("§clause")}
    quotes = []
    for reading in readings if clauses else ():
        source = reading.source
        if clauses.intersection(title_references(source.chunk.node_title)):
            quotes.append(Quote(reading, (source.whole,)))
        elif spans := excerpts.cited_clauses(source, references):
            quotes.append(Quote(reading, tuple(spans)))
    return quotes


def _worth_reading(matches: Sequence[Match]) -> list[Match]:
    best = sorted(matches, key=lambda match: -match.score)
    rows = [match for match in best if match.statement.row][:ROWS_READ]
    return [*[match for match in best if not match.statement.row][:SENTENCES_READ], *rows]


def _rescored(matches: Sequence[Match], logits: dict[int, float]) -> tuple[list[Match], float]:
    """Score statements by their logits, given by offset. Rows keep their order by words."""
    best = max(logits.values())
    rows = [match for match in matches if match.statement.row]
    of_rows = max((logits.get(row.statement.start, -math.inf) for row in rows), default=0)
    by_words = max((row.score for row in rows), default=0)

    def score(match: Match) -> float:
        if not match.statement.row:
            return math.exp((logits.get(match.statement.start, -math.inf) - best) / SPREAD)
        if not by_words:  # as in another language
            return math.exp((logits.get(match.statement.start, -math.inf) - best) / SPREAD)
        return math.exp((of_rows - best) / SPREAD) * match.score / by_words

    return [replace(match, score=score(match)) for match in matches], best


def _quote(reading: Reading, matches: Sequence[Match], logit: float | None) -> Quote:
    best = max(matches, key=lambda match: match.score)
    span = excerpts.best_excerpt(reading.source, matches)
    strength = reading.hit.fused_score + SENTENCE_WEIGHT * (logit or 0)
    return Quote(reading, (span,), strength, best.statement, logit=logit)
