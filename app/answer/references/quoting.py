"""With no chat model: quote the words that refer, and then what they refer to.

The constants are in the cross-encoder's logits.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.answer.evidence import Evidence
from app.answer.excerpts import Excerpt, excerpt_hits
from app.answer.matching import Match
from app.answer.pins import pins_in
from app.answer.quoting.choosing import Chooser, Quote
from app.answer.quoting.demands import Demands, demands_of
from app.answer.quoting.judging import READ, ROOM, Verdict
from app.answer.quoting.reading import Reading
from app.answer.references.asking import asks_for_a_note, numbered_in, points_elsewhere
from app.answer.references.locating import locate
from app.answer.references.widening import STEPS, links_in, target_chunks
from app.answer.sources import Source, load_sources
from app.document.links.model import LinkKind, Mention
from app.document.sentences import Range
from app.document.statements import Statement
from app.search import rerank
from app.search.frames import topic_words
from app.search.links.following import Followed, Follower
from app.search.links.places import Place
from app.search.results import Hit
from app.store.chunks import StoredChunk
from app.store.scope import Scope

MOST_TARGETS = 4  # of one passage; one that lists more is itself the answer
CHUNKS_READ = 12  # of a long target
BEARS_ON_IT = -2  # from which a target is added to a quote that the question did not cite

_SIGNPOST = re.compile(r"[\W\d]*(?:see\b|refer to\b|[参详]?见)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Lead:
    """Quoted words, and the links in them."""

    quote: Quote
    links: Sequence[Followed]

    @property
    def is_signpost(self) -> bool:
        """Whether it only points the way, as a footnote does that says where a definition is."""
        return _SIGNPOST.match(self.quote.text) is not None


@dataclass(frozen=True, slots=True)
class Chaser:
    """Follows the references of one answer."""

    chooser: Chooser
    evidence: Evidence
    scope: Scope

    async def verdict(self, plain: Verdict) -> Verdict:
        """Return the quotes of both ends; or ``plain``, if there is no reference to follow."""
        question = self.evidence.question
        lead = await self._described_lead() or await self._cited_lead()
        lead = lead or await self._quoted_lead(plain)
        if lead is None or not lead.links:
            return plain
        is_meant = lead.quote not in plain.quotes or points_elsewhere(question)
        quotes, leads = [lead.quote], [lead]
        for step in range(STEPS):
            found = [
                quote
                for each in leads
                for quote in await self._follow(each, quotes, is_meant and not step)
            ]
            leads = [await self._lead_of(quote) for quote in found]
        if len(quotes) == 1 or (is_meant and not await self._meets_demands(quotes)):
            return plain
        if quotes[0].is_row and len(quotes) > 2:  # the mark of a footnote that itself refers on
            del quotes[0]
        return Verdict(quotes, notices=plain.notices if not is_meant else ())

    async def _cited_lead(self) -> _Lead | None:
        """Return the words that refer onwards, of the clause that a question asks about."""
        question = self.evidence.question
        cited = numbered_in(question)
        if len(cited) != 1 or not topic_words(topic := _without(question, cited)):
            return None
        async with self.chooser.matcher.database.reading() as connection:
            follower = Follower(connection, self.scope)
            places = await locate(follower, question, cited[0], self.evidence.best)
        if not places:
            return None
        place = places[0]
        (hits,) = await self._hits([_excerpt(place)])
        links = [each for hit in hits[:1] for each in await self._links(hit.chunk)]
        links = [each for each in links if each.target and not place.holds(each.target)]
        return await self._best_lead(topic, hits[:1], links) if links else None

    async def _described_lead(self) -> _Lead | None:
        """Return the reference that a question describes: a footnote, or "see page 9"."""
        question, hits = self.evidence.question, self.evidence.best
        if not points_elsewhere(question):
            return None
        cited = numbered_in(question)
        links = [each for hit in hits for each in await self._links(hit.chunk)]
        if cited:
            links = [each for each in links if each.link.keys[:1] == cited[-1].keys[:1]]
        elif asks_for_a_note(question):
            links = [each for each in links if each.link.kind is LinkKind.NOTE]
        else:
            return None
        return await self._best_lead(_without(question, cited), hits, links) if links else None

    async def _best_lead(
        self, topic: str, hits: Sequence[Hit], links: Sequence[Followed]
    ) -> _Lead | None:
        """Return the statement that refers and best fits a topic, unless another fits it better."""
        matcher, readings = self.chooser.matcher, {r.source: r for r in await self._read(hits)}
        pins = pins_in(topic)

        def fit(match: Match) -> tuple[int, float]:
            return sum(
                pin.is_in(match.statement.text, matcher.tokenizer) for pin in pins
            ), match.score

        matches = matcher.by_words(topic, readings)
        referring = [m for m in matches if _links_of(m.source, m.statement.span, links)]
        best = max(referring, key=fit, default=None)
        if best is None:
            return None
        if fit(best) < max(map(fit, matches)) and not points_elsewhere(self.evidence.question):
            return None
        own = _links_of(best.source, best.statement.span, links)
        span = _lead_span(best.source, best.statement, own[0])
        return _Lead(
            Quote(readings[best.source], (span,), is_row=best.statement.row is not None), own
        )

    async def _quoted_lead(self, plain: Verdict) -> _Lead | None:
        question = self.evidence.question
        if (
            plain.doubt
            or len(plain.quotes) != 1
            or not topic_words(question)
            or numbered_in(question)
        ):
            return None
        return await self._lead_of(plain.quotes[0])

    async def _lead_of(self, quote: Quote) -> _Lead:
        links = await self._links(quote.reading.source.chunk)
        return _Lead(
            quote, _links_of(quote.reading.source, (quote.spans[0][0], quote.spans[-1][1]), links)
        )

    async def _follow(self, lead: _Lead, quotes: list[Quote], is_meant: bool) -> list[Quote]:
        """Quote and return a lead's targets: all if meant, or else those that bear on it.

        A signpost says nothing itself, so it is followed to the target that fits it best.
        """
        question = self.evidence.question
        links = [*{each.target: each for each in lead.links}.values()]
        if not 0 < len(links) <= MOST_TARGETS:
            return []
        room = (ROOM - sum(len(quote.text) for quote in quotes)) // len(links)
        about = lead.quote.text if lead.is_signpost else f"{question} {lead.quote.text}"
        found = [quote for link in links if (quote := await self._quote_of(link, about, room))]
        if lead.is_signpost:
            found = sorted(found, key=lambda quote: -(quote.logit or 0))[:1]
        elif not is_meant:
            found = [quote for quote in found if _bears_on_it(quote, room)]
        for quote in found:
            quotes += [] if _is_among(quote, quotes) else [quote]
        return found

    async def _quote_of(self, link: Followed, about: str, room: int) -> Quote | None:
        """Quote a target whole if there is room, and otherwise its words that best fit others."""
        assert link.target is not None
        matcher, reranker = self.chooser.matcher, self.chooser.reranker
        whole = _excerpt(link.target)
        is_whole, parts = whole.end - whole.start <= room, [whole]
        if not is_whole:
            async with matcher.database.reading() as connection:
                chunks = await target_chunks(connection, matcher, link, about, CHUNKS_READ)
            ends = ((max(c.char_start, whole.start), min(c.char_end, whole.end)) for c in chunks)
            parts = [replace(whole, start=start, end=end) for start, end in ends]
        hits = [hit for own in await self._hits(parts) for hit in own]
        if reranker and hits:
            hits = await rerank.rerank(
                reranker, self.evidence.question if is_whole else about, hits
            )
        readings = [each for each in await self._read(hits[:READ]) if each.statements]
        if not readings:
            return None
        if is_whole:
            return Quote(readings[0], (readings[0].source.whole,), readings[0].hit.rerank_score)
        quotes = await self.chooser.quotes(about, readings, Demands(about, (), matcher.tokenizer))
        return max(quotes, key=lambda quote: quote.logit or 0)

    async def _links(self, chunk: StoredChunk) -> list[Followed]:
        async with self.chooser.matcher.database.reading() as connection:
            return await links_in(Follower(connection, self.scope), chunk, self.evidence.question)

    async def _hits(self, excerpts: Sequence[Excerpt]) -> list[list[Hit]]:
        async with self.chooser.matcher.database.reading() as connection:
            return await excerpt_hits(connection, self.scope, excerpts)

    async def _read(self, hits: Sequence[Hit]) -> list[Reading]:
        """Return readings whose sources have no numbers yet."""
        sources = await load_sources(self.chooser.matcher.database, hits)
        return [Reading(source.hit, replace(source, number=0)) for source in sources]

    async def _meets_demands(self, quotes: Sequence[Quote]) -> bool:
        """Tell whether each year, code or name that is asked for is at one end or the other."""
        matcher, hits = self.chooser.matcher, [quote.reading.hit for quote in quotes]
        question = self.evidence.question
        demands = await demands_of(matcher.database, matcher.tokenizer, question, hits, self.scope)
        lacking = set.intersection(*(set(demands.lacking(hit)) for hit in hits))
        return not demands.unmet([*lacking])


def _excerpt(place: Place) -> Excerpt:
    return Excerpt(place.edition.document_id, place.edition.version, place.start, place.end)


def _without(question: str, cited: Sequence[Mention]) -> str:
    for mention in reversed(cited):
        question = f"{question[: mention.start]} {question[mention.end :]}"
    return question


def _lead_span(source: Source, statement: Statement, link: Followed) -> Range:
    """Return a short clause whole. A bare "(See page 9.)" comes with the sentence before it."""
    if len(source.chunk.content) <= ROOM // 3:
        return source.whole
    is_bare = not topic_words(source.text(statement.start, link.link.char_start))
    before = [
        s for s in source.statements if s.end <= statement.start and s.block is statement.block
    ]
    return before[-1].start if is_bare and before else statement.start, statement.end


def _links_of(source: Source, span: Range, links: Sequence[Followed]) -> list[Followed]:
    own = (each for each in links if each.link.revision_id == source.chunk.revision_id)
    return [each for each in own if span[0] <= each.link.char_start < span[1]]


def _bears_on_it(quote: Quote, room: int) -> bool:
    return len(quote.text) <= room and quote.logit is not None and quote.logit >= BEARS_ON_IT


def _is_among(quote: Quote, quotes: Sequence[Quote]) -> bool:
    return any(quote.text in other.text or other.text in quote.text for other in quotes)
