"""Read the cells and the header rows of a table of data."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, takewhile

from app.document.blocks import Block, Cell, Row, Table, paragraph
from app.document.spans import Text, characters
from app.document.tables.building import table, titled_table
from app.document.tables.headers import MAX_HEADER_ROWS, is_figure
from app.errors import OverLimit
from app.formats.html.inline import flat_text
from app.formats.html.layout_tables import section_rows
from app.formats.html.marks import marks_around, marks_inside
from app.formats.html.tree import (
    Element,
    all_text,
    contents,
    row_cells,
    row_group,
    table_rows,
    whole_number,
)

_MAX_COLSPAN = 1000  # HTML's own limit
_OVERLAP = "Some of its merged cells overlap, so a cell may be under the wrong heading."


def table_parts(element: Element) -> Iterator[Block | Element]:
    """Yield the caption and the title rows as paragraphs, and then the table.

    A row that is only a heading opens a section, so its cell is yielded between two tables.
    """
    yield from (paragraph(text) for text in _outside_cells(element) if characters(text).strip())
    caption = next(map(flat_text, element.iterchildren("caption")), "")
    rows = table_rows(element)
    titles = section_rows(element, rows)
    head = list(takewhile(lambda row: row not in titles and _is_marked(row), rows)) * bool(titles)
    for is_title, run in groupby(rows[len(head) :], titles.__contains__):
        part = list(run)
        if is_title:
            yield from (cell for row in part for cell in row_cells(row))
        else:
            yield from _table_blocks(part if _is_marked(part[0]) else [*head, *part], caption)


def _table_blocks(elements: list[Element], caption: Text) -> list[Block]:
    rows, overlaps = _placed(elements)
    filled = [number for number, row in enumerate(rows) if row.cells]
    if not filled:
        return []
    blocks = titled_table(rows, _header_rows(rows, elements, filled), caption=caption)
    # A marked row across a list of names and values is its only header, and no title.
    last_title = filled[max(len(blocks) - 2, 0)]
    if (
        len(blocks) > 1
        and _is_marked(elements[last_title])
        and _lists_pairs(blocks[-1], elements[filled[len(blocks) - 1]])
    ):
        blocks[-2:] = [replace(table(rows[last_title:], caption=caption), header_rows=1)]
    return [replace(b, doubt=_OVERLAP) if overlaps and isinstance(b, Table) else b for b in blocks]


def _lists_pairs(block: Block, first_row: Element) -> bool:
    """Tell whether a table is two columns of words, with nothing to mark its first row out."""
    if not isinstance(block, Table) or block.width != 2 or _is_marked(first_row):
        return False
    return not any(is_figure(cell) for row in block.body for cell in row.cells)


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


def _placed(rows: list[Element]) -> tuple[list[Row], bool]:
    """Put each row's cells in the columns that the spans above leave. Tell if any spans overlap."""
    placed, overlaps = [], False
    covering: dict[int, tuple[int, int]] = {}  # by first column: the last row, and the next column
    head = sum(1 for _ in takewhile(lambda row: row_group(row) == "thead", rows))
    for number, row in enumerate(rows):
        room = (head if number < head else len(rows)) - number  # no span leaves the <thead>
        marks = marks_inside(row, marks_around(row))
        cells, column = [], 0
        for cell in row_cells(row):
            while column in covering and covering[column][0] >= number:
                column = covering[column][1]
            across = min(whole_number(cell, "colspan", 1) or 1, _MAX_COLSPAN)
            down = min(whole_number(cell, "rowspan", 1) or room, room)
            if text := flat_text(cell, marks):
                cells.append(Cell(text, column, down, across))
            if across > 1 and covering and not overlaps:
                crossed = (covering.get(other) for other in range(column + 1, column + across))
                overlaps = any(span and span[0] >= number for span in crossed)
            if down > 1:
                covering[column] = (number + down - 1, column + across)
            column += across
        if len(covering) > _MAX_COLSPAN:
            raise OverLimit(
                f"A table's spanned cells spread over more than {_MAX_COLSPAN:,} columns. Check "
                "its rowspan values, or print the page to PDF."
            )
        placed.append(Row(cells))
    return placed, overlaps


def has_marked_header(element: Element) -> bool:
    return any(map(_is_marked, table_rows(element)[:1]))


def _is_marked(row: Element) -> bool:
    """Tell whether a row is in <thead>, or has all its text in <th> cells."""
    cells = (cell for cell in row_cells(row) if cell.tag == "td")
    return row_group(row) == "thead" or not any(all_text(cell).strip() for cell in cells)


def _header_rows(rows: list[Row], elements: list[Element], filled: list[int]) -> int:
    """Count the rows down to the last one that the page marks as a header, and at least one.

    A lone <th> outside <thead> names a group of the rows below it.
    """
    last = filled[0]
    for number in filled[1 : min(MAX_HEADER_ROWS, len(filled) - 1)]:
        is_lone = len(rows[number].cells) == 1 and row_group(elements[number]) != "thead"
        if is_lone or not _is_marked(elements[number]):
            break
        last = number
    return last + 1
