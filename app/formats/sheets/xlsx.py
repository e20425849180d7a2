"""Excel workbooks (.xlsx, .xlsm).

openpyxl parses the cells. Its `load_workbook` is not used: in streaming mode it hides merged
ranges and formulas that have no stored result, and in either mode it refuses a whole workbook
over one font or fill that it does not expect.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from io import BytesIO
from typing import cast

from lxml import etree
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHEET_MAIN_NS

from app.document.blocks import Cell
from app.document.reading import Reading
from app.document.spans import characters
from app.formats.ooxml.graphics import Graphics
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import Element, R, attribute, integer, is_true
from app.formats.ooxml.package import Package, damaged
from app.formats.sheets.cells import (
    NO_MARKS,
    PLAIN,
    Marks,
    Runs,
    Style,
    excel_cell,
    font_marks,
    marked_text,
)
from app.formats.sheets.drawings import Drawings
from app.formats.sheets.layout import lay_out_sheets
from app.formats.sheets.number_codes import BUILTIN_CODES
from app.formats.sheets.sheet import RowLimit, Sheet
from app.formats.source import Source

S = f"{{{SHEET_MAIN_NS}}}"
_STRICT = b"http://purl.oclc.org/ooxml/spreadsheetml/main"
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_PRINT_CODES = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Za-z])')


def read(source: Source) -> Reading:
    package, ledger = Package(source), Ledger()
    main = package.main_part()
    root = package.xml(main)
    from_1904 = is_true(attribute(root, S + "workbookPr", "date1904"))
    drawings = Drawings(package, Graphics(package, ledger), ledger)
    reader = _SheetReader(package, ledger, drawings, MAC_EPOCH if from_1904 else WINDOWS_EPOCH)
    sheets, limit = [], RowLimit(source.options.max_rows)
    for entry in root.iterfind(f"{S}sheets/{S}sheet"):
        hidden = entry.get("state", "visible") != "visible"
        sheet = Sheet(_unescape(entry.get("name", "")), limit, hidden)
        if part := package.target(main, entry.get(R + "id")):
            reader.fill(sheet, part)
            drawings.add_to(sheet, part)
        else:
            ledger.skip("sheet", sheet.place(), "its cells are missing from the file")
        sheets.append(sheet)
    return lay_out_sheets(
        sheets,
        skipped=ledger.skipped(),
        images=ledger.images.values(),
        counted=ledger.counts,
        title=package.title(),
    )


class _SheetReader:
    def __init__(
        self, package: Package, ledger: Ledger, drawings: Drawings, epoch: datetime
    ) -> None:
        self._package, self._ledger, self._drawings, self._epoch = package, ledger, drawings, epoch
        main = package.main_part()
        self._strings = [
            _rich_text(item)
            for part in package.related(main, "sharedStrings")[:1]
            for item in _stream(package, part, "si")
        ]
        parts = package.related(main, "styles")
        self._styles = dict(enumerate(_styles(package.xml(parts[0])))) if parts else {}
        self._printed: set[str] = set()

    def fill(self, sheet: Sheet, part: str) -> None:
        """Read the rows that are there into the sheet. Its declared range is never consulted."""
        strings = cast("list[str]", self._strings)  # the parser only hands them back
        parser = WorkSheetParser(BytesIO(), strings, data_only=True)
        number = 0
        for element in _stream(self._package, part, "row", "mergeCell", "oddHeader", "oddFooter"):
            if element.tag == S + "row":
                number = integer(element.get("r"), number + 1)
                parser.row_counter, parser.col_counter = number, 0
                self._row(sheet, number, element, parser)
            elif element.tag == S + "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref", "A1"))
                if left and top and right and bottom:
                    sheet.merge(top, left, bottom, right)
            else:
                self._print_line(sheet, element, number + 1 if "Footer" in element.tag else 0)

    def _row(self, sheet: Sheet, number: int, row: Element, parser: WorkSheetParser) -> None:
        if sheet.is_full:
            if any(map(self._holds_something, row)):
                sheet.drop(number)
            return
        cells: list[Cell] = []
        bold = True
        for element in row.iterchildren(S + "c"):
            if not len(element) and element.get("r"):
                continue
            # openpyxl checks the fonts of an inline string, and stops at those it does not know.
            inline = element.find(S + "is") if element.get("t") == "inlineStr" else None
            if inline is not None:
                element.remove(inline)
            parsed = parser.parse_cell(element)
            value = parsed["value"] if inline is None else _rich_text(inline)
            style = self._styles.get(integer(element.get("s")), PLAIN)
            cell = excel_cell(parser.col_counter, value, style, self._epoch)
            if value is None or "DISPIMG(" in characters(cell.text):
                formula = self._without_result(sheet, number, element)
                cell = Cell(marked_text([(formula, style.marks)]), cell.column)
            if cell.text:
                cells.append(cell)
                bold = bold and style.bold
            if element.get("vm"):
                self._ledger.skip("picture in a cell", sheet.place(), "place it over the cells")
        sheet.add_row(number, cells, bold=bold)

    def _holds_something(self, cell: Element) -> bool:
        text = "".join(map(str, cell.itertext())).strip()
        is_shared = cell.get("t") == "s" and text.isdecimal()
        return bool(
            characters(excel_cell(0, self._strings[int(text)]).text).strip() if is_shared else text
        )

    def _without_result(self, sheet: Sheet, number: int, cell: Element) -> str:
        """Return the formula of a cell that has no stored result, and report it."""
        formula = cell.find(S + "f")
        if formula is None:
            return ""
        if "DISPIMG(" in (formula.text or ""):
            self._drawings.add_cell_picture(sheet, number, formula.text or "")
            return ""
        if cell.get("t") == "str" and cell.find(S + "v") is not None:
            return ""
        reason = "none is stored, so the formula is shown; open the file in Excel and save it"
        self._ledger.skip("formula results", sheet.place(), reason)
        return f"={formula.text}" if formula.text else ""

    def _print_line(self, sheet: Sheet, element: Element, row: int) -> None:
        """Add a printed header or footer, once in the workbook, unless it only numbers pages."""
        parts = re.split("&[LCR]", (element.text or "").replace("&&", "＆"))
        words = (_PRINT_CODES.sub("", part) for part in parts if "&P" not in part)
        text = " ".join(_unescape(" ".join(words)).replace("＆", "&").split())
        if any(map(str.isalnum, text)) and text not in self._printed:
            self._printed.add(text)
            sheet.add_text(row, text)


def _stream(package: Package, part: str, *names: str) -> Iterator[Element]:
    """Yield elements of a large part, each dropped from memory once it has been used."""
    data = package.read(part).replace(_STRICT, SHEET_MAIN_NS.encode(), 1)
    if b"<!DOCTYPE" in data[:4096]:
        raise damaged(package.source, f"its part {part} has a DTD, which Office files never do")
    tags = [S + name for name in names]
    try:
        for _, element in etree.iterparse(BytesIO(data), tag=tags, resolve_entities=False):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise damaged(package.source, f"its part {part} is not well-formed XML") from error


def _rich_text(item: Element) -> str | Runs:
    """Return a string or its runs, without the pronunciation guide that East Asian editions add."""
    runs: list[tuple[str, Marks | None]] = []
    for run in item:
        if run.tag == S + "t":
            runs.append((_unescape(run.text or ""), None))
        elif run.tag == S + "r":
            font = run.find(S + "rPr")
            runs.append(
                (_unescape(run.findtext(S + "t") or ""), None if font is None else _marks(font))
            )
    return runs[0][0] if len(runs) == 1 and runs[0][1] is None else runs


def _marks(font: Element) -> Marks:
    position = attribute(font, S + "vertAlign", "val")
    return font_marks(struck=_is_set(font, "strike"), position=position)


def _is_set(font: Element, name: str) -> bool:
    flag = font.find(S + name)
    return flag is not None and is_true(flag.get("val", "1"))


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _styles(root: Element) -> Iterator[Style]:
    own = root.iterfind(f"{S}numFmts/{S}numFmt")
    codes = BUILTIN_CODES | {integer(e.get("numFmtId")): e.get("formatCode", "") for e in own}
    fonts = {
        number: (_is_set(font, "b"), _marks(font))
        for number, font in enumerate(root.iterfind(f"{S}fonts/{S}font"))
    }
    for style in root.iterfind(f"{S}cellXfs/{S}xf"):
        code = codes.get(integer(style.get("numFmtId")), "General")
        yield Style(code, *fonts.get(integer(style.get("fontId")), (False, NO_MARKS)))
