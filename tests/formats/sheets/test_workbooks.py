"""What every kind of workbook must do, and then what is particular to each."""

from datetime import date
from io import BytesIO
from struct import pack

import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image

from app.document.blocks import Kind
from app.document.spans import Place
from app.errors import OverLimit, UnreadableFile
from tests.formats.results import blocks, outline, read, skipped, text, texts
from tests.formats.samples.containers import picture, unzipped, zipped
from tests.formats.samples.sheets import (
    ods,
    ods_rows,
    patched,
    record,
    xls,
    xls_shape,
    xlsx,
    xml2003,
)

SHEET = "xl/worksheets/sheet1.xml"
TABLE = [["name", "n"], ["a", 1]]
every_kind = pytest.mark.parametrize(
    ("name", "build"), [("a.xlsx", xlsx), ("a.xls", xls), ("a.ods", ods), ("a.xls", xml2003)]
)


@every_kind
def test_every_sheet_is_a_section_and_every_row_knows_its_place(name, build):
    reading = read(name, build({"库存": [["题"], [], *TABLE], "Empty": [], "Staff": TABLE}))
    assert outline(reading) == [(1, "库存"), (1, "Empty"), (1, "Staff")]
    places = [origin.place for block in blocks(reading)[1:3] for origin in block.origins]
    assert places == [Place(sheet="库存", row=row) for row in (1, 3, 4)]
    assert (reading.coverage.skipped, reading.warnings) == ((), ())


@every_kind
def test_rows_past_the_limit_are_marked_warned_of_and_reported(name, build):
    data = build({"Big": [["name", "n"], *([f"r{n}", n] for n in range(7)), []], "Small": TABLE})
    reading = read(name, data, max_rows=5)
    assert texts(reading)[1].endswith("| r3 | 3 |")
    assert texts(reading)[2:4] == ["[TRUNCATED: 3 more rows]", "# Small"]
    assert skipped(reading) == [("3 rows", "sheet Big, rows 6-8")]
    assert [warning.code for warning in reading.warnings] == ["rows_truncated"]
    for limit in (0, 8):
        assert "| r6 | 6 |\n\n# Small" in text(read(name, data, max_rows=limit))


@every_kind
def test_a_workbook_of_empty_sheets_is_refused(name, build):
    with pytest.raises(UnreadableFile, match="no text"):
        read(name, build({"Sheet1": []}))


def test_xlsx_values_are_as_displayed():
    def edit(sheet):
        sheet["A2"].number_format, sheet["B2"].number_format = "0.0%", "mm-dd-yy"

    rows = [["rate", "day", "text"], [0.125, date(2024, 3, 5), "a|b_x000D_\nc"]]
    assert "| 12.5% | 2024-03-05 | a\\|b c |" in text(read("a.xlsx", xlsx({"S": rows}, edit)))


def test_a_formula_gives_its_stored_result_or_else_is_shown_and_reported():
    data = xlsx({"S": [*TABLE, ["sum", "=B2+41"]]})
    uncalculated = read("a.xlsx", data)
    assert "| sum | =B2+41 |" in text(uncalculated)
    assert skipped(uncalculated) == [("formula results", "sheet S")]
    calculated = read("a.xlsx", patched(data, SHEET, "</f><v></v>", "</f><v>42</v>"))
    assert "| sum | 42 |" in text(calculated)
    assert skipped(calculated) == []


@pytest.mark.parametrize("declared", ["A1:A1", "A1:XFD1048576"])
def test_the_declared_range_is_ignored(declared):
    data = patched(xlsx({"S": TABLE}), SHEET, 'ref="A1:B2"', f'ref="{declared}"')
    assert texts(read("a.xlsx", data)) == ["# S", "| name | n |\n| a | 1 |"]


def test_a_stray_far_cell_and_styled_empty_rows_add_no_empty_cells_and_no_cut():
    def edit(sheet):
        sheet["XFD1048000"] = "far"
        sheet["A1048001"].number_format = "0%"

    reading = read("a.xlsx", xlsx({"S": TABLE}, edit), max_rows=3)
    assert texts(reading) == ["# S", "| name | n |\n| a | 1 |", "far"]


def test_a_style_that_openpyxl_refuses_does_not_fail_the_file():
    data = patched(xlsx({"S": TABLE}), "xl/styles.xml", '<family val="2"/>', '<family val="34"/>')
    assert "| a | 1 |" in text(read("a.xlsx", data))


def test_a_strict_workbook_reads_like_any_other():
    usual = b"http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    strict = b"http://purl.oclc.org/ooxml/spreadsheetml/main"
    parts = {n: part.replace(usual, strict) for n, part in unzipped(xlsx({"S": TABLE})).items()}
    assert "| a | 1 |" in text(read("a.xlsx", zipped(parts)))


