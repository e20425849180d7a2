"""Read a section's tables as plain rows of cells, however they were stored or paged."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from app.document.canonical import LaidBlock
from app.document.diff.words import read_words, spelling
from app.document.sentences import Range, trimmed
from app.document.tables.laid import LaidCell, LaidRow, LaidTable
from app.document.tables.packing import unpack_rows

_BETWEEN_PIPES = re.compile(r"(?<=\|)(?:\\.|[^|\\])*(?=\|)")
_PLAIN = re.compile(r"-?[0-9][0-9.,]*|[0-9A-Za-z\u4e00-\u9fff]*")  # is its own key, as most cells


class Line(NamedTuple):
    """A row. Its cells are by column, and an empty one is ""."""

    texts: tuple[str, ...]
    span: Range | None = None  # None if it is not in the text
    cells: Sequence[LaidCell] = ()

    def cell_span(self, column: int) -> Range | None:
        cells = self.cells if self.span else ()
        return next(
            ((c.start, c.end) for c in cells if c.column == column and c.end > c.start), None
        )


@dataclass(frozen=True, slots=True)
class Grid:
    text: str  # the whole canonical text
    span: Range
    header: Line | None
    rows: list[Line]

    @property
    def width(self) -> int:
        return len((self.header or self.rows[0]).texts)


def read_grids(text: str, blocks: Sequence[LaidBlock], *, as_written: bool) -> list[Grid]:
    """Return the tables among the blocks, joining one that goes on under a repeated header.

    ``as_written`` takes the cells from the Markdown, which is all that an earlier release kept.
    """
    grids: list[Grid] = []
    previous = None
    for block in blocks:
        if block.table:
            grid = _grid(text, block, block.table, as_written)
            if previous and previous.table and _continues(grid, grids[-1], block):
                first = grids.pop()
                grid = Grid(text, (first.span[0], block.end), first.header, first.rows + grid.rows)
            grids.append(grid)
        previous = block
    return grids


@lru_cache(maxsize=65536)
def cell_key(text: str, is_typeset: bool) -> str:
    """Return what a cell is compared by."""
    if _PLAIN.fullmatch(text):
        return text
    key = spelling(read_words(text, 0, len(text)), text, is_typeset=is_typeset)
    return key.replace(" ", "") if is_typeset else key  # a narrow column wraps even a figure


def _grid(text: str, block: LaidBlock, table: LaidTable, as_written: bool) -> Grid:
    head, body = list(table.rows[: table.header_rows]), list(table.rows[table.header_rows :])
    width = len(table.columns)
    if as_written:
        head, body = ([_from_markdown(text, row) for row in rows] for rows in (head[:1], body))
        width = max([width, *(len(row.cells) for row in (*head, *body))])
    header = _line(head[0], width) if head else None
    if header and not as_written and len(head) > 1:
        labels = tuple(column.label for column in table.columns)
        header = Line(labels, (head[0].start, head[-1].end))
    repeated = {_line(row, width).texts for row in head}
    lines: Iterable[Line] = (
        *(_line(row, width) for row in body),
        *(Line(_line(row, width).texts) for row in unpack_rows(table.tail)),
    )
    rows = [line for line in lines if line.texts not in repeated and any(line.texts)]
    return Grid(text, (block.start, block.end), header or (None if rows else Line(())), rows)


def _line(row: LaidRow, width: int) -> Line:
    texts = [""] * width
    for cell in row.cells:
        texts[cell.column] = cell.text
    return Line(tuple(texts), (row.start, row.end), row.cells)


def _from_markdown(text: str, row: LaidRow) -> LaidRow:
    cells = []
    for column, slot in enumerate(_BETWEEN_PIPES.finditer(text, row.start, row.end)):
        start, end = (trimmed(text, *slot.span()) or [(slot.end(), slot.end())])[0]
        cells.append(LaidCell(column, start, end, text[start:end], None))
    return row._replace(cells=cells)


def _continues(grid: Grid, before: Grid, block: LaidBlock) -> bool:
    """Tell whether a table repeats the header of the one above, or is on a page and has none."""
    if grid.header is None:
        return grid.width == before.width and any(origin.place.box for origin in block.origins)
    names = [[cell_key(text, True) for text in g.header.texts] for g in (grid, before) if g.header]
    return names[:1] == names[1:]
