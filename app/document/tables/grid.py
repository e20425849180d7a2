"""A table's body as records: for each column, one text and one value a row."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from app.document.blocks import Value
from app.document.sentences import Range
from app.document.struck import is_withdrawn, withdrawn_columns
from app.document.tables.groups import is_label
from app.document.tables.laid import LaidCell, LaidRow, LaidTable
from app.document.tables.units import power_of
from app.document.tables.values import cell_in_force, is_number, unit_of
from app.errors import OverLimit

MAX_SLOTS = 20_000_000  # rows times columns; a sparse sheet has far more of them than it has cells
EXACT_DIGITS = 15  # a workbook holds no more: its 0.30000000000000004 is 0.3

_LONG = re.compile(r"\W*(\d[\d,]{12,}\.\d{1,4})\)?")


@dataclass(frozen=True, slots=True, eq=False)
class Grid:
    """Rows count from 0, below the header. A label that is merged down stands in each of its rows.

    A merged amount stands only in its first, or a sum would count it several times. Struck
    text is not in it, and a row or a column whose name is struck is empty.
    """

    table: LaidTable
    texts: Sequence[list[str]]  # by column, and then by row
    values: Sequence[list[Value]]
    groups: list[str] = field(default_factory=list)
    totals: set[int] = field(default_factory=set)
    withdrawn: set[int] = field(default_factory=set)
    struck: dict[tuple[int, int], str] = field(default_factory=dict)  # as written
    spans: list[Range] = field(default_factory=list)  # of the rows that are in the text
    merged_from: dict[tuple[int, int], int] = field(default_factory=dict)  # by row and column

    @property
    def height(self) -> int:
        return len(self.groups)

    def number_at(self, row: int, column: int) -> Decimal | None:
        """Return a cell's number in its column's unit: in a column of 万元, 12万 is 12."""
        value, text = self.values[column][row], self.texts[column][row]
        if not (isinstance(value, int | float) and is_number(value)):
            return None
        if len(text) > EXACT_DIGITS and (long := _LONG.fullmatch(text)):  # more than a float holds
            return Decimal(long[1].replace(",", "")).copy_sign(Decimal(value))
        if not text[-1:].isdigit() and (power := power_of(self.table.columns[column].unit)):
            return exact(value).scaleb(-power * bool(power_of(text))).normalize() + 0
        return exact(value)

    def units_in(self, column: int, rows: Iterable[int]) -> set[str]:
        """Return the units that some cells of a column are written with."""
        texts = {self.texts[column][row] for row in rows if is_number(self.values[column][row])}
        endings = {re.sub(r"[\d,.]+", "1", text) for text in texts}
        return {unit for text in endings if (unit := unit_of(text))}


def grid_of(table: LaidTable, rows: Iterable[LaidRow]) -> Grid:
    """Fill a grid from all of a table's rows."""
    width, height = len(table.columns), table.row_count
    if table.size > MAX_SLOTS:
        raise OverLimit(
            f"A table of {height:,} rows and {width:,} columns is too large to work on: the "
            f"limit is {MAX_SLOTS:,} cells, empty ones included.",
            code="table_too_large",
        )
    grid = Grid(
        table, [[""] * height for _ in range(width)], [[None] * height for _ in range(width)]
    )
    known: dict[str, str] = {}  # so that a category's name is held once
    struck_columns = withdrawn_columns(table)
    for row in rows:
        if (at := row.number - table.header_rows) < 0:
            continue
        grid.withdrawn.update([at] * is_withdrawn(row))
        for cell in row.cells:
            if at in grid.withdrawn or cell.column in struck_columns:
                grid.struck[at, cell.column] = f"~~{cell.text.replace('~~', '')}~~"
                continue
            if (text := cell_in_force(cell.text)) != cell.text:
                grid.struck[at, cell.column] = cell.text
            text = grid.texts[cell.column][at] = known.setdefault(text, text)
            grid.values[cell.column][at] = text if cell.value == text else cell.value
            if cell.row_span > 1:
                _spread(grid, cell, at)
        if at and grid.texts[0][at - 1] and not grid.texts[0][at]:
            _join_group(grid, at - 1, row.group)
        grid.groups.append(known.setdefault(row.group, row.group))
        grid.spans.extend([(row.start, row.end)] * (row.start < row.end))
        grid.totals.update([at] * row.is_total)
    return grid


def exact(number: float) -> Decimal:
    """Return a number as it was written."""
    if isinstance(number, int):
        return Decimal(number)
    written = Decimal(repr(number))
    is_money = written == round(written, 2) if abs(number) < 10**EXACT_DIGITS else True
    return written if is_money else Decimal(f"{number:.{EXACT_DIGITS}g}")


def _spread(grid: Grid, cell: LaidCell, top: int) -> None:
    column = grid.table.columns[cell.column]
    repeats = not is_number(cell.value) or is_label(cell, column.label)
    for row in range(top + 1, min(top + cell.row_span, grid.table.row_count)):
        grid.merged_from[row, cell.column] = top
        if repeats:
            grid.texts[cell.column][row] = grid.texts[cell.column][top]
            grid.values[cell.column][row] = grid.values[cell.column][top]


def _join_group(grid: Grid, row: int, group_below: str) -> None:
    """Put a row in the group that its first cell names for the rows below it."""
    if group_below.endswith(grid.texts[0][row]):
        grid.groups[row] = group_below
