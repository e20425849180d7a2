"""Write the sources as a chat model is shown them: labelled, in reading order, no text twice."""

import json
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

from app.answer.budget import with_labels
from app.answer.markers import disarm
from app.answer.pictures import without_images
from app.document.spans import one_line, shortened
from app.inference.prompt import data
from app.search.results import Hit
from app.store.chunks import StoredChunk
from app.store.revisions import Metadata

METADATA_LENGTH = 500  # characters, for a document
FIELD_LENGTH = 150  # so that one long value leaves room for the others

_NO_MARKERS = str.maketrans("[]【】", "()()")


@dataclass(frozen=True, slots=True)
class Context:
    """All that a chat model is shown of the documents. Marker [n] refers to the n-th source."""

    budget: int
    sources: Sequence[Hit] = ()
    metadata: Mapping[UUID, str] = field(default_factory=dict)  # by document, as it is shown
    shown: Sequence[int] | None = None  # if not all: those still in the prompt, most needed first
    reports: Sequence[str] = ()  # what tools have said that is no source: counts, sums, outlines

    def with_notes(self, notes: Mapping[UUID, str]) -> "Context":
        """Return it with a line more in some documents' metadata."""
        noted = {id: f"{self.metadata.get(id, '')}\n{note}".strip() for id, note in notes.items()}
        return replace(self, metadata={**self.metadata, **noted})

    def within(self, budget: int) -> "Context":
        """Return it with as many of the last reports, and of the shown sources, as fit a budget."""
        reports, shown = list(self.reports), list(self.shown or ())
        while sum(map(len, reports)) > budget // 2:
            del reports[0]
        room = with_labels(budget) - sum(map(len, reports))
        while len(shown) > 1 and len(render_context(self.sources, self.metadata, shown)) > room:
            shown.pop()
        return replace(self, budget=budget, shown=shown, reports=reports)


def render_report(text: str) -> str:
    """Write what a tool says. It may name files and sections, so it is data too."""
    return data(disarm(text), kind="tool report")


def render_context(
    sources: Sequence[Hit], metadata: Mapping[UUID, str], only: Container[int] | None = None
) -> str:
    """Write the sources, or ``only`` some, in reading order, each numbered by its place."""
    texts = list(dict.fromkeys(hit.chunk.revision_id for hit in sources))
    numbered = sorted(
        ((n, hit) for n, hit in enumerate(sources, start=1) if only is None or n in only),
        key=lambda item: (texts.index(item[1].chunk.revision_id), item[1].chunk.char_start),
    )
    shown_to = dict.fromkeys(texts, 0)
    noted: set[tuple[UUID, str]] = set()
    parts = []
    for number, hit in numbered:
        chunk = hit.chunk
        fresh = chunk.content[max(0, shown_to[chunk.revision_id] - chunk.char_start) :]
        shown_to[chunk.revision_id] = max(shown_to[chunk.revision_id], chunk.char_end)
        notes = [note for note in notes_on(hit, metadata) if note not in noted]
        noted.update(notes)
        parts += [*(text for _, text in notes), _labelled(number, chunk, fresh)]
    return "\n".join(parts)


def notes_on(hit: Hit, metadata: Mapping[UUID, str]) -> list[tuple[UUID, str]]:
    """Return what is said once, before a document's or a section's first source."""
    chunk = hit.chunk
    notes = (
        (metadata.get(chunk.document_id), {"metadata_of": chunk.filename}),
        (hit.document_summary, {"summary_of": chunk.filename}),
        (hit.cited_as, {"kind": "how another source cites the next one"}),
        (
            hit.section_summary if hit.section_summary != hit.document_summary else None,
            {"summary_of": chunk.node_path},
        ),
    )
    return [(chunk.document_id, data(disarm(text), **about)) for text, about in notes if text]


def label_size(chunk: StoredChunk) -> int:
    """Return how much a source that starts with this chunk takes besides its own text."""
    return len(_labelled(999, chunk, "")) + 2


def render_metadata(metadata: Metadata) -> str:
    """Write a line for each field that fits, with nothing in it that could pass for a marker."""
    lines: list[str] = []
    room = METADATA_LENGTH
    for name, value in metadata.items():
        values = value if isinstance(value, list) else [value]
        said = ", ".join(
            v if isinstance(v, str) else json.dumps(v, ensure_ascii=False)
            for v in values
            if v is not None
        )
        line = shortened(one_line(f"{name}: {said}").translate(_NO_MARKERS), FIELD_LENGTH)
        if said.strip() and len(line) <= room:
            lines.append(line)
            room -= len(line) + 1
    return "\n".join(lines)


def _labelled(number: int, chunk: StoredChunk, text: str) -> str:
    labels: dict[str, object] = {"file": chunk.filename, "section": chunk.node_path}
    if chunk.told_version:
        labels["version"] = f"{chunk.version}{'' if chunk.in_force else ', not in force today'}"
    if chunk.page_start:
        labels["page"] = chunk.page_start
    text = f"{chunk.header}\n{text}" if chunk.header else text
    return data(disarm(without_images(text).strip()), source=number, **labels)
