"""Excel workbooks (.xlsx, .xlsm).

openpyxl parses the cells. Its `load_workbook` is not used: in streaming mode it hides merged
ranges and formulas that have no stored result, and in either mode it refuses a whole workbook
over one font or fill that it does not expect.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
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
from app.formats.ooxml.colours import Theme
from app.formats.ooxml.graphics import Graphics
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import Element, R, attribute, integer, is_true
from app.formats.ooxml.package import Package, damaged, parse_xml
from app.formats.sheets.cells import excel_cell
from app.formats.sheets.conditions import Area, Rule, matches, strike, struck_cells
from app.formats.sheets.drawings import Drawings
from app.formats.sheets.layout import lay_out_sheets
from app.formats.sheets.sheet import RowLimit, Sheet
from app.formats.sheets.styles import PLAIN, Font, Runs, Style, drawn
from app.formats.sheets.xlsx_controls import add_controls
from app.formats.sheets.xlsx_rules import number_rules, recoloured, strike_rules
from app.formats.sheets.xlsx_styles import S, Stylesheet
from app.formats.source import Source

_STRICT = b"http://purl.oclc.org/ooxml/spreadsheetml/main"
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_CELLS_START = re.compile(rb"<((?:\w+:)?sheetData)\s*>")
_PRINT_LINES = [
    f"{S}{page}{end}" for page in ("first", "odd", "even") for end in ("Header", "Footer")
]
# A page's number or the count of pages, with the word before it: Page 1, of 9, 第 1 页.
_PAGE_NUMBER = re.compile(r"(?:[第共/]|[A-Za-zÀ-я]{1,12}\.?)? *&[PN] *[页頁,，-]*")
_PRINT_CODES = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-MOQ-Za-z])')


def read(source: Source) -> Reading:
    package, ledger = Package(source), Ledger()
    main = package.main_part()
    root = package.xml(main)
    from_1904 = is_true(attribute(root, S + "workbookPr", "date1904"))
    theme = _theme(package)
    drawings = Drawings(package, Graphics(package, ledger), ledger, theme)
    reader = _SheetReader(
        package,
        ledger,
        drawings,
        Stylesheet(package, theme),
        MAC_EPOCH if from_1904 else WINDOWS_EPOCH,
    )
    sheets, parts, limit = [], [], RowLimit(source.options.max_rows)
    for entry in root.iterfind(f"{S}sheets/{S}sheet"):
        hidden = entry.get("state", "visible") != "visible"
        sheet = Sheet(_unescape(entry.get("name", "")), limit, hidden)
        if part := package.target(main, entry.get(R + "id")):
            reader.fill(sheet, part)
            drawings.add_to(sheet, part)
            parts.append((sheet, part))
        else:
            ledger.skip("sheet", sheet.place(), "its cells are missing from the file")
        sheets.append(sheet)
    names = {one.get("name", ""): one.text or "" for one in root.iter(S + "definedName")}
    by_name = {sheet.name: sheet for sheet in sheets}
    for sheet, part in parts:
        add_controls(package, part, sheet, by_name, names)
    return lay_out_sheets(
        sheets,
        skipped=ledger.skipped(),
        images=ledger.images.values(),
        counted=ledger.counts,
        title=package.title(),
    )


class _SheetReader:
    def __init__(
        self,
        package: Package,
        ledger: Ledger,
        drawings: Drawings,
        styles: Stylesheet,
        epoch: datetime,
    ) -> None:
        self._package, self._ledger, self._drawings, self._epoch = package, ledger, drawings, epoch
        main = package.main_part()
        self._styles = styles
        self._strings = [
            self._rich_text(item)
            for part in package.related(main, "sharedStrings")[:1]
            for item in _stream(package, part, _read(package, part), "si")
        ]
        self._recoloured: list[Area] = []  # of the sheet that is being read
        self._reformatted: set[Area] = set()  # where a rule may set a number format
        self._stored: dict[tuple[int, int], tuple[object, Style]] = {}  # of the cells there
        self._printed: set[str] = set()

    def fill(self, sheet: Sheet, part: str) -> None:
        """Read the rows that are there into the sheet. Its declared range is never consulted."""
        strings = cast("list[str]", self._strings)  # the parser only hands them back
        parser = WorkSheetParser(BytesIO(), strings, data_only=True)
        data, number = _read(self._package, part), 0
        frame = self._package.parsed(part, parse_xml, _without_cells(data))
        self._recoloured = recoloured(self._package, part, frame, self._styles)
        formats = list(number_rules(frame, self._styles))
        self._reformatted, self._stored = {area for one in formats for area in one.areas}, {}
        for element in _stream(self._package, part, data, "row"):
            number = integer(element.get("r"), number + 1)
            parser.row_counter, parser.col_counter = number, 0
            self._row(sheet, number, element, parser)
        struck = struck_cells(sheet, list(strike_rules(frame, self._styles)))
        self._reformat(sheet, formats)
        strike(sheet, (at for at in struck if at[1] in sheet.rows.get(at[0], ())))
        for element in frame.iter(S + "mergeCell"):
            left, top, right, bottom = range_boundaries(element.get("ref", "A1"))
            if left and top and right and bottom:
                sheet.merge(top, left, bottom, right)
        for element in frame.iter(*_PRINT_LINES):
            self._print_line(sheet, element, number + 1 if "Footer" in element.tag else 0)

    def _row(self, sheet: Sheet, number: int, row: Element, parser: WorkSheetParser) -> None:
        if sheet.is_full:
            if words := " ".join(map(self._stored_text, row)).strip():
                sheet.drop(number, words=words)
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
            value = parsed["value"] if inline is None else self._rich_text(inline)
            style = self._styles.cell_styles.get(integer(element.get("s")), PLAIN)
            cell = self._cell(sheet, number, parser.col_counter, value, style)
            if value is None or "DISPIMG(" in characters(cell.text):
                formula = self._without_result(sheet, number, element)
                cell = Cell(drawn([(formula, Font(style.font.marks))], style)[0], cell.column)
            if cell.text:
                cells.append(cell)
                bold = bold and style.bold
            if element.get("vm"):
                self._ledger.skip("picture in a cell", sheet.place(), "place it over the cells")
        sheet.add_row(number, cells, bold=bold)

    def _cell(self, sheet: Sheet, row: int, column: int, value: object, style: Style) -> Cell:
        may_blend = not style.is_plain or isinstance(value, list)
        if may_blend and any(area.holds(row, column) for area in self._recoloured):
            style = replace(style, fill=None)
        cell = excel_cell(column, value, style, self._epoch, sheet.hide)
        if self._reformatted and any(area.holds(row, column) for area in self._reformatted):
            self._stored[row, column] = value, style
        if value and not cell.text:
            sheet.unseen_cells[row, column] = excel_cell(column, value, Style(fill=None))
        return cell

    def _reformat(self, sheet: Sheet, rules: list[Rule]) -> None:
        """Show cells in the number formats that conditional formats give them."""
        found = matches(sheet, rules, "conditional number format", "numbers are shown differently")
        for (row, column), rule in found.items():
            value, style = self._stored.get((row, column), (None, PLAIN))
            if value is None:
                continue
            cell = excel_cell(
                column, value, replace(style, code=rule.code), self._epoch, sheet.hide
            )
            if characters(cell.text).strip():
                sheet.rows[row][column] = cell
            elif len(sheet.rows[row]) > 1:
                del sheet.rows[row][column]
            else:
                del sheet.rows[row]

    def _stored_text(self, cell: Element) -> str:
        text = "".join(map(str, cell.itertext())).strip()
        stored = self._strings[int(text)] if cell.get("t") == "s" and text.isdecimal() else text
        return stored if isinstance(stored, str) else "".join(text for text, _ in stored)

    def _rich_text(self, item: Element) -> str | Runs:
        """Return a string or its runs, without the pronunciation guide of East Asian editions."""
        runs: list[tuple[str, Font | None]] = []
        for run in item:
            if run.tag == S + "t":
                runs.append((_unescape(run.text or ""), None))
            elif run.tag == S + "r":
                font = next(map(self._styles.font, run.iterchildren(S + "rPr")), None)
                runs.append((_unescape(run.findtext(S + "t") or ""), font))
        return runs[0][0] if len(runs) == 1 and runs[0][1] is None else runs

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
        """Add a printed header or footer, once in the workbook, without its page number."""
        parts = re.split("&[LCR]", (element.text or "").replace("&&", "＆"))
        words = (_PAGE_NUMBER.sub("", _PRINT_CODES.sub("", part)) for part in parts)
        text = " ".join(_unescape(" ".join(words)).replace("＆", "&").split()).strip("-|, ")
        if any(map(str.isalnum, text)) and text not in self._printed:
            self._printed.add(text)
            sheet.add_text(row, text)


def _theme(package: Package) -> Theme:
    parts = package.related(package.main_part(), "theme")
    return Theme.of(next(map(package.xml, parts), None), {})


def _read(package: Package, part: str) -> bytes:
    data = package.read(part).replace(_STRICT, SHEET_MAIN_NS.encode(), 1)
    if b"<!DOCTYPE" in data[:4096]:
        raise damaged(package.source, f"its part {part} has a DTD, which Office files never do")
    return data


def _without_cells(data: bytes) -> bytes:
    """Cut the rows out of a sheet's XML. What follows them is needed before they are read."""
    start = _CELLS_START.search(data)
    end = data.rfind(b"</" + start[1]) if start else -1
    return data[: start.end()] + data[end:] if start and end > 0 else data


def _stream(package: Package, part: str, data: bytes, *names: str) -> Iterator[Element]:
    """Yield elements of a large part, each dropped from memory once it has been used."""
    tags = [S + name for name in names]
    try:
        for _, element in etree.iterparse(BytesIO(data), tag=tags, resolve_entities=False):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise damaged(package.source, f"its part {part} is not well-formed XML") from error


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text
