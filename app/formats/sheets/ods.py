"""OpenDocument spreadsheets (.ods).

The file stores each cell's text as displayed, so it is read from the XML: calamine gives only
the raw values (0.25 for 25%), and no merged cells, text boxes or pictures.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from app.document.blocks import Cell, Value, figure
from app.document.reading import Reading, Skipped
from app.formats.image_sources import Pictures
from app.formats.ooxml.markup import Element, integer, is_true
from app.formats.ooxml.package import Package, encrypted
from app.formats.sheets.cells import NO_MARKS, Marks, date_value, marked_text, number_value
from app.formats.sheets.layout import lay_out_sheets
from app.formats.sheets.ods_styles import UNSTYLED, OdsStyle, read_styles
from app.formats.sheets.sheet import RowLimit, Sheet
from app.formats.source import Source

_TABLE, _TEXT, _OFFICE, _DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "text", "office", "drawing")
)
_HREF = "{http://www.w3.org/1999/xlink}href"
_VALUES = [_OFFICE + f"{kind}value" for kind in ("string-", "", "date-", "time-", "boolean-")]
_SPANS = (_TABLE + "number-rows-spanned", _TABLE + "number-columns-spanned")
_SPACES = (_TEXT + "s", _TEXT + "tab", _TEXT + "line-break")
_DEFAULT_STYLE = _TABLE + "default-cell-style-name"
_LAST_ROW, _LAST_COLUMN = 1 << 20, 1 << 14  # a repeat count may claim more than a sheet can hold


def read(source: Source) -> Reading:
    package, manifest = Package(source), "META-INF/manifest.xml"
    if manifest in package and b"encryption-data" in package.read(manifest):
        raise encrypted(source)
    content = package.xml("content.xml")
    shared = [package.xml("styles.xml")] if "styles.xml" in package else []
    reader = _Reader(package, read_styles([*shared, content]))
    tables = content.iterfind(f"{_OFFICE}body/*/{_TABLE}table")
    sheets = [reader.sheet(table) for table in tables]
    return lay_out_sheets(
        sheets,
        skipped=(*reader.skipped, *reader.pictures.skipped),
        images=reader.pictures.images,
        counted={"images": reader.pictures.count},
    )


class _Reader:
    def __init__(self, package: Package, styles: dict[str | None, OdsStyle]) -> None:
        self._package, self._styles = package, styles
        self._limit = RowLimit(package.source.options.max_rows)
        self.pictures = Pictures()
        self.skipped: dict[Skipped, None] = {}

    def sheet(self, table: Element) -> Sheet:
        sheet = Sheet(table.get(_TABLE + "name", ""), self._limit)
        for shapes in table.iterchildren(_TABLE + "shapes"):
            self._add_drawings(sheet, 1, shapes)
        number, defaults = 1, _column_styles(table)
        for row in _rows(table):
            count = _repeats(row, "rows", _LAST_ROW + 1 - number)
            cells = self._cells(sheet, number, row, defaults)
            for repeat in range(count if cells else 0):
                if sheet.is_full:
                    sheet.drop(number + repeat, count - repeat)
                    break
                sheet.add_row(number + repeat, cells)
            number += count
        return sheet

    def _cells(
        self, sheet: Sheet, number: int, row: Element, defaults: dict[int, str]
    ) -> list[Cell]:
        cells: list[Cell] = []
        column, row_style = 1, row.get(_DEFAULT_STYLE)
        for cell in row:
            count = _repeats(cell, "columns", _LAST_COLUMN + 1 - column)
            name = cell.get(_TABLE + "style-name") or row_style or defaults.get(column)
            if count and (made := self._cell(cell, column, self._styles.get(name, UNSTYLED))):
                cells += [made, *(made._replace(column=column + n) for n in range(1, count))]
            for note in cell.iterchildren(_OFFICE + "annotation"):
                sheet.add_note(number, min(column, _LAST_COLUMN), _paragraphs(note))
            self._add_drawings(sheet, number, cell)
            column += count
        return cells

    def _cell(self, cell: Element, column: int, style: OdsStyle) -> Cell | None:
        """Make a cell if it has text. Programs other than office suites may store only a value."""
        marks = style.marks()
        runs = [
            run
            for line in cell.iterchildren(_TEXT + "p")
            for run in (("\n", NO_MARKS), *_runs(line, marks, self._styles))
        ][1:] or [(next(filter(None, map(cell.get, _VALUES)), ""), marks)]
        if not any(words.strip() for words, _ in runs):
            return None
        text = marked_text(runs)
        down, across = (max(integer(cell.get(name), 1), 1) for name in _SPANS)
        value = _value(cell, text.strip(), style) if isinstance(text, str) else None
        return Cell(text, column, down, across, value)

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


def _column_styles(table: Element) -> dict[int, str]:
    """Return the name of the style that each column gives to the cells that name none."""
    names: list[str] = []
    for column in table.iter(_TABLE + "table-column"):
        count = _repeats(column, "columns", _LAST_COLUMN - len(names))
        names += [column.get(_DEFAULT_STYLE, "")] * count
    return dict(enumerate(names, start=1))


def _value(cell: Element, shown: str, style: OdsStyle) -> Value:
    """Return what a cell states. A time of day, a duration or an identifier is its text."""
    kind = cell.get(_OFFICE + "value-type")
    if shown.startswith(("#", "Err:")):
        return None  # an error is stored as 0
    with suppress(ValueError):
        if kind in ("float", "currency", "percentage"):
            power = 2 if kind == "percentage" and "%" in shown else style.power
            number = float(cell.get(_OFFICE + "value", ""))
            return (
                shown if style.is_identifier and not power else number_value(number, shown, power)
            )
        if kind == "date":
            moment = datetime.fromisoformat(cell.get(_OFFICE + "date-value", ""))
            return date_value(moment.replace(tzinfo=None), shows_time=":" in shown)
    if kind == "boolean":
        return is_true(cell.get(_OFFICE + "boolean-value"))
    return shown if kind == "time" else None


def _paragraphs(parent: Element) -> str:
    lines = parent.iter(_TEXT + "p", _TEXT + "h")
    return "\n".join("".join(text for text, _ in _runs(line, NO_MARKS, {})) for line in lines)


def _runs(
    element: Element, marks: Marks, styles: dict[str | None, OdsStyle]
) -> Iterator[tuple[str, Marks]]:
    marks = styles.get(element.get(_TEXT + "style-name"), UNSTYLED).marks(marks)
    yield " " if element.tag in _SPACES else element.text or "", marks
    for child in element:
        yield from _runs(child, marks, styles)
        yield child.tail or "", marks
