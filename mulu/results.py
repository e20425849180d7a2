"""What the client returns beyond the API's own replies."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, overload

from mulu import types
from mulu.types import Document, Hit, Node, SearchResult


class Hits(SearchResult):
    """A search's reply, which can also be indexed and looped over as its list of `results`."""

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> list[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | list[Hit]:
        return self.results[index]

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Hit]:  # type: ignore[override]  # a model's are its fields
        return iter(self.results)

    def __repr__(self) -> str:
        lines = [f"Hits for {self.query!r}: {len(self)}"]
        for index, hit in enumerate(self):
            lines.append(f"[{index}] {hit.score:.2f} {hit.filename} · {hit.node_path}")
            lines.append(f"    {' '.join(hit.content.split())[:96]}")
        return "\n".join([*lines, *(f"note: {notice.message}" for notice in self.notices)])

    __str__ = __repr__


class Answer(types.Answer):
    """A reply, shown as its text and the places that it cites. `grade` says if it is an answer."""

    def __repr__(self) -> str:
        lines = [self.answer]
        if near := self.nearest:
            lines.append(f"Nearest, not an answer: {near.filename} · {near.node_path}")
        if self.short_answer:
            lines.append(f"Short answer: {self.short_answer}")
        if computed := self.computation:
            lines.append(f"Computed: {computed.expression} = {computed.result}")
        lines += [f"[{c.index}] {c.filename} · {c.node_path}" for c in self.citations]
        lines += [f"step: {step.tool}: {step.summary}" for step in self.steps]
        return "\n".join([*lines, *(f"note: {n.message}" for n in self.notices)])

    __str__ = __repr__


class Tree(types.Tree):
    """A document's tree, shown as its headings."""

    def __repr__(self) -> str:
        return "\n".join(_headings(self.root))

    __str__ = __repr__


def _headings(node: Node) -> Iterator[str]:
    yield "  " * node.node_level + node.title
    for child in node.children:
        yield from _headings(child)


@dataclass(frozen=True, slots=True)
class BatchProgress:
    """How far a call that works through files has come."""

    stage: Literal["checking", "indexing"]
    done: int
    total: int
    share: float
    """Of the work, from 0 to 1. A long file counts for more than a short one."""
    searchable: bool = False
    """Whether keyword search finds all the files already."""


OnProgress = Callable[[BatchProgress], object]


@dataclass(frozen=True, slots=True)
class Failure:
    """A file that could not be taken, while the others went on."""

    path: str
    error: str
    code: str


@dataclass(frozen=True, slots=True)
class Batch:
    """What became of several files."""

    items: list[Document]
    failed: list[Failure]
    ignored: list[str]
    """Files in folders that are not of a type that Mulu reads."""


@dataclass(frozen=True, slots=True)
class SyncReport:
    """What a sync did, or in a dry run would do. Files are named by their path in the folder."""

    collection: str
    dry_run: bool
    elapsed_seconds: float
    added: list[str]
    updated: list[str]
    skipped: list[str]
    deleted: list[str]
    missing: list[str]
    """Gone from the folder, and kept in the library since `prune` was off."""
    ignored: list[str]
    failed: list[Failure]
    documents: dict[str, Document] = field(repr=False)
    """Those of the files that were added, updated or skipped."""


@dataclass(frozen=True, slots=True)
class Export:
    """An archive that was written."""

    archive: Path
    size: int
    pending_updates: list[dict[str, str]]
    """The `id` and `filename` of each document whose newest version was still being read."""
