"""List the clauses that cite one, those that it cites, or all that mention a phrase."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from app.answer.declining import Refusal
from app.answer.excerpts import Excerpt
from app.answer.following import Search
from app.answer.listing import MAX_LINES, Line, Listing, in_view, make_listing
from app.answer.references.asking import AsksForPlaces, Relation, asks_for_places, numbered_in
from app.answer.references.locating import locate, named_in
from app.document.language import is_chinese
from app.document.links.model import LinkKind
from app.document.links.names import name_key
from app.document.sentences import Range, sentences
from app.document.struck import struck_ranges
from app.errors import Notice, OverLimit
from app.search.links.following import Follower
from app.search.links.places import Place
from app.search.occurrences import occurrences_of
from app.store.blocks import get_structure
from app.store.database import Connection, Database
from app.store.links import Edition
from app.store.revisions import get_text
from app.store.scope import Scope

REACH = 30  # characters that are shown on either side of the words; twice that in English
SENTENCE = 300  # characters on either side, within which their sentence is sought

_HEADINGS = {
    Relation.CITED_BY: ("{what} is cited in {count}:", "引用{what}的有 {count} 处："),
    Relation.CITES: ("{what} cites {count}:", "{what}引用了 {count} 处："),
    Relation.MENTIONED_IN: ("{what} is mentioned in {count}:", "提到{what}的有 {count} 处："),
}
_MORE = (
    "\nThere are {left} more. To see them, use find or a clause's references.",
    "\n另有 {left} 处，可在文档中查找，或查看条款的引用。",
)
_NONE = {
    Relation.CITED_BY: (
        "Nothing in these documents cites {what}.",
        "这些文档中没有条款引用{what}。",
    ),
    Relation.CITES: (
        "{what} cites nothing in these documents.",
        "{what}没有引用这些文档中的条款。",
    ),
    Relation.MENTIONED_IN: (
        "{what} does not occur in these documents.",
        "这些文档中没有出现{what}。",
    ),
}


@dataclass(frozen=True, slots=True)
class _Group:
    what: str
    found: Sequence[tuple[Place, Range]]  # each place once, with the words that it is listed for
    own: frozenset[Edition] = frozenset()  # the text of the place that they are linked with


async def list_places(
    database: Database, scope: Scope, search: Search, question: str
) -> Listing | None:
    """Return None if the question asks for no such list, or an ordinary search may do better."""
    if (asked := asks_for_places(question)) is None:
        return None
    chinese = is_chinese(question)
    is_of_links = asked.relation is not Relation.MENTIONED_IN
    groups = await _linked(database, scope, search, asked) if is_of_links else []
    if not (
        groups or (is_of_links and numbered_in(asked.what))
    ):  # a clause may "refer to" any subject
        asked = replace(asked, relation=Relation.MENTIONED_IN)
        groups = await _mentioning(database, scope, asked)
    if not groups:
        return None
    if not (listed := [group for group in groups if group.found]):
        message, text = (each.format(what=groups[0].what) for each in _NONE[asked.relation])
        return Listing(refusal=Refusal(text if chinese else message, Notice("none_found", message)))
    lines: list[Line] = []
    async with database.reading() as connection:
        for group in listed:
            lines += await _lines(
                connection, group, asked.relation, MAX_LINES // len(listed), chinese
            )
    return await make_listing(database, scope, lines[:-1])


async def _linked(
    database: Database, scope: Scope, search: Search, asked: AsksForPlaces
) -> list[_Group]:
    """Return the links of a whole text, or of a clause in each text that it may be in."""
    cited = next(iter(numbered_in(asked.what)), None)
    hits = await search(asked.what[: cited.end]) if cited else ()
    groups = []
    async with database.reading() as connection:
        follower = Follower(connection, scope)
        texts = () if cited else await follower.named(name_key(asked.what))
        meant = [(await follower.places_of(edition)).whole for edition in texts[:1]]
        meant = await locate(follower, asked.what, cited, hits) if cited else meant
        called = named_in(asked.rest, (place.edition for place in meant))
        meant = [place for place in meant if not called or place.edition in called]
        for place in meant:
            if asked.relation is Relation.CITES:
                links = await follower.outgoing(place.edition, place.start, place.end)
                links = [each for each in links if each.link.kind is not LinkKind.TERM]
                targets = (e.target for e in links if e.target and not place.holds(e.target))
                found = {target: (target.start, target.start + 1) for target in targets}
            else:
                links = [e for e in await follower.incoming(place.edition) if e.cites(place)]
                found = {e.source: (e.link.char_start, e.link.char_end) for e in reversed(links)}
                found = dict(reversed(found.items()))
            within = named_in(asked.rest, {place.edition, *(each.edition for each in found)})
            kept = [item for item in found.items() if not within or item[0].edition in within]
            name = place.short_name
            name = f"{name} ({place.edition.filename})" if meant[1:] else name
            groups.append(_Group(name, kept, frozenset([place.edition])))
    return groups


async def _mentioning(database: Database, scope: Scope, asked: AsksForPlaces) -> list[_Group]:
    """Return each clause or section that has the phrase. Several words may be said otherwise."""
    found: dict[Place, Range] = {}
    async with database.reading() as connection:
        follower = Follower(connection, scope)
        try:
            matched = [each async for each in occurrences_of(connection, scope, asked.what)]
        except OverLimit:
            return []
        for matches in matched:
            places = await follower.places(matches.holder.doc_key)
            for _, span in matches.found if places else ():
                assert places is not None
                place = places.around(*span)
                section = replace(place, start=place.section.char_start, end=place.section.char_end)
                found.setdefault(place if place.label else section, span)
    within = named_in(asked.rest, (place.edition for place in found))
    kept = [item for item in found.items() if not within or item[0].edition in within]
    return [_Group(f"“{asked.what}”", kept)] if kept or asked.is_sure else []


async def _lines(
    connection: Connection, group: _Group, relation: Relation, most: int, chinese: bool
) -> list[Line]:
    """Write a heading, and a line for each place. Several files each head their own."""
    count, left = len(group.found), len(group.found) - most
    places = f"{count}" if chinese else f"{count} place{'s' * (count != 1)}"
    lines: list[Line] = [[_HEADINGS[relation][chinese].format(what=group.what, count=places)]]
    are_several = len({place.edition for place, _ in group.found} | group.own) > 1
    for edition, own in groupby(group.found[:most], lambda item: item[0].edition):
        lines.append([f"\n{edition.filename}\n" if are_several else ""])
        lines += [await _line(connection, *item, chinese=chinese) for item in own]
    return [*lines, *[[_MORE[chinese].format(left=left)]] * (left > 0), [""]]


async def _line(connection: Connection, place: Place, span: Range, *, chinese: bool) -> Line:
    """Name a place, and show its words in their sentence."""
    edition, start = place.edition, max(place.section.char_start, span[0] - SENTENCE)
    text = await get_text(connection, edition.revision_id, start, span[1] + SENTENCE)
    focus = span[0] - start, span[1] - start
    own = [(a, b) for a, b in sentences(text) if a < focus[1] and b > focus[0]] or [focus]
    first, last = own[0][0], own[-1][1]
    name = place.short_name
    said = in_view(text, (first, last), focus, REACH * (1 if is_chinese(text) else 2))
    said = said.removeprefix(name).removeprefix(place.label or "").lstrip(".、 ")
    if struck_ranges(await get_structure(connection, edition.revision_id, *span), *span):
        said += "（已划去）" if chinese else " (struck out)"
    excerpt = Excerpt(edition.document_id, edition.version, start + first, start + last)
    return [f"- {name}{('：' if chinese else ': ') * bool(said)}{said}", excerpt]
