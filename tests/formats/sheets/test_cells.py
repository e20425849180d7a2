"""The values and the marks of a workbook's cells."""

from datetime import date, datetime
from struct import pack

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from tests.formats.results import marks, read, tables
from tests.formats.samples.sheets import ods, record, xls, xlsx, xml2003

FORMATTED = [
    (1234.5678, "#,##0", "1,235", 1234.5678),
    (-81, "#,##0;(#,##0)", "(81)", -81),
    (0, '0;-0;"—"', "—", 0),
    (0.07, "0%", "7%", 7),
    (5, '0"%"', "5%", 5),
    (1234567, "#,##0,", "1,235", 1234.567),
    (48250, '0.0,"K"', "48.3K", 48250),
    (123456, '0\\.0,"万"', "12.3万", 123456),
    (12.5, '0.0"万元"', "12.5万元", 125000),
    (123, "00000", "00123", "00123"),
    (12345, "00000", "12345", "12345"),
    (5551234, "###-####", "555-1234", "555-1234"),
    (1, '"Yes";;"No"', "Yes", "Yes"),
    (45356, "dd/mm/yy", "05/03/24", date(2024, 3, 5)),
    (45356.5, "d mmm h:mm", "5 Mar 12:00", datetime(2024, 3, 5, 12)),
    (1.5, "[h]:mm", "36:00", "36:00"),
]


def body(name, data):
    (table,) = tables(read(name, data))
    return [(row.cells[1].text, row.cells[1].value) for row in table.rows[1:]]


def under_header(cells):
    return {"S": [["name", "n"], *(["a", cell] for cell in cells)]}


def formatted_xlsx(pairs):
    def edit(sheet):
        for row, (_, code) in enumerate(pairs, start=2):
            sheet.cell(row, 2).number_format = code

    return xlsx(under_header(number for number, _ in pairs), edit)


def formatted_xml(pairs):
    style = "<Style ss:ID='s{}'><NumberFormat ss:Format='{}'/></Style>".format
    cell = '<Cell ss:StyleID="s{}"><Data ss:Type="Number">{}</Data></Cell>'.format
    styles = "".join(style(n, code) for n, (_, code) in enumerate(pairs))
    return xml2003(under_header(cell(n, number) for n, (number, _) in enumerate(pairs)), styles)


@pytest.mark.parametrize(
    "build", [formatted_xlsx, formatted_xml, lambda pairs: xls(under_header(pairs))]
)
def test_a_value_is_unrounded_and_in_the_scale_of_its_text(build):
    data = build([case[:2] for case in FORMATTED])
    assert body("a.xls", data) == [case[2:] for case in FORMATTED]


def test_a_truth_is_no_number_and_a_figure_that_is_stored_as_text_is_one():
    truth, figure, code = body("a.xlsx", xlsx(under_header([True, "1,200", "007"])))
    assert truth[1] is True and (figure[1], code[1]) == (1200, "007")


def test_a_csv_cell_that_is_kept_as_text_is_not_a_number():
    assert body("a.csv", 'name,n\na,="123"\nb,5%') == [("123", "123"), ("5%", 5)]


def test_a_csv_column_with_a_decimal_comma_is_read_so_throughout():
    cells = body("a.csv", "name;n\na;1 200,5\nb;1,234\nc;1.234")
    assert cells == [("1 200,5", 1200.5), ("1,234", 1.234), ("1.234", 1234)]
    assert body("a.csv", "name;n\na;1,234\nb;1.5") == [("1,234", 1234), ("1.5", 1.5)]


