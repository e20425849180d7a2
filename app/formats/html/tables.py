"""Tell tables of data from tables that lay out a page, and flatten their spanned cells."""

from collections.abc import Iterator

from app.document.blocks import Block, paragraph
from app.document.tables.building import table
from app.document.tables.headers import MAX_HEADER_ROWS
from app.errors import OverLimit
from app.formats.grid import Cells, Grid, Merge
from app.formats.html.inline import flat_text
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
    """The caption and title rows as paragraphs, then the table."""
    blocks: list[Block] = [paragraph(text) for text in _outside_cells(element) if text.strip()]
    rows = _rows(element)
    grid = _grid(rows)
    numbers = list(grid.rows)
    width = max((max(cells) for cells in grid.rows.values()), default=0)
    while len(numbers) > 1 and _is_title(grid, numbers[0], width):
        below_is_header = _is_marked(rows[numbers[1]]) or _is_title(grid, numbers[1], width)
        if _is_marked(rows[numbers[0]]) and not below_is_header:
            break  # the only header that the table has
        blocks.append(paragraph(grid.rows[numbers.pop(0)][0]))
    if numbers:
        blocks.append(table(grid.table_rows(numbers), _header_rows(grid, numbers, rows)))
    return blocks


def _own(element: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """Descendants with these tags, through wrappers such as <form> but not through tables."""
    for child in element:
        if child.tag in tags:
            yield child
        if child.tag not in ("table", "td", "th") and (child.tag != "tr" or "tr" in tags):
            yield from _own(child, tags)


def _rows(element: Element) -> list[Element]:
    """A <tfoot> displays last wherever it is written."""
    return sorted(_own(element, ("tr",)), key=lambda row: _group(row) == "tfoot")


def _group(row: Element) -> str:
    parent = row.getparent()
    return "" if parent is None else str(parent.tag)


def _cells(row: Element) -> list[Element]:
    return list(_own(row, ("td", "th")))


def _outside_cells(element: Element, in_row: bool = False) -> Iterator[str]:
    """The caption, and stray text, which a browser also shows above the table."""
    for part in contents(element):
        if isinstance(part, str):
            yield part.strip()
        elif part.tag in ("td", "th") and in_row:
            continue
        elif part.tag in ("table", "td", "th") or next(part.iter("tr", "td", "th"), None) is None:
            yield flat_text(part)
        else:
            yield from _outside_cells(part, in_row or part.tag == "tr")


def _grid(rows: list[Element]) -> Grid:
    texts: dict[int, Cells] = {}
    merges: list[Merge] = []
    covering: dict[int, Merge] = {}  # by first column: cells of earlier rows that reach down
    for number, row in enumerate(rows):
        if number and row.getparent() is not rows[number - 1].getparent():
            covering = {} if _group(rows[number - 1]) == "thead" else covering
        column = 0
        for cell in _cells(row):
            while column in covering and covering[column].bottom >= number:
                column = covering[column].right + 1
            across = min(whole_number(cell, "colspan", 1) or 1, _MAX_COLSPAN)
            down = whole_number(cell, "rowspan", 1) or len(rows)
            if text := flat_text(cell):
                texts.setdefault(number, {})[column] = text
            if across > 1 or down > 1:
                covering[column] = Merge(number, column, number + down - 1, column + across - 1)
                merges.append(covering[column])
            column += across
        if len(covering) > _MAX_COLSPAN:
            raise OverLimit(
                f"A table's spanned cells spread over more than {_MAX_COLSPAN:,} columns. Check "
                "its rowspan values, or print the page to PDF."
            )
    return Grid(texts, merges)


def _is_title(grid: Grid, number: int, last_column: int) -> bool:
    spans_all = any(m.left == 0 and m.right >= last_column > 0 for m in grid.merges_from(number))
    return spans_all and len(grid.rows[number]) == 1


def _is_marked(row: Element) -> bool:
    return _group(row) == "thead" or all(cell.tag == "th" for cell in _cells(row))


def _header_rows(grid: Grid, numbers: list[int], rows: list[Element]) -> int:
    """The first row, and those after it that are marked as headers or that split its groups."""
    count = 1
    while count < min(MAX_HEADER_ROWS, len(numbers) - 1):
        above, number = numbers[count - 1], numbers[count]
        marked = _is_marked(rows[number]) and (
            len(grid.rows[number]) > 1 or _group(rows[number]) == "thead"
        )
        is_words = not any(text.isdigit() for text in grid.rows[number].values())
        if not (marked or (is_words and grid.splits_groups(above, number))):
            break
        count += 1
    return count
