"""Find the titles, tables and notes among a sheet's rows.

People stack tables, and leave blank rows inside them too, so a blank row alone ends nothing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from app.document.tables.headers import MAX_HEADER_ROWS
from app.formats.grid import Cells, Grid, Merge

_AMOUNT = re.compile(r"[-−+(\s]*[$¥￥€£]?[-\s]*\d[\d,.\s]*(?:E[-+]\d+)?[%元€万]?\s*\)?")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/.年]\d\d?(?:[-/.月]\d\d?)?[月日]?)?")
_NOTE = ("注：", "注:", "备注：", "说明：", "Note:", "Notes:", "Source:")
_PROSE_LENGTH = 100  # characters
_SAMPLE_ROWS = 8
_MAX_GAPS = 12  # each one that is tried costs a pass over the sheet


@dataclass(frozen=True, slots=True)
class Region:
    rows: list[int]
    header_rows: int = 0  # 0: the rows are lines of text, not a table


def implied_groups(rows: dict[int, Cells]) -> list[Merge]:
    """Saving as CSV drops merges, which leaves a row of group names with gaps over the header."""
    grid = Grid(rows)
    top = next((number for number, cells in rows.items() if max(cells) > 1), 0)
    if top + 1 not in rows or not _amount_columns(grid, [top + 2] if top + 2 in rows else []):
        return []
    groups, names = rows[top], rows[top + 1]
    is_plain = not any(re.search("[:：]", text) for text in groups.values())
    if not (is_plain and _could_be_header(grid, top) and _could_be_header(grid, top + 1)):
        return []
    starts = [*groups, max(names) + 1]
    merges = [Merge(top, left, top, end - 1) for left, end in pairwise(starts) if end > left + 1]
    return merges if len(names) > len(groups) else []


def side_by_side(grid: Grid) -> list[Grid]:
    """Split a sheet at the empty columns that part two tables, but not at mere spacers."""
    used = sorted(_columns(grid, list(grid.rows)))
    gaps = [right for left, right in pairwise(used) if right > left + 1]
    zones = []
    for gap in gaps[:_MAX_GAPS]:
        left, right = grid.split_at(gap)
        if _stands_apart(left, right):
            zones.append(left)
            grid = right
    return [*zones, grid]


def _stands_apart(left: Grid, right: Grid) -> bool:
    """The right side has a header beside the left side's data, or the same header again."""
    tops = [
        min((n for n, cells in side.rows.items() if len(cells) > 1), default=0)
        for side in (left, right)
    ]
    if not all(tops) or tops[1] + 1 not in right.rows or not _could_be_header(right, tops[1]):
        return False
    if tops[0] == tops[1]:
        return list(left.rows[tops[0]].values()) == list(right.rows[tops[1]].values())
    is_beside_data = tops[1] in left.rows and not _could_be_header(left, tops[1])
    return is_beside_data and bool(_amount_columns(right, list(right.rows)))


def find_regions(grid: Grid, bold_rows: set[int]) -> list[Region]:
    bands = _bands(sorted(grid.rows))
    if all(len(cells) == 1 for cells in grid.rows.values()):
        return _one_column(grid, bands)
    regions: list[Region] = []
    table: list[int] = []
    lines: list[int] = []  # since the table's last row; they join it only if it goes on below
    for band in bands:
        opening = _opening_lines(grid, band)
        lines += band[:opening]
        if opening == len(band):
            continue
        if table and not _starts_table(grid, table, lines, band[opening:], bold_rows):
            table += lines + band[opening:]
        else:
            regions += [*_table(grid, table), Region(lines)]
            table = band[opening:]
        lines = []
    return [region for region in (*regions, *_table(grid, table), Region(lines)) if region.rows]


def _bands(numbers: Sequence[int]) -> list[list[int]]:
    """Runs of rows with no blank row between."""
    bands: list[list[int]] = []
    for number in numbers:
        if bands and bands[-1][-1] + 1 == number:
            bands[-1].append(number)
        else:
            bands.append([number])
    return bands


def _one_column(grid: Grid, bands: list[list[int]]) -> list[Region]:
    """Short values in one column are a table; anything else is a page of text."""
    numbers = [number for band in bands for number in band]
    cells = [cell for row in grid.rows.values() for cell in row.items()]
    is_prose = any(len(text) > _PROSE_LENGTH or text.endswith(("。", ".")) for _, text in cells)
    if is_prose or len({column for column, _ in cells}) != 1 or len(numbers) < 2:
        return [Region(numbers)] if numbers else []
    if len(bands[0]) == 1 < len(bands[1]):
        return [Region(bands[0]), Region(numbers[1:], 1)]
    return [Region(numbers, 1)]


