"""Decide whether the hits hold an answer, and which quotes give it.

The constants were set on the sets in docs/benchmarks.md.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from app.answer.declining import STRUCK_OUT
from app.answer.evidence import Evidence
from app.answer.pins import Pin
from app.answer.quoting.choosing import Chooser, Quote, cited_quotes
from app.answer.quoting.demands import Demands, demands_of
from app.answer.quoting.excerpts import introduces
from app.answer.quoting.reading import Reading, holders
from app.answer.quoting.struck import struck_answer
from app.answer.quoting.values import Wanted, asks_for_a_fact, asks_for_advice, wanted_by
from app.answer.sources import load_sources, text_of
from app.errors import Notice
from app.search import rerank
from app.search.calibration import RELEVANT
from app.search.frames import topic_words
from app.search.results import Hit
from app.store.scope import EVERYTHING

READ = 3  # hits whose sentences are scored; a fourth gained nothing
ROOM = 640  # characters, within which the quotes that are as strong as the best are added
AS_STRONG = 0.04
# Of `score`.
PLAUSIBLE = 0.25
NEAR = 0.15  # for a passage to be worth showing as the nearest
NEAR_UNRERANKED = 0.3  # one shared word may score a quarter
# In logits.
PASSED_OVER = 1  # how much better a hit may be that lacks what the question pins down
DOUBTED = -3  # no figure, and nothing pinned down, is taken from a sentence below this
DOUBTED_AMONG_MANY = -1.5  # nor any fact, where other documents may have a like one
UNRELATED = -6
CERTAIN = 2  # for a figure to be given as the short answer

_NO_MATCH = Notice("no_answer", "No passage matches the question well enough to answer it.")
NO_FIGURE = Notice("no_answer", "The question asks for a figure that the passages do not give.")

Lacking = Mapping[int, Sequence[Pin]]  # by a hit's address


@dataclass(frozen=True, slots=True)
class Verdict:
    """Quotes that answer; or, with a doubt, the nearest passage if there is one."""

    quotes: Sequence[Quote] = ()
    doubt: Notice | None = None
    notices: Sequence[Notice] = ()
    short_answer: str | None = None


@dataclass(frozen=True, slots=True)
class Judge:
    chooser: Chooser
    evidence: Evidence

    async def verdict(self) -> Verdict:
        hits = await self._hits()
        verdict = await self._on(self.evidence.question, hits)
        quotes = [] if verdict.doubt else list(verdict.quotes)
        for side in self.evidence.sides:  # a named document is heard, though another is better
            own = [hit for hit in hits if hit.chunk.document_id in (side.document_ids or ())]
            if own and not any(quote.reading.hit in own for quote in quotes):
                heard = await self._on(side.question, own)
                quotes += [] if heard.doubt else heard.quotes[:1]
        # No passage names two documents, so the doubt about each is lifted if both are heard.
        return Verdict(quotes) if len(quotes) > max(len(verdict.quotes), 1) else verdict

    async def _hits(self) -> list[Hit]:
        """Return the hits that can be cited. If none was reranked, the best few are now."""
        evidence, reranker = self.evidence, self.chooser.reranker
        hits = evidence.found.hits[: rerank.DEPTH]
        if reranker and hits and all(hit.rerank_score is None for hit in hits):
            best = await rerank.rerank(reranker, evidence.question, hits[: len(evidence.best)])
            hits = tuple(rerank.followed_by(best, hits[len(best) :]))
        return [hit for hit, _ in holders(hits, evidence.context.sources)]

    async def _on(self, question: str, hits: Sequence[Hit]) -> Verdict:
        """Return the verdict on what is in force, unless the answer is in what is struck."""
        verdict = await self._on_what_is_in_force(question, hits)
        near = [hit for hit in hits[:READ] if _is_near(hit)]
        if not any("~~" in text_of(hit) or hit.chunk.header for hit in near):
            return verdict
        best = next(iter(verdict.quotes), None)
        asked = self.evidence.latest or question
        if struck := await struck_answer(self.chooser, asked, await self._load(near), best):
            is_on_it = not verdict.doubt or (struck.reading.hit.score >= RELEVANT)
            return Verdict([struck], STRUCK_OUT if is_on_it else verdict.doubt)
        return verdict

    async def _on_what_is_in_force(self, question: str, hits: Sequence[Hit]) -> Verdict:
        matcher = self.chooser.matcher
        scope = self.evidence.scope or EVERYTHING
        demands = await demands_of(matcher.database, matcher.tokenizer, question, hits, scope)
        if not (relevant := self._relevant(hits, demands)):
            return await self._nearest(hits, demands, _NO_MATCH)
        lacking = {hit.chunk.address: demands.lacking(hit) for hit in relevant}
        if not (fit := _fit(relevant, lacking, demands)):
            unmet = demands.unmet(lacking[relevant[0].chunk.address])
            return await self._nearest(relevant, demands, _not_in_source(unmet))
        fewest = min(len(lacking[hit.chunk.address]) for hit in fit)
        readings = await self._read(
            [hit for hit in fit if len(lacking[hit.chunk.address]) == fewest]
        )
        if cited := cited_quotes(question, readings):
            standing = [quote for quote in cited if quote.text]
            return Verdict(standing) if standing else Verdict(cited, STRUCK_OUT)
        apart = [demands.held_apart(reading) for reading in readings]
        if apart and all(apart):
            return await self._nearest(fit, demands, _held_apart(apart[0]))
        readings = [reading for reading, pins in zip(readings, apart, strict=True) if not pins]
        quotes = await self.chooser.quotes(self.evidence.latest or question, readings, demands)
        if not quotes or self._repeats_the_topic(quotes[0]):
            return await self._nearest(hits, demands, _NO_MATCH)
        wanted = wanted_by(question)
        verdict = _weighed(quotes, wanted, self._least_logit(wanted, demands))
        if not verdict.doubt and await self._only_shares_names(verdict.quotes[0], demands):
            return Verdict(verdict.quotes[:1], _NO_MATCH)
        missing = lacking[verdict.quotes[0].reading.hit.chunk.address]
        if verdict.doubt or not missing:
            return verdict
        # Of two things that are compared, the best quote has one.
        others = [hit for hit in relevant if not {*missing} & {*lacking[hit.chunk.address]}]
        more = await self.chooser.quotes(question, await self._read(others[:1]), demands)
        notices = [] if more else [_not_in_source(missing)]
        return Verdict([verdict.quotes[0], *more], notices=notices)

    async def _only_shares_names(self, quote: Quote, demands: Demands) -> bool:
        """Tell a quote that scores for names which its whole document has, and for little else."""
        hit, reranker = quote.reading.hit, self.chooser.reranker
        asked = None if quote.is_row or hit.exact else demands.without_commonplaces(hit)
        if not (reranker and asked) or self.evidence.latest or asks_for_advice(asked):
            return False
        topic = " ".join(topic_words(asked))
        if not topic or self.chooser.matcher.coverage(topic, quote.text) == 1:
            return False
        texts = (quote.text, hit.chunk.content)
        logits = await reranker.score(asked, [f"{hit.chunk.node_path}: {text}" for text in texts])
        return max(logits) < DOUBTED

    def _least_logit(self, wanted: Wanted | None, demands: Demands) -> float:
        if asks_for_a_fact(demands.question) and not self.evidence.is_narrow:
            return DOUBTED_AMONG_MANY
        return DOUBTED if wanted or demands.pins else -math.inf

    def _repeats_the_topic(self, quote: Quote) -> bool:
        """Tell a quote that a follow-up's own words have no part in, by words or by meaning."""
        latest = self.evidence.latest
        if latest is None or (quote.logit is not None and quote.logit >= DOUBTED):
            return False
        return not self.chooser.matcher.coverage(latest, text_of(quote.reading.hit))

    def _relevant(self, hits: Sequence[Hit], demands: Demands) -> list[Hit]:
        """Return the hits that may answer. An exact match competes only with its like."""
        if not any(self._is_relevant(hit, demands) for hit in hits[:READ]):
            return []
        ahead = [hit for hit in hits[:READ] if hit.score >= PLAUSIBLE and hit.max_score == 1]
        relevant = [hit for hit in hits if hit in ahead or self._is_relevant(hit, demands)]
        relevant = [hit for hit in relevant if hit.exact] or relevant
        if latest := self.evidence.latest:  # the earlier turn has found the topic
            shares = [self.chooser.matcher.coverage(latest, text_of(hit)) for hit in relevant]
            return [hit for hit, s in zip(relevant, shares, strict=True) if s == max(shares)]
        return relevant

    def _is_relevant(self, hit: Hit, demands: Demands) -> bool:
        if hit.max_score < 1:  # it stands in for something that does not exist
            return False
        if demands.finds_its_codes(hit):
            return True
        logit = hit.rerank_score
        may_be_related = logit is not None and logit >= UNRELATED
        if self.evidence.is_in_chosen_section and (
            may_be_related or not topic_words(demands.question)
        ):
            return True  # the user has found the place, however small
        if self.evidence.is_narrow:  # less is there to match by chance
            return hit.score >= PLAUSIBLE
        return hit.score >= RELEVANT and (logit is None or logit >= UNRELATED or hit.exact)

    async def _nearest(self, hits: Sequence[Hit], demands: Demands, doubt: Notice) -> Verdict:
        near = hits if self.evidence.is_in_chosen_section else [*filter(_is_near, hits)]
        readings = (await self._read(near))[:1]
        unpinned = replace(demands, pins=())  # the other year's sentence is the nearest
        return Verdict(await self.chooser.quotes(demands.question, readings, unpinned), doubt)

    async def _read(self, hits: Sequence[Hit]) -> list[Reading]:
        """Return the first few hits that say anything."""
        return [r for r in await self._load(hits[: 2 * READ]) if r.statements][:READ]

    async def _load(self, hits: Sequence[Hit]) -> list[Reading]:
        shown = self.evidence.context.sources
        held = list(holders(hits, shown))
        numbers = {number for _, number in held}
        sources = await load_sources(self.chooser.matcher.database, shown, only=numbers)
        return [Reading(hit, sources[number - 1]) for hit, number in held]


