"""Excel 2003's XML spreadsheets, which many business systems still export under the name .xls."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from app.document.blocks import Cell
from app.document.reading import Reading
from app.document.spans import Mark
from app.formats.decoding import decode
from app.formats.ooxml.markup import Element, attribute, integer, is_true, local_name
from app.formats.ooxml.package import parse_xml
from app.formats.sheets.cells import PLAIN, Marks, Style, excel_cell, font_marks
from app.formats.sheets.layout import lay_out_sheets
from app.formats.sheets.sheet import RowLimit, Sheet
from app.formats.source import Source

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_DECLARATION = re.compile(r"\A<\?xml[^>]*>")
_MARKS = {"s": Mark.STRUCK, "sup": Mark.RAISED, "sub": Mark.LOWERED}
_NAMED_CODES = {"Percent": "0.00%", "Fixed": "0.00", "Standard": "#,##0.00"}
_LOCAL_NAMES = (" Date", " Time", "General", "Currency", "Scientific", "Yes/", "True/", "On/")


def read(source: Source) -> Reading:
    root = parse_xml(_xml(source))
    styles: dict[str | None, Style] = {}
    for style in root.iter(_SS + "Style"):
        styles[style.get(_SS + "ID", "")] = _style(style, styles)
    sheets, limit = [], RowLimit(source.options.max_rows)
    for worksheet in root.iterchildren(_SS + "Worksheet"):
        sheet = Sheet(worksheet.get(_SS + "Name", ""), limit)
        number = 0
        for row in worksheet.iterfind(f"{_SS}Table/{_SS}Row"):
            number = integer(row.get(_SS + "Index"), number + 1)
            sheet.add_row(number, _cells(sheet, number, row, styles))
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
    parent = earlier.get(style.get(_SS + "Parent"), PLAIN)
    font, marks = style.find(_SS + "Font"), parent.marks
    if font is not None:
        struck = is_true(font.get(_SS + "StrikeThrough"))
        marks = font_marks(struck=struck, position=font.get(_SS + "VerticalAlign"))
    has_code = style.find(_SS + "NumberFormat") is not None
    return Style(_code(style) if has_code else parent.code, marks=marks)


def _cells(sheet: Sheet, number: int, row: Element, styles: dict[str | None, Style]) -> list[Cell]:
    cells = []
    column = 0
    for element in row.iterchildren(_SS + "Cell"):
        column = integer(element.get(_SS + "Index"), column + 1)
        across, down = (
            max(integer(element.get(_SS + way)), 0) for way in ("MergeAcross", "MergeDown")
        )
        if (data := element.find(_SS + "Data")) is not None:
            style = styles.get(element.get(_SS + "StyleID", row.get(_SS + "StyleID")), PLAIN)
            cell = excel_cell(column, _value(data), style)
            cells.append(cell._replace(row_span=down + 1, column_span=across + 1))
        for note in element.iterchildren(_SS + "Comment"):
            sheet.add_note(number, column, "".join(map(str, note.itertext())))
        column += across
    return cells


def _runs(element: Element, marks: Marks | None = None) -> Iterator[tuple[str, Marks | None]]:
    """Yield the runs of a string, which is marked up as in HTML."""
    if mark := _MARKS.get(local_name(element).lower()):
        marks = frozenset({mark, *(marks or ())})
    yield element.text or "", marks
    for child in element:
        yield from _runs(child, marks)
        yield child.tail or "", marks


def _value(data: Element) -> object:
    text, kind = "".join(map(str, data.itertext())), data.get(_SS + "Type")
    if len(data) and kind == "String":
        return list(_runs(data))
    with suppress(ValueError):
        if kind == "Number":
            return int(text) if text.isdecimal() else float(text)
        if kind == "DateTime":
            moment = datetime.fromisoformat(text).replace(tzinfo=None)
            return moment.time() if moment.year < 1900 else moment
    return text == "1" if kind == "Boolean" else text
