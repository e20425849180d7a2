"""Lay sheets out as blocks: a section for each, with its text, tables and drawings in order."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from app.document.blocks import Block, Kind, heading, paragraph
from app.document.reading import Coverage, Image, OutlineSource, Reading, Skipped
from app.document.tables.building import table
from app.errors import Notice, OverLimit
from app.formats.grid import Grid
from app.formats.sheets.regions import Region, find_regions, side_by_side
from app.formats.sheets.sheet import Sheet

# A few bytes of an .ods file can repeat a cell that often.
MAX_TABLE_CELLS = 50_000_000


def lay_out_sheets(
    sheets: Sequence[Sheet],
    *,
    skipped: Iterable[Skipped] = (),
    images: Iterable[Image] = (),
    counted: Mapping[str, int] | None = None,
    title: str | None = None,
    headed: bool = True,
) -> Reading:
    blocks: list[Block] = []
    counts = Counter(sheets=len(sheets), hidden_sheets=sum(sheet.hidden for sheet in sheets))
    counts.update(counted)
    for sheet in sheets:
        content = _content(sheet)
        blocks += [heading(sheet.name, 1, sheet.place()), *content] if headed else content
        counts.update(sheet.counts, rows=len(sheet.rows))
    counts["tables"] = sum(block.kind is Kind.TABLE for block in blocks)
    cut = [sheet for sheet in sheets if sheet.rows_cut]
    is_blank = all(block.kind is Kind.HEADING for block in blocks)
    return Reading(
        () if is_blank else tuple(blocks),
        Coverage(
            outline=(OutlineSource.SHEETS,) if headed else (),
            counts=dict(+counts),
            skipped=(*map(_skipped_rows, cut), *skipped),
        ),
        warnings=tuple(map(_warning, cut)),
        images=tuple(images),
        title=title,
    )


def _content(sheet: Sheet) -> list[Block]:
    """What floats over a table follows it, and the mark of a cut follows the last row."""
    placed = [
        pair
        for grid in side_by_side(Grid(sheet.rows, sheet.merges))
        for region in find_regions(grid, sheet.bold_rows)
        for pair in _region_blocks(sheet, grid, region)
    ]
    if sheet.rows_cut:
        marker = f"[TRUNCATED: {sheet.rows_cut} more rows]"
        placed.append(
            (max(row for row, _ in placed), paragraph(marker, sheet.place(sheet.first_cut)))
        )
    return [block for _, block in sorted([*placed, *sheet.floating], key=lambda pair: pair[0])]


def _region_blocks(sheet: Sheet, grid: Grid, region: Region) -> list[tuple[int, Block]]:
    if not region.header_rows:
        lines = ((n, " ".join(t for _, t in sorted(grid.rows[n].items()))) for n in region.rows)
        return [(number, paragraph(text, sheet.place(number))) for number, text in lines]
    if (cells := sum(len(grid.rows[number]) for number in region.rows)) > MAX_TABLE_CELLS:
        raise OverLimit(
            f"Sheet {sheet.name} has a table of {cells:,} cells, over the limit of "
            f"{MAX_TABLE_CELLS:,}. Lower max_rows, or split the sheet."
        )
    return [(region.rows[0], table(grid.table_rows(region.rows, sheet.place), region.header_rows))]


def _skipped_rows(sheet: Sheet) -> Skipped:
    place = f"sheet {sheet.name}, rows {sheet.first_cut}-{sheet.last_cut}"
    return Skipped(f"{sheet.rows_cut} rows", place, f"max_rows is {sheet.max_rows}")


def _warning(sheet: Sheet) -> Notice:
    return Notice(
        "rows_truncated",
        f"Sheet {sheet.name} was truncated after {sheet.max_rows} rows; {sheet.rows_cut} more "
        "were not read. Add the file again with max_rows=0 to read them all.",
    )
