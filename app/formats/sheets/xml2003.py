"""Excel 2003's XML spreadsheets, which many business systems still export under the name .xls."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from app.document.blocks import Cell
from app.document.reading import Reading
from app.document.spans import Mark
from app.document.visibility import WHITE
from app.formats.decoding import decode
from app.formats.ooxml.colours import rgb
from app.formats.ooxml.markup import Element, attribute, integer, is_true, local_name
from app.formats.ooxml.package import parse_xml
from app.formats.sheets.cells import excel_cell
from app.formats.sheets.conditions import LAST_COLUMN
from app.formats.sheets.layout import lay_out_sheets
from app.formats.sheets.sheet import RowLimit, Sheet
from app.formats.sheets.styles import PLAIN, Font, Style, font_marks
from app.formats.source import Source

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_HTML = "{http://www.w3.org/TR/REC-html40}"
_DECLARATION = re.compile(r"\A<\?xml[^>]*>")
_MARKS = {"s": Mark.STRUCK, "sup": Mark.RAISED, "sub": Mark.LOWERED}
_NAMED_CODES = {
    "Percent": "0.00%",
    "Fixed": "0.00",
    "Standard": "#,##0.00",
    "Scientific": "0.00E+00",
    "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"',
}
_LOCAL_NAMES = (" Date", " Time", "General", "Currency")


def read(source: Source) -> Reading:
    root = parse_xml(_xml(source))
    styles: dict[str | None, Style] = {}
    for style in root.iter(_SS + "Style"):
        styles[style.get(_SS + "ID", "")] = _style(style, styles)
    if root.find(".//{*}ConditionalFormatting") is not None:
        styles = {name: replace(style, fill=None) for name, style in styles.items()}
    sheets, limit = [], RowLimit(source.options.max_rows)
    for worksheet in root.iterchildren(_SS + "Worksheet"):
        sheet = Sheet(worksheet.get(_SS + "Name", ""), limit)
        number, defaults = 0, _column_styles(worksheet)
        for row in worksheet.iterfind(f"{_SS}Table/{_SS}Row"):
            number = integer(row.get(_SS + "Index"), number + 1)
            sheet.add_row(number, _cells(sheet, number, row, styles, defaults))
        sheets.append(sheet)
    return lay_out_sheets(sheets)


def _xml(source: Source) -> bytes:
    """Return the file's XML. An encoding that was given replaces the one that it declares."""
    if not source.options.encoding:
        return source.data.lstrip()
    return _DECLARATION.sub("", decode(source).lstrip()).encode()


def _code(style: Element) -> str:
    """Return a style's number format. One that is named for the reader's locale is the default."""
    code = attribute(style, _SS + "NumberFormat", _SS + "Format") or "General"
    return "General" if any(name in code for name in _LOCAL_NAMES) else _NAMED_CODES.get(code, code)


def _style(style: Element, earlier: dict[str | None, Style]) -> Style:
    """Read a style. What it does not state is its parent's."""
    parent = earlier.get(style.get(_SS + "Parent", "Default"), PLAIN)
    font, fill = parent.font, parent.fill
    if (own := style.find(_SS + "Font")) is not None:
        struck = is_true(own.get(_SS + "StrikeThrough"))
        marks = font_marks(struck=struck, position=own.get(_SS + "VerticalAlign"))
        font = Font(
            marks,
            own.get(_SS + "FontName", ""),
            rgb(own.get(_SS + "Color")),
            own.get(_SS + "Size") == "1",
        )
    if (interior := style.find(_SS + "Interior")) is not None:
        pattern, colour = interior.get(_SS + "Pattern", "None"), interior.get(_SS + "Color")
        fill = rgb(colour) if pattern == "Solid" else None if colour or pattern != "None" else WHITE
    has_code = style.find(_SS + "NumberFormat") is not None
    return Style(_code(style) if has_code else parent.code, font=font, fill=fill)


def _column_styles(worksheet: Element) -> dict[int, str | None]:
    """Return the style that each column gives to the cells that name none."""
    names: dict[int, str | None] = {}
    last = 0
    for column in worksheet.iterfind(f"{_SS}Table/{_SS}Column"):
        first = integer(column.get(_SS + "Index"), last + 1)
        last = min(first + integer(column.get(_SS + "Span")), LAST_COLUMN)
        names |= dict.fromkeys(range(max(first, 1), last + 1), column.get(_SS + "StyleID"))
    return names


def _cells(
    sheet: Sheet,
    number: int,
    row: Element,
    styles: dict[str | None, Style],
    defaults: dict[int, str | None],
) -> list[Cell]:
    cells = []
    column = 0
    for element in row.iterchildren(_SS + "Cell"):
        column = integer(element.get(_SS + "Index"), column + 1)
        across, down = (
            max(integer(element.get(_SS + way)), 0) for way in ("MergeAcross", "MergeDown")
        )
        if (data := element.find(_SS + "Data")) is not None:
            name = element.get(_SS + "StyleID") or row.get(_SS + "StyleID") or defaults.get(column)
            style = styles.get(name, PLAIN)
            cell = excel_cell(column, _value(data, style.font), style, hide=sheet.hide)
            cells.append(cell._replace(row_span=down + 1, column_span=across + 1))
        for note in element.iterchildren(_SS + "Comment"):
            sheet.add_note(number, column, "".join(map(str, note.itertext())))
        column += across
    return cells


def _runs(element: Element, font: Font) -> Iterator[tuple[str, Font]]:
    """Yield the runs of a string, which is marked up as in HTML."""
    if mark := _MARKS.get(local_name(element).lower()):
        font = font._replace(marks=font.marks | {mark})
    if name := element.get(_HTML + "Face"):
        font = font._replace(name=name)
    if colour := element.get(_HTML + "Color"):
        font = font._replace(colour=rgb(colour))
    yield element.text or "", font
    for child in element:
        yield from _runs(child, font)
        yield child.tail or "", font


def _value(data: Element, font: Font) -> object:
    text, kind = "".join(map(str, data.itertext())), data.get(_SS + "Type")
    if len(data) and kind == "String":
        return list(_runs(data, font))
    with suppress(ValueError):
        if kind == "Number":
            return int(text) if text.isdecimal() else float(text)
        if kind == "DateTime":
            moment = datetime.fromisoformat(text).replace(tzinfo=None)
            return moment.time() if moment.year < 1900 else moment
    return text == "1" if kind == "Boolean" else text
