"""Find the titles, tables and notes among a sheet's rows.

People stack tables, and leave blank rows inside them too, so a blank row alone ends nothing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from app.document.blocks import Cell, Row
from app.document.spans import characters
from app.document.tables.headers import MAX_HEADER_ROWS, count_header_rows
from app.formats.sheets.rows import Cells, Rows, split_at, table_rows

_AMOUNT = re.compile(r"[-−+(\s]*[$¥￥€£]?[-\s]*\d[\d,.\s]*(?:E[-+]\d+)?[%元€万]?\s*\)?")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/.年]\d\d?(?:[-/.月]\d\d?)?[月日]?)?")
_NOTE = ("注：", "注:", "备注：", "说明：", "Note:", "Notes:", "Source:")
_PROSE_LENGTH = 100  # characters
_SAMPLE_ROWS = 8
_MAX_GAPS = 12  # each one that is tried costs a pass over the sheet


@dataclass(frozen=True, slots=True)
class Region:
    rows: list[int]
    is_table: bool = False  # otherwise each row is a line of text


def side_by_side(rows: Rows) -> list[Rows]:
    """Split a sheet at the empty columns that part two tables, but not at mere spacers."""
    used = sorted(_columns(rows, list(rows)))
    gaps = [right for left, right in pairwise(used) if right > left + 1]
    zones = []
    for gap in gaps[:_MAX_GAPS]:
        left, right = split_at(rows, gap)
        if _stands_apart(left, right):
            zones.append(left)
            rows = right
    return [*zones, rows]


def _stands_apart(left: Rows, right: Rows) -> bool:
    """Tell whether the right side has a header beside the left's data, or the same header."""
    tops = [
        min((n for n, cells in side.items() if len(cells) > 1), default=0) for side in (left, right)
    ]
    if not all(tops) or tops[1] + 1 not in right or not could_be_header(right[tops[1]]):
        return False
    if tops[0] == tops[1]:
        return [*map(_words, left[tops[0]].values())] == [*map(_words, right[tops[1]].values())]
    is_beside_data = tops[1] in left and not could_be_header(left[tops[1]])
    return is_beside_data and bool(amount_columns(right, list(right)))


def find_regions(rows: Rows, bold_rows: set[int]) -> list[Region]:
    bands = _bands(sorted(rows))
    if all(len(cells) == 1 for cells in rows.values()):
        return _one_column(rows, bands)
    regions: list[Region] = []
    table: list[int] = []
    lines: list[int] = []  # since the table's last row; they join it only if it goes on below
    for band in bands:
        opening = _opening_lines(rows, band)
        lines += band[:opening]
        if opening == len(band):
            continue
        if table and not _starts_table(rows, table, lines, band[opening:], bold_rows):
            table += lines + band[opening:]
        else:
            regions += [*_table(rows, table), Region(lines)]
            table = band[opening:]
        lines = []
    return [region for region in (*regions, *_table(rows, table), Region(lines)) if region.rows]


def _bands(numbers: Sequence[int]) -> list[list[int]]:
    """Return the runs of rows with no blank row between."""
    bands: list[list[int]] = []
    for number in numbers:
        if bands and bands[-1][-1] + 1 == number:
            bands[-1].append(number)
        else:
            bands.append([number])
    return bands


def _one_column(rows: Rows, bands: list[list[int]]) -> list[Region]:
    """Take short values in one column for a table, and anything else for a page of text."""
    numbers = [number for band in bands for number in band]
    cells = [cell for row in rows.values() for cell in _texts(row).items()]
    is_prose = any(len(text) > _PROSE_LENGTH or text.endswith(("。", ".")) for _, text in cells)
    if is_prose or len({column for column, _ in cells}) != 1 or len(numbers) < 2:
        return [Region(numbers)] if numbers else []
    if len(bands[0]) == 1 < len(bands[1]):
        return [Region(bands[0]), Region(numbers[1:], is_table=True)]
    return [Region(numbers, is_table=True)]


def _opening_lines(rows: Rows, band: list[int]) -> int:
    """Count the rows that open the band with one cell each: a title, a date, a unit."""
    for count, (number, below) in enumerate(zip(band, [*band[1:], None], strict=True)):
        cells = rows[number]
        # A lone group name stands over some of the columns, where a title starts at the first.
        is_group = below and min(cells) > min(rows[below])
        if len(cells) > 1 or (below and is_group and _names_groups(rows, number, below)):
            return count
    return len(band)


