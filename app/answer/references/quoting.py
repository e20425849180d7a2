"""With no chat model: quote the place that is asked for, or words that refer and their target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.answer.declining import STRUCK_OUT
from app.answer.quoting.choosing import Quote
from app.answer.quoting.demands import demands_of
from app.answer.quoting.excerpts import UNIT_LENGTH
from app.answer.quoting.judging import NO_FIGURE, ROOM, Verdict
from app.answer.quoting.values import ANY_FIGURE, wanted_by
from app.answer.references.asking import asks_for_a_meaning, only_cites, points_elsewhere
from app.answer.references.leads import MOST_TARGETS, Lead, cited_lead, described_lead, lead_of
from app.answer.references.passages import Passages
from app.answer.references.widening import STEPS, is_asked_about
from app.document.links.model import LinkKind, Mention
from app.errors import Notice
from app.search.frames import topic_words
from app.search.links.following import Followed
from app.search.links.places import Place

BEARS_ON_IT = -2  # the logit from which a long target is quoted, if the question did not cite it


@dataclass(frozen=True, slots=True)
class Chaser:
    """Follows the references of one answer."""

    passages: Passages

    @property
    def _question(self) -> str:
        return self.passages.evidence.question

    async def verdict(self, plain: Verdict) -> Verdict:
        """Return the quotes of both ends; or ``plain``, if there is no reference to follow."""
        if place := self.passages.evidence.place:
            return await self._whole(place) or plain
        if cited := only_cites(self._question):
            return await self._of_the_cited(cited, plain) or plain
        if lead := await described_lead(self.passages) or await cited_lead(self.passages):
            quotes = await self._chase(lead, [lead.quote], is_meant=True)
            if len(quotes) > 1 and await self._meets_demands(quotes):
                # A row that only bears the mark of a footnote, which itself refers on, is left out.
                return Verdict(quotes[quotes[0].is_row and len(quotes) > 2 :])
        return await self._onwards(plain) if topic_words(self._question) else plain

    async def _of_the_cited(self, cited: Mention, plain: Verdict) -> Verdict | None:
        """Quote a place that is asked for by its number, and not a passage that only cites it."""
        places = await self.passages.locate(cited)
        if len(places) == 1:
            return await self._whole(places[0])
        if places or plain.doubt or not plain.quotes:
            return None
        broken = await self.passages.broken(plain.quotes[0].reading.hit.chunk)
        if not any(each.link.keys[:1] == cited.keys[:1] for each in broken):
            return None
        wording = self._question[cited.start : cited.end]
        message = f"The documents cite “{wording}”, but do not hold its text."
        return Verdict(plain.quotes[:1], Notice("clause_only_cited", message))

    async def _whole(self, place: Place) -> Verdict | None:
        quotes = await self.passages.whole(place) if place.end - place.start <= UNIT_LENGTH else []
        if quotes:
            return Verdict(quotes)
        struck = await self.passages.struck(place)
        return Verdict([struck], STRUCK_OUT) if struck else None

    async def _onwards(self, plain: Verdict) -> Verdict:
        """Add what the best quote refers to. It may give the figure that the quote lacks."""
        if not plain.quotes or plain.doubt not in (None, NO_FIGURE):
            return plain
        lead = await lead_of(self.passages, plain.quotes[0])
        if struck := await self._struck_targets(lead):
            plain = replace(plain, notices=(*plain.notices, *struck))
        quotes = await self._chase(lead, [*plain.quotes], is_meant=points_elsewhere(self._question))
        added, wanted = quotes[len(plain.quotes) :], wanted_by(self._question)
        if plain.doubt and wanted:
            added = [quote for quote in added if quote.is_row or wanted.figures_in(quote.text)]
        first, *others = plain.quotes
        return replace(plain, quotes=[first, *added, *others], doubt=None) if added else plain

    async def _struck_targets(self, lead: Lead) -> list[Notice]:
        places = dict.fromkeys(each.target for each in lead.links[:MOST_TARGETS])
        return [
            Notice("struck_words", f"The quote cites {place.short_name}, which is struck out.")
            for place in places
            if place
            and place.end - place.start <= UNIT_LENGTH
            and await self.passages.struck(place)
        ]

    async def _chase(self, lead: Lead, quotes: list[Quote], *, is_meant: bool) -> list[Quote]:
        """Add a lead's targets to the quotes, and then theirs, as far as there is room."""
        leads = [lead]
        for step in range(STEPS):
            found: list[Quote] = []
            for each in leads:
                room = ROOM - sum(len(quote.text) for quote in quotes)
                found += await self._targets(each, room, is_meant=is_meant and not step)
                for quote in found:
                    quotes += [] if _is_among(quote, quotes) else [quote]
            leads = [await lead_of(self.passages, quote) for quote in found]
        return quotes

    async def _targets(self, lead: Lead, room: int, *, is_meant: bool) -> list[Quote]:
        """Quote each target that fits whole. Of a longer one, quote the words that bear on it.

        A signpost says nothing itself, so it is followed to the target that fits it best.
        """
        links = {each.target: each for each in lead.links if self._may_matter(each, lead)}
        if not 0 < len(links) <= MOST_TARGETS:
            return []
        about = lead.quote.text if lead.is_signpost else f"{self._question} {lead.quote.text}"
        share = room // len(links)
        found: list[Quote] = []
        for place, link in links.items():
            if place and place.end - place.start <= share:
                quotes = await self.passages.whole(place)
            elif place and (best := await self.passages.best_words(place, about)):
                quotes = [best] * (is_meant or lead.is_signpost or _bears_on_it(best, share))
            else:
                continue
            found += (q for q in quotes if link.link.kind is not LinkKind.TERM or self._tells(q))
        if lead.is_signpost and all(quote.logit is not None for quote in found):
            return sorted(found, key=lambda quote: -(quote.logit or 0))[:1]
        return found

    def _may_matter(self, link: Followed, lead: Lead) -> bool:
        """A term does if its meaning is asked for, or if it may stand for a figure."""
        if link.link.kind is not LinkKind.TERM:
            return True
        if asks_for_a_meaning(self._question):
            return is_asked_about(link, self._question)
        return not (is_asked_about(link, self._question) or _has_a_figure(lead.quote))

    def _tells(self, definition: Quote) -> bool:
        return asks_for_a_meaning(self._question) or _has_a_figure(definition)

    async def _meets_demands(self, quotes: Sequence[Quote]) -> bool:
        """Tell whether each year, code or name that is asked for is at one end or the other."""
        matcher, scope = self.passages.chooser.matcher, self.passages.scope
        hits = [quote.reading.hit for quote in quotes]
        demands = await demands_of(matcher.database, matcher.tokenizer, self._question, hits, scope)
        lacking = set.intersection(*(set(demands.lacking(hit)) for hit in hits))
        return not demands.unmet([*lacking])


def _has_a_figure(quote: Quote) -> bool:
    """Tell whether it has one besides the number that opens it."""
    return any(figure.kind or figure.start > 12 for figure in ANY_FIGURE.figures_in(quote.text))


def _bears_on_it(quote: Quote, room: int) -> bool:
    return len(quote.text) <= room and quote.logit is not None and quote.logit >= BEARS_ON_IT


def _is_among(quote: Quote, quotes: Sequence[Quote]) -> bool:
    return any(quote.text in other.text or other.text in quote.text for other in quotes)
