"""List the references in a document, or those that lead to it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from uuid import UUID

from app.document.links.mentions import keys_of, mentions
from app.errors import NotAvailable
from app.runtime import Runtime
from app.search.links.following import Followed, Follower
from app.search.links.places import Place, Places
from app.service.access import Caller, open_document
from app.service.paging import Paging, listing
from app.service.reopening import reopening
from app.store.rows import END
from app.store.scope import VersionClosed, require_open
from mulu.types import Link, LinkEnd, LinkKind, Listing


@dataclass(frozen=True, slots=True)
class LinkQuery:
    to: str | None = None  # a number, a title or a section's id
    incoming: bool = False
    broken: bool = False
    kind: LinkKind | None = None
    start: int = 0
    end: int = END
    version: int | None = None


async def list_links(
    runtime: Runtime, caller: Caller, document_id: UUID, paging: Paging, query: LinkQuery
) -> Listing[Link]:
    return listing(paging.cut(await follow_links(runtime, caller, document_id, query)), link_of)


@reopening
async def follow_links(
    runtime: Runtime, caller: Caller, document_id: UUID, query: LinkQuery
) -> list[Followed]:
    """Return the links that a query keeps. Other documents are read as they are in force."""
    try:
        return await _follow(runtime, caller, document_id, query)
    except VersionClosed:  # they are opened only for a link that needs them
        await runtime.history.open(caller.access, to_search=False)
        raise


async def _follow(
    runtime: Runtime, caller: Caller, document_id: UUID, query: LinkQuery
) -> list[Followed]:
    async with open_document(runtime, caller, document_id, query.version) as (connection, document):
        document.require_live()
        follower = Follower(connection, caller.access)
        places = await follower.places(document.doc_key)
        if places is None or places.edition.cited_as is None:
            raise NotAvailable(
                "This document was indexed by an earlier release, which did not keep references. "
                "Run `mulu reindex`, or POST /documents/{id}/reindex.",
                code="needs_reindex",
            )
        if query.incoming:
            found = await follower.incoming(places.edition)
            found = [each for each in found if _leads_into(each, query.start, query.end)]
        else:
            found = await follower.outgoing(places.edition, query.start, query.end)
        if query.incoming or any(each.link.document for each in found):
            await require_open(connection, caller.access)
    found = _pointing_at(found, query.to, places) if query.to else found
    found = [each for each in found if each.is_broken or not query.broken]
    return [each for each in found if query.kind in (None, each.link.kind.value)]


def link_of(followed: Followed) -> Link:
    link = followed.link
    return Link(
        kind=link.kind,
        text=link.text,
        char_start=link.char_start,
        char_end=link.char_end,
        source=_end(followed.source),
        target=_end(followed.target) if followed.target else None,
        is_broken=followed.is_broken,
    )


def _leads_into(followed: Followed, start: int, end: int) -> bool:
    """Tell whether its target starts in a range. One that is broken goes with the first range."""
    return start <= (followed.target.start if followed.target else 0) < end


def _pointing_at(found: Sequence[Followed], wanted: str, places: Places) -> list[Followed]:
    """Keep the links to a place of this document or, if ``wanted`` names one, of another text."""
    with suppress(ValueError):
        node_id = UUID(wanted)
        sections = [s for s in places.sections if s.id == node_id]
        own = [replace(places.whole, start=s.char_start, end=s.char_end) for s in sections]
        return [each for each in found if any(map(each.cites, own))]
    cited = next(iter(mentions(wanted)), None)
    if cited and cited.document not in (None, *(places.edition.cited_as or ())):
        return [
            each
            for each in found
            if each.link.document == cited.document and {*cited.keys[:1]} <= {*each.link.keys}
        ]
    keys = keys_of(wanted)
    if own := places.find(keys):
        return [each for each in found if any(map(each.cites, own))]
    is_here = (None, *(places.edition.cited_as or ()))
    broken = (each for each in found if each.is_broken and each.link.document in is_here)
    return [each for each in broken if {*keys} & {*each.link.keys}]


def _end(place: Place) -> LinkEnd:
    return LinkEnd(
        document_id=place.edition.document_id,
        version=place.edition.version,
        filename=place.edition.filename,
        node_id=place.section.id,
        node_path=place.section.node_path,
        clause=place.clause,
        label=place.label,
        char_start=place.start,
        char_end=place.end,
    )