def _opening_lines(grid: Grid, band: list[int]) -> int:
    """How many rows open the band with one cell each: a title, a date, a unit."""
    for count, (number, below) in enumerate(zip(band, [*band[1:], None], strict=True)):
        cells = grid.rows[number]
        # A lone group name stands over some of the columns, where a title starts at the first.
        is_group = below and min(cells) > min(grid.rows[below])
        if len(cells) > 1 or (below and is_group and grid.splits_groups(number, below)):
            return count
    return len(band)


def _is_amount(text: str) -> bool:
    """Years and dates are left out, since they head columns."""
    return len(text) < 30 and bool(_AMOUNT.fullmatch(text)) and not _PERIOD.fullmatch(text)


def _could_be_header(grid: Grid, number: int) -> bool:
    return not any(
        _is_amount(text) or len(text) > _PROSE_LENGTH for text in grid.rows[number].values()
    )


def _columns(grid: Grid, numbers: Sequence[int]) -> set[int]:
    return {column for number in numbers for column in grid.rows[number]}


def _amount_columns(grid: Grid, numbers: Sequence[int]) -> set[int]:
    return {c for number in numbers for c, text in grid.rows[number].items() if _is_amount(text)}


def _starts_table(
    grid: Grid, table: list[int], lines: list[int], band: list[int], bold_rows: set[int]
) -> bool:
    """Whether rows that follow a gap are a new table, rather than more of the last one."""
    first, sample = band[0], band[:_SAMPLE_ROWS]
    header, above = grid.rows[first], [*table[:_SAMPLE_ROWS], *table[-_SAMPLE_ROWS:]]
    # Asked at every gap, so the columns above are looked up: one row there may have thousands.
    used = _columns(grid, sample)
    shared = {column for column in used if any(column in grid.rows[n] for n in above)}
    if 2 * len(shared) < len(used):
        return True
    if len(band) == 1 or not _could_be_header(grid, first):
        return False
    if first in bold_rows and band[1] not in bold_rows:
        return True
    named = {column for column, text in header.items() if any(map(str.isalnum, text))}
    if named & _amount_columns(grid, sample[1:]) - _mixed_columns(grid, table):
        return True
    if table[0] in bold_rows and first not in bold_rows:
        return False
    same_columns = shared == used and all(grid.rows[n].keys() <= used for n in above)
    other_shape = not same_columns and used == set(header)
    return other_shape or bool(lines) or first - table[-1] > 2 or header == grid.rows[table[0]]


def _mixed_columns(grid: Grid, table: list[int]) -> set[int]:
    """Columns that already hold both amounts and words, so that another word means nothing."""
    body = table[max(_header_rows(grid, table), len(table) - _SAMPLE_ROWS) :]
    worded = {c for n in body for c, text in grid.rows[n].items() if any(map(str.isalpha, text))}
    return worded & _amount_columns(grid, body)


def _table(grid: Grid, numbers: list[int]) -> list[Region]:
    """The table, less the remarks that touch its top and bottom."""
    if not numbers:
        return []
    start, end = _remarks_above(grid, numbers), len(numbers)
    while end - start > 2 and _is_footnote(grid, numbers[end - 1]):
        end -= 1
    body = numbers[start:end]
    return [Region(numbers[:start]), Region(body, _header_rows(grid, body)), Region(numbers[end:])]


def _remarks_above(grid: Grid, numbers: list[int]) -> int:
    """Rows such as "单位：元 … 日期：…" are much sparser than the header beneath them."""
    top = numbers[:_SAMPLE_ROWS]
    width = len(_columns(grid, top))
    for count, (number, below) in enumerate(pairwise(top)):
        cells = grid.rows[number]
        labelled = any(":" in text or "：" in text for text in cells.values())
        is_sparse = len(cells) < len(grid.rows[below]) if labelled else 2 * len(cells) < width
        is_remark = is_sparse or (count and len(cells) == 1)
        if not is_remark or (not labelled and grid.splits_groups(number, below)):
            return count if _could_be_header(grid, number) else 0
    return 0


def _is_footnote(grid: Grid, number: int) -> bool:
    across = any(merge.right > merge.left for merge in grid.merges_from(number))
    first, *others = grid.rows[number].values()
    return not others and (across or first.endswith(("。", ".")) or first.startswith(_NOTE))


def _header_rows(grid: Grid, numbers: list[int]) -> int:
    count = 1
    while (
        count < min(MAX_HEADER_ROWS, len(numbers))
        and grid.splits_groups(numbers[count - 1], numbers[count])
        and _could_be_header(grid, numbers[count])
    ):
        count += 1
    return count
