"""A document's versions, and how two texts differ."""

from datetime import date, datetime
from enum import StrEnum
from uuid import UUID

from pydantic import Field

from mulu.types.base import Reply, RequestBody
from mulu.types.contents import MarkedRun
from mulu.types.documents import Changes


class Version(Reply):
    """A file that was sent for a document."""

    version: int
    filename: str
    format: str
    size: int
    sha256: str
    created_at: datetime
    created_by: str | None
    """The name of the key that sent it. Null if it was sent before that was recorded."""
    effective_from: date | None
    """As it was given. Without it, a version takes effect when it is sent."""
    in_force: bool
    """Whether it answers today."""
    in_force_from: date | None
    """Its first day in force. Null if it has always been, or never is."""
    in_force_until: date | None
    """The day on which another takes its place. Null if none does, or if it is never in force."""
    changes: Changes | None
    """Against the version that it replaced. Null if it replaced none."""
    error: str | None
    """Why its file cannot be read, if a later version overtook it before it was."""


class VersionPatch(RequestBody):
    effective_from: date | None = None
    """Null, or its absence, takes the date away."""


class DiffStatus(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"
    RENAMED = "renamed"
    MOVED = "moved"


class Edit(Reply):
    """Words that differ. One side is empty if words were only added, or only removed."""

    old: str
    new: str
    old_range: tuple[int, int] | None
    """The start and the end of `old` in the old text."""
    new_range: tuple[int, int] | None
    old_context: str
    """The sentence or the row that `old` is in."""
    new_context: str
    old_context_range: tuple[int, int] | None
    """The start and the end of `old_context` in the old text."""
    new_context_range: tuple[int, int] | None
    old_marks: list[MarkedRun] = Field(default_factory=list)
    """The raised, lowered and struck text in `old_context`."""
    new_marks: list[MarkedRun] = Field(default_factory=list)
    clause: str | None
    """The number of the clause that it is in, as the document writes it."""
    row: str | None
    """In a table: the label of its row."""
    column: str | None
    old_columns: list[str] = Field(default_factory=list)
    """With a `row`: the labels of all its columns in the old table."""
    new_columns: list[str] = Field(default_factory=list)


class SectionDiff(Reply):
    status: DiffStatus
    before: str | None
    """Its path in the old text."""
    after: str | None
    before_range: tuple[int, int] | None
    """In the old text, from its heading to the end of its own text."""
    after_range: tuple[int, int] | None
    edits: list[Edit]
    """The first 10,000."""
    total_edits: int


class DiffSide(Reply):
    document_id: UUID
    filename: str
    version: int
    format: str


class Diff(Reply):
    old: DiffSide
    new: DiffSide
    sections: list[SectionDiff]
    """Those that differ, in reading order."""