def _is_near(hit: Hit) -> bool:
    return hit.score >= (NEAR_UNRERANKED if hit.rerank_score is None else NEAR)


def _fit(relevant: Sequence[Hit], lacking: Lacking, demands: Demands) -> list[Hit]:
    """Return the hits that have what is pinned down, and are not merely the ones that do."""
    fit = [hit for hit in relevant if not demands.unmet(lacking[hit.chunk.address])]
    if fit and fit[0] is not relevant[0] and (best := relevant[0].rerank_score) is not None:
        return [hit for hit in fit if (hit.rerank_score or best) >= best - PASSED_OVER]
    return fit


def _weighed(ranked: Sequence[Quote], wanted: Wanted | None, least_logit: float) -> Verdict:
    """Return the quotes that are about as strong as the best, if they give what is asked for."""
    strong = [quote for quote in ranked if quote.strength >= ranked[0].strength - AS_STRONG]
    if wanted:  # a table's figures have their units elsewhere, so any row may hold it
        strong = [quote for quote in strong if quote.is_row or wanted.figures_in(quote.text)]
    if not strong:
        return Verdict(ranked[:1], NO_FIGURE)
    best, *others = strong
    if best.stops_at_a_header or (not best.is_row and best.is_below(least_logit)):
        return Verdict([best], _NO_MATCH)
    chosen = [best := _without_its_list(best, wanted) if wanted else best]
    for quote in others:
        has_room = sum(len(other.text) for other in (*chosen, quote)) <= ROOM
        if has_room and not any(quote.repeats(other) for other in chosen):
            chosen.append(quote)
    return Verdict(chosen, short_answer=_short_answer(chosen, wanted) if wanted else None)


