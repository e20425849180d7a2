import pytest

from app.document.spans import Place
from tests.formats.results import read, text, texts

STAFF = "| 姓名 | 部门 |\n| 张三 | 财务 |"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-32"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_any_encoding_and_line_end_gives_the_same_table(encoding, end):
    assert texts(read("a.csv", f"姓名,部门{end}张三,财务{end}".encode(encoding))) == [STAFF]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", "，", ", ", "^", "\x01"])
def test_the_separator_is_found_whatever_the_suffix(separator):
    rows = f"姓名{separator}部门\n张三{separator}财务\n"
    assert texts(read("a.csv", rows)) == texts(read("a.tsv", rows)) == [STAFF]


@pytest.mark.parametrize(
    ("rows", "blocks"),
    [
        ("sep=:\n姓名:部门\n张三:财务", [STAFF]),
        ("```csv\n姓名,部门\n张三,财务\n```\n", [STAFF]),
        ("姓名,部门,,\n,,,\n张三,财务,,\n,,,\n\x1a", [STAFF]),
        ("Staff, by team\n\n姓名;部门\n张三;财务", ["Staff, by team", STAFF]),
        ("a;b\n1,5;2,5\n3,5;4", ["| a | b |\n| 1,5 | 2,5 |\n| 3,5 | 4 |"]),
        ("a,b\n1\n2,3,4", ["| a | b |  |\n| 1 |  |  |\n| 2 | 3 | 4 |"]),
        ('a,b\n"x, ""y""\nz",="007"', ['| a | b |\n| x, "y" z | 007 |']),
        ('a,b\n"5 inch,1\nnut,2', ['| a | b |\n| "5 inch | 1 |\n| nut | 2 |']),
        ("full name\nAnn Lee\nBo Li", ["| full name |\n| Ann Lee |\n| Bo Li |"]),
        (",2024,\nitem,in,out\nnut,1,2", ["| item | 2024 / in | 2024 / out |\n| nut | 1 | 2 |"]),
    ],
    ids=[
        *("declared separator", "fence", "padding", "title", "decimal commas", "ragged", "quotes"),
        *("stray quote", "one column", "groups"),
    ],
)
def test_files_as_people_save_them(rows, blocks):
    assert texts(read("a.csv", rows)) == blocks


def test_a_cell_longer_than_the_csv_modules_limit_is_whole():
    assert "x" * 200_000 in text(read("a.csv", f"a,b\n1,{'x' * 200_000}"))


def test_rows_are_numbered_as_a_spreadsheet_would_and_cut_at_1000_by_default():
    reading = read("staff.csv", 'id,note\n0,"two\nlines"\n' + "1,x\n" * 1200)
    assert reading.blocks[0].rows[2].place == Place(sheet="staff", row=3)
    assert texts(reading)[-1] == "[TRUNCATED: 202 more rows]"
    assert "max_rows=0" in reading.warnings[0].message
