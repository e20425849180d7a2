"""One sheet's cells as displayed, and which rows lie past the limit on its text."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from openpyxl.utils import get_column_letter

from app.document.blocks import Block, Cell, paragraph, placed_at
from app.document.reading import Skipped
from app.document.spans import (
    Place,
    Text,
    characters,
    clean,
    joined,
    on_one_line,
    one_line,
    spans_of,
    stripped,
)
from app.document.symbols import TICKED, UNTICKED
from app.document.tree import MAX_TITLE
from app.formats.sheets.rows import Rows

COVERED = "It is under a merged cell"
SPARE_CELLS = 3_000_000  # that a file's tables keep as data, past the rows that get into its text
_CELL_LENGTH = 100  # characters; a longer cell counts as several


def ticked(label: str, *, is_ticked: bool) -> str:
    """Write a check box or an option button."""
    return f"{TICKED if is_ticked else UNTICKED} {one_line(label)}".strip()


@dataclass(slots=True)
class RowLimit:
    """How much of a file is read. Its sheets share one."""

    max_rows: int  # of each sheet, for the text; 0 for all
    spare_cells: int = field(default_factory=lambda: SPARE_CELLS)


@dataclass(slots=True)
class Sheet:
    """Rows and columns count from 1. Empty rows are not kept, and do not count to the limit."""

    name: str
    limit: RowLimit
    hidden: bool = False
    rows: Rows = field(default_factory=dict)
    bold_rows: set[int] = field(default_factory=set)
    floating: list[tuple[int, Block]] = field(default_factory=list)  # by the row that they cover
    counts: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    unseen: dict[str, list[str]] = field(default_factory=dict)  # the text, by why it is not seen
    unseen_cells: dict[tuple[int, int], Cell] = field(default_factory=dict)  # that rules may test
    doubts: dict[int, str] = field(default_factory=dict)  # why a row's cells may be misplaced
    cut_words: list[str] = field(default_factory=list)  # past the cut, and in no table
    rows_cut: int = 0  # from the text
    rows_dropped: int = 0  # of those, the ones that are not in `rows` either
    first_cut: int = 0
    last_cut: int = 0
    _merged: list[tuple[int, int, int, int]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.name = clean(self.name)  # a workbook can spell any character in it, as _x0000_

    @property
    def is_full(self) -> bool:
        """Whether further rows are dropped."""
        return self._is_past_the_text and self.limit.spare_cells <= 0

    @property
    def _is_past_the_text(self) -> bool:
        return 0 < self.limit.max_rows <= len(self.rows)

    def is_cut(self, row: int) -> bool:
        return 0 < self.first_cut <= row

    def place(self, row: int | None = None) -> Place:
        return Place(sheet=self.name[:MAX_TITLE], row=row)  # stored again with every row

    def add_row(self, number: int, cells: Iterable[Cell], *, bold: bool = False) -> None:
        filled = {cell.column: cell for cell in cells if characters(cell.text).strip()}
        if filled and self.is_full:
            self.drop(number, words=" ".join(characters(cell.text) for cell in filled.values()))
        elif filled:
            if self._is_past_the_text:
                self._cut(number, 1)
                length = sum(len(characters(cell.text)) for cell in filled.values())
                self.limit.spare_cells -= len(filled) + length // _CELL_LENGTH
            self.rows.setdefault(number, {}).update(filled)
            if bold:
                self.bold_rows.add(number)

    def merge(self, top: int, left: int, bottom: int, right: int) -> None:
        """Make a cell that has been added span a range, with both ends included."""
        if cell := self.rows.get(top, {}).get(left):
            down, across = max(bottom - top + 1, 1), max(right - left + 1, 1)
            self.rows[top][left] = cell._replace(row_span=down, column_span=across)
            self._merged.append((top, left, bottom, right))

    def clear_covered(self) -> None:
        """Take out the cells that lie under a merged one. Excel keeps them, and shows none."""
        numbers, room = sorted(self.rows) if self._merged else [], SPARE_CELLS
        for top, left, bottom, right in self._merged:
            shown = self.rows[top].get(left) if top in self.rows else None
            for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                cells = self.rows.get(number, {})
                if shown is None or (room := room - len(cells) - 1) < 0:
                    break
                for column in [c for c in cells if left <= c <= right and cells[c] is not shown]:
                    if (text := cells.pop(column).text) != shown.text:
                        self.hide(COVERED, characters(text))
                if not cells:
                    self.rows.pop(number, None)

    def drop(self, number: int, count: int = 1, words: str = "") -> None:
        """Record rows that hold something, and for which there is no room."""
        self.rows_dropped += count
        self.cut_words.append(words)
        self._cut(number, count)

    def _cut(self, number: int, count: int) -> None:
        self.rows_cut += count
        self.first_cut = self.first_cut or number
        self.last_cut = number + count - 1

    def skip(self, what: str, reason: str, words: str = "") -> None:
        self.skipped.append(Skipped(what, f"sheet {self.name}", reason, words))

    def hide(self, cause: str, words: str) -> None:
        if words.strip():
            self.unseen.setdefault(cause, []).append(words)

    def add_control(self, row: int, column: int, text: str) -> None:
        """Add what a form control shows to the cell that it lies on."""
        if not text or self.is_cut(row) or min(row, column) < 1:
            return
        self.counts["form_fields"] += 1
        cells = self.rows.setdefault(row, {})
        cell = cells.get(column, Cell("", column))
        # A box's linked cell often lies under it, and says the same.
        rest = [cell.text] if cell.text and not isinstance(cell.value, bool) else []
        parts = [text, *rest] if text in (TICKED, UNTICKED) else [*rest, text]
        cells[column] = cell._replace(text=joined(parts, " "), value=None)

    def add_floating(self, row: int, blocks: list[Block]) -> None:
        self.floating.extend((row, block) for block in blocks)

    def add_text(self, row: int, text: Text) -> None:
        """Add a paragraph that floats over a row. Row 0 is above the sheet."""
        self.floating.append((row, placed_at(paragraph(text), self.place(row or None))))

    def add_text_box(self, row: int, text: Text) -> None:
        if spans := stripped(spans_of(text)):
            self.counts["text_boxes"] += 1
            self.add_text(row, spans)

    def add_note(self, row: int, column: int, text: Text) -> None:
        if self.is_cut(row):
            self.cut_words.append(characters(text))
        elif line := on_one_line(text):
            self.counts["notes"] += 1
            self.add_text(row, joined((f"Note on {get_column_letter(column)}{row}: ", line)))
