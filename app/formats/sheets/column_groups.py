"""Merge the names of column groups over their columns, where the file does not."""

from itertools import pairwise

from app.document.spans import characters
from app.document.tables.units import as_unit
from app.formats.sheets.regions import amount_columns, could_be_header
from app.formats.sheets.rows import Rows

_SAMPLE_ROWS = 8


def spread_even_groups(rows: Rows) -> None:
    """Merge names that share out the columns of figures evenly, one name in each share.

    Reports often align "2023" and "2022" right or centre over their columns, and merge nothing.
    """
    for number, cells in rows.items():
        if len(cells) < 2 or len(rows.get(number + 1, ())) <= len(cells):
            continue
        columns = _figure_columns(rows, number + 1) if _may_name_groups(rows, number) else []
        names = sorted(column for column in cells if columns and column >= columns[0])
        if len(names) < 2 or len(columns) % len(names) or len(columns) == len(names):
            continue
        size = len(columns) // len(names)
        shares = list(zip(names, columns[::size], columns[size - 1 :: size], strict=True))
        if all(
            left <= name <= right and cells[name].column_span == 1 for name, left, right in shares
        ):
            for name, left, right in shares:
                cells[left] = cells.pop(name)._replace(column=left, column_span=right - left + 1)


def spread_first_groups(rows: Rows) -> None:
    """Merge each name above the first header up to the next name, as it was before a CSV export."""
    top = next((number for number, cells in rows.items() if max(cells) > 1), 0)
    if top + 1 not in rows or top + 2 not in rows or not amount_columns(rows, [top + 2]):
        return
    groups, names = rows[top], rows[top + 1]
    is_unmerged = all(cell.column_span == 1 for cell in groups.values())
    if is_unmerged and len(names) > len(groups) and _may_name_groups(rows, top):
        for left, end in pairwise([*sorted(groups), max(names) + 1]):
            if end > left + 1 and not as_unit(characters(groups[left].text)):
                groups[left] = groups[left]._replace(column_span=end - left)


def _may_name_groups(rows: Rows, number: int) -> bool:
    """Tell whether a row stands over a header and is no remark, such as "日期：三月"."""
    if not (could_be_header(rows[number]) and could_be_header(rows[number + 1])):
        return False
    return not any(colon in characters(c.text) for c in rows[number].values() for colon in ":：")


def _figure_columns(rows: Rows, header: int) -> list[int]:
    """Return the columns that a header names, if figures lie under it, less those of words."""
    body = [n for n in range(header + 1, header + 1 + _SAMPLE_ROWS) if n in rows]
    amounts = amount_columns(rows, body)
    worded = {
        cell.column
        for number in body
        for cell in rows[number].values()
        if any(map(str.isalpha, characters(cell.text)))
    }
    return sorted(rows[header].keys() - (worded - amounts)) if amounts else []
