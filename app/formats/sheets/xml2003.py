"""Excel 2003's XML spreadsheets, which many business systems still export under the name .xls."""

import re
from contextlib import suppress
from datetime import datetime

from app.document.reading import Reading
from app.formats.decoding import decode
from app.formats.grid import Cells, Merge
from app.formats.ooxml.markup import Element, attribute, integer
from app.formats.ooxml.package import parse_xml
from app.formats.sheets.display import display
from app.formats.sheets.layout import lay_out_sheets
from app.formats.sheets.sheet import Sheet
from app.formats.source import Source

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_DECLARATION = re.compile(r"\A<\?xml[^>]*>")
_NAMED_CODES = {"Percent": "0.00%", "Fixed": "0.00", "Standard": "#,##0.00"}
_LOCAL_NAMES = (" Date", " Time", "General", "Currency", "Scientific", "Yes/", "True/", "On/")


def read(source: Source) -> Reading:
    root = parse_xml(_xml(source))
    codes = {style.get(_SS + "ID"): _code(style) for style in root.iter(_SS + "Style")}
    sheets = []
    for worksheet in root.iterchildren(_SS + "Worksheet"):
        sheet = Sheet(worksheet.get(_SS + "Name", ""), source.options.max_rows)
        number = 0
        for row in worksheet.iterfind(f"{_SS}Table/{_SS}Row"):
            number = integer(row.get(_SS + "Index"), number + 1)
            sheet.add_row(number, _cells(sheet, number, row, codes))
        sheets.append(sheet)
    return lay_out_sheets(sheets)


def _xml(source: Source) -> bytes:
    """Return the file's XML. An encoding that was given replaces the one that it declares."""
    if not source.options.encoding:
        return source.data.lstrip()
    return _DECLARATION.sub("", decode(source).lstrip()).encode()


def _code(style: Element) -> str:
    """A format is a code or a name. One named for the reader's locale gets the default."""
    code = attribute(style, _SS + "NumberFormat", _SS + "Format") or "General"
    return "General" if any(name in code for name in _LOCAL_NAMES) else _NAMED_CODES.get(code, code)


def _cells(sheet: Sheet, number: int, row: Element, codes: dict[str | None, str]) -> Cells:
    cells: Cells = {}
    column = 0
    for cell in row.iterchildren(_SS + "Cell"):
        column = integer(cell.get(_SS + "Index"), column + 1)
        if (data := cell.find(_SS + "Data")) is not None:
            cells[column] = display(_value(data), codes.get(cell.get(_SS + "StyleID"), "General"))
        for note in cell.iterchildren(_SS + "Comment"):
            sheet.add_note(number, column, "".join(map(str, note.itertext())))
        across, down = (integer(cell.get(f"{_SS}Merge{way}")) for way in ("Across", "Down"))
        if across or down:
            sheet.merges.append(Merge(number, column, number + down, column + across))
        column += across
    return cells


def _value(data: Element) -> object:
    text, kind = "".join(map(str, data.itertext())), data.get(_SS + "Type")
    with suppress(ValueError):
        if kind == "Number":
            return int(text) if text.isdecimal() else float(text)
        if kind == "DateTime":
            moment = datetime.fromisoformat(text).replace(tzinfo=None)
            return moment.time() if moment.year < 1900 else moment
    return text == "1" if kind == "Boolean" else text