def test_shared_strings_keep_their_runs_and_drop_pronunciation_guides():
    parts = unzipped(xlsx({"S": [[0]]}))
    parts[SHEET] = parts[SHEET].replace(b't="n"', b't="s"')
    parts["xl/sharedStrings.xml"] = (
        '<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><si>'
        "<r><t>东</t></r><r><rPr><b/></rPr><t>京</t></r><rPh><t>dōngjīng</t></rPh></si></sst>"
    )
    listing = "xl/_rels/workbook.xml.rels"
    entry = b'<Relationship Id="s" Type="x/sharedStrings" Target="sharedStrings.xml"/></Rel'
    parts[listing] = parts[listing].replace(b"</Rel", entry)
    assert texts(read("a.xlsx", zipped(parts))) == ["# S", "东京"]


def test_hidden_sheets_notes_and_printed_footers_are_read():
    def edit(sheet):
        sheet.sheet_state, sheet.parent.active = "hidden", 1
        sheet["B2"].comment = Comment("Counted twice", "Ann")
        sheet.oddFooter.left.text, sheet.oddFooter.right.text = "R&&D only", "Page &P"

    reading = read("a.xlsx", xlsx({"S": TABLE, "T": TABLE}, edit))
    assert texts(reading)[2:4] == ["Note on B2: Counted twice", "R&D only"]
    assert reading.coverage.counts["hidden_sheets"] == 1


def test_text_boxes_pictures_and_charts_come_in_the_order_of_their_rows():
    def edit(sheet):
        chart = BarChart()
        chart.title = "Sales chart"
        chart.add_data(Reference(sheet, 2, 3, 2, 4))
        sheet.add_chart(chart, "D20")
        sheet.add_image(Image(BytesIO(picture())), "D9")

    box = (
        "<oneCellAnchor><from><col>0</col><row>0</row></from><sp><txBody>"
        '<p xmlns="http://schemas.openxmlformats.org/drawingml/2006/main"><r><t>Unaudited</t></r></p>'
        "</txBody></sp></oneCellAnchor></wsDr>"
    )
    data = patched(xlsx({"S": [[], [], *TABLE]}, edit), "xl/drawings/drawing1.xml", "</wsDr>", box)
    reading = read("a.xlsx", data)
    assert [part[:9] for part in texts(reading)[1:]] == [
        "Unaudited",
        "| name | ",
        "![Picture",
        "Sales cha",
    ]
    assert [b.image for b in reading.blocks if b.kind is Kind.FIGURE] == [reading.images[0].id]
    assert reading.coverage.counts["text_boxes"] == 1


def test_a_picture_that_wps_put_in_a_cell_is_a_figure_and_not_a_formula():
    parts = unzipped(xlsx({"S": [["name", "photo"], ["a", '=_xlfn.DISPIMG("ID_1",1)']]}))
    office = "http://schemas.openxmlformats.org"
    parts["xl/cellimages.xml"] = (
        f'<pic xmlns="{office}/drawingml/2006/spreadsheetDrawing"><cNvPr name="ID_1" descr="nut"/>'
        f'<blip xmlns="{office}/drawingml/2006/main" r:embed="p" '
        f'xmlns:r="{office}/officeDocument/2006/relationships"/></pic>'
    )
    parts["xl/_rels/cellimages.xml.rels"] = '<r><Relationship Id="p" Target="media/a.png"/></r>'
    parts["xl/media/a.png"] = picture()
    reading = read("a.xlsx", zipped(parts))
    assert texts(reading)[1:] == [
        "| name | photo |\n| a |  |",
        f"![nut](images/{reading.images[0].id})",
    ]


def test_an_entity_in_a_sheet_is_never_resolved(tmp_path):
    (tmp_path / "secret").write_text("hunter2")
    dtd = f'<!DOCTYPE w [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]><worksheet'
    data = patched(xlsx({"S": TABLE}), SHEET, "<worksheet", dtd)
    with pytest.raises(UnreadableFile, match="DTD"):
        read("a.xlsx", patched(data, SHEET, "<v>1</v>", "<v>&e;</v>"))


@pytest.mark.parametrize(("name", "build"), [("a.xlsx", xlsx), ("a.ods", ods)])
def test_a_workbook_that_unpacks_past_the_limit_is_refused(name, build):
    with pytest.raises(OverLimit, match="unpacks"):
        read(name, build({"S": TABLE}), max_unpacked_bytes=100)


