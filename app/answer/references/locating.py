"""Find the clause that a question cites, and the one after it or before it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from app.answer.following import Search, last_asked
from app.answer.references.asking import numbered_in, only_cites, steps_in
from app.document.links.model import Mention
from app.document.links.names import name_key
from app.search.calibration import RELEVANT
from app.search.frames import topic_words
from app.search.links.following import Follower
from app.search.links.places import Place
from app.search.results import Hit
from app.store.database import Database
from app.store.links import Edition
from app.store.scope import Scope

MOST_TEXTS = 5  # of the best hits' documents, in which a cited number is looked for
OPENING = 40  # characters of an answer, by which the passage that it quoted is known


@dataclass(frozen=True, slots=True)
class Stepped:
    """A question about a clause's neighbour, as one about that neighbour."""

    question: str
    place: Place | None  # None if there is no such neighbour
    start: Place
    is_all: bool  # nothing is asked but what the place says


async def locate(
    follower: Follower, words: str, cited: Mention, hits: Sequence[Hit]
) -> list[Place]:
    """Return what a citation may mean: a place in each text, the likeliest first.

    ``hits`` are those of a search for the words, which knows a document by a part of its name.
    """
    named = await follower.named(cited.document) if cited.document else ()
    likely = [hit for hit in hits if hit.exact] or [hit for hit in hits if hit.max_score == 1]
    doc_keys = [e.doc_key for e in named] or [*dict.fromkeys(hit.chunk.doc_key for hit in likely)]
    found = []
    for doc_key in doc_keys[:MOST_TEXTS]:
        places = await follower.places(doc_key)
        own = [p for p in (places.find(cited.keys) if places else ()) if await follower.may_read(p)]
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
    answers: Sequence[str],
) -> Stepped | None:
    """Resolve 第三十六条的下一条, or "And the next one?" after a clause was asked for or quoted."""
    steps, rest = steps_in(question)
    if not steps:
        return None
    before, anchor, is_own = 0, rest, bool(numbered_in(rest))
    if not is_own:
        if not earlier or len(topic_words(rest)) > 1:
            return None
        before, anchor = _walked(earlier)
    cited = only_cites(anchor) or next(reversed(numbered_in(anchor)), None)
    hits = await search(anchor)
    async with database.reading() as connection:
        follower = Follower(connection, scope)
        if cited:
            start = next(iter(await locate(follower, anchor, cited, hits)), None)
        else:
            start = await _quoted(follower, hits, answers[-1 - _stepped_turns(earlier) :][:1])
        if start is None:
            return None
        place = (await follower.places_of(start.edition)).neighbour(start, before + steps)
        place = place if place and await follower.may_read(place) else None
    asked = rest[cited.end :] if cited and is_own else ""
    name = place and (place.label or place.short_name)
    question = f"{name} {asked}".strip() if place else question
    return Stepped(question, place, start, is_all=not topic_words(asked))


async def _quoted(follower: Follower, hits: Sequence[Hit], answers: Sequence[str]) -> Place | None:
    """Return the place that an answer began with: by its words, or else the best hit's."""
    opening = next(iter(answers), "").partition("\n")[0].partition(" [")[0][:OPENING]
    quoting = (hit.chunk for hit in hits if opening and opening in hit.chunk.content)
    chunk = next(quoting, hits[0].chunk if hits and hits[0].score >= RELEVANT else None)
    if chunk is None or (places := await follower.places(chunk.doc_key)) is None:
        return None
    if opening and opening in chunk.content:
        start = chunk.char_start + chunk.content.index(opening)
        return places.around(start, start + 1)
    place = places.around(chunk.char_start + chunk.overlap, chunk.char_end)
    return None if len(chunk.clauses) > 1 else place


def _stepped_turns(earlier: Sequence[str]) -> int:
    """Count the last questions that only took a step."""
    stepping = (steps_in(each)[0] and not numbered_in(each) for each in reversed(earlier[1:]))
    return len([*takewhile(bool, stepping)])


def _walked(earlier: Sequence[str]) -> tuple[int, str]:
    """Return how far the last questions have stepped, and the one that they began with."""
    first = len(earlier) - _stepped_turns(earlier)
    steps = sum(steps_in(question)[0] for question in earlier[first:])
    taken, anchor = steps_in(last_asked(earlier[:first]))
    return steps + taken, anchor


def _is_hit(place: Place, hits: Sequence[Hit]) -> bool:
    return any(
        c.doc_key == place.edition.doc_key and c.char_start < place.end and place.start < c.char_end
        for c in (hit.chunk for hit in hits[:1])
    )
