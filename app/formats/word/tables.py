"""Lay the cells of a Word table on a grid, whatever is merged, missing or nested."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from app.document.blocks import Cell, Row
from app.document.spans import Place, Text, characters, joined, stripped
from app.document.tables.headers import MAX_HEADER_ROWS
from app.formats.ooxml.markup import Element, M, W
from app.formats.word.items import Item, Paragraph, Table
from app.formats.word.lists import BULLET
from app.formats.word.structure import is_on, number, table_look

Settings = Mapping[str, Element]

_RAGGED = "Its rows have different numbers of cells, so a value may stand under the wrong heading."


class ReadCell(NamedTuple):
    own: Settings
    items: Sequence[Item]

    @property
    def width(self) -> int:
        """In whatever unit the file states it, or else in columns."""
        return max(number(self.own, "tcW", "w") or number(self.own, "gridSpan"), 1)


class ReadRow(NamedTuple):
    own: Settings
    place: Place
    cells: Sequence[ReadCell]


def build_table(table: Element, rows: Sequence[ReadRow]) -> list[Item]:
    """Return the table, then what a cell's one line cannot hold: pictures, charts, notes."""
    contents = (item for row in rows for cell in row.cells for item in cell.items)
    extras = [item for item in contents if not isinstance(item, Paragraph | Table)]
    laid, extents = _on_grid(rows)
    if not any(cell.text for row in laid for cell in row.cells):
        return [*extras]
    repeated = _repeated_rows(rows)
    # Authors who select the whole table set every row to repeat.
    is_header = repeated <= min(MAX_HEADER_ROWS, len(rows) - 1)
    header_rows = (repeated if is_header else 1) or int("firstRow" in (table_look(table) or ()))
    has_header, doubt = bool(stated_header_rows(rows)), _RAGGED * (len(extents) > 1)
    return [Table(laid, header_rows, has_header, doubt), *extras]


def _on_grid(rows: Sequence[ReadRow]) -> tuple[tuple[Row, ...], set[int]]:
    """Return the rows with their merged cells, and the widths of those that have several values.

    Word states the columns that a row leaves out, so in a sound table the widths are all the same.
    """
    laid, extents = [], set()
    above: dict[int, tuple[list[Cell], int]] = {}  # by column: a row, and an index in it
    for own, place, cells in rows:
        row: list[Cell] = []
        reached = {}
        across = _merged_across(cells, max(number(own, "gridBefore"), 0))
        for cell, continues in across:
            home, index = above.get(cell.column, ([], 0))
            if continues and home and _can_cover(home[index], cell):
                home[index] = home[index]._replace(row_span=home[index].row_span + 1)
                reached[cell.column] = (home, index)
            else:
                reached[cell.column] = (row, len(row))
                row.append(cell)
        above = reached
        laid.append(Row(row, place))
        if sum(1 for cell in row if cell.text) > 1:
            last = across[-1][0]
            extents.add(last.column + last.column_span + number(own, "gridAfter"))
    return tuple(laid), extents


def _repeated_rows(rows: Sequence[ReadRow]) -> int:
    """Count the opening rows that are set to repeat on every page."""
    switches = (row.own.get(W + "tblHeader") for row in rows)
    return next((n for n, one in enumerate(switches) if one is None or not is_on(one)), len(rows))


def stated_header_rows(rows: Sequence[ReadRow]) -> int:
    """Count the rows that are surely a header: set to repeat, or bold or shaded unlike the rest."""
    repeated = _repeated_rows(rows)
    if 0 < repeated <= MAX_HEADER_ROWS and (repeated < len(rows) or repeated == 1):
        return repeated
    first, *others = [_emphasis(row) for row in rows[:3]] or [set[str]()]
    return int(bool(first.difference(*others)))


def _emphasis(row: ReadRow) -> set[str]:
    """Return what all the cells of a row have, of the things that set a header apart."""
    found = []
    for own, items in row.cells:
        if paragraphs := [item for item in items if isinstance(item, Paragraph)]:
            fill = own[W + "shd"].get(W + "fill", "") if W + "shd" in own else ""
            traits = {
                "bold": all(one.look.bold for one in paragraphs),
                "heading": paragraphs[0].format.outline > 0,
                fill: fill.lower() not in ("", "auto", "ffffff"),
            }
            found.append({name for name, applies in traits.items() if applies})
    return set.intersection(*found) if found else set()


def is_merged_away(cell: Element, own: Settings) -> bool:
    """Tell whether a cell is only the lower part of a merged one, with nothing of its own."""
    return _continues(own, "vMerge") and next(cell.iter(W + "r", M + "r"), None) is None


def _merged_across(cells: Iterable[ReadCell], column: int) -> list[tuple[Cell, bool]]:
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
            if item.marker and item.marker.text == BULLET and not item.marker.sign:
                texts.append("•")
            is_marked = [span for span in item.spans if span.marks or span.link or span.anchors]
            texts.append(stripped(item.spans) if is_marked else characters(item.spans).strip())
        elif isinstance(item, Table):
            rows = ([cell.text for cell in row.cells if cell.text] for row in item.rows)
            texts.append(joined((joined(row, " / ") for row in rows if row), "; "))
    return texts[0] if len(texts) == 1 else joined(texts, " ")