def _words(cell: Cell) -> str:
    return characters(cell.text).strip()


def _texts(cells: Cells) -> dict[int, str]:
    return {column: _words(cell) for column, cell in cells.items()}


def _is_amount(text: str) -> bool:
    """Tell whether text is a figure. Years and dates are not, since they head columns."""
    return len(text) < 30 and bool(_AMOUNT.fullmatch(text)) and not _PERIOD.fullmatch(text)


def could_be_header(cells: Cells) -> bool:
    texts = map(_words, cells.values())
    return not any(_is_amount(text) or len(text) > _PROSE_LENGTH for text in texts)


def _columns(rows: Rows, numbers: Sequence[int]) -> set[int]:
    return {column for number in numbers for column in rows[number]}


def amount_columns(rows: Rows, numbers: Sequence[int]) -> set[int]:
    return {c for number in numbers for c, text in _texts(rows[number]).items() if _is_amount(text)}


def _starts_table(
    rows: Rows, table: list[int], lines: list[int], band: list[int], bold_rows: set[int]
) -> bool:
    """Tell whether rows that follow a gap are a new table, rather than more of the last one."""
    first, sample = band[0], band[:_SAMPLE_ROWS]
    header, above = _texts(rows[first]), [*table[:_SAMPLE_ROWS], *table[-_SAMPLE_ROWS:]]
    # Asked at every gap, so the columns above are looked up: one row there may have thousands.
    used = _columns(rows, sample)
    shared = {column for column in used if any(column in rows[n] for n in above)}
    if 2 * len(shared) < len(used):
        return True
    if len(band) == 1 or not could_be_header(rows[first]):
        return False
    if first in bold_rows and band[1] not in bold_rows:
        return True
    named = {column for column, text in header.items() if any(map(str.isalnum, text))}
    if named & amount_columns(rows, sample[1:]) - _mixed_columns(rows, table):
        return True
    if table[0] in bold_rows and first not in bold_rows:
        return False
    same_columns = shared == used and all(rows[n].keys() <= used for n in above)
    other_shape = not same_columns and used == set(header)
    return other_shape or bool(lines) or first - table[-1] > 2 or header == _texts(rows[table[0]])


def _mixed_columns(rows: Rows, table: list[int]) -> set[int]:
    """Return the columns that hold both amounts and words, where another word means nothing."""
    top = _remarks_above(rows, table)
    header_rows = count_header_rows(table_rows(rows, table[top : top + MAX_HEADER_ROWS + 1]), 1)
    body = table[max(top + header_rows, len(table) - _SAMPLE_ROWS) :]
    worded = {c for n in body for c, text in _texts(rows[n]).items() if any(map(str.isalpha, text))}
    return worded & amount_columns(rows, body)


def _table(rows: Rows, numbers: list[int]) -> list[Region]:
    """Part a table from the remarks that touch its top and bottom."""
    if not numbers:
        return []
    start, end = _remarks_above(rows, numbers), len(numbers)
    while end - start > 2 and _is_footnote(rows, numbers[end - 1]):
        end -= 1
    body = numbers[start:end]
    return [Region(numbers[:start]), Region(body, is_table=True), Region(numbers[end:])]


def _remarks_above(rows: Rows, numbers: list[int]) -> int:
    """Count the rows, such as "单位：元 … 日期：…", that are much sparser than the header below."""
    top = numbers[:_SAMPLE_ROWS]
    width = len(_columns(rows, top))
    for count, (number, below) in enumerate(pairwise(top)):
        cells = rows[number]
        labelled = any(":" in text or "：" in text for text in map(_words, cells.values()))
        is_sparse = len(cells) < len(rows[below]) if labelled else 2 * len(cells) < width
        is_remark = is_sparse or (count and len(cells) == 1)
        if not is_remark or (not labelled and _names_groups(rows, number, below)):
            return count if could_be_header(rows[number]) else 0
    return 0


def _is_footnote(rows: Rows, number: int) -> bool:
    across = any(cell.column_span > 1 for cell in rows[number].values())
    first, *others = map(_words, rows[number].values())
    return not others and (across or first.endswith(("。", ".")) or first.startswith(_NOTE))


def _names_groups(rows: Rows, number: int, below: int) -> bool:
    """Tell whether a row's merged cells are groups of the columns that the row below names."""
    return count_header_rows([*table_rows(rows, [number, below]), Row(())], 1) > 1
