"""Find the clause that a question cites, and the one after it or before it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from app.answer.following import Search, last_asked
from app.answer.references.asking import numbered_in, steps_in
from app.document.links.mentions import keys_of
from app.document.links.model import Mention
from app.document.links.names import name_key
from app.search.frames import topic_words
from app.search.links.following import Follower
from app.search.links.places import Place
from app.search.results import Hit
from app.store.database import Database
from app.store.links import Edition
from app.store.scope import Scope

MOST_TEXTS = 5  # of the best hits' documents, in which a cited number is looked for


@dataclass(frozen=True, slots=True)
class Stepped:
    """A question about a clause's neighbour, as one about that neighbour."""

    question: str
    place: Place | None  # None if there is no such neighbour
    start: Place


async def locate(
    follower: Follower, words: str, cited: Mention | None, hits: Sequence[Hit]
) -> list[Place]:
    """Return what a citation may mean: a place in each text, the likeliest first.

    With no citation, ``words`` are a title. ``hits`` are those of a search for the words, which
    knows a document by a part of its name.
    """
    keys = cited.keys if cited else keys_of(words)
    named = await follower.named(cited.document) if cited and cited.document else ()
    likely = [hit for hit in hits if hit.exact] or [hit for hit in hits if hit.max_score == 1]
    doc_keys = [e.doc_key for e in named] or [*dict.fromkeys(hit.chunk.doc_key for hit in likely)]
    found = []
    for doc_key in doc_keys[:MOST_TEXTS]:
        places = await follower.places(doc_key)
        own = [p for p in (places.find(keys) if places else ()) if await follower.may_read(p)]
        found += sorted(own, key=lambda place: not _is_hit(place, likely))[:1]
    called = named_in(words, (place.edition for place in found))
    return [place for place in found if not called or place.edition in called]


def named_in(words: str, editions: Iterable[Edition]) -> list[Edition]:
    """Return those with the longest name that some words hold: 劳动合同法, and so not 合同法."""
    said = name_key(words)
    lengths = {e: max((len(n) for n in e.cited_as or () if n in said), default=0) for e in editions}
    return [e for e, length in lengths.items() if length > 1 and length == max(lengths.values())]


async def step_to_neighbour(
    database: Database,
    scope: Scope,
    search: Search,
    question: str,
    earlier: Sequence[str],
    last_answer: str,
) -> Stepped | None:
    """Resolve 第三十六条的下一条, or "And the next one?" after a clause was asked for or quoted."""
    steps, rest = steps_in(question)
    if not steps:
        return None
    anchor = rest
    if not numbered_in(rest):
        if not earlier or len(topic_words(rest)) > 1:
            return None
        before, anchor = _walked(earlier)
        if numbered_in(anchor):
            steps += before
        elif quoted := [m for m in numbered_in(last_answer[:40]) if m.start < 5]:
            anchor = f"{anchor} {last_answer[quoted[0].start : quoted[0].end]}"
        else:
            return None
    cited, hits = numbered_in(anchor)[-1], await search(anchor)
    async with database.reading() as connection:
        follower = Follower(connection, scope)
        if not (found := await locate(follower, anchor, cited, hits)):
            return None
        place = (await follower.places_of(found[0].edition)).neighbour(found[0], steps)
        place = place if place and await follower.may_read(place) else None
    asked = rest[cited.end :] if anchor is rest else ""
    return Stepped(f"{place.label} {asked}".strip() if place else question, place, found[0])


def _walked(earlier: Sequence[str]) -> tuple[int, str]:
    """Return how far the last questions have stepped, and the one that they began with."""
    asked, steps = list(earlier), 0
    while len(asked) > 1 and (taken := steps_in(asked[-1])[0]) and not numbered_in(asked[-1]):
        steps += taken
        asked.pop()
    taken, anchor = steps_in(last_asked(asked))
    return steps + taken, anchor


def _is_hit(place: Place, hits: Sequence[Hit]) -> bool:
    return any(
        c.doc_key == place.edition.doc_key and c.char_start < place.end and place.start < c.char_end
        for c in (hit.chunk for hit in hits[:1])
    )
