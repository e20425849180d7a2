"""Choose what to quote of each hit: by the cross-encoder or, without one, by words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from app.answer.matching import Match, Matcher
from app.answer.periods import with_full_years
from app.answer.quoting import excerpts
from app.answer.quoting.demands import Demands
from app.answer.quoting.markdown import cut_tables
from app.answer.quoting.reading import Reading, with_header
from app.document.references import cited_references, title_references
from app.document.sentences import Range
from app.inference.reranker import Reranker
from app.search.frames import topic_words

SENTENCES_READ = 16  # of a hit
ROWS_READ = 2  # a cross-encoder tells a table from prose, but words tell its rows apart
SENTENCE_WEIGHT = 0.015  # of the best sentence's logit, beside its hit's fused score
SPREAD = 3  # in logits: a sentence this far below the best has about a third of its match


@dataclass(frozen=True, slots=True)
class Quote:
    reading: Reading
    spans: tuple[Range, ...]
    logit: float | None = None  # of its best statement
    is_row: bool = False

    @property
    def text(self) -> str:
        return self.reading.source.in_force(self.spans[0][0], self.spans[-1][1])

    @property
    def strength(self) -> float:
        return self.reading.hit.fused_score + SENTENCE_WEIGHT * (self.logit or 0)

    @property
    def stops_at_a_header(self) -> bool:
        """Whether it leads up to a table and has none of its rows, and so only names a subject."""
        return any(not shown for shown, _ in cut_tables(self.reading.source, self.spans[-1]))

    def is_below(self, logit: float) -> bool:
        """Tell whether the cross-encoder has put both it and its hit below a logit."""
        known = [own for own in (self.logit, self.reading.hit.rerank_score) if own is not None]
        return bool(known) and max(known) < logit

    def repeats(self, other: "Quote") -> bool:
        return self.reading.source.number == other.reading.source.number or self.text in other.text


@dataclass(frozen=True, slots=True)
class Chooser:
    matcher: Matcher
    reranker: Reranker | None

    async def quotes(
        self, question: str, readings: Sequence[Reading], demands: Demands
    ) -> list[Quote]:
        """Return the best quote of each reading, the strongest first."""
        matched = [self._by_words(question, reading, demands) for reading in readings]
        read = [_worth_reading(matches) if self.reranker else [] for matches in matched]
        texts = [
            f"{match.source.chunk.node_path}: {with_header(match.statement)}"
            for matches in read
            for match in matches
        ]
        scores = iter(
            await self.reranker.score(with_full_years(question), texts) if self.reranker else ()
        )
        logits = [{match.statement.start: next(scores) for match in own} for own in read]
        quotes = map(_quote, readings, matched, logits)
        widened = (self._whole_if_titled(question, quote) for quote in quotes)
        return sorted(widened, key=lambda quote: -quote.strength)

    def _whole_if_titled(self, question: str, quote: Quote) -> Quote:
        """Quote all of a hit whose heading says all that is asked: no sentence of it is the one."""
        reading = quote.reading
        if self.matcher.coverage(" ".join(topic_words(question)), reading.hit.chunk.node_title) < 1:
            return quote
        return replace(quote, spans=(excerpts.whole(reading.source, reading.statements),))

    def _by_words(self, question: str, reading: Reading, demands: Demands) -> list[Match]:
        """Score a reading's statements, without those about another year, model or place."""
        gaps = demands.gaps(reading)
        kept = {start for start, pins in gaps.items() if not pins} or gaps.keys()
        matches = self.matcher.by_words(question, [reading.source], ignoring=reading.headings)
        return [match for match in matches if match.statement.start in kept]


def cited_quotes(question: str, readings: Sequence[Reading]) -> list[Quote]:
    """Quote the clauses that are asked for by number, whole, whether or not they are headings."""
    references = cited_references(question)
    clauses = {reference for reference in references if reference.startswith("§clause")}
    quotes = []
    for reading in {r.source.number: r for r in readings if clauses}.values():
        if clauses.intersection(title_references(reading.source.chunk.node_title)):
            quotes.append(Quote(reading, (reading.source.whole,)))
        elif spans := excerpts.cited_clauses(reading.source, references):
            quotes.append(Quote(reading, tuple(spans)))
    return quotes


def _worth_reading(matches: Sequence[Match]) -> list[Match]:
    best = sorted(matches, key=lambda match: -match.score)
    rows = [match for match in best if match.statement.row][:ROWS_READ]
    return [*[match for match in best if not match.statement.row][:SENTENCES_READ], *rows]


def _quote(reading: Reading, matches: Sequence[Match], logits: Mapping[int, float]) -> Quote:
    """Make the quote, given the logits of some statements by their offsets."""
    matches = _by_logits(matches, logits) if logits else matches
    best = max(matches, key=lambda match: match.score).statement
    span = excerpts.best_excerpt(reading.source, matches)
    if best.row and len(best.text) > excerpts.UNIT_LENGTH:  # only the part that was found
        span = max(span[0], reading.hit.chunk.char_start), min(span[1], reading.hit.chunk.char_end)
    return Quote(reading, (span,), max(logits.values(), default=None), best.row is not None)


def _by_logits(matches: Sequence[Match], logits: Mapping[int, float]) -> list[Match]:
    """Score statements as shares of the best. The one with the most words is at least a rival."""
    best = max(logits.values())
    shares = {start: math.exp((logit - best) / SPREAD) for start, logit in logits.items()}
    rows = [match for match in matches if match.statement.row]
    of_table = max((shares.get(row.statement.start, 0) for row in rows), default=0)
    most_in_a_row = max((row.score for row in rows), default=0)  # none, in another language
    most = max(match.score for match in matches) or 1

    def score(match: Match) -> float:
        if match.statement.row and most_in_a_row:
            return of_table * match.score / most_in_a_row
        return max(shares.get(match.statement.start, 0), excerpts.RIVAL * (match.score / most))

    return [replace(match, score=score(match)) for match in matches]
