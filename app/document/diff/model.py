"""What a diff is made of."""

from dataclasses import dataclass
from enum import StrEnum

from app.document.sentences import Range


class DiffStatus(StrEnum):
    """A section has one. ``changed`` goes before ``moved``, and that before ``renamed``."""

    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"  # in its own text
    RENAMED = "renamed"  # or renumbered
    MOVED = "moved"  # under another parent, or among its siblings


@dataclass(frozen=True, slots=True)
class Edit:
    """Words that differ, exactly as each text has them. A side that has none is empty.

    A row that ``max_rows`` kept out of the text has words, but no range and no context.
    """

    old: str
    new: str
    old_range: Range | None
    new_range: Range | None
    old_context: Range | None  # the sentences or the row around the words
    new_context: Range | None
    clause: str | None = None  # the label of the clause that it is in: the new one, or else the old
    row: str | None = None  # a cell has both labels, and a whole row or column only its own
    column: str | None = None
    old_columns: tuple[str, ...] = ()  # the labels of the cells of the row that is its context
    new_columns: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SectionDiff:
    status: DiffStatus
    before: str | None  # its path
    after: str | None
    before_ordinal: int | None
    after_ordinal: int | None
    edits: tuple[Edit, ...]
