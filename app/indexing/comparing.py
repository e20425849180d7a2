"""Compare two versions, of one document or of two."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from app.document.diff.model import SectionDiff
from app.document.sentences import Range
from app.indexing.history import History
from app.indexing.parsing import diff_texts
from app.sandbox.pool import Sandbox

VersionOf = tuple[UUID, int]


@dataclass(frozen=True, slots=True)
class Side:
    document_id: UUID
    version: int
    filename: str
    text: str
    sections: Sequence[Range]  # by ordinal: from its heading to the end of its own text

    def text_at(self, span: Range | None) -> str:
        return self.text[span[0] : span[1]] if span else ""


@dataclass(frozen=True, slots=True)
class Comparison:
    old: Side
    new: Side
    sections: Sequence[SectionDiff]


async def compare(history: History, sandbox: Sandbox, old: VersionOf, new: VersionOf) -> Comparison:
    """Work out the diff in a child process, since two long texts take seconds."""
    (was, old_text), (now, new_text) = await history.text_of(*old), await history.text_of(*new)
    texts = (old_text, was.amendments, was.name), (new_text, now.amendments, now.name)
    sections, old_spans, new_spans = await sandbox.run(partial(diff_texts, *texts))
    return Comparison(
        Side(*old, was.name, old_text.text, old_spans),
        Side(*new, now.name, new_text.text, new_spans),
        sections,
    )
