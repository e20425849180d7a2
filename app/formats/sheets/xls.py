"""Excel 97-2003 workbooks (.xls), and WPS's .et. calamine reads the values."""

from io import BytesIO

import olefile
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from app.document.blocks import Cell, figure
from app.document.reading import Reading, Skipped
from app.formats.image_sources import Pictures
from app.formats.ooxml.package import damaged, encrypted
from app.formats.sheets import biff
from app.formats.sheets.biff_fonts import runs_of
from app.formats.sheets.cells import excel_cell
from app.formats.sheets.conditions import strike, struck_cells
from app.formats.sheets.layout import lay_out_sheets
from app.formats.sheets.sheet import RowLimit, Sheet, ticked
from app.formats.sheets.styles import PLAIN
from app.formats.source import Source


def read(source: Source) -> Reading:
    with olefile.OleFileIO(BytesIO(source.data)) as container:
        stream = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
    if biff.is_encrypted(stream):
        raise encrypted(source)
    try:
        return _read(source, biff.read_details(stream))
    except BaseException as error:
        # A panic in Rust arrives as an exception that is no Exception and cannot be imported.
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            raise damaged(source, "its records cannot be read") from error
        raise


def _read(source: Source, details: list[biff.Details]) -> Reading:
    workbook = CalamineWorkbook.from_filelike(BytesIO(source.data))
    sheets: list[Sheet] = []
    skipped: list[Skipped] = []
    pictures, limit = Pictures(), RowLimit(source.options.max_rows)
    for index, entry in enumerate(workbook.sheets_metadata):
        sheet = Sheet(entry.name, limit, entry.visible != SheetVisibleEnum.Visible)
        own = details[index] if index < len(details) else biff.Details()
        _fill(sheet, workbook, index, own)
        strike(sheet, struck_cells(sheet, own.rules))
        _add_drawings(sheet, own, pictures)
        if own.charts:
            skipped.append(Skipped("chart", f"sheet {sheet.name}", "save the file as .xlsx"))
        sheets.append(sheet)
    return lay_out_sheets(
        sheets,
        skipped=(*skipped, *pictures.skipped),
        images=pictures.images,
        counted={"images": pictures.count},
    )


def _fill(sheet: Sheet, workbook: CalamineWorkbook, index: int, details: biff.Details) -> None:
    cells = workbook.get_sheet_by_index(index)
    left = cells.start[1] if cells.start else 0
    error_rows = {row for row, _ in details.errors}
    # Rows come from the sheet's first, but columns only from the first that is used.
    for row, values in enumerate(cells.iter_rows()):
        if values.count("") == len(values) and row not in error_rows:
            continue
        own = enumerate(values, start=left)
        sheet.add_row(row + 1, (_cell(sheet, row, column, value, details) for column, value in own))
    for (top, left), (bottom, right) in cells.merged_cell_ranges or ():
        sheet.merge(top + 1, left + 1, bottom + 1, right + 1)


def _cell(sheet: Sheet, row: int, column: int, value: object, details: biff.Details) -> Cell:
    at = row, column
    if value == "":
        value = details.errors.get(at, "")
    elif isinstance(value, str) and at in details.runs:
        value = runs_of(value, details.runs[at])
    return excel_cell(column + 1, value, details.styles.get(at, PLAIN), hide=sheet.hide)


def _add_drawings(sheet: Sheet, details: biff.Details, pictures: Pictures) -> None:
    for row, text in details.text_boxes:
        sheet.add_text_box(row + 1, text)
    for row, column, label, is_ticked in details.boxes:
        sheet.add_control(row + 1, column + 1, ticked(label, is_ticked=is_ticked))
    for row, column, text in details.notes:
        sheet.add_note(row + 1, column + 1, text)
    for row, data in details.pictures:
        if image := pictures.hold(data, f"sheet {sheet.name}"):
            sheet.add_floating(row + 1, [figure(image, sheet.place(row + 1))])
