from io import BytesIO

import pytest
from openpyxl.drawing.image import Image
from openpyxl.styles import Font

from app.errors import OverLimit
from app.formats.sheets import layout
from tests.formats.results import merged, read, tables, texts
from tests.formats.samples.containers import picture
from tests.formats.samples.sheets import xlsx


def laid_out(rows, merges=(), bold=()):
    def edit(sheet):
        for cells in merges:
            sheet.merge_cells(cells)
        for cell in (cell for number in bold for cell in sheet[number]):
            cell.font = Font(bold=True)

    return texts(read("a.xlsx", xlsx({"S": rows}, edit)))[1:]


def test_a_title_is_kept_and_a_later_row_is_the_header():
    rows = [
        ["库存表"],
        [],
        ["品名", None, "数量"],
        ["螺栓", None, 12],
        ["螺母"],
        ["垫片", None, 7.0],
    ]
    assert laid_out(rows) == ["库存表", "| 品名 | 数量 |\n| 螺栓 | 12 |\n| 螺母 |  |\n| 垫片 | 7 |"]


def test_remarks_that_touch_a_table_are_not_its_header_or_its_rows():
    rows = [
        ["工资表"],
        ["单位：元", None, "日期：三月"],
        ["姓名", "部门", "工资"],
        ["张三", "财务", 9],
    ]
    assert laid_out([*rows, ["注：税前"]], ["A1:C1"]) == [
        "工资表",
        "单位：元 日期：三月",
        "| 姓名 | 部门 | 工资 |\n| 张三 | 财务 | 9 |",
        "注：税前",
    ]


@pytest.mark.parametrize(
    ("second", "bold"),
    [
        ([["item", "price"], ["nut", 3]], ()),
        ([["Offices"], ["city", "head"], ["Oslo", "Kim"]], ()),
        ([[], ["city", "head"], ["Oslo", "Kim"]], ()),
        ([["city", "head"], ["Oslo", "Kim"]], (1, 4)),
        ([["city", "head", "site"], ["Oslo", "Kim", "north"]], ()),
    ],
    ids=["amounts", "title", "wide gap", "bold header", "other columns"],
)
def test_a_table_stacked_under_another_gets_its_own_header(second, bold):
    blocks = laid_out([["name", "team"], ["Ann", "sales"], [], *second], bold=bold)
    assert blocks[0] == "| name | team |\n| Ann | sales |"
    assert blocks[-1] == "\n".join(f"| {' | '.join(map(str, row))} |" for row in second[-2:])


@pytest.mark.parametrize("value", [5, "five"])
def test_a_blank_row_inside_a_table_does_not_end_it(value):
    rows = [["name", "n"], ["a", value], [], ["b", value], ["c", value]]
    assert laid_out(rows) == [f"| name | n |\n| a | {value} |\n| b | {value} |\n| c | {value} |"]


def test_a_group_label_between_rows_of_amounts_stays_in_the_table():
    rows = [["item", "2024"], ["cash", 5], [], ["Debts"], ["loans", 7], ["bonds", 8]]
    (table,) = laid_out(rows)
    assert "| cash | 5 |\n| Debts |  |\n| loans | 7 |" in table


def test_tables_side_by_side_are_parted_but_a_spacer_column_parts_nothing():
    left = [["a", "b"], [1, 2], [3, 4, None, "x", "y"], [5, 6, None, 7, 8]]
    assert laid_out(left)[1] == "| x | y |\n| 7 | 8 |"
    spaced = [["item", "Q1", None, "Q2", "Q3"], ["nut", 1, None, 2, 3]]
    assert laid_out(spaced) == ["| item | Q1 | Q2 | Q3 |\n| nut | 1 | 2 | 3 |"]


def test_merged_headers_name_each_column_by_its_group():
    rows = [["地区", "2024"], [None, "收入", "成本"], ["华东", 5, 3]]
    assert laid_out(rows, ["A1:A2", "B1:C1"]) == [
        "| 地区 | 2024 / 收入 | 2024 / 成本 |\n| 华东 | 5 | 3 |"
    ]


def test_a_lone_group_name_is_part_of_the_header():
    rows = [[None, "Sales"], ["region", "Q1", "Q2"], ["east", 5, 3]]
    assert laid_out(rows, ["B1:C1"])[0].startswith("| region | Sales / Q1 | Sales / Q2 |")


def test_the_row_under_a_wide_header_cell_is_data_if_it_fills_the_other_columns():
    rows = [["name", None, "team"], ["Ann", "Lee", "sales"]]
    assert laid_out(rows, ["A1:B1"]) == ["| name |  | team |\n| Ann | Lee | sales |"]


def test_a_label_merged_down_is_in_each_row_and_a_paragraph_only_in_the_first():
    long = "word " * 30
    rows = [["team", "name", "duty"], ["sales", "Ann", long], [None, "Bo"]]
    (table,) = laid_out(rows, ["A2:A3", "C2:C3"])
    assert table.endswith("| sales | Bo |  |")
    assert table.count(long.strip()) == 1


def test_an_amount_merged_down_is_one_cell():
    rows = [["item", "budget"], ["a", 50000], ["b"], [], ["c"], ["total", 50000]]
    reading = read("a.xlsx", xlsx({"S": rows}, lambda sheet: sheet.merge_cells("B2:B5")))
    assert merged(tables(reading)[0]) == {"50000": (3, 1)}
    assert texts(reading)[1].count("50000") == 2


def test_each_stacked_table_has_its_own_period_and_unit_whatever_floats_over_its_title():
    def half(year):
        return [
            ["In millions of CHF", *[None] * 4, f"H1 {year}"],
            [None, *"abcde"],
            ["EUR", *range(5)],
            [],
        ]

    rows = [["Revenue"], *half(2023), *half(2022)]
    data = xlsx({"S": rows}, lambda sheet: sheet.add_image(Image(BytesIO(picture())), "H2"))
    assert [(table.caption, table.unit) for table in tables(read("a.xlsx", data))] == [
        ("Revenue · In millions of CHF H1 2023", "millions of CHF"),
        ("In millions of CHF H1 2022", "millions of CHF"),
    ]


def test_tables_side_by_side_keep_their_own_titles():
    rows = [["East", None, None, "West"], ["item", "n", None, "item", "n"], ["a", 1, None, "b", 2]]
    assert [table.caption for table in tables(read("a.xlsx", xlsx({"S": rows})))] == [
        "East",
        "West",
    ]


@pytest.mark.parametrize(
    "years", [[2023, None, 2022], [None, 2023, None, 2022]], ids=["left", "right"]
)
def test_periods_that_are_only_aligned_over_their_columns_name_each_of_them(years):
    rows = [[None, *years], ["zone", "in", "out", "in", "out"], ["EUR", 1, 2, 3, 4]]
    assert laid_out(rows)[0].startswith(
        "| zone | 2023 / in | 2023 / out | 2022 / in | 2022 / out |"
    )


def test_one_column_is_a_table_of_values_or_a_page_of_sentences():
    assert laid_out([["city"], ["Oslo"], ["Rome"]]) == ["| city |\n| Oslo |\n| Rome |"]
    assert laid_out([["Read me"], ["Fill in every row."]]) == ["Read me", "Fill in every row."]


def test_a_table_of_too_many_cells_is_refused(monkeypatch):
    monkeypatch.setattr(layout, "MAX_TABLE_CELLS", 5)
    with pytest.raises(OverLimit, match="max_rows"):
        laid_out([["a", "b"], [1, 2], [3, 4]])
