"""Decide whether the hits hold an answer, and which quotes give it."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.answer.evidence import Evidence
from app.answer.pins import Pin
from app.answer.quoting.choosing import Chooser, Quote, cited_quotes
from app.answer.quoting.demands import Demands, demands_of
from app.answer.quoting.reading import Reading, holders
from app.answer.quoting.values import Wanted, wanted_by
from app.answer.sources import load_sources, text_of
from app.errors import Notice
from app.search import rerank
from app.search.calibration import RELEVANT
from app.search.results import Hit

READ = 3  # hits whose sentences are scored; a fourth gained nothing
MAX_QUOTES = 3
NEAR = 0.15  # the least `score` of a passage that is worth showing as the nearest
PASSED_OVER = 3  # in logits: how much better a hit may be that lacks what the question pins down
AS_STRONG = 0.03
RUNNER_UP = 0.15
LOG: list[object] = []
ROOM = 640  # characters, within which a quote that is about as strong as the best is added

NOT_ANSWERED = Notice("no_answer", "No passage matches the question well enough to answer it.")
_NO_FIGURE = Notice("no_answer", "The question asks for a figure that the passages do not give.")


@dataclass(frozen=True, slots=True)
class Verdict:
    """Quotes that answer; or, with a doubt, the nearest passage; or neither."""

    quotes: Sequence[Quote] = ()
    doubt: Notice | None = None
    notices: Sequence[Notice] = ()
    short_answer: str | None = None


@dataclass(frozen=True, slots=True)
class Judge:
    chooser: Chooser
    evidence: Evidence

    async def verdict(self) -> Verdict:
        evidence = self.evidence
        hits = await self._hits()
        verdict = await self._on(evidence.question, hits)
        quotes = [] if verdict.doubt else list(verdict.quotes)
        for side in evidence.sides:  # a named document is heard, however much better another is
            own = [hit for hit in hits if hit.chunk.document_id in (side.document_ids or ())]
            if own and not any(quote.reading.hit in own for quote in quotes):
                heard = await self._on(side.question, own)
                quotes += [] if heard.doubt else heard.quotes[:1]
        # No passage names two documents, so the doubt about each is lifted if both are heard.
        return Verdict(quotes) if len(quotes) > max(len(verdict.quotes), 1) else verdict

    async def _hits(self) -> Sequence[Hit]:
        """Return the hits. A search that was not reranked has its best few reranked now."""
        hits, reranker = self.evidence.found.hits[: rerank.DEPTH], self.chooser.reranker
        if reranker is None or any(hit.rerank_score is not None for hit in hits):
            return hits
        best = await rerank.rerank(reranker, self.evidence.question, self.evidence.best)
        return rerank.followed_by(best, hits[len(best) :])

    async def _on(self, question: str, hits: Sequence[Hit]) -> Verdict:
        matcher = self.chooser.matcher
        hits = [hit for hit, _ in holders(hits, self.evidence.context.sources)]
        demands = await demands_of(matcher.database, matcher.tokenizer, question, hits)
        relevant = [hit for hit in hits if hit.score >= RELEVANT]
        relevant = relevant or [
            hit
            for hit in hits[:1]
            if hit.max_score == 1 and demands.finds_its_codes(hit.chunk.content)
        ]
        relevant = self._on_new_words([hit for hit in relevant if hit.exact] or relevant)
        if not relevant:
            return await self._nearest(question, hits, demands, NOT_ANSWERED)
        lacking = {hit.chunk.address: demands.lacking(hit, text_of(hit)) for hit in relevant}
        least = (relevant[0].rerank_score or 0) - PASSED_OVER
        fit = [hit for hit in relevant if not demands.unmet(lacking[hit.chunk.address])]
        if fit and fit[0] is not relevant[0]:
            fit = [hit for hit in fit if (hit.rerank_score or 0) >= least]
        if not fit:
            unmet = demands.unmet(lacking[relevant[0].chunk.address])
            return await self._nearest(question, relevant, demands, _not_in_source(unmet))
        fit.sort(key=lambda hit: len(lacking[hit.chunk.address]))
        readings = await self._read(fit)
        if cited := cited_quotes(question, readings):
            return Verdict(cited[:MAX_QUOTES])
        wanted = wanted_by(question)
        asked = self.evidence.latest or question
        quotes = await self.chooser.quotes(asked, readings, demands, wanted)
        quotes.sort(key=lambda quote: len(lacking[quote.reading.hit.chunk.address]))
        if not quotes:
            return await self._nearest(question, hits, demands, NOT_ANSWERED)
        LOG.append((question, quotes, wanted, [_has_figure(q, wanted) for q in quotes]))
        close = [quote for quote in quotes if quote.strength >= quotes[0].strength - RUNNER_UP]
        if not (telling := [quote for quote in close if _has_figure(quote, wanted)]):
            return Verdict(quotes[:1], _NO_FIGURE)
        chosen = _with_equals(telling)
        missing = lacking[chosen[0].reading.hit.chunk.address]
        if not missing:
            return Verdict(chosen, short_answer=_short_answer(chosen, wanted))
        others = [hit for hit in fit if not set(missing) <= set(lacking[hit.chunk.address])]
        more = await self.chooser.quotes(asked, await self._read(others[:1]), demands, wanted)
        return Verdict([chosen[0], *more], notices=[] if more else [_not_in_source(missing)])

    def _on_new_words(self, hits: Sequence[Hit]) -> list[Hit]:
        """In a follow-up, the earlier question has found the topic, and the new words choose."""
        if not (latest := self.evidence.latest):
            return list(hits)
        shares = [self.chooser.matcher.coverage(latest, text_of(hit)) for hit in hits]
        return [hit for hit, share in zip(hits, shares, strict=True) if share == max(shares)]

    async def _nearest(
        self, question: str, hits: Sequence[Hit], demands: Demands, doubt: Notice
    ) -> Verdict:
        near = [hit for hit in hits if hit.score >= NEAR or self.evidence.is_in_chosen_section]
        readings = (await self._read(near))[:1]
        return Verdict(await self.chooser.quotes(question, readings, demands, None), doubt)

    async def _read(self, hits: Sequence[Hit]) -> list[Reading]:
        """Return the first few hits that say anything."""
        shown = self.evidence.context.sources
        held = list(holders(hits[: 2 * READ], shown))
        numbers = {number for _, number in held}
        sources = await load_sources(self.chooser.matcher.database, shown, only=numbers)
        readings = (Reading(hit, sources[number - 1]) for hit, number in held)
        return [reading for reading in readings if reading.statements][:READ]


def _has_figure(quote: Quote, wanted: Wanted | None) -> bool:
    """A table's figures have their units elsewhere, so any row may hold it."""
    is_row = quote.best is not None and quote.best.row is not None
    return wanted is None or is_row or bool(wanted.figures_in(quote.text))


def _short_answer(quotes: Sequence[Quote], wanted: Wanted | None) -> str | None:
    """Return the figure asked for, if the quotes leave no choice."""
    if wanted is None or any(quote.best is None or quote.best.row for quote in quotes):
        return None
    found = {figure.text for quote in quotes for figure in wanted.figures_in(quote.text)}
    return found.pop() if len(found) == 1 else None


def _with_equals(ranked: Sequence[Quote]) -> list[Quote]:
    """Return the best quote, and those of other sources that are about as strong."""
    chosen = [ranked[0]]
    for quote in ranked[1:]:
        has_room = sum(len(other.text) for other in (*chosen, quote)) <= ROOM
        is_new = not any(
            quote.reading.source.number == other.reading.source.number or quote.text in other.text
            for other in chosen
        )
        if has_room and is_new and quote.strength >= ranked[0].strength - AS_STRONG:
            chosen.append(quote)
    return chosen


def _not_in_source(pins: Sequence[Pin]) -> Notice:
    named = ", ".join(f"“{pin.wording}”" for pin in pins)
    return Notice("not_in_source", f"The passages on this subject do not mention {named}.")
