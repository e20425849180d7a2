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
from app.answer.quoting.judging import ROOM, Verdict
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
    def only_refers(self) -> bool:
        """Whether it is a signpost, as a footnote that says where a definition is."""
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
            links = {e.target: (each, e) for each in leads for e in each.links}
            leads = []
            for each, link in [*links.values()] if len(links) <= MOST_TARGETS else ():
                room = (ROOM - sum(len(quote.text) for quote in quotes)) // (
                    len(links) - len(leads)
                )
                quote = await self._target_quote(each.quote, link, room)
                is_needed = is_meant and (not step or each.only_refers)
                if (
                    quote
                    and (is_needed or _bears_on_it(quote, room))
                    and not _is_among(quote, quotes)
                ):
                    quotes.append(quote)
                    leads.append(await self._lead_of(quote))
        if len(quotes) == 1 or (is_meant and not await self._meets_demands(quotes)):
            return plain
        return Verdict(quotes, notices=plain.notices if not is_meant else ())

    async def _cited_lead(self) -> _Lead | None:
        """Return the words that refer onwards, of the clause that a question cites and asks about."""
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
        whole = Excerpt(place.edition.document_id, place.edition.version, place.start, place.end)
        (hits,) = await self._hits([whole])
        links = [each for hit in hits[:1] for each in await self._links(hit.chunk)]
        links = [each for each in links if each.target and not place.holds(each.target)]
        return await self._best_lead(topic, hits[:1], links) if links else None

    async def _described_lead(self) -> _Lead | None:
        """Return the reference that a question describes: a footnote on something, or "see page 9"."""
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
        return _Lead(Quote(readings[best.source], (span,)), own)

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

    async def _target_quote(self, lead: Quote, link: Followed, room: int) -> Quote | None:
        """Quote a target whole if there is room, and otherwise its best words."""
        target, question = link.target, self.evidence.question
        assert target is not None
        about = f"{question} {lead.text}"
        async with self.chooser.matcher.database.reading() as connection:
            chunks = await target_chunks(connection, self.chooser.matcher, link, about, CHUNKS_READ)
        is_whole = target.end - target.start <= room
        spans = (
            [(target.start, target.end)]
            if is_whole
            else [(max(c.char_start, target.start), min(c.char_end, target.end)) for c in chunks]
        )
        excerpts = [
            Excerpt(target.edition.document_id, target.edition.version, *span) for span in spans
        ]
        hits = [hit for own in await self._hits(excerpts) for hit in own]
        if not hits:
            return None
        if self.chooser.reranker:
            hits = await rerank.rerank(self.chooser.reranker, about if hits[1:] else question, hits)
        (reading,) = await self._read(hits[:1])
        if not reading.statements:
            return None
        if is_whole:
            return Quote(reading, (reading.source.whole,), reading.hit.rerank_score)
        unpinned = Demands(question, (), self.chooser.matcher.tokenizer)
        return (await self.chooser.quotes(about, [reading], unpinned))[0]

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
