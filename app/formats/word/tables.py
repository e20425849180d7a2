"""Lay the cells of a Word table on a grid, whatever is merged, missing or nested."""

from collections.abc import Iterable, Mapping, Sequence

from app.document.blocks import Cell, Row
from app.document.spans import Place, Text, characters, joined, stripped
from app.document.tables.headers import MAX_HEADER_ROWS
from app.formats.ooxml.markup import Element, M, W, is_true
from app.formats.word.items import Item, Paragraph, Table
from app.formats.word.lists import BULLET
from app.formats.word.structure import number, settings
from app.formats.word.styles import is_on

Settings = Mapping[str, Element]


class TableBuilder:
    def __init__(self, table: Element) -> None:
        self._styles_first_row = _styles_first_row(table)
        self._repeated = 0  # opening rows that are set to repeat on every page
        self._rows: list[Row] = []
        self._extras: list[Item] = []
        self._above: dict[int, tuple[list[Cell], int]] = {}  # by column: a row, and an index in it

    def add_row(
        self, own: Settings, place: Place, cells: Sequence[tuple[Settings, Sequence[Item]]]
    ) -> None:
        """Add a row with the settings ``own``. Each cell comes as its settings and its content."""
        repeats = own.get(W + "tblHeader")
        if repeats is not None and is_on(repeats) and self._repeated == len(self._rows):
            self._repeated += 1
        row: list[Cell] = []
        reached = {}
        for cell, continues in _merged_across(cells, max(number(own, "gridBefore"), 0)):
            home, index = self._above.get(cell.column, ([], 0))
            if continues and home and _can_cover(home[index], cell):
                home[index] = home[index]._replace(row_span=home[index].row_span + 1)
                reached[cell.column] = (home, index)
            else:
                reached[cell.column] = (row, len(row))
                row.append(cell)
        self._above = reached
        self._rows.append(Row(row, place))
        contents = (item for _, items in cells for item in items)
        self._extras.extend(item for item in contents if not isinstance(item, Paragraph | Table))

    def items(self) -> list[Item]:
        """Return the table, then what a cell's one line cannot hold: pictures, charts, notes."""
        if not any(cell.text for row in self._rows for cell in row.cells):
            return self._extras
        # Authors who select the whole table set every row to repeat.
        is_header = self._repeated <= min(MAX_HEADER_ROWS, len(self._rows) - 1)
        header_rows = (self._repeated if is_header else 1) or int(self._styles_first_row)
        return [Table(tuple(self._rows), header_rows), *self._extras]


def is_merged_away(cell: Element) -> bool:
    """Tell whether a cell is only the lower part of a merged one, with nothing of its own."""
    return _continues(settings(cell), "vMerge") and next(cell.iter(W + "r", M + "r"), None) is None


def _styles_first_row(table: Element) -> bool:
    """Tell whether "Header Row" is ticked. Word 2007 says so only by a bit of a hex number."""
    look = table.find(f"{W}tblPr/{W}tblLook")
    if look is None:
        return False
    if (stated := look.get(W + "firstRow")) is not None:
        return is_true(stated)
    try:
        return bool(int(look.get(W + "val", "0"), 16) & 0x20)
    except ValueError:
        return False


def _merged_across(
    cells: Iterable[tuple[Settings, Sequence[Item]]], column: int
) -> list[tuple[Cell, bool]]:
    """Return a row's cells from ``column`` on, each with whether it continues the one above."""
    row: list[tuple[Cell, bool]] = []
    for own, items in cells:
        text, width = cell_text(items), max(number(own, "gridSpan"), 1)
        if row and _continues(own, "hMerge") and _adds_nothing(text, row[-1][0].text):
            left, continues = row[-1]
            row[-1] = (left._replace(column_span=left.column_span + width), continues)
        else:
            row.append((Cell(text, column, column_span=width), _continues(own, "vMerge")))
        column += width
    return row


def _continues(own: Settings, merge: str) -> bool:
    found = own.get(W + merge)
    return found is not None and found.get(W + "val") != "restart"


def _can_cover(upper: Cell, lower: Cell) -> bool:
    return upper.column_span <= lower.column_span and _adds_nothing(lower.text, upper.text)


def _adds_nothing(text: Text, merged: Text) -> bool:
    """Tell whether a covered cell is empty or, as some programs write it, a copy of the first."""
    return characters(text) in ("", characters(merged))


def cell_text(items: Sequence[Item]) -> Text:
    """Join paragraphs and nested tables into one line."""
    texts: list[Text] = []
    for item in items:
        if isinstance(item, Paragraph):
            if item.marker and item.marker.text == BULLET:
                texts.append("•")
            is_marked = any(span.marks or span.link or span.anchors for span in item.spans)
            texts.append(stripped(item.spans) if is_marked else characters(item.spans).strip())
        elif isinstance(item, Table):
            rows = ([cell.text for cell in row.cells if cell.text] for row in item.rows)
            texts.append(joined((joined(row, " / ") for row in rows if row), "; "))
    return joined(texts, " ")
