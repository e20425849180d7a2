"""Resolve stored links to places. One to another text meets only the texts of the scope."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.document.links.model import LinkKind
from app.search.links.places import Place, Places
from app.store import links
from app.store.chunks import StoredChunk
from app.store.database import Connection
from app.store.links import Edition, StoredLink
from app.store.rows import END
from app.store.scope import Scope
from app.store.tables import StoredTable, chosen_tables


@dataclass(frozen=True, slots=True)
class Followed:
    link: StoredLink
    source: Place
    target: Place | None
    is_broken: bool  # the text that it cites is at hand, and lacks the place

    def cites(self, place: Place) -> bool:
        """Tell whether it leads into a place from outside.

        A term cites only its definition, and a note's mark its note, wherever those stand.
        """
        if self.target is None or not place.holds(self.target):
            return False
        if self.link.kind is LinkKind.TERM:
            return self.target.holds(place) and self.target.label == place.label
        if self.link.keys[:1] and self.link.keys[0].startswith("footnote:"):
            return self.target.holds(place)
        is_inside = self.source.edition == place.edition
        return not (is_inside and place.start <= self.link.char_start < place.end)


class Follower:
    """Follows links on one connection, and loads each text's places once."""

    def __init__(self, connection: Connection, scope: Scope) -> None:
        self._connection = connection
        self._scope = scope
        self._places: dict[int, Places] = {}
        self._named: dict[str, list[Edition]] = {}
        self._tables: list[StoredTable] | None = None

    async def places(self, doc_key: int) -> Places | None:
        """Return the places of a text that the scope reads. None if it has gone meanwhile."""
        if doc_key in self._places:
            return self._places[doc_key]
        found = await links.editions_by_key(self._connection, [doc_key])
        return await self.places_of(found[0]) if found else None

    async def places_of(self, edition: Edition) -> Places:
        if edition.doc_key not in self._places:
            sections = await links.get_section_starts(self._connection, edition.doc_key)
            targets = await links.get_targets(self._connection, edition.revision_id)
            self._places[edition.doc_key] = Places(edition, sections, targets)
        return self._places[edition.doc_key]

    async def may_read(self, place: Place) -> bool:
        """Tell whether a place is in the scope's tables or sections, if it has any."""
        if self._scope.table_ids is not None:
            if self._tables is None:
                self._tables = await chosen_tables(self._connection, self._scope)
            extents = (t.extent for t in self._tables if t.doc_key == place.edition.doc_key)
            return any(start <= place.start and place.end <= end for start, end in extents)
        if self._scope.node_ids is None:
            return True
        places = await self.places_of(place.edition)
        chosen = (s for s in places.sections if s.id in self._scope.node_ids)
        return any(s.char_start <= place.start and place.end <= s.char_end for s in chosen)

    async def named(self, name: str) -> Sequence[Edition]:
        """Return the scope's texts that go by a name key, the one added last first."""
        if name not in self._named:
            self._named[name] = await links.editions_named(self._connection, self._scope, [name])
        return self._named[name]

    async def outgoing(self, edition: Edition, start: int = 0, end: int = END) -> list[Followed]:
        """Follow the links that start in a range of a text."""
        stored = await links.get_links(self._connection, edition.revision_id, start, end)
        return await self._within_sections([await self._follow(edition, link) for link in stored])

    async def outgoing_of(self, chunk: StoredChunk) -> list[Followed]:
        """Follow the links in a passage. Most have none, which takes one query to learn."""
        span = chunk.char_start, chunk.char_end
        stored = await links.get_links(self._connection, chunk.revision_id, *span)
        if not (stored and (places := await self.places(chunk.doc_key))):
            return []
        return await self._within_sections([await self._follow(places.edition, s) for s in stored])

    async def incoming(self, edition: Edition) -> list[Followed]:
        """Follow the links that cite a text: its own, then those of the scope's others."""
        stored = await links.get_links(self._connection, edition.revision_id)
        found = [await self._follow(edition, link) for link in stored if link.document is None]
        names = edition.cited_as or ()
        for other in await links.editions_citing(self._connection, self._scope, names):
            for link in await links.get_links(self._connection, other.revision_id, to_names=names):
                followed = await self._follow(other, link)
                led_to = followed.target and followed.target.edition.document_id
                if led_to == edition.document_id or followed.is_broken:
                    found.append(await self._follow(other, link, edition))
        return await self._within_sections(found)

    async def _within_sections(self, found: Sequence[Followed]) -> list[Followed]:
        """Leave out the links from outside the scope's sections, and cut those that leave them."""
        return [
            each if each.target and await self.may_read(each.target) else replace(each, target=None)
            for each in found
            if await self.may_read(
                replace(each.source, start=each.link.char_start, end=each.link.char_end)
            )
        ]

    async def _follow(
        self, edition: Edition, link: StoredLink, cited: Edition | None = None
    ) -> Followed:
        places = await self.places_of(edition)
        source = places.around(link.char_start, link.char_end)
        nowhere = Followed(link, source, None, is_broken=False)
        if link.target is not None:
            return replace(nowhere, target=places.of_target(places.targets[link.target]))
        if link.document is None:
            return replace(nowhere, is_broken=True)
        texts = [cited] if cited else await self._texts_cited(edition, link)
        for text in texts:
            others = await self.places_of(text)
            if found := others.find(link.keys) if link.keys else [others.whole]:
                return replace(nowhere, target=found[0])
        is_a_volume = link.document in (edition.cited_as or ())  # the others may be missing
        return replace(nowhere, is_broken=bool(texts) and not is_a_volume)

    async def _texts_cited(self, edition: Edition, link: StoredLink) -> list[Edition]:
        """Return the texts that a link names, those in its own collection first.

        Several may have one name: the volumes of a code, or copies.
        """
        named = await self.named(link.document or "")
        others = (each for each in named if each.document_id != edition.document_id)
        return sorted(others, key=lambda each: each.collection_id != edition.collection_id)