def _without_its_list(quote: Quote, wanted: Wanted) -> Quote:
    """Cut a long quote to its first sentence, if that gives the figure and leads to a list."""
    start = quote.spans[0][0]
    first = next((s for s in quote.reading.source.statements if s.start == start), None)
    if first and len(quote.text) > ROOM and introduces(first) and wanted.figures_in(first.text):
        return replace(quote, spans=(first.span,))
    return quote


def _short_answer(quotes: Sequence[Quote], wanted: Wanted) -> str | None:
    """Return the figure asked for, if the quotes leave no choice."""
    if (quotes[0].logit or 0) < CERTAIN or any(quote.is_row for quote in quotes):
        return None
    found = {figure.text for quote in quotes for figure in wanted.figures_in(quote.text)}
    return found.pop() if len(found) == 1 else None


def _not_in_source(pins: Sequence[Pin]) -> Notice:
    return Notice("not_in_source", f"The passages on this subject do not mention {_named(pins)}.")


def _held_apart(pins: Sequence[Pin]) -> Notice:
    return Notice(
        "not_in_source", f"No row or sentence has {_named(pins)} with the rest asked for."
    )


def _named(pins: Sequence[Pin]) -> str:
    return ", ".join(f"“{pin.label}”" for pin in dict.fromkeys(pins))
