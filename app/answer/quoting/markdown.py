"""Write a range of a source as Markdown that stands alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from app.answer.markers import disarm
from app.answer.pictures import without_images
from app.answer.sources import Source
from app.document.blocks import Kind
from app.document.canonical import LaidBlock, blocks_between
from app.document.sentences import Range
from app.document.tables.context import row_opening, rows_as_table
from app.document.tables.values import cell_in_force


def quoted(source: Source, span: Range) -> str:
    return disarm("\n\n".join(_standing_alone(source, _blocks(source, span), *span)))


def ends_in_a_block(source: Source, span: Range) -> bool:
    """Tell whether what follows the range needs a paragraph of its own."""
    return any(block.kind in (Kind.TABLE, Kind.CODE) for block in _blocks(source, span)[-1:])


def cut_tables(source: Source, span: Range) -> Iterator[tuple[int, int]]:
    """Yield the rows shown, and the rows in all, of each table that the range holds a part of."""
    start, end = span
    for table in (block.table for block in _blocks(source, span) if block.table):
        body = (row for row in table.rows if row.number >= table.header_rows)
        shown = sum(row.start < end and row.end > start for row in body)
        if shown < table.row_count:
            yield shown, table.row_count


def _blocks(source: Source, span: Range) -> list[LaidBlock]:
    return [block for block in blocks_between(source.blocks, *span) if block.end > block.start]


def _standing_alone(
    source: Source, blocks: Sequence[LaidBlock], start: int, end: int
) -> Iterator[str]:
    """Yield each block's share of the range: rows under their header, and code within fences."""
    for block in blocks:
        text = source.in_force(max(block.start, start), min(block.end, end))
        table = block.table
        if table and start > table.lead_start and (first := table.row_at(start)):
            said = source.text(start, block.start)
            if opening := row_opening(table, first, start):
                text = opening + text.removeprefix("| ")
            if "~~" in table.caption and not source.reads_struck:
                table = replace(table, caption=_caption_in_force(table.caption))
            text = rows_as_table(table, first, text, said)
        if block.kind is not Kind.CODE:
            yield from filter(None, [without_images(text).strip()])
        elif text.count("```") % 2:  # one end of a long listing
            yield f"```\n{text}" if block.start < start else f"{text}\n```"
        else:
            yield text


def _caption_in_force(caption: str) -> str:
    """Return a caption without its struck words, or the lines of which they leave only a label."""
    lines = ((line, cell_in_force(line)) for line in caption.split(" · "))
    kept = (left for line, left in lines if left == line or not left.endswith((":", "：")))
    return " · ".join(filter(None, kept))
