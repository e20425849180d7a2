"""Find the words from which an answer is to follow a reference."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.answer.matching import Match
from app.answer.pins import pins_in
from app.answer.quoting.choosing import Quote
from app.answer.quoting.judging import ROOM
from app.answer.references.asking import (
    asks_for_a_note,
    numbered_in,
    points_elsewhere,
    tells_of_a_breach,
    uncited,
)
from app.answer.references.passages import Passages
from app.answer.references.widening import is_asked_about
from app.answer.sources import Source
from app.document.links.model import LinkKind
from app.document.sentences import Range
from app.document.statements import Statement
from app.search.frames import topic_words
from app.search.links.following import Followed
from app.search.links.places import Place
from app.search.results import Hit

MOST_TARGETS = 4  # of one passage; one that lists more is itself the answer
MOST_CITING = 20  # links to a clause, among which its sanction is looked for

_SIGNPOST = re.compile(r"[\W\d]*(?:see\b|refer to\b|[参详]?见)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Lead:
    """Quoted words, and the links in them."""

    quote: Quote
    links: Sequence[Followed]

    @property
    def is_signpost(self) -> bool:
        """Whether it only points the way, as a footnote does that says where a definition is."""
        return _SIGNPOST.match(self.quote.text) is not None


async def lead_of(passages: Passages, quote: Quote) -> Lead:
    """Return a quote with its links: if they are many, those of its best statement."""
    source, span = quote.reading.source, (quote.spans[0][0], quote.spans[-1][1])
    links = _links_of(source, span, await passages.links(source.chunk))
    if len({each.target for each in links}) > MOST_TARGETS:
        matches = passages.chooser.matcher.by_words(passages.evidence.question, [source])
        links = _links_of(source, max(matches, key=lambda m: m.score).statement.span, links)
    return Lead(quote, links)


async def described_lead(passages: Passages) -> Lead | None:
    """Return the reference that a question describes: a footnote, or "see page 9"."""
    question, hits = passages.evidence.question, passages.evidence.best
    cited = numbered_in(question)
    if not (points_elsewhere(question) and (cited or asks_for_a_note(question))):
        return None
    links = [each for hit in hits for each in await passages.links(hit.chunk)]
    if cited:
        links = [each for each in links if each.link.keys[:1] == cited[-1].keys[:1]]
    else:
        links = [each for each in links if each.link.kind is LinkKind.NOTE]
    return await _best_lead(passages, uncited(question, cited), hits, links)


async def cited_lead(passages: Passages) -> Lead | None:
    """Return the words that refer onwards, of the clause that a question asks about."""
    question = passages.evidence.question
    cited = numbered_in(question)
    if len(cited) != 1 or not topic_words(topic := uncited(question, cited)):
        return None
    if not (places := await passages.locate(cited[0])):
        return None
    hits = (await passages.hits(places[0]))[:1]
    if tells_of_a_breach(topic) and not any(tells_of_a_breach(h.chunk.content) for h in hits):
        return await _sanction(passages, places[0])
    links = [each for hit in hits for each in await passages.links(hit.chunk)]
    onwards = [each for each in links if each.target and not places[0].holds(each.target)]
    onwards = [each for each in onwards if is_asked_about(each, question)]
    return await _best_lead(passages, topic, hits, onwards)


async def _sanction(passages: Passages, place: Place) -> Lead | None:
    """Return the one statement elsewhere that says what follows if a clause is broken."""
    links = (await passages.citing(place))[:MOST_CITING]
    sources = [each.source for each in links]
    readings = await passages.read(
        [h for s in dict.fromkeys(sources) for h in await passages.hits(s)]
    )
    quotes = [
        Quote(reading, (_lead_span(reading.source, statement, own[0]),))
        for reading in readings
        for statement in reading.statements
        if (own := _links_of(reading.source, statement.span, links))
        if tells_of_a_breach(statement.text)
    ]
    return await lead_of(passages, quotes[0]) if len(quotes) == 1 else None


async def _best_lead(
    passages: Passages, topic: str, hits: Sequence[Hit], links: Sequence[Followed]
) -> Lead | None:
    """Return the statement that refers and best fits a topic, unless another fits it better."""
    if not links:
        return None
    matcher, pins = passages.chooser.matcher, pins_in(topic)
    readings = {reading.source: reading for reading in await passages.read(hits)}

    def fit(match: Match) -> tuple[int, float]:
        return sum(pin.is_in(match.statement.text, matcher.tokenizer) for pin in pins), match.score

    matches = matcher.by_words(topic, readings)
    referring = [m for m in matches if _links_of(m.source, m.statement.span, links)]
    if (best := max(referring, key=fit, default=None)) is None:
        return None
    if fit(best) < max(map(fit, matches)) and not points_elsewhere(passages.evidence.question):
        return None
    own = _links_of(best.source, best.statement.span, links)
    span = _lead_span(best.source, best.statement, own[0])
    return Lead(Quote(readings[best.source], (span,), is_row=best.statement.row is not None), own)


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