def ods_cell(attributes, text):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def test_ods_states_its_values_whatever_the_locale_shows():
    number = 'office:value-type="{}" office:value="{}" table:style-name="{}"'.format
    styles = "".join(
        f'<number:number-style style:name="N{name}"><number:number {digits}/></number:number-style>'
        f'<style:style style:name="{name}" style:data-style-name="N{name}"/>'
        for name, digits in (
            ("k", 'number:display-factor="1000"'),
            ("id", 'number:min-integer-digits="5"'),
        )
    )
    cells = [
        ods_cell(number("float", 1234.4, ""), "1.234"),
        ods_cell(number("percentage", 0.075, ""), "7,5 %"),
        ods_cell(number("float", 1234567, "k"), "1235"),
        ods_cell(number("float", 12345, "id"), "12345"),
        ods_cell('office:value-type="date" office:date-value="2024-03-05"', "05.03.24"),
        ods_cell('office:value-type="boolean" office:boolean-value="false"', "FALSCH"),
    ]
    values = [value for _, value in body("a.ods", ods(under_header(cells), styles=styles))]
    assert values == [1234.4, 7.5, 1234.567, "12345", date(2024, 3, 5), False]


def marked_xlsx():
    def edit(sheet):
        sheet["B2"].font = Font(strike=True)

    up, down = (InlineFont(vertAlign=f"{way}script") for way in ("super", "sub"))
    runs = CellRichText("10", TextBlock(up, "6"), "V", TextBlock(down, "DD"))
    return xlsx(under_header([40, runs]), edit)


def marked_xls():
    """Its shared string runs on into a second record, where its characters are wider."""
    plain, struck, up, down = (0, 0), (8, 0), (0, 1), (0, 2)
    fonts = (plain, plain, plain, struck, up, down)  # there is no font number 4
    workbook = b"".join(record(0x31, pack("<2xH4xH8x", *font)) for font in fonts)
    workbook += record(0xE0, pack("<HH16x", 0, 0)) + record(0xE0, pack("<HH16x", 3, 0))
    workbook += record(0xFC, pack("<IIHB", 2, 2, 1, 0) + b"x" + pack("<HBH", 6, 8, 3) + b"10")
    workbook += record(0x3C, b"\x01" + "6VDD".encode("utf-16-le") + pack("<6H", 2, 5, 3, 0, 4, 6))
    cells = record(0x203, pack("<HHHd", 1, 1, 1, 40)) + record(0xFD, pack("<HHHI", 2, 1, 0, 1))
    return xls(under_header([None, None]), cells, workbook)


def marked_ods():
    style = (
        '<style:style style:name="{}"><style:text-properties style:text-{}/></style:style>'.format
    )
    styles = (
        style("old", 'line-through-style="solid"')
        + '<style:style style:name="cell" style:parent-style-name="old"/>'
        + style("up", 'position="super 58%"')
        + style("down", 'position="-33% 58%"')
    )
    run = '<text:span text:style-name="{}">{}</text:span>'.format
    cells = [
        ods_cell('table:style-name="cell" office:value-type="float" office:value="40"', 40),
        ods_cell("", f"10{run('up', 6)}V{run('down', 'DD')}"),
    ]
    return ods(under_header(cells), styles=styles)


def marked_xml():
    cells = [
        '<Cell ss:StyleID="old"><Data ss:Type="Number">40</Data></Cell>',
        '<Cell><ss:Data ss:Type="String" xmlns="http://www.w3.org/TR/REC-html40">'
        "<Font>10</Font><Sup>6</Sup>V<Sub><Font>DD</Font></Sub></ss:Data></Cell>",
    ]
    return xml2003(under_header(cells), '<Style ss:ID="old"><Font ss:StrikeThrough="1"/></Style>')


@pytest.mark.parametrize("build", [marked_xlsx, marked_xls, marked_ods, marked_xml])
def test_runs_and_fonts_give_marks_and_a_struck_number_has_no_value(build):
    data = build()
    assert marks(read("a.xls", data)) == [("struck", "40"), ("raised", "6"), ("lowered", "DD")]
    assert body("a.xls", data)[0] == ("~~40~~", None)


def test_a_line_above_a_table_keeps_its_marks():
    def edit(sheet):
        sheet["A1"].font = Font(strike=True)

    reading = read("a.xlsx", xlsx({"S": [["Old prices"], ["name", "n"], ["a", 1]]}, edit))
    assert tables(reading)[0].caption == "~~Old prices~~"
