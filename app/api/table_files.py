"""Write a table as a CSV file or a workbook, in which nothing of the document's is a formula."""

import csv
import io
import re
from collections.abc import Iterator
from datetime import date, datetime
from itertools import groupby
from typing import TYPE_CHECKING

from app.document.tables.groups import is_label
from app.document.tables.values import read_value, unit_of
from app.errors import OverLimit
from mulu.types import Cell, TableCells

if TYPE_CHECKING:
    from openpyxl.cell import Cell as SheetCell

MAX_SLOTS = 50_000_000  # rows times columns; a sparse sheet has far more of them than it has cells
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS, _EXCEL_FIRST_YEAR = 1_048_576, 16_384, 32_767, 1900
_OPENS_FORMULA = tuple("=+-@＝＋－＠")
_SIGNED_FIGURE = re.compile(r"[-+][$¥€£]?[\d.,]+(?:[eE][-+]?\d+)?%?|-+")  # or dashes alone


def as_csv(table: TableCells) -> bytes:
    """Write one line of column labels, then each row's cells as the document spells them.

    CSV cannot merge, so a merged label is repeated, and a merged amount stands in its first row.
    The byte order mark is what makes Excel read the file as UTF-8.
    """
    file = io.StringIO()
    writer = csv.writer(file)
    if table.header_rows:
        writer.writerow(_as_text(column.label) for column in table.columns)
    labels: list[Cell] = []
    for number, cells in _rows(table):
        if number < table.header_rows:
            continue
        labels = [cell for cell in labels if number < cell.row + cell.row_span]
        line = [""] * len(table.columns)
        for cell in (*labels, *cells):
            line[cell.column] = _as_text(cell.text)
        writer.writerow(line)
        merged = (cell for cell in cells if cell.row_span > 1)
        labels += (c for c in merged if is_label(c, table.columns[c.column].label))
    return file.getvalue().encode("utf-8-sig")


def as_workbook(table: TableCells) -> bytes:
    """Write the cells with their merges, and numbers and dates as such."""
    from openpyxl import Workbook  # slow to import, and the server needs it only here
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.worksheet.cell_range import CellRange, MultiCellRange

    _require_fit_for_excel(table)
    workbook = Workbook(write_only=True)
    workbook.properties.title = table.caption
    sheet = workbook.create_sheet("Table")
    rows = list(_rows(table))
    lines = {number: line for line, (number, _) in enumerate(rows, start=1)}
    sheet.merged_cells = MultiCellRange(
        [
            CellRange(
                min_row=lines[cell.row],
                max_row=min(lines[cell.row] + cell.row_span - 1, len(rows)),
                min_col=cell.column + 1,
                max_col=cell.column + cell.column_span,
            )
            for cell in table.cells
            if cell.row_span * cell.column_span > 1
        ]
    )
    for number, cells in rows:
        line: list[SheetCell | None] = [None] * (cells[-1].column + 1)
        for cell in cells:
            line[cell.column] = _filled(WriteOnlyCell(sheet), cell, number < table.header_rows)
        sheet.append(line)
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def _rows(table: TableCells) -> Iterator[tuple[int, list[Cell]]]:
    if table.row_count * len(table.columns) > MAX_SLOTS:
        raise OverLimit(
            f"A file of {table.row_count:,} rows and {len(table.columns):,} columns would be too "
            "large. Ask for format=json, which leaves out the empty cells."
        )
    return ((row, list(cells)) for row, cells in groupby(table.cells, lambda cell: cell.row))


def _as_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet program would run as a formula.

    A cell's value cannot vouch for its text: a sheet's number format can spell 7 as "=1+7".
    """
    is_safe = not text.startswith(_OPENS_FORMULA) or _SIGNED_FIGURE.fullmatch(text)
    return text if is_safe else f"'{text}"


def _require_fit_for_excel(table: TableCells) -> None:
    if (
        table.header_rows + table.row_count > _EXCEL_ROWS
        or len(table.columns) > _EXCEL_COLUMNS
        or any(len(cell.text) > _EXCEL_CHARACTERS for cell in table.cells)
    ):
        raise OverLimit(
            f"A workbook holds at most {_EXCEL_ROWS:,} rows, {_EXCEL_COLUMNS:,} columns and "
            f"{_EXCEL_CHARACTERS:,} characters in a cell, and this table is larger. Use format=csv."
        )


def _filled(target: "SheetCell", cell: Cell, is_header: bool) -> "SheetCell":
    """Give a sheet's cell the value, and a format that shows the unit that it was written with."""
    value = None if is_header else _sheet_value(cell)
    if value is None:
        target.value, target.data_type = cell.text, "s"  # or openpyxl takes "=…" for a formula
    elif isinstance(value, date | bool) or not (unit := unit_of(cell.text)):
        target.value = value
    elif unit == "%":
        decimals = len(str(value).partition(".")[2])
        target.value = value / 100
        target.number_format = f"0.{'0' * decimals}".rstrip(".") + "%"
    else:
        target.value, target.number_format = value, f'General" {unit}"'
    return target


def _sheet_value(cell: Cell) -> bool | float | date | datetime | None:
    """Return what the cell holds, unless it is best kept as text."""
    if not isinstance(cell.value, str):
        return cell.value
    moment = read_value(cell.value)
    return moment if isinstance(moment, date) and moment.year >= _EXCEL_FIRST_YEAR else None
