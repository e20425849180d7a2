"""Bring in what the best hits refer to, so that a chat model is shown both ends."""

from collections.abc import Sequence
from dataclasses import replace

from app.answer.matching import Matcher
from app.document.folding import squash
from app.document.links.model import LinkKind
from app.search.links.following import Followed, Follower
from app.search.links.places import Place
from app.search.results import Hit, asked_for
from app.store.chunks import StoredChunk, chunks_between
from app.store.database import Connection
from app.store.scope import Scope

LEADS = 3  # hits whose references are followed
STEPS = 2
SHARE = 1 / 3  # of the budget, that what is brought in may take
WHOLE = 3  # chunks: a target with no more is taken whole, and of a longer one, its best


async def with_referred(
    matcher: Matcher, scope: Scope, question: str, hits: Sequence[Hit], budget: int
) -> Sequence[Hit]:
    """Return the hits, with the passages that the first few cite placed right after those."""
    ranked, room = {hit.chunk.address: hit for hit in hits}, budget * SHARE
    leads = [hit for hit in hits[:LEADS] if hit.max_score == 1]
    taken = {hit.chunk.address: hit for hit in hits[:LEADS]}
    async with matcher.database.reading() as connection:
        follower = Follower(connection, scope)
        for _ in range(STEPS):
            found = [
                (lead, link, link.target)
                for lead in leads
                for link in await links_in(follower, lead.chunk)
                if link.target and (lead is hits[0] or is_asked_about(link, question))
            ]
            leads = []
            for lead, link, target in sorted(found, key=lambda each: _is_a_term(each[1])):
                about = f"{question} {_words_around(lead.chunk, link)}"
                chunks = await target_chunks(connection, matcher, target, about, WHOLE)
                new = [chunk for chunk in chunks if chunk.address not in taken]
                if (size := sum(len(chunk.content) for chunk in new)) <= room:
                    room -= size
                    leads += (ranked.get(c.address) or _referred(c, lead, link) for c in new)
                    taken |= {hit.chunk.address: hit for hit in leads}
    return [*taken.values(), *(hit for hit in hits if hit.chunk.address not in taken)]


async def links_in(follower: Follower, chunk: StoredChunk) -> list[Followed]:
    """Return the links of a passage that can be followed. A whole document is too much to."""
    found = await follower.outgoing_of(chunk)
    return [each for each in found if each.target and each.link.kind is not LinkKind.DOCUMENT]


def is_asked_about(link: Followed, question: str) -> bool:
    """Tell whether a link is a term that the question uses, or is no term."""
    return not _is_a_term(link) or squash(link.link.text).removesuffix("s") in squash(question)


def _is_a_term(link: Followed) -> bool:
    return link.link.kind is LinkKind.TERM


async def target_chunks(
    connection: Connection, matcher: Matcher, target: Place, about: str, most: int
) -> list[StoredChunk]:
    """Return the chunks of a place in order: all, or those with most of some words."""
    chunks = await chunks_between(connection, target.edition.doc_key, target.start, target.end)
    if len(chunks) > most:
        chunks = sorted(chunks, key=lambda chunk: -matcher.coverage(about, chunk.content))[:most]
    return sorted(chunks, key=lambda chunk: chunk.chunk_index)


def _words_around(chunk: StoredChunk, link: Followed, reach: int = 60) -> str:
    start, end = link.link.char_start - chunk.char_start, link.link.char_end - chunk.char_start
    return chunk.content[max(start - reach, 0) : end + reach]


def _referred(chunk: StoredChunk, lead: Hit, link: Followed) -> Hit:
    hit = replace(asked_for(chunk), score=lead.score, fused_score=lead.fused_score, node_score=0)
    return replace(hit, cited_as=link.link.text)