def test_xls_values_are_as_displayed():
    rows = [["rate", "day", "n", "bad"], [(0.125, "0.0%"), (45356, 'yyyy"年"m"月"d"日"'), 12.0]]
    error = record(0x205, pack("<HHHBB", 1, 3, 0, 7, 1))
    assert "| 12.5% | 2024年3月5日 | 12 | #DIV/0! |" in text(read("a.xls", xls({"S": rows}, error)))


def test_xls_formats_stay_with_their_cells_when_the_table_starts_past_a1():
    reading = read("a.xls", xls({"S": [[], [None, "a", "b"], [None, 1, (0.5, "0%")]]}))
    assert [cell.text for cell in reading.blocks[1].rows[1].cells] == ["1", "50%"]
    assert reading.blocks[1].rows[1].place.row == 3


def test_a_panic_in_calamine_is_an_explained_error():
    with pytest.raises(UnreadableFile, match="damaged"):
        read("a.xls", xls({"S": [[(-1e300, "[h]:mm")]]}))


def test_xls_text_boxes_notes_and_pictures_are_read_and_charts_reported():
    stored = b"\0" * 60 + b"\xff" + picture()
    store = pack("<8xHHIHHI", 15, 0xF001, len(stored) + 8, 2, 0xF007, len(stored)) + stored
    extra = (
        xls_shape(6, 4, "未经审计")
        + xls_shape(8, 6, properties=pack("<HI", 0x4104, 1))
        + xls_shape(0x19, 1, "Counted twice")
        + record(0x1C, pack("<4H", 1, 1, 0, 1))
        + record(0x809, pack("<HH12x", 0x600, 0x20))
        + record(0x0A)
    )
    reading = read("a.xls", xls({"S": TABLE}, extra, record(0xEB, store)))
    assert texts(reading)[2:4] == ["Note on B2: Counted twice", "未经审计"]
    assert [image.data for image in reading.images] == [picture()]
    assert ("chart", "sheet S") in skipped(reading)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.xls", xls({"S": TABLE}, workbook_extra=record(0x2F, pack("<H52x", 1)))),
        ("a.ods", ods({"S": TABLE}, {"META-INF/manifest.xml": "<manifest:encryption-data/>"})),
    ],
    ids=["xls", "ods"],
)
def test_a_workbook_with_a_password_says_so(name, data):
    with pytest.raises(UnreadableFile, match="password") as caught:
        read(name, data)
    assert caught.value.code == "encrypted_file"


def test_ods_gives_displayed_text_merges_notes_and_drawings():
    cell = "<table:table-cell {}</table:table-cell>".format
    rows = [
        ["team", "rate"],
        [
            cell('table:number-rows-spanned="2"><text:p>sales</text:p>'),
            cell(
                'office:value="0.25"><office:annotation><text:p>est.</text:p></office:annotation>'
                "<text:p>25%</text:p>"
            ),
        ],
        ["<table:covered-table-cell/>", cell('office:value="3">')],
        [cell("><draw:frame><draw:text-box><text:p>Draft</text:p></draw:text-box></draw:frame>")],
        [cell('><draw:frame><draw:image xlink:href="Pictures/a.png"/></draw:frame>')],
    ]
    reading = read("a.ods", ods({"S": rows}, {"Pictures/a.png": picture()}))
    assert texts(reading)[1:] == [
        "| team | rate |\n| sales | 25% |\n| sales | 3 |",
        "Note on B2: est.",
        "Draft",
        f"![](images/{reading.images[0].id})",
    ]


def test_ods_repeat_counts_are_followed_without_being_expanded():
    repeated = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'.format
    empty = '<table:table-cell table:number-columns-repeated="16384"/>'
    full = '<table:table-cell table:number-columns-repeated="2" office:value="7"/>'
    rows = ods_rows(TABLE) + repeated(1_000_000, empty) + repeated(40_000, full)
    reading = read("a.ods", ods({"S": rows}), max_rows=3)
    assert texts(reading)[1].endswith("| 7 | 7 |")
    assert skipped(reading) == [("39999 rows", "sheet S, rows 1000004-1040002")]


def test_an_xml_workbook_follows_its_indexes_formats_and_dates():
    rate = '<Cell ss:StyleID="p" ss:Index="2"><Data ss:Type="Number">0.5</Data></Cell>'
    day = '<Cell><Data ss:Type="DateTime">2024-03-05T00:00:00.000</Data></Cell>'
    style = '<Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style>'
    data = xml2003({"S": [["a", "b", "c"], [rate, day]]}, style)
    assert "|  | 50.00% | 2024-03-05 |" in text(read("a.xls", data))
