"""Lay the cells of a Word table on a grid, whatever is merged, missing or nested."""

from collections.abc import Iterable, Mapping, Sequence

from app.document.blocks import Cell, Row
from app.document.spans import Place, characters
from app.formats.ooxml.markup import Element, W
from app.formats.word.items import Item, Paragraph, Table
from app.formats.word.lists import BULLET
from app.formats.word.structure import number


class TableBuilder:
    def __init__(self) -> None:
        self._rows: list[tuple[list[Cell], Place]] = []
        self._extras: list[Item] = []
        self._above: dict[int, tuple[list[Cell], int]] = {}  # by column: a row, and an index in it

    def add_row(
        self,
        own: Mapping[str, Element],
        place: Place,
        cells: Iterable[tuple[Mapping[str, Element], Sequence[Item]]],
    ) -> None:
        """``own`` has the row's settings. Each cell comes as its settings and its content."""
        row: list[Cell] = []
        column, reached = number(own, "gridBefore"), {}
        for settings, items in cells:
            text, width = cell_text(items), max(number(settings, "gridSpan"), 1)
            home, index = self._above.get(column, ([], 0))
            if home and _continues(settings, "vMerge") and text in ("", home[index].text):
                home[index] = home[index]._replace(row_span=home[index].row_span + 1)
                reached[column] = (home, index)
            elif row and _continues(settings, "hMerge") and text in ("", row[-1].text):
                row[-1] = row[-1]._replace(column_span=column + width - row[-1].column)
            else:
                reached[column] = (row, len(row))
                row.append(Cell(text, column, column_span=width))
            self._extras.extend(i for i in items if not isinstance(i, Paragraph | Table))
            column += width
        self._above = reached
        self._rows.append((row, place))

    def items(self) -> list[Item]:
        """The table, and after it what a cell's one line cannot hold: pictures, charts, notes."""
        rows = tuple(Row(cells, place) for cells, place in self._rows)
        has_text = any(cell.text for row in rows for cell in row.cells)
        return [Table(rows), *self._extras] if has_text else self._extras


def _continues(settings: Mapping[str, Element], merge: str) -> bool:
    found = settings.get(W + merge)
    return found is not None and found.get(W + "val") != "restart"


def cell_text(items: Sequence[Item]) -> str:
    """Paragraphs and nested tables as one line."""
    texts = []
    for item in items:
        if isinstance(item, Paragraph):
            bullet = "• " if item.marker and item.marker.text == BULLET else ""
            texts.append(bullet + item.markdown.strip())
        elif isinstance(item, Table):
            rows = ([characters(c.text) for c in row.cells if c.text] for row in item.rows)
            texts.append("; ".join(" / ".join(row) for row in rows if row))
    return " ".join(texts)
