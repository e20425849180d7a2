"""Tell a table's header rows from its body, and find the header cells above each column."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from app.document.blocks import Cell, Row, Table
from app.document.spans import characters
from app.document.tables.units import as_unit
from app.document.tables.values import YEAR, is_number, is_year
from app.document.writer import as_shown

MAX_HEADER_ROWS = 4
MAX_LABEL = 60  # characters; a category's name fits, and a paragraph does not
_MAX_GROUP_TEXT = 10_000  # characters, of a longer group name over all its columns
_SAMPLE_ROWS = 12
_YEAR = re.compile(YEAR)


def count_header_rows(rows: Sequence[Row], known: int) -> int:
    """Count the ``known`` header rows, and those below them that go on naming the columns."""
    count = known
    while 0 < count < min(MAX_HEADER_ROWS, len(rows) - 1):
        row = rows[count]
        if any(map(is_figure, row.cells)):
            break
        body = rows[count + 1 : count + 1 + _SAMPLE_ROWS]
        if not (_splits_groups(rows[:count], row) or _heads_figures(rows[count - 1], row, body)):
            break
        count += 1
    return count


def without_false_header(table: Table) -> Table:
    """Take the first row for data if it has figures and is like the next, cell for cell.

    Rising whole numbers over three or more columns are a header all the same: sizes, or months.
    """
    if table.header_rows != 1 or len(table.rows) < 2:
        return table
    first, second = ([(c.column, _kind(c)) for c in row.cells] for row in table.rows[:2])
    numbers = [cell.value for cell in table.rows[0].cells if is_figure(cell)]
    whole = [number for number in numbers if isinstance(number, int)]
    is_scale = len(whole) == len(numbers) >= 3 and whole == sorted(set(whole))
    return replace(table, header_rows=0) if numbers and first == second and not is_scale else table


def _kind(cell: Cell) -> type:
    return float if is_figure(cell) else type(cell.value)


def header_cells(table: Table) -> dict[int, list[Cell]]:
    """Return the cells that name each column, from the top: its groups, then itself."""
    names: dict[int, list[Cell]] = {}
    for row in reversed(table.rows[: table.header_rows]):
        named = sorted(names)
        for cell in _spread(filled(row), names) if table.rule is not None else filled(row):
            below = _under(cell, named)
            size = len(characters(cell.text))
            repeats = size <= MAX_LABEL or size * len(below) <= _MAX_GROUP_TEXT
            for column in {cell.column, *(below if repeats else ())}:
                names.setdefault(column, []).insert(0, cell)
    return names


def label_of(cells: Sequence[Cell]) -> str:
    """Name a column by its header cells: "2024 / Q1"."""
    return " / ".join(as_shown(cell.text) for cell in cells)


def filled(row: Row) -> Sequence[Cell]:
    """Return the cells that hold text. Only a verbatim row has others."""
    return [cell for cell in row.cells if cell.text] if row.pipes else row.cells


def is_figure(cell: Cell) -> bool:
    """Tell a number that is data from a year, which heads columns and names rows."""
    return is_number(cell.value) and not is_year(as_shown(cell.text))


def _spread(cells: Sequence[Cell], names: Mapping[int, Sequence[Cell]]) -> Sequence[Cell]:
    """Merge the names of column groups over their columns, which Markdown cannot do.

    Each name has an even share of the columns, or else those from its own up to the next name.
    A lone name is over them all only if it or they are periods: "Change" over the last is not.
    """
    corner, groups = [c for c in cells if not c.column], [c for c in cells if c.column]
    columns = sorted(column for column in names if column)
    if not groups or len(groups) >= len(columns) or any(c.column not in names for c in groups):
        return cells
    size, rest = divmod(len(columns), len(groups))
    shares = [columns[n * size : (n + 1) * size] for n in range(len(groups))]
    is_even = not rest and all(c.column in s for c, s in zip(groups, shares, strict=True))
    if len(groups) == 1:
        dated = (_YEAR.search(label_of(names[column])) for column in columns)
        is_even = all(dated) or bool(_YEAR.search(as_shown(groups[0].text)))
    if not is_even:
        if groups[0].column != columns[0] or len(groups) == 1:
            return cells
        ends = [*(cell.column for cell in groups[1:]), columns[-1] + 1]
        shares = [[cell.column, end - 1] for cell, end in zip(groups, ends, strict=True)]
    spread = zip(groups, shares, strict=True)
    return [*corner, *(c._replace(column=s[0], column_span=s[-1] - s[0] + 1) for c, s in spread)]


def _under(cell: Cell, columns: Sequence[int]) -> Sequence[int]:
    stop = cell.column + cell.column_span
    return columns[bisect_left(columns, cell.column) : bisect_left(columns, stop)]


def _splits_groups(header: Sequence[Row], row: Row) -> bool:
    """Tell whether the row names the columns of a cell above it that is merged across several.

    A row of data would also have cells under the headers that are not merged.
    """
    columns = [cell.column for cell in filled(row)]
    above = [
        cell
        for number, header_row in enumerate(header)
        for cell in filled(header_row)
        if number + cell.row_span == len(header)
    ]
    counts = [(cell.column_span, len(_under(cell, columns))) for cell in above]
    return any(n > 1 for _, n in counts) and not any(n for span, n in counts if span == 1)


def _heads_figures(above: Row, row: Row, body: Sequence[Row]) -> bool:
    """Tell whether the row has words or years where the rows below it have figures.

    "Free" in a first row of prices is data, so the row must also lack a name of its own, or name
    a column that the row above leaves blank.
    """
    numbers = Counter(cell.column for below in body for cell in below.cells if is_figure(cell))
    words = Counter(c.column for below in body for c in below.cells if isinstance(c.value, str))
    figures = {column for column, count in numbers.items() if column and count > words[column]}
    named = {cell.column for cell in filled(row) if cell.value is not None} & figures
    if not named:
        return False
    first = filled(row)[0]
    has_name = first.column < min(figures) and not as_unit(as_shown(first.text))
    return not has_name or bool(named - {cell.column for cell in filled(above)})
