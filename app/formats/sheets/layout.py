"""Lay sheets out as blocks: a section for each, with its text, tables and drawings in order."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from app.document.blocks import Block, Kind, Table, heading, paragraph
from app.document.cut_mark import cut_mark
from app.document.reading import Coverage, Image, OutlineSource, Reading, Skipped
from app.document.spans import Place, Span, characters, joined, spans_of, stripped
from app.document.tables.building import table
from app.document.tables.headers import without_false_header
from app.document.visibility import invisible
from app.errors import Notice, OverLimit
from app.formats.sheets.column_groups import spread_even_groups
from app.formats.sheets.regions import find_regions, side_by_side
from app.formats.sheets.rows import Cells, Rows, table_rows
from app.formats.sheets.sheet import Sheet

# A few bytes of an .ods file can repeat a cell that often.
MAX_TABLE_CELLS = 50_000_000
_MAX_TITLES = 5  # lines above a table; those further up are text of their own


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
        counts.update(sheet.counts, rows=len(sheet.rows) + sheet.rows_dropped - sheet.rows_cut)
    counts["tables"] = sum(block.kind is Kind.TABLE for block in blocks)
    cut = [sheet for sheet in sheets if sheet.rows_cut]
    is_blank = all(block.kind is Kind.HEADING for block in blocks)
    return Reading(
        () if is_blank else tuple(blocks),
        Coverage(
            outline=(OutlineSource.SHEETS,) if headed else (),
            counts=dict(+counts),
            skipped=(*map(_skipped_rows, cut), *chain(*map(_left_out, sheets)), *skipped),
        ),
        warnings=tuple(map(_warning, cut)),
        images=tuple(images),
        title=title,
    )


def _content(sheet: Sheet) -> list[Block]:
    """Order a sheet's blocks by row. What floats over a table follows it."""
    sheet.clear_covered()
    if sheet.counts["form_fields"]:
        sheet.rows = {n: dict(sorted(cells.items())) for n, cells in sorted(sheet.rows.items())}
    spread_even_groups(sheet.rows)
    placed = [pair for rows in side_by_side(sheet.rows) for pair in _zone_blocks(sheet, rows)]
    if sheet.rows_cut:
        placed.append((sheet.first_cut - 1, _cut_mark(sheet, sheet.rows_cut, sheet.first_cut)))
    return [block for _, block in sorted([*placed, *sheet.floating], key=lambda pair: pair[0])]


def _zone_blocks(sheet: Sheet, rows: Rows) -> list[tuple[int, Block]]:
    """Return blocks with the row that orders each.

    The lines just above a table take its row. They are its caption, and a logo or the table
    beside it must not come between. Past the cut, only captions and headers are written.
    """
    placed: list[tuple[int, Block]] = []
    lines: list[int] = []
    regions = find_regions(rows, sheet.bold_rows)

    def written(numbers: Sequence[int], at: int = 0) -> Iterable[tuple[int, Block]]:
        kept = (n for n in numbers if at or not sheet.is_cut(n))
        cut = (rows[n].values() for n in numbers if not at and sheet.is_cut(n))
        sheet.cut_words += (characters(cell.text) for cells in cut for cell in cells)
        return ((at or n, paragraph(_line(rows[n], sheet.place(n)))) for n in kept)

    for region in regions:
        if not region.is_table:
            lines += region.rows
            continue
        top = region.rows[0]
        made = _table(sheet, rows, region.rows)
        if sheet.rows_dropped and not any(r.is_table and r.rows[0] > top for r in regions):
            made = replace(made, is_whole=False)
        placed += [*written(lines[:-_MAX_TITLES]), *written(lines[-_MAX_TITLES:], top), (top, made)]
        if sheet.is_cut(top):
            placed.append((top, _cut_mark(sheet, made.unwritten, top)))
        lines = []
    return [*placed, *written(lines)]


def _cut_mark(sheet: Sheet, count: int, row: int) -> Block:
    return paragraph(cut_mark(count), sheet.place(row))


def _line(cells: Cells, place: Place) -> list[Span]:
    text = joined((stripped(spans_of(cell.text)) for _, cell in sorted(cells.items())), " ")
    return [replace(span, place=place) for span in spans_of(text)]


def _table(sheet: Sheet, rows: Rows, numbers: Sequence[int]) -> Table:
    if (cells := sum(len(rows[number]) for number in numbers)) > MAX_TABLE_CELLS:
        raise OverLimit(
            f"Sheet {sheet.name} has a table of {cells:,} cells, over the limit of "
            f"{MAX_TABLE_CELLS:,}. Lower max_rows, or split the sheet."
        )
    made = without_false_header(table(table_rows(rows, numbers, sheet.place)))
    unwritten = sum(sheet.is_cut(row.place.row or 0) for row in made.body)
    doubt = next(filter(None, map(sheet.doubts.get, numbers)), "") if sheet.doubts else ""
    return replace(made, unwritten=unwritten, doubt=doubt)


def _skipped_rows(sheet: Sheet) -> Skipped:
    place = f"sheet {sheet.name}, rows {sheet.first_cut}-{sheet.last_cut}"
    words = "\n".join(sheet.cut_words)
    return Skipped(f"{sheet.rows_cut} rows", place, f"max_rows is {sheet.limit.max_rows}", words)


def _left_out(sheet: Sheet) -> list[Skipped]:
    place = f"sheet {sheet.name}"
    words: dict[Skipped, list[str]] = {}
    for entry in sheet.skipped:
        words.setdefault(entry, []).append(entry.words)
    return [
        *(invisible(place, cause, "\n".join(texts)) for cause, texts in sheet.unseen.items()),
        *(replace(entry, words="\n".join(texts)) for entry, texts in words.items()),
    ]


def _warning(sheet: Sheet) -> Notice:
    fate = "can be counted and queried, but not searched"
    if sheet.rows_dropped:
        fate = f"cannot be searched, and the last {sheet.rows_dropped} were not read at all"
    return Notice(
        "rows_truncated",
        f"Sheet {sheet.name} was truncated after {sheet.limit.max_rows} rows; {sheet.rows_cut} "
        f"more {fate}. Add the file again with max_rows=0 to index them all.",
    )
