"""Compare two versions, of one document or of two."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from uuid import UUID

from app.document.canonical import Canonical
from app.document.diff.model import SectionDiff
from app.document.sentences import Range
from app.document.writer import LaidMark
from app.indexing.history import History
from app.indexing.parsing import diff_texts
from app.sandbox.pool import Sandbox

VersionOf = tuple[UUID, int]


@dataclass(frozen=True)
class Side:
    document_id: UUID
    version: int
    filename: str
    format: str
    text: str
    sections: Sequence[Range]  # by ordinal: from its heading to the end of its own text
    marks: Sequence[LaidMark]  # in the order of their starts

    def text_at(self, span: Range | None) -> str:
        return self.text[span[0] : span[1]] if span else ""

    def marks_at(self, span: Range | None) -> Sequence[LaidMark]:
        """Return the marked runs that overlap a range."""
        if not span:
            return ()
        first = bisect_right(self._mark_reach, span[0])
        stop = bisect_left(self.marks, span[1], key=lambda mark: mark.start)
        return [mark for mark in self.marks[first:stop] if mark.end > span[0]]

    @cached_property
    def _mark_reach(self) -> list[int]:
        """How far the marks up to each one reach. One may lie within another."""
        return [*accumulate((mark.end for mark in self.marks), max)]


@dataclass(frozen=True, slots=True)
class Comparison:
    old: Side
    new: Side
    sections: Sequence[SectionDiff]


async def compare(history: History, sandbox: Sandbox, old: VersionOf, new: VersionOf) -> Comparison:
    """Work out the diff in a child process, since two long texts take seconds."""
    (was, old_text), (now, new_text) = await history.text_of(*old), await history.text_of(*new)
    before, after = was.amendments, now.amendments
    if old[0] == new[0]:
        # A correction is no change of the file, so both sides get those of the later version.
        corrections = (after if new[1] > old[1] else before).corrections
        before, after = (replace(each, corrections=corrections) for each in (before, after))
    texts = (old_text, before, was.name), (new_text, after, now.name)
    sections, old_spans, new_spans = await sandbox.run(partial(diff_texts, *texts))
    return Comparison(
        Side(*old, was.name, was.format, old_text.text, old_spans, _marks(old_text)),
        Side(*new, now.name, now.format, new_text.text, new_spans, _marks(new_text)),
        sections,
    )


def _marks(canonical: Canonical) -> list[LaidMark]:
    marks = (mark for block in canonical.blocks for mark in block.marks)
    return sorted(marks, key=lambda mark: mark.start)
