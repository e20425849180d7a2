"""OpenDocument spreadsheets (.ods).

The file stores each cell's text as displayed, so it is read from the XML: calamine gives only
the raw values (0.25 for 25%), and no merged cells, text boxes or pictures.
"""

from collections.abc import Iterator

from app.document.blocks import figure
from app.document.reading import Reading, Skipped
from app.formats.grid import Cells, Merge
from app.formats.image_sources import Pictures
from app.formats.ooxml.markup import Element, integer
from app.formats.ooxml.package import Package, encrypted
from app.formats.sheets.layout import lay_out_sheets
from app.formats.sheets.sheet import Sheet
from app.formats.source import Source

_TABLE, _TEXT, _OFFICE, _DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "text", "office", "drawing")
)
_HREF = "{http://www.w3.org/1999/xlink}href"
_VALUES = ("string-value", "value", "date-value", "time-value", "boolean-value")
_LAST_ROW, _LAST_COLUMN = 1 << 20, 1 << 14  # a repeat count may claim more than a sheet can hold


def read(source: Source) -> Reading:
    package, manifest = Package(source), "META-INF/manifest.xml"
    if manifest in package and b"encryption-data" in package.read(manifest):
        raise encrypted(source)
    reader = _Reader(package)
    tables = package.xml("content.xml").iterfind(f"{_OFFICE}body/*/{_TABLE}table")
    sheets = [reader.sheet(table) for table in tables]
    return lay_out_sheets(
        sheets,
        skipped=(*reader.skipped, *reader.pictures.skipped),
        images=reader.pictures.images,
        counted={"images": reader.pictures.count},
    )


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self.pictures = Pictures()
        self.skipped: dict[Skipped, None] = {}

    def sheet(self, table: Element) -> Sheet:
        sheet = Sheet(table.get(_TABLE + "name", ""), self._package.source.options.max_rows)
        for shapes in table.iterchildren(_TABLE + "shapes"):
            self._add_drawings(sheet, 1, shapes)
        number = 1
        for row in _rows(table):
            count = _repeats(row, "rows", _LAST_ROW + 1 - number)
            cells = self._cells(sheet, number, row)
            for repeat in range(count if cells else 0):
                if sheet.is_full:
                    sheet.cut(number + repeat, count - repeat)
                    break
                sheet.add_row(number + repeat, cells)
            number += count
        return sheet

    def _cells(self, sheet: Sheet, number: int, row: Element) -> Cells:
        cells: Cells = {}
        column = 1
        for cell in row:
            count = _repeats(cell, "columns", _LAST_COLUMN + 1 - column)
            if text := _cell_text(cell).strip():
                cells.update(dict.fromkeys(range(column, column + count), text))
                across = integer(cell.get(_TABLE + "number-columns-spanned"), 1)
                down = integer(cell.get(_TABLE + "number-rows-spanned"), 1)
                if across > 1 or down > 1:
                    sheet.merges.append(
                        Merge(number, column, number + down - 1, column + across - 1)
                    )
            for note in cell.iterchildren(_OFFICE + "annotation"):
                sheet.add_note(number, min(column, _LAST_COLUMN), _paragraphs(note))
            self._add_drawings(sheet, number, cell)
            column += count
        return cells

    def _add_drawings(self, sheet: Sheet, row: int, parent: Element) -> None:
        for shape in parent.iterchildren(_DRAW + "*"):
            image = shape.find(_DRAW + "image")
            if shape.tag in (_DRAW + "g", _DRAW + "a"):
                self._add_drawings(sheet, row, shape)
            elif shape.find(_DRAW + "object") is not None:
                lost = Skipped("chart or object", f"sheet {sheet.name}", "save the file as .xlsx")
                self.skipped[lost] = None
            elif image is not None:
                self._add_picture(sheet, row, shape, image.get(_HREF, ""))
            else:
                sheet.add_text_box(row, _paragraphs(shape))

    def _add_picture(self, sheet: Sheet, row: int, frame: Element, address: str) -> None:
        place = f"sheet {sheet.name}"
        if address in self._package:
            image = self.pictures.hold(self._package.read(address), place)
        else:
            image = self.pictures.link(address, place)
        alt = " ".join(e.text or "" for e in frame.iterchildren("{*}title", "{*}desc"))
        if image or alt.strip():
            sheet.add_floating(row, [figure(image, sheet.place(row), alt=alt)])


def _rows(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag == _TABLE + "table-row":
            yield child
        elif "row" in str(child.tag).rpartition("}")[2]:
            yield from _rows(child)  # header rows, and groups that fold


def _repeats(element: Element, unit: str, room: int) -> int:
    return max(min(integer(element.get(f"{_TABLE}number-{unit}-repeated"), 1), room), 0)


def _cell_text(cell: Element) -> str:
    """Programs other than office suites may store the value alone."""
    lines = [_line(line) for line in cell.iterchildren(_TEXT + "p")]
    stored = (cell.get(_OFFICE + name) for name in _VALUES)
    return "\n".join(lines) if lines else next(filter(None, stored), "")


def _paragraphs(parent: Element) -> str:
    return "\n".join(map(_line, parent.iter(_TEXT + "p", _TEXT + "h")))


def _line(element: Element) -> str:
    if element.tag in (_TEXT + "s", _TEXT + "tab", _TEXT + "line-break"):
        return " "
    return (element.text or "") + "".join(_line(child) + (child.tail or "") for child in element)
