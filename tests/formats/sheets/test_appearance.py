from struct import pack

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Color, Font, PatternFill
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.worksheet.table import Table

from tests.formats.results import marks, read, skipped, tables, text
from tests.formats.samples.containers import unzipped, zipped
from tests.formats.samples.sheets import ods, patched, record, xls, xlsx, xml2003

JOBS = [["Job", "State", "Days"], ["Paint", "Done", 2], ["Sand", "Open", 9]]
UNSEEN = [("invisible text", "sheet S")]
FO = 'xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"'


def styled(value, edit=lambda sheet: None, **settings):
    def apply(sheet):
        for name, setting in settings.items():
            setattr(sheet["B2"], name, setting)
        edit(sheet)

    return read("a.xlsx", xlsx({"S": [["Item", "Note"], ["Rope", value]]}, apply))


def solid(colour):
    return PatternFill("solid", fgColor=colour)


@pytest.mark.parametrize(
    ("value", "font", "shown"),
    [
        ("W", Font(name="Symbol"), "Ω"),
        ("ü", Font(name="Wingdings"), "✓"),
        (-1.5, Font(name="Symbol"), "-1.5"),
        (CellRichText("5 ", TextBlock(InlineFont(rFont="Symbol"), "m"), "A"), Font(), "5 μA"),
    ],
)
def test_a_cell_in_a_symbol_font_gives_its_signs(value, font, shown):
    assert f"| Rope | {shown} |" in text(styled(value, font=font))


@pytest.mark.parametrize(
    "settings",
    [
        {"font": Font(color="FFFFFFFF")},
        {"font": Font(color=Color(theme=0))},
        {"font": Font(color=Color(indexed=9))},
        {"font": Font(color=Color(theme=1, tint=0.99))},
        {"font": Font(color="000080"), "fill": solid("000080")},
        {"font": Font(size=1)},
        {"number_format": ";;;"},
        {"number_format": "[White]0"},
    ],
)
def test_a_value_that_cannot_be_seen_is_left_out_and_reported(settings):
    reading = styled(470, **settings)
    assert "470" not in text(reading)
    assert skipped(reading) == UNSEEN
    assert "470" in reading.coverage.skipped[0].reason


@pytest.mark.parametrize(
    "settings",
    [
        {"fill": solid("000080")},
        {"fill": PatternFill("darkGrid")},
        {"number_format": "[Red]0"},
        {"edit": lambda sheet: sheet.add_table(Table(displayName="T", ref="A1:B2"))},
        {
            "edit": lambda sheet: sheet.conditional_formatting.add(
                "B1:B9", FormulaRule(["TRUE"], fill=solid("000000"))
            )
        },
    ],
)
def test_white_type_is_read_where_it_may_be_seen(settings):
    reading = styled(470, font=Font(color="FFFFFF"), **settings)
    assert ("470" in text(reading), skipped(reading)) == (True, [])


@pytest.mark.parametrize(
    ("code", "value"), [("[DBNum2]General", 123456), ("0\\.0000", 12.3456), ("# ?/?", 123456)]
)
def test_a_value_is_in_the_scale_of_its_text(code, value):
    assert tables(styled(123456, number_format=code))[0].rows[1].cells[1].value == value


@pytest.mark.parametrize(
    ("cells", "rule", "struck"),
    [
        ("A2:A3", FormulaRule(['$B2="done"']), ["Paint"]),
        ("A2:A3", FormulaRule(['AND($B2<>"",C2>5)']), ["Sand"]),
        ("B1:B9", FormulaRule(['NOT(ISERROR(SEARCH("pen",B1)))']), ["Open"]),
        ("C2:C3", CellIsRule("between", ["1", "3"]), ["2"]),
        ("A2:A3", FormulaRule(["$C2<TODAY()"]), []),
    ],
)
def test_a_conditional_format_strikes_cells_or_is_reported(cells, rule, struck):
    rule.dxf = DifferentialStyle(font=Font(strike=True))
    reading = read("a.xlsx", xlsx({"S": JOBS}, lambda s: s.conditional_formatting.add(cells, rule)))
    assert [words for _, words in marks(reading)] == struck
    assert skipped(reading) == ([] if struck else [("conditional strikethrough", "sheet S")])


def test_an_older_workbook_strikes_by_its_conditional_formats():
    formula = b"\x4c" + pack("<HH", 0, 0x8001) + b"\x17\x04\x00Done\x0b"
    rule = pack("<BBHHIH68xB49x", 2, 0, len(formula), 0, 1 << 26, 0, 0x80) + formula
    extra = record(0x1B0, pack("<12x5H", 1, 1, 2, 0, 0)) + record(0x1B1, rule)
    assert marks(read("a.xls", xls({"S": JOBS}, extra))) == [("struck", "Paint")]


