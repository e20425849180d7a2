"""Tell the tables that only lay out a page from those that hold data, and open their sections."""

import re
from collections.abc import Sequence
from itertools import groupby

from app.document.spans import Span
from app.document.tables.values import is_number, read_value
from app.formats.ooxml.markup import Element
from app.formats.word.items import Item, Paragraph, Table, boxed
from app.formats.word.outline import is_styled_heading
from app.formats.word.tables import ReadCell, ReadRow, build_table, stated_header_rows

_SENTENCE_ENDS = tuple("。！？.!?")
_SENTENCE = 12  # characters, which "No." and "Max. temp." lack
_NUMBER = re.compile(
    r"(?:\d\d?(?:\.\d\d?)*|[A-Z]|[IVX]+|[一二三四五六七八九十]+)[.、]?|第.{1,3}[章节]"
)
_NEARLY_ALL = 0.75  # of a row's width; the rest is margins
_MAX_COLUMNS = 3  # of running text side by side


def table_items(table: Element, rows: Sequence[ReadRow]) -> tuple[list[Item], int]:
    """Return what a table holds, and how many tables of data that makes.

    A row that opens a section is read as running text. It parts the table, and the rows below it
    stay under the header, if the table has one.
    """
    if not any(_is_heading(item) for row in rows for cell in row.cells for item in cell.items):
        is_frame = len(rows) == 1 and len(rows[0].cells) == 1
        return (boxed(_running(rows)), 0) if is_frame else _counted(build_table(table, rows))
    if all(len(row.cells) == 1 for row in rows):
        is_data = _is_one_column_of_data(rows)
        return _counted(build_table(table, rows)) if is_data else (_running(rows), 0)
    items: list[Item] = []
    header: Sequence[ReadRow] = ()
    count = 0
    runs = _runs(_with_numbers_joined(rows))
    for number, (opens, run) in enumerate(runs):
        if opens:
            items.extend(_running(run))
            continue
        has_rows_below = number + 2 < len(runs)
        # A lone row above the first heading can only be there to name the columns.
        names_columns = number == 0 and len(run) == 1 and has_rows_below and len(run[0].cells) > 1
        own = run[: stated_header_rows(run) if len(run) > 1 else names_columns]
        header = own or header
        if len(own) < len(run) or not has_rows_below:
            fits = not own and bool(header) and _is_as_wide(header[-1], run)
            built, made = _counted(build_table(table, [*header, *run] if fits else run))
            items, count = [*items, *built], count + made
        elif not _is_as_wide(header[-1], runs[number + 2][1]):
            items.extend(build_table(table, run))
    return items, count


def _with_numbers_joined(rows: Sequence[ReadRow]) -> list[ReadRow]:
    """Put each heading after the number that has a cell of its own before it, in that cell.

    Such rows one below the other are a numbered list of names.
    """
    titles = [None, *map(_numbered_heading, rows), None]
    joined = list(rows)
    for index, row in enumerate(rows):
        before, title, after = titles[index : index + 3]
        if title and not (before or after):
            first, *others = row.cells
            cells = [ReadCell(first.own, [title]), *(ReadCell(cell.own, []) for cell in others)]
            joined[index] = row._replace(cells=cells)
    return joined


def _numbered_heading(row: ReadRow) -> Paragraph | None:
    match _running([row]):
        case [Paragraph() as number, Paragraph() as title] if len(row.cells[0].items) == 1:
            if _NUMBER.fullmatch(number.text) and _is_heading(title) and not title.marker:
                lead = (*number.words, Span(" ", number.place))
                spans, words = (*lead, *title.spans), (*lead, *title.words)
                return title._replace(spans=spans, words=words, text=f"{number.text} {title.text}")
    return None


def _runs(rows: Sequence[ReadRow]) -> list[tuple[bool, list[ReadRow]]]:
    """Part the rows into those that open sections, and those of data between them."""
    opening = _filled_by_headings(rows)
    others = [row for index, row in enumerate(rows) if index not in opening]
    if len(others) < 2 or not stated_header_rows(others):
        opening.update(index for index, row in enumerate(rows) if _holds_section(row))
    runs = groupby(range(len(rows)), opening.__contains__)
    return [(opens, [rows[index] for index in run]) for opens, run in runs]


def _counted(items: list[Item]) -> tuple[list[Item], int]:
    return items, int(bool(items))


def _is_as_wide(header: ReadRow, rows: Sequence[ReadRow]) -> bool:
    return len(header.cells) <= max(len(row.cells) for row in rows)


def _running(rows: Sequence[ReadRow]) -> list[Item]:
    return [item for row in rows for cell in row.cells for item in cell.items]


def _is_heading(item: Item) -> bool:
    """Tell a heading from a cell that was pasted with an outline level, as many are."""
    if not isinstance(item, Paragraph) or not item.format.outline or item.boxed:
        return False
    return is_styled_heading(item) and (item.look.bold or not item.format.outline_is_direct)


def _is_prose(item: Item) -> bool:
    if isinstance(item, Paragraph):
        is_sentence = item.text.endswith(_SENTENCE_ENDS) and len(item.text.encode()) >= _SENTENCE
        return not item.format.outline and (is_sentence or item.marker is not None)
    return isinstance(item, Table)


def _is_one_column_of_data(rows: Sequence[ReadRow]) -> bool:
    """Tell whether rows of one cell are a header and a list of short values."""
    below = _running(rows[1:])
    is_short = not any(_is_heading(item) or _is_prose(item) for item in below)
    return is_short and len(rows[0].cells[0].items) == 1 and len(below) == len(rows) - 1 > 1


def _filled_by_headings(rows: Sequence[ReadRow]) -> set[int]:
    """Return the indexes of the rows that hold one cell, with a heading, and at most empty others.

    It must be nearly all of the row, or the first of a table that names no other rows by headings.
    """
    opened = [row for row in rows if row.cells and any(map(_is_heading, row.cells[0].items))]
    names_rows = any(cell.items for row in opened for cell in row.cells[1:])
    found = set()
    for index, row in enumerate(rows):
        filled = [cell for cell in row.cells if cell.items]
        if len(filled) == 1 and any(map(_is_heading, filled[0].items)):
            is_wide = filled[0].width > _NEARLY_ALL * sum(cell.width for cell in row.cells)
            if is_wide or (filled[0] is row.cells[0] and not names_rows):
                found.add(index)
    return found


def _holds_section(row: ReadRow) -> bool:
    """Tell whether a row has prose under a heading, or paragraphs beside one, and no figure."""
    cells = [cell.items for cell in row.cells if cell.items]
    if not 0 < len(cells) <= _MAX_COLUMNS or any(map(_is_figure, cells)):
        return False
    if any(any(map(_is_heading, items)) and any(map(_is_prose, items)) for items in cells):
        return True
    first, *others = cells
    is_beside = len(others) == 1 and len(others[0]) > 1 and any(map(_is_prose, others[0]))
    return is_beside and all(map(_is_heading, first))


def _is_figure(items: Sequence[Item]) -> bool:
    first = items[0]
    return len(items) == 1 and isinstance(first, Paragraph) and is_number(read_value(first.text))
