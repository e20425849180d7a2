"""A tool that follows a clause's references, both ways."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from app.answer.excerpts import Excerpt
from app.document.links.mentions import keys_of
from app.errors import NotFound
from app.search.links.following import Followed, Follower
from app.search.links.places import Place
from app.service.tools.calls import BY_NAME, Cursor, DocumentName, Name, Result, ToolCall, counted
from app.service.tools.naming import open_named
from app.store.database import Connection
from app.store.revisions import get_text
from mulu.types import Reply

SHOWN = 600  # characters of each place; read_section has the rest
_CUT = "… (cut short: read_section has the rest)"
MOST = 100  # places in one reply

Clause = Annotated[Name, Field(description="Number or title: 第三十九条, 4.2, Note 7"), BY_NAME]


class Reference(Reply):
    relation: str
    """The clause itself is "this". It "cites" a place, or is "cited by" one."""
    words: str
    place: str | None
    """Null if the words lead nowhere, or to a text that is not at hand."""
    text: str | None


class References(Reply):
    references: list[Reference]
    next_cursor: int | None


@dataclass(frozen=True, slots=True)
class _End:
    relation: str
    words: str
    place: Place | None
    at: int = 0  # an offset that is to be in view

    @property
    def excerpt(self) -> Excerpt | None:
        if (place := self.place) is None:
            return None
        start = place.start if self.at < place.start + SHOWN else self.at - SHOWN // 2
        end = place.end if place.label else place.section.char_end
        start = start if place.label else max(start - SHOWN // 2, place.section.char_start)
        edition = place.edition
        return Excerpt(edition.document_id, edition.version, start, min(end, start + SHOWN))


async def links(
    call: ToolCall, document_id: DocumentName, clause: Clause, cursor: Cursor = 0
) -> Result:
    """Read a clause or section, what it cites and what cites it."""
    await call.runtime.history.open(call.caller.access, to_search=False)
    async with open_named(call, document_id) as (connection, document, _):
        follower = Follower(connection, call.caller.access)
        places = await follower.places(document.doc_key)
        found = places.find(keys_of(clause)) if places else []
        if not (readable := [place for place in found if await follower.may_read(place)]):
            message = f"{document.filename} has no {clause!r}. Give its number, or its title."
            raise NotFound(message, code="section_not_found")
        place = readable[0]
        cites = await follower.outgoing(place.edition, place.start, place.end)
        ends = _ends(place, cites, await follower.incoming(place.edition))
        entries = [await _reference(connection, end) for end in ends[cursor : cursor + MOST]]
    shown = call.fitting(entries)
    stop = cursor + len(shown)
    reply = References(references=shown, next_cursor=stop if stop < len(ends) else None)
    summary = f"Found {counted(len(ends) - 1, 'reference')} from and to {clause}"
    lines = map(_line, entries)
    excerpts = [excerpt for end in ends[cursor:stop] if (excerpt := end.excerpt)]
    return Result(
        reply,
        summary,
        excerpts,
        "\n".join([f"{summary}.", *lines]),
        count=len(ends) - 1,
        subject=document.filename,
    )


def _line(entry: Reference) -> str:
    cut = _CUT * (entry.text or "").endswith(_CUT)
    return f"{entry.relation} “{entry.words}”: {entry.place or 'not in the documents'}{cut}"


def _ends(place: Place, outgoing: Sequence[Followed], incoming: Sequence[Followed]) -> list[_End]:
    """Return the place, those that it cites, and those that cite it, each once."""
    cited = {
        each.target or each.link.text: _End("cites", each.link.text, each.target)
        for each in outgoing
        if not (each.target and place.holds(each.target))
    }
    citing = {
        each.source: _End("cited by", each.link.text, each.source, each.link.char_start)
        for each in incoming
        if each.cites(place)
    }
    return [_End("this", place.label or "", place), *cited.values(), *citing.values()]


async def _reference(connection: Connection, end: _End) -> Reference:
    if not (end.place and (excerpt := end.excerpt)):
        return Reference(relation=end.relation, words=end.words, place=None, text=None)
    text = await get_text(connection, end.place.edition.revision_id, excerpt.start, excerpt.end)
    text += _CUT * (excerpt.end < end.place.end)
    return Reference(relation=end.relation, words=end.words, place=end.place.name, text=text)
