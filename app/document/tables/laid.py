"""A table as it is stored: its rows and cells, and where each is in the canonical text."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.document.blocks import Value
from app.document.spans import NOWHERE, Box, Place
from app.document.tables.columns import Column


class LaidCell(NamedTuple):
    column: int
    start: int
    end: int
    text: str
    value: Value
    row_span: int = 1
    column_span: int = 1
    box: Box | None = None


class LaidRow(NamedTuple):
    number: int  # from 0, the header rows included
    start: int  # of its line, which header rows may share
    end: int
    cells: Sequence[LaidCell] = ()  # those that start in it and hold text
    place: Place = NOWHERE
    group: str = ""  # the row group that it sits in
    tied: bool = False  # the row above names its group, or holds an amount merged over both
    shared: str = ""  # such amounts, for a reader who is not shown the row that holds them
    is_total: bool = False  # it adds up other rows, or averages them


@dataclass(frozen=True, slots=True)
class LaidTable:
    """A table in the canonical text. ``rows`` may be only those that were asked for."""

    head: str  # the Markdown of its header rows, with the rule; the block starts with it
    header_rows: int
    row_count: int  # without the header rows
    lead_start: int  # of the paragraphs just above it that say what it is; else its own start
    caption: str = ""
    caption_follows: bool = False  # it is in the paragraph below
    digest: str = ""  # a hash of its caption and its text
    unit: str | None = None
    columns: tuple[Column, ...] = ()  # none if it was read by a release that kept no cells
    total_count: int = 0  # of its rows, those that are totals
    unwritten: int = 0  # of its rows, the last ones, which `max_rows` kept out of the text
    is_whole: bool = True  # false if its sheet goes on with rows that were not even read
    doubt: str = ""  # why its rows or columns may not be the author's
    rows: Sequence[LaidRow] = ()  # of those in the text
    tail: Sequence[str] = ()  # the unwritten rows, as `packing` has them, if they were asked for

    def row_at(self, offset: int) -> LaidRow | None:
        """Return the first row that ends after an offset."""
        number = bisect_right(self.rows, offset, key=lambda row: row.end)
        return self.rows[number] if number < len(self.rows) else None

    @property
    def header(self) -> str:
        """Its header rows, without the rule, which is always the second line."""
        first, *others = self.head.split("\n")
        return "\n".join([first, *others[1:]]).strip() if self.header_rows else ""

    @property
    def size(self) -> int:
        """The cells of its body, empty ones included."""
        return self.row_count * len(self.columns)

    @property
    def nearest_caption(self) -> str:
        """The last line of its caption."""
        return self.caption.rpartition(" · ")[2]

    @property
    def title(self) -> str:
        """Its caption, with the unit unless that or the header says it."""
        if not self.unit or self.unit in self.caption or self.unit in self.head:
            return self.caption
        return f"{self.caption} ({self.unit})".strip()
