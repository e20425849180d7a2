"""Fill a budget with the best hits: neighbours joined, units whole, and no text twice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import pairwise
from uuid import UUID

from app.answer.budget import SMALLEST_BUDGET, with_labels
from app.answer.context import Context, label_size, notes_on
from app.answer.describing import describe_documents
from app.answer.units import load_units, same_section
from app.document.gist import spread
from app.search.results import Hit
from app.store.blocks import get_texts
from app.store.chunks import StoredChunk, cut_chunk, join_chunks
from app.store.database import Connection, Database

WHOLE_HITS = 10  # these bring their units; further down, the next hit is the better use of room
# A longer source makes a poor citation. Only a unit may exceed these.
JOINED_LENGTH = 2400
JOINED_PAGES = 2
TIED_LENGTH = 4000  # for units that share a chunk, and so could chain on for ever


class Fit(Enum):
    """How hits become sources."""

    JOINED = auto()  # the best, with their neighbours and the rest of their units
    AS_FOUND = auto()  # the best, each by itself
    SAMPLED = auto()  # an even spread, for an overview


@dataclass(frozen=True, slots=True)
class Passage:
    """Consecutive chunks of one section, which make one source."""

    hit: Hit  # the best that it is there for
    rank: int
    chunks: tuple[StoredChunk, ...]
    start: int  # after any overlap with the passage before

    @property
    def end(self) -> int:
        return self.chunks[-1].char_end

    def as_hit(self, text: str) -> Hit:
        """Return the source, given the canonical text from ``start`` to ``end``."""
        own = self.hit.chunk if self.hit.chunk in self.chunks else self.chunks[0]
        return replace(self.hit, chunk=join_chunks(own, self.chunks, self.start, text))


@dataclass(frozen=True, slots=True)
class _Pick:
    chunk: StoredChunk
    hit: Hit
    rank: int
    tied: bool = False  # it goes on with a unit that the chunk before is part of


@dataclass(slots=True)
class _Room:
    """What is left of a budget: for the sources' own text, and for that with all its labels."""

    metadata: Mapping[UUID, str]
    text: int
    total: int
    noted: set[tuple[UUID, str]] = field(default_factory=set)

    def take(self, hit: Hit, text: int, labels: int, *, force: bool) -> bool:
        notes = set(notes_on(hit, self.metadata)) - self.noted
        total = text + labels + sum(len(note) + 1 for _, note in notes)
        if not force and (text > self.text or total > self.total):
            return False
        self.text, self.total, self.noted = self.text - text, self.total - total, self.noted | notes
        return True


async def fit_context(
    database: Database, hits: Sequence[Hit], budget: int, fit: Fit, sides: int
) -> Context:
    """Return the sources that fit a budget, with their documents' metadata."""
    if not hits:
        return Context(budget)
    async with database.reading() as connection:
        metadata = await describe_documents(connection, hits)
        match fit:
            case Fit.JOINED:
                units = await load_units(connection, [hit.chunk for hit in hits[:WHOLE_HITS]])
                passages = fill(hits, units, budget, metadata, leads=sides + 1)
                sources = await _with_text(connection, passages)
            case Fit.AS_FOUND:
                sources = within_budget(hits, budget, metadata)
            case Fit.SAMPLED:
                sources = _thinned(hits, budget, metadata)
    return Context(budget, sources, metadata)


def fill(
    hits: Sequence[Hit],
    units: Sequence[Sequence[StoredChunk]],
    budget: int,
    metadata: Mapping[UUID, str],
    leads: int = 1,
) -> list[Passage]:
    """Return the passages that hold as many of the ranked hits as fit, best first.

    ``units`` has a run of chunks for each of the first hits. Such a hit comes with its run, or
    alone if there is no room for that. The first ``leads`` hits get their places before any run.
    """
    room = _Room(metadata, budget, with_labels(budget))
    picks: dict[int, _Pick] = {}

    def add(rank: int, run: Sequence[StoredChunk]) -> bool:
        wanted = (_Pick(chunk, hits[rank], rank, tied=n > 0) for n, chunk in enumerate(run))
        new = {pick.chunk.address: _merged(picks.get(pick.chunk.address), pick) for pick in wanted}
        span = _stretch(picks, min(new), max(new))
        before = _sizes([picks[at] for at in span if at in picks])
        after = _sizes([new.get(at) or picks[at] for at in span])
        text, labels = after[0] - before[0], after[1] - before[1]
        if fits := room.take(hits[rank], text, labels, force=not picks):
            picks.update(new)
        return fits

    hits = _with_best_cut(hits, budget)
    for rank, hit in enumerate(hits[:leads]):
        add(rank, [hit.chunk])
    for rank, hit in enumerate(hits):
        if not (rank < len(units) and add(rank, units[rank])):
            add(rank, [hit.chunk])
    return sorted(_passages([picks[at] for at in sorted(picks)]), key=lambda p: p.rank)


