"""Describe an excerpt of a table as a block's ``table``."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from app.document.tables.laid import LaidCell
from app.store.table_excerpts import TableExcerpt
from mulu.types import BlockCell, BlockRow, BlockTable


def served_table(excerpt: TableExcerpt, text: str) -> BlockTable:
    """Describe an excerpt, given its text."""
    table, block = excerpt.table, excerpt.block
    cells = [_cell(above.row, above.cell, above.markdown) for above in excerpt.merged_down]
    for row in excerpt.rows:
        source, at = (
            (text, excerpt.start) if row.start >= excerpt.start else (table.head, block.start)
        )
        cells += [_cell(row.number, c, source[c.start - at : c.end - at]) for c in row.cells]
    cells.sort(key=lambda cell: (cell.row, cell.column))
    for cell, offset in _repeats(excerpt, text, cells):
        cell.repeats.append(offset)
    return BlockTable(
        id=excerpt.id,
        caption=table.caption,
        unit=table.unit,
        doubt=table.doubt or None,
        char_start=block.start,
        char_end=block.end,
        head=table.head,
        header_rows=table.header_rows,
        column_count=len(table.columns),
        rows=[
            BlockRow(
                row=row.number,
                char_start=row.start,
                char_end=row.end,
                page=row.place.page,
                sheet_row=row.place.row,
                group=row.group,
            )
            for row in excerpt.rows
        ],
        cells=cells,
    )


def _cell(row: int, cell: LaidCell, markdown: str) -> BlockCell:
    return BlockCell(
        row=row,
        column=cell.column,
        row_span=cell.row_span,
        column_span=cell.column_span,
        char_start=cell.start,
        char_end=cell.end,
        text=markdown,
        repeats=[],
    )


def _repeats(
    excerpt: TableExcerpt, text: str, cells: Sequence[BlockCell]
) -> Iterator[tuple[BlockCell, int]]:
    """Yield each merged cell with each further offset at which the excerpt's text has it.

    Only a cell's first place is stored, so the others are sought in what no cell's range holds.
    """
    merged = [cell for cell in cells if cell.row_span > 1 or cell.column_span > 1]
    merged.sort(key=lambda cell: (-len(cell.text), cell.column))  # one may hold another's text
    lines = (row for row in excerpt.rows if merged and row.start >= excerpt.start)
    for (start, end), sharing in groupby(lines, lambda row: (row.start, row.end)):
        rows = list(sharing)
        rest = text[start - excerpt.start : end - excerpt.start]
        for own in (cell for row in rows for cell in row.cells):
            rest = _blanked(rest, own.start - start, own.end - start)
        is_header = rows[0].number < excerpt.table.header_rows
        for cell in merged:
            if is_header:
                times = (cell.column_span - 1) * (rows[0].number <= cell.row <= rows[-1].number)
            else:
                times = cell.row < rows[0].number < cell.row + cell.row_span
            while times and (at := rest.find(f" {cell.text} ") + 1):
                yield cell, start + at
                rest, times = _blanked(rest, at, at + len(cell.text)), times - 1


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "\0" * (end - start) + text[end:]
