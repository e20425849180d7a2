"""What a chat model's tools have found: numbered as sources, and kept within its budget."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from uuid import UUID

from app.answer.budget import with_labels
from app.answer.context import Context, render_context, render_report
from app.search.results import Hit
from app.store.chunks import StoredChunk, cut_chunk


class Findings:
    """The sources of an answer, as tools add to them.

    Results may take as many characters as the budget. The worst of the first sources give way to
    them, so that the prompt does not grow. Those keep their numbers, and can still be cited.
    """

    def __init__(self, context: Context) -> None:
        self._start = context
        self._sources = list(context.sources)
        self._metadata = dict(context.metadata)
        self._first = list(range(1, len(self._sources) + 1))  # those still in the first message
        self._needed = set(self._first[:1])  # of those: the best, and any that a result points to
        self._found: list[int] = []  # those in results
        self._reports: list[str] = []
        self._used = 0

    @property
    def room(self) -> int:
        """The characters left for further results."""
        budget, kept = self._start.budget, len(self._render([*self._needed]))
        return min(budget, with_labels(budget) - kept) - self._used

    @property
    def opening(self) -> Context:
        """What the first message shows."""
        return replace(self._start, shown=tuple(self._first))

    @property
    def context(self) -> Context:
        """All of it, as one message would show it."""
        if not self._used:
            return self._start
        shown = dict.fromkeys([*self._found, *sorted(self._needed), *self._first])
        return replace(
            self._start,
            sources=tuple(self._sources),
            metadata=dict(self._metadata),
            shown=tuple(shown),
            reports=tuple(self._reports),
        )

    def add(
        self, call: str, hits: Sequence[Hit], report: str, metadata: Mapping[UUID, str], room: int
    ) -> str:
        """Number the hits that fit in ``room``, and return the text of the tool's result."""
        self._metadata = {**metadata, **self._metadata}
        report = report[:room]
        fresh, known, left_out = self._number(hits, room - len(report))
        lines = [report] if report else []
        if known:
            lines.append(
                f"Of what was found, you have been shown source {', '.join(map(str, known))}."
            )
        if left_out:
            place = left_out[0].chunk.node_path
            lines.append(
                f"No room was left for {len(left_out)} more, the first of them in {place}."
            )
        self._reports += [f"{call}\n{report}"] if report else []
        parts = (self._render_result(fresh), render_report("\n".join(lines)) if lines else "")
        self._found += fresh
        self._needed.update(set(known) & set(self._first))
        text = "\n".join(filter(None, parts))
        self.spend(len(call) + len(text))
        return text

    def spend(self, characters: int) -> None:
        """Make room for this much more in the prompt."""
        self._used += characters
        limit = with_labels(self._start.budget) - self._used
        spare = [number for number in self._first if number not in self._needed]
        while spare and len(self._render(self._first)) > limit:
            self._first.remove(spare.pop())

    def _number(self, hits: Sequence[Hit], room: int) -> tuple[list[int], list[int], Sequence[Hit]]:
        """Return the sources to show, those that are in view already, and the hits left out."""
        fresh: list[int] = []
        known: list[int] = []
        for place, hit in enumerate(hits):
            if number := self._holder(hit, [*fresh, *self._found, *self._first]):
                known += [] if number in (*fresh, *known) else [number]
                continue
            count = len(self._sources)
            if not (number := self._holder(hit, range(1, count + 1), exactly=True)):
                self._sources.append(hit if fresh else _cut(hit, room))
                number = count + 1
            if fresh and len(render_context(self._sources, {}, [*fresh, number])) > room:
                del self._sources[count:]
                return fresh, known, hits[place:]
            fresh.append(number)
        return fresh, known, ()

    def _holder(self, hit: Hit, numbers: Sequence[int], *, exactly: bool = False) -> int | None:
        """Return the first of these sources that holds the hit's whole text, or only that."""
        for number in numbers:
            chunk = self._sources[number - 1].chunk
            if _holds(chunk, hit.chunk) and (not exactly or _holds(hit.chunk, chunk)):
                return number
        return None

    def _render(self, numbers: Sequence[int]) -> str:
        return render_context(self._sources, self._metadata, numbers)

    def _render_result(self, numbers: Sequence[int]) -> str:
        """Write sources without the metadata that an earlier result has given."""
        given = {self._sources[number - 1].chunk.document_id for number in self._found}
        metadata = {key: text for key, text in self._metadata.items() if key not in given}
        return render_context(self._sources, metadata, numbers)


def _holds(chunk: StoredChunk, part: StoredChunk) -> bool:
    within = chunk.char_start <= part.char_start + part.overlap and part.char_end <= chunk.char_end
    return within and chunk.revision_id == part.revision_id


def _cut(hit: Hit, length: int) -> Hit:
    start = hit.chunk.char_start
    return replace(hit, chunk=cut_chunk(hit.chunk, start, start + max(length, 1)))