@pytest.mark.parametrize(
    ("kind", "state", "shown"),
    [
        ("Checkbox", "<x:Checked>1</x:Checked>", "9 ☑ Paid"),
        ("Radio", "", "9 ☐ Paid"),
        ("Drop", "<x:FmlaRange>S!$B$2:$B$3</x:FmlaRange><x:Sel>1</x:Sel>", "9 Done"),
    ],
)
def test_a_form_control_puts_its_state_in_its_cell(kind, state, shown):
    parts = unzipped(xlsx({"S": JOBS}))
    parts["xl/v.vml"] = (
        f"<xml><v:shape><v:textbox><div>Paid<br></div></v:textbox>"
        f'<x:ClientData ObjectType="{kind}">'
        f"<x:NoThreeD/><x:Anchor>2, 0, 1, 18, 3, 0, 3, 1</x:Anchor>{state}</x:ClientData></v:shape>"
    )
    parts["xl/worksheets/_rels/sheet1.xml.rels"] = (
        '<Relationships><Relationship Id="v" Type="x/vmlDrawing" Target="../v.vml"/>'
        "</Relationships>"
    )
    assert f"| Sand | Open | {shown} |" in text(read("a.xlsx", zipped(parts)))


def test_a_value_under_a_merged_cell_is_left_out_and_reported():
    merge = '</sheetData><mergeCells><mergeCell ref="B2:B3"/></mergeCells>'
    data = patched(xlsx({"S": JOBS}), "xl/worksheets/sheet1.xml", "</sheetData>", merge)
    reading = read("a.xlsx", data)
    assert ("| Sand | Done | 9 |" in text(reading), skipped(reading)) == (True, UNSEEN)


def test_a_footer_keeps_its_words_and_drops_its_page_number():
    def edit(sheet):
        sheet.oddFooter.left.text = "Yard copy - &12Page &P of &N"

    assert text(styled(1, edit)).endswith("\nYard copy\n")


def _xls(name, colour):
    font = pack("<4xH8xBB", colour, len(name), 0) + name.encode()
    return xls({"S": [["W"]]}, workbook_extra=record(0x31, font))


def _ods(name, colour):
    style = (
        f'<style:style style:name="c"><style:text-properties {FO} style:font-name="{name}" '
        f'fo:color="{colour}"/></style:style>'
    )
    cell = '<table:table-cell table:style-name="c"><text:p>W</text:p></table:table-cell>'
    return ods({"S": [[cell], ["kept"]]}, styles=style)


def _xml(name, colour):
    style = f'<Style ss:ID="c"><Font ss:FontName="{name}" ss:Color="{colour}"/></Style>'
    cell = '<Cell ss:StyleID="c"><Data ss:Type="String">W</Data></Cell>'
    return xml2003({"S": [[cell], ["kept"]]}, style)


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.xls", _xls("Symbol", 8)), ("a.ods", _ods("Symbol", "")), ("a.xls", _xml("Symbol", ""))],
    ids=["xls", "ods", "xml"],
)
def test_every_kind_of_workbook_reads_symbol_fonts(name, data):
    assert "Ω" in text(read(name, data))


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.ods", _ods("Arial", "#ffffff")), ("a.xls", _xml("Arial", "#FFFFFF"))],
    ids=["ods", "xml"],
)
def test_every_kind_of_workbook_leaves_white_type_out(name, data):
    reading = read(name, data)
    assert ("W" in text(reading), skipped(reading)) == (False, UNSEEN)


@pytest.mark.parametrize(
    ("rows", "is_doubted"),
    [
        ("a,b\nrope,1,200\nnet,3", True),
        ("a,b\nrope,1,\nnet", False),
        ("Stock\na,b\nrope,1\n\nc,d,e\nnet,3,4", False),
    ],
)
def test_a_csv_row_with_more_fields_than_its_header_puts_the_table_in_doubt(rows, is_doubted):
    assert any(getattr(block, "doubt", "") for block in read("a.csv", rows).blocks) is is_doubted


@pytest.mark.parametrize(
    ("formula", "code", "days", "reported"),
    [
        ("C2>5", '0.0" d"', ["2", "9.0 d"], []),
        ('$B2="Done"', ";;;", ["", "9"], UNSEEN),
        ("C2<TODAY()", "0%", ["2", "9"], [("conditional number format", "sheet S")]),
    ],
)
def test_a_conditional_format_sets_a_number_format_or_is_reported(formula, code, days, reported):
    rule = FormulaRule([formula])
    rule.dxf = DifferentialStyle(numFmt=NumberFormat(200, code))
    data = xlsx({"S": JOBS}, lambda sheet: sheet.conditional_formatting.add("C2:C3", rule))
    reading = read("a.xlsx", data)
    assert [row.split("|")[3].strip() for row in text(reading).splitlines()[-2:]] == days
    assert skipped(reading) == reported
