"""One sheet's cells as displayed, gathered up to the row limit."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from openpyxl.utils import get_column_letter

from app.document.blocks import Block, Cell, paragraph
from app.document.spans import Place, characters, clean, one_line
from app.document.tree import MAX_TITLE
from app.formats.sheets.rows import Rows


@dataclass(slots=True)
class Sheet:
    """Rows and columns count from 1. Empty rows are not kept, and do not count to the limit."""

    name: str
    max_rows: int
    hidden: bool = False
    rows: Rows = field(default_factory=dict)
    bold_rows: set[int] = field(default_factory=set)
    floating: list[tuple[int, Block]] = field(default_factory=list)  # by the row that they cover
    counts: Counter[str] = field(default_factory=Counter)
    rows_cut: int = 0
    first_cut: int = 0
    last_cut: int = 0

    def __post_init__(self) -> None:
        self.name = clean(self.name)  # a workbook can spell any character in it, as _x0000_

    @property
    def is_full(self) -> bool:
        return 0 < self.max_rows <= len(self.rows)

    def place(self, row: int | None = None) -> Place:
        return Place(sheet=self.name[:MAX_TITLE], row=row)  # stored again with every row

    def add_row(self, number: int, cells: Iterable[Cell], *, bold: bool = False) -> None:
        filled = {cell.column: cell for cell in cells if characters(cell.text).strip()}
        if filled and self.is_full:
            self.cut(number)
        elif filled:
            self.rows.setdefault(number, {}).update(filled)
            if bold:
                self.bold_rows.add(number)

    def merge(self, top: int, left: int, bottom: int, right: int) -> None:
        """Make a cell that has been added span a range, with both ends included."""
        if cell := self.rows.get(top, {}).get(left):
            down, across = max(bottom - top + 1, 1), max(right - left + 1, 1)
            self.rows[top][left] = cell._replace(row_span=down, column_span=across)

    def cut(self, number: int, count: int = 1) -> None:
        """Record rows that hold something and lie past the limit."""
        self.rows_cut += count
        self.first_cut = self.first_cut or number
        self.last_cut = number + count - 1

    def add_floating(self, row: int, blocks: list[Block]) -> None:
        self.floating.extend((row, block) for block in blocks)

    def add_text(self, row: int, text: str) -> None:
        """Add a paragraph that floats over a row. Row 0 is above the sheet."""
        self.floating.append((row, paragraph(text, self.place(row or None))))

    def add_text_box(self, row: int, text: str) -> None:
        if text.strip():
            self.counts["text_boxes"] += 1
            self.add_text(row, text.strip())

    def add_note(self, row: int, column: int, text: str) -> None:
        if text.strip() and not 0 < self.first_cut <= row:
            self.counts["notes"] += 1
            self.add_text(row, f"Note on {get_column_letter(column)}{row}: {one_line(text)}")