def within_budget(hits: Sequence[Hit], budget: int, metadata: Mapping[UUID, str]) -> list[Hit]:
    """Return the best hits that fit, as they are. The very best always does."""
    room = _Room(metadata, budget, with_labels(budget))
    return [
        hit
        for rank, hit in enumerate(_with_best_cut(hits, budget))
        if room.take(hit, len(hit.chunk.content), label_size(hit.chunk), force=rank == 0)
    ]


def _thinned(hits: Sequence[Hit], budget: int, metadata: Mapping[UUID, str]) -> list[Hit]:
    """Return as many as fit, spread from end to end."""
    for count in range(len(hits), 1, -1):
        sample = spread(hits, count)[::-1]
        if len(within_budget(sample, budget, metadata)) == count:
            return sample
    return within_budget(hits[:1], budget, metadata)


async def _with_text(connection: Connection, passages: Sequence[Passage]) -> list[Hit]:
    """Make sources of passages. One whose revision has gone meanwhile is its best hit alone."""
    joined = [(p.hit.chunk.revision_id, p.start, p.end) for p in passages if len(p.chunks) > 1]
    texts = await get_texts(connection, joined)
    sources = []
    for passage in passages:
        first = passage.chunks[0]
        if len(passage.chunks) == 1:
            sources.append(passage.as_hit(first.content[passage.start - first.char_start :]))
        else:
            text = texts.get((first.revision_id, passage.start, passage.end))
            sources.append(passage.as_hit(text) if text else passage.hit)
    return sources


def _with_best_cut(hits: Sequence[Hit], budget: int) -> Sequence[Hit]:
    """Return the hits; or, if the best is longer than the whole budget, as much of it as fits."""
    length = max(budget, SMALLEST_BUDGET)
    if not hits or len(hits[0].chunk.content) <= length:
        return hits
    start = hits[0].chunk.char_start
    return [replace(hits[0], chunk=cut_chunk(hits[0].chunk, start, start + length))]


def _merged(earlier: _Pick | None, pick: _Pick) -> _Pick:
    if earlier is None:
        return pick
    better = earlier if earlier.rank <= pick.rank else pick
    return replace(better, chunk=earlier.chunk, tied=earlier.tied or pick.tied)


def _stretch(picks: Mapping[int, _Pick], first: int, last: int) -> range:
    """Widen a range of addresses over the picks that touch it."""
    while first - 1 in picks:
        first -= 1
    while last + 1 in picks:
        last += 1
    return range(first, last + 1)


def _sizes(picks: Sequence[_Pick]) -> tuple[int, int]:
    """Return the length of the text of some picks, and of their labels."""
    passages = _passages(picks)
    return sum(p.end - p.start for p in passages), sum(label_size(p.chunks[0]) for p in passages)


def _passages(picks: Sequence[_Pick]) -> list[Passage]:
    """Join picks, which are in reading order: first those of a unit, then any that are near."""
    units: list[list[_Pick]] = []
    for pick in picks:
        if pick.tied and units and _joins(units[-1], [pick], TIED_LENGTH):
            units[-1].append(pick)
        else:
            units.append([pick])
    runs: list[list[_Pick]] = []
    for unit in units:
        if runs and _joins(runs[-1], unit, JOINED_LENGTH) and _on_few_pages([*runs[-1], *unit]):
            runs[-1] += unit
        else:
            runs.append(unit)
    passages = []
    for before, run in pairwise([[], *runs]):
        first, best = run[0].chunk, min(run, key=lambda pick: pick.rank)
        repeated = first.overlap if before and _follows(before[-1].chunk, first) else 0
        chunks = tuple(pick.chunk for pick in run)
        passages.append(Passage(best.hit, best.rank, chunks, first.char_start + repeated))
    return passages


def _joins(run: Sequence[_Pick], more: Sequence[_Pick], length: int) -> bool:
    fits = more[-1].chunk.char_end - run[0].chunk.char_start <= length
    return fits and _follows(run[-1].chunk, more[0].chunk)


def _on_few_pages(run: Sequence[_Pick]) -> bool:
    pages = [page for pick in run for page in (pick.chunk.page_start, pick.chunk.page_end) if page]
    return not pages or max(pages) - min(pages) < JOINED_PAGES


def _follows(chunk: StoredChunk, other: StoredChunk) -> bool:
    return other.chunk_index == chunk.chunk_index + 1 and same_section(chunk, other)
