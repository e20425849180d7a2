"""Tell tables of data from tables that lay out a page, and read their cells and header rows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from app.document.blocks import Block, Cell, Row, Table, paragraph
from app.document.spans import Text, characters
from app.document.tables.building import table, titled_table
from app.document.tables.headers import MAX_HEADER_ROWS, is_figure
from app.errors import OverLimit
from app.formats.html.inline import flat_text
from app.formats.html.marks import marks_around, marks_inside
from app.formats.html.tree import Element, all_text, contents, whole_number

_MAX_COLSPAN = 1000  # HTML's own limit
_MAX_CELL_LENGTH = 2000  # a longer cell in a table of a few rows is a column of the page


def is_layout(element: Element) -> bool:
    if element.get("role") in ("presentation", "none"):
        return True
    rows = [_cells(row) for row in _rows(element)]
    cells = [cell for row in rows for cell in row]
    if any(cell.tag == "th" for cell in cells):
        return False
    if max(map(len, rows), default=0) < 2:
        return True
    if next(element.iter("h1", "h2"), None) is not None:
        return True
    holds_blocks = next(element.iterdescendants("table", "pre", "h3"), None) is not None
    is_long = any(len(all_text(cell)) > _MAX_CELL_LENGTH for cell in cells)
    return (len(rows) == 1 and holds_blocks) or (len(rows) <= 3 and is_long)


def table_blocks(element: Element) -> list[Block]:
    """Return the caption and the title rows as paragraphs, and then the table."""
    above = [paragraph(text) for text in _outside_cells(element) if characters(text).strip()]
    caption = next(map(flat_text, element.iterchildren("caption")), "")
    elements = _rows(element)
    rows = list(_placed(elements))
    filled = [number for number, row in enumerate(rows) if row.cells]
    if not filled:
        return [*above]
    blocks = titled_table(rows, _header_rows(rows, elements, filled), caption=caption)
    # A marked row across a list of names and values is its only header, and no title.
    last_title = filled[max(len(blocks) - 2, 0)]
    if (
        len(blocks) > 1
        and _is_marked(elements[last_title])
        and _lists_pairs(blocks[-1], elements[filled[len(blocks) - 1]])
    ):
        blocks[-2:] = [replace(table(rows[last_title:], caption=caption), header_rows=1)]
    return [*above, *blocks]


def _lists_pairs(block: Block, first_row: Element) -> bool:
    """Tell whether a table is two columns of words, with nothing to mark its first row out."""
    if not isinstance(block, Table) or block.width != 2 or _is_marked(first_row):
        return False
    return not any(is_figure(cell) for row in block.body for cell in row.cells)


def _own(element: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """Yield descendants with these tags, through wrappers such as <form> but not tables."""
    for child in element:
        if child.tag in tags:
            yield child
        if child.tag not in ("table", "td", "th") and (child.tag != "tr" or "tr" in tags):
            yield from _own(child, tags)


def _rows(element: Element) -> list[Element]:
    """Return a table's rows. A <tfoot> displays last wherever it is written."""
    return sorted(_own(element, ("tr",)), key=lambda row: _group(row) == "tfoot")


def _group(row: Element) -> str:
    parent = row.getparent()
    return "" if parent is None else str(parent.tag)


def _cells(row: Element) -> list[Element]:
    return list(_own(row, ("td", "th")))


def _outside_cells(element: Element, in_row: bool = False) -> Iterator[Text]:
    """Yield the caption, and stray text, which a browser also shows above the table."""
    for part in contents(element):
        if isinstance(part, str):
            yield part.strip()
        elif part.tag in ("td", "th") and in_row:
            continue
        elif part.tag in ("table", "td", "th") or next(part.iter("tr", "td", "th"), None) is None:
            yield flat_text(part)
        else:
            yield from _outside_cells(part, in_row or part.tag == "tr")


def _placed(rows: list[Element]) -> Iterator[Row]:
    """Yield each row's cells that hold text, in the columns that the spans above them leave."""
    covering: dict[int, tuple[int, int]] = {}  # by first column: the last row, and the next column
    head = sum(1 for _ in takewhile(lambda row: _group(row) == "thead", rows))
    for number, row in enumerate(rows):
        room = (head if number < head else len(rows)) - number  # no span leaves the <thead>
        marks = marks_inside(row, marks_around(row))
        cells, column = [], 0
        for cell in _cells(row):
            while column in covering and covering[column][0] >= number:
                column = covering[column][1]
            across = min(whole_number(cell, "colspan", 1) or 1, _MAX_COLSPAN)
            down = min(whole_number(cell, "rowspan", 1) or room, room)
            if text := flat_text(cell, marks):
                cells.append(Cell(text, column, down, across))
            if down > 1:
                covering[column] = (number + down - 1, column + across)
            column += across
        if len(covering) > _MAX_COLSPAN:
            raise OverLimit(
                f"A table's spanned cells spread over more than {_MAX_COLSPAN:,} columns. Check "
                "its rowspan values, or print the page to PDF."
            )
        yield Row(cells)


def _is_marked(row: Element) -> bool:
    """Tell whether a row is in <thead>, or has all its text in <th> cells."""
    cells = (cell for cell in _cells(row) if cell.tag == "td")
    return _group(row) == "thead" or not any(all_text(cell).strip() for cell in cells)


def _header_rows(rows: list[Row], elements: list[Element], filled: list[int]) -> int:
    """Count the rows down to the last one that the page marks as a header, and at least one.

    A lone <th> outside <thead> names a group of the rows below it.
    """
    last = filled[0]
    for number in filled[1 : min(MAX_HEADER_ROWS, len(filled) - 1)]:
        is_lone = len(rows[number].cells) == 1 and _group(elements[number]) != "thead"
        if is_lone or not _is_marked(elements[number]):
            break
        last = number
    return last + 1
