"""Lay the cells of a Word table on a grid, whatever is merged, missing or nested."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from app.document.blocks import Block, Place, Row
from app.formats.grid import carried_down, line_up
from app.formats.ooxml.markup import Element, W
from app.formats.word.items import Item, Paragraph, Picture, Table
from app.formats.word.lists import BULLET
from app.formats.word.structure import number


class _Cell(NamedTuple):
    start: int  # columns of the grid
    stop: int
    text: str
    is_covered: bool  # by a cell that is merged down from above, whose text this is


class TableBuilder:
    def __init__(self) -> None:
        self._rows: list[tuple[list[_Cell], Place]] = []
        self._extras: list[Item] = []
        self._above: dict[int, str] = {}

    def add_row(
        self,
        own: Mapping[str, Element],
        place: Place,
        cells: Iterable[tuple[Mapping[str, Element], Sequence[Item]]],
    ) -> None:
        """``own`` has the row's settings. Each cell comes as its settings and its content."""
        row: list[_Cell] = []
        column, before = number(own, "gridBefore"), ""
        for settings, items in cells:
            text, stop = cell_text(items), column + max(number(settings, "gridSpan"), 1)
            above = self._above.get(column, "")
            if _continues(settings, "vMerge") and text in ("", above):
                row.append(_Cell(column, stop, above, is_covered=True))
            else:
                repeats = text == before and _continues(settings, "hMerge")
                row.append(_Cell(column, stop, "" if repeats else text, is_covered=False))
            self._extras.extend(item for item in items if isinstance(item, Picture | Block))
            column, before = stop, text
        self._above = {cell.start: cell.text for cell in row}
        if any(cell.text and not cell.is_covered for cell in row):
            self._rows.append((row, place))

    def items(self) -> list[Item]:
        """The table, and after it what a cell's one line cannot hold: pictures, charts, notes."""
        # A grid has a column for every cell edge. Those in which no cell starts would stay empty.
        starts = sorted({cell.start for cells, _ in self._rows for cell in cells})
        texts = [
            {
                c.start: text
                for c in cells
                if (text := _carried(c, starts) if c.is_covered else c.text)
            }
            for cells, _ in self._rows
        ]
        lines = zip(line_up(texts, starts), self._rows, strict=True)
        rows = [Row(line, place) for line, (_, place) in lines]
        return [Table(tuple(rows)), *self._extras] if rows else self._extras


def _continues(settings: Mapping[str, Element], merge: str) -> bool:
    found = settings.get(W + merge)
    return found is not None and found.get(W + "val") != "restart"


def _carried(cell: _Cell, starts: list[int]) -> str:
    """Text that is merged across columns appears once, even if it is merged down as well."""
    is_wide = bisect_left(starts, cell.stop) - bisect_left(starts, cell.start) > 1
    return "" if is_wide else carried_down(cell.text)


def cell_text(items: Sequence[Item]) -> str:
    """Paragraphs and nested tables as one line."""
    texts = []
    for item in items:
        if isinstance(item, Paragraph):
            bullet = "• " if item.marker and item.marker.text == BULLET else ""
            texts.append(bullet + item.markdown.strip())
        elif isinstance(item, Table):
            texts.append("; ".join(" / ".join(filter(None, row.cells)) for row in item.rows))
    return " ".join(texts)
