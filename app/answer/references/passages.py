"""Read the passages at both ends of a reference, for an answer with no chat model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.answer.evidence import Evidence
from app.answer.excerpts import Excerpt, excerpt_hits
from app.answer.quoting.choosing import Chooser, Quote
from app.answer.quoting.demands import Demands
from app.answer.quoting.judging import READ
from app.answer.quoting.reading import Reading
from app.answer.references.locating import locate
from app.answer.references.widening import links_in, target_chunks
from app.answer.sources import load_sources
from app.document.links.model import Mention
from app.search import rerank
from app.search.links.following import Followed, Follower
from app.search.links.places import Place
from app.search.results import Hit
from app.store.chunks import StoredChunk
from app.store.scope import Scope

CHUNKS_READ = 12  # of a long target


@dataclass(frozen=True, slots=True)
class Passages:
    chooser: Chooser
    evidence: Evidence
    scope: Scope

    async def locate(self, cited: Mention) -> list[Place]:
        """Return what a citation in the question may mean, the likeliest first."""
        async with self.chooser.matcher.database.reading() as connection:
            follower = Follower(connection, self.scope)
            return await locate(follower, self.evidence.question, cited, self.evidence.best)

    async def links(self, chunk: StoredChunk) -> list[Followed]:
        async with self.chooser.matcher.database.reading() as connection:
            return await links_in(Follower(connection, self.scope), chunk)

    async def broken(self, chunk: StoredChunk) -> list[Followed]:
        async with self.chooser.matcher.database.reading() as connection:
            links = await Follower(connection, self.scope).outgoing_of(chunk)
        return [each for each in links if each.is_broken]

    async def citing(self, place: Place) -> list[Followed]:
        async with self.chooser.matcher.database.reading() as connection:
            links = await Follower(connection, self.scope).incoming(place.edition)
        return [each for each in links if each.cites(place)]

    async def hits(self, place: Place, parts: Sequence[StoredChunk] = ()) -> list[Hit]:
        """Return the text of a place, or as much of it as is in some chunks."""
        edition = place.edition
        ends = [(max(c.char_start, place.start), min(c.char_end, place.end)) for c in parts]
        spans = ends or [(place.start, place.end)]
        excerpts = [Excerpt(edition.document_id, edition.version, *span) for span in spans]
        async with self.chooser.matcher.database.reading() as connection:
            return [h for own in await excerpt_hits(connection, self.scope, excerpts) for h in own]

    async def read(self, hits: Sequence[Hit]) -> list[Reading]:
        """Return those that say anything. Their sources have no numbers yet."""
        sources = await load_sources(self.chooser.matcher.database, hits)
        readings = (Reading(source.hit, replace(source, number=0)) for source in sources)
        return [reading for reading in readings if reading.statements]

    async def whole(self, place: Place) -> list[Quote]:
        readings = await self.read(await self.hits(place))
        return [Quote(reading, (reading.source.whole,)) for reading in readings]

    async def struck(self, place: Place) -> Quote | None:
        """Quote the start of a place of which nothing is left in force."""
        sources = await load_sources(self.chooser.matcher.database, await self.hits(place))
        readings = [Reading(source.hit, replace(source, number=0)) for source in sources]
        if any(reading.statements for reading in readings):
            return None
        return next((Quote(r, (r.source.whole,)) for r in readings if r.source.struck), None)

    async def best_words(self, place: Place, about: str) -> Quote | None:
        """Quote the words of a long place that best fit some others."""
        matcher, reranker = self.chooser.matcher, self.chooser.reranker
        async with matcher.database.reading() as connection:
            chunks = await target_chunks(connection, matcher, place, about, CHUNKS_READ)
        hits = await self.hits(place, chunks)
        hits = await rerank.rerank(reranker, about, hits) if reranker and hits else hits
        readings = (await self.read(hits[: 2 * READ]))[:READ]
        quotes = await self.chooser.quotes(about, readings, Demands(about, (), matcher.tokenizer))
        return max(quotes, key=lambda quote: quote.logit or 0, default=None)
