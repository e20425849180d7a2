"""Lay the cells of a Word table on a grid, whatever is merged, missing or nested."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.document.blocks import Block, Place, Row
from app.formats.ooxml.markup import Element, W, attribute, integer
from app.formats.ooxml.merges import carried_down
from app.formats.word.items import Item, Paragraph, Picture, Table
from app.formats.word.lists import BULLET


@dataclass(frozen=True, slots=True)
class ReadRow:
    element: Element
    place: Place
    cells: Sequence[tuple[Element, Sequence[Item]]]


@dataclass(frozen=True, slots=True)
class _Cell:
    columns: range
    text: str
    continues_above: bool


def table_items(rows: Sequence[ReadRow]) -> list[Item]:
    """The table, and after it what a cell's one line cannot hold, such as pictures and notes."""
    grid = [list(_cells(row)) for row in rows]
    # A grid has a column for every cell edge. Those in which no cell starts would stay empty.
    starts = sorted({cell.columns.start for cells in grid for cell in cells})
    laid = []
    above: dict[int, str] = {}
    for row, cells in zip(rows, grid, strict=True):
        own = {c.columns.start: c.text for c in cells if not _is_covered(c, above)}
        above = {
            c.columns.start: own.get(c.columns.start, above.get(c.columns.start, "")) for c in cells
        }
        if any(own.values()):
            texts = {c.columns.start: _carried(c, above, starts) for c in cells} | own
            laid.append(Row([texts.get(column, "") for column in starts], row.place))
    items: list[Item] = [Table(tuple(laid))] if laid else []
    contents = (item for row in rows for _, inside in row.cells for item in inside)
    return [*items, *(item for item in contents if isinstance(item, Picture | Block))]


def _cells(row: ReadRow) -> Iterator[_Cell]:
    column = integer(attribute(row.element, f"{W}trPr/{W}gridBefore", W + "val"))
    before = ""
    for element, items in row.cells:
        settings = {one.tag: one.get(W + "val") for one in element.iterfind(f"{W}tcPr/*")}
        text, end = cell_text(items), column + max(integer(settings.get(W + "gridSpan")), 1)
        repeats = settings.get(W + "hMerge", "restart") != "restart" and text == before
        continues = settings.get(W + "vMerge", "restart") != "restart"
        yield _Cell(range(column, end), "" if repeats else text, continues)
        column, before = end, text


def _is_covered(cell: _Cell, above: dict[int, str]) -> bool:
    return cell.continues_above and cell.text in ("", above.get(cell.columns.start))


def _carried(cell: _Cell, texts: dict[int, str], starts: list[int]) -> str:
    """Text that is merged across columns appears once, even if it is merged down as well."""
    is_wide = bisect_left(starts, cell.columns.stop) - bisect_left(starts, cell.columns.start) > 1
    return "" if is_wide else carried_down(texts[cell.columns.start])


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
