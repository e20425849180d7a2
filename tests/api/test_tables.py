import csv
import io
from datetime import datetime
from uuid import uuid4

import openpyxl
import pytest

from app.api import table_files

REPORT = """<h1>Report</h1><h2>Budget</h2><p>Table 1: Plans for 2024</p><p>(in thousands)</p><table>
<tr><th rowspan=2>Team<th rowspan=2>Item<th colspan=2>2024<th rowspan=2>Due
<tr><th>Budget<th>Share
<tr><td rowspan=2>销售部<td>=HYPERLINK("x")<td rowspan=2>50,000<td>12.5%<td>2024年3月5日
<tr><td>@home<td>-5%<td>2024-04-01
</table>"""


def sales(year, base):
    rows = "".join(f"| Zone {name} | {base + n} |\n" for n, name in enumerate(ZONES))
    return f"January–June {year}\n\n| Zone | Sales |\n| --- | --- |\n{rows}\n"


ZONES = [f"{a}{b}X" for a in "ABCDEFGH" for b in "ABCDE"]


@pytest.fixture
def report(mulu):
    document = mulu.upload("report.html", REPORT, wait="searchable")["id"]
    (table,) = mulu.get(f"/documents/{document}/tables")["items"]
    return document, table, f"/documents/{document}/tables/{table['id']}"


def test_a_table_is_served_with_its_meaning_and_its_typed_cells(mulu, report):
    document, table, path = report
    assert (table["caption"], table["unit"]) == ("Table 1: Plans for 2024", "thousands")
    assert (table["node_path"], table["row_count"]) == ("Report > Budget", 2)
    assert [(c["type"], c["unit"]) for c in table["columns"][2:]] == [
        ("number", "thousands"),
        ("number", "%"),
        ("date", None),
    ]
    whole, text = mulu.get(path), mulu.text(document)
    assert whole["header_rows"] == 2 and table.items() <= whole.items()
    assert all(text[c["char_start"] : c["char_end"]] == c["text"] for c in whole["cells"])
    body = [(c["row"], c["row_span"], c["value"]) for c in whole["cells"] if c["column"] > 1]
    assert body[-5:] == [
        (2, 2, 50000),
        (2, 1, 12.5),
        (2, 1, "2024-03-05"),
        (3, 1, -5),
        (3, 1, "2024-04-01"),
    ]
    missing = mulu.http.get(f"/documents/{document}/tables/{uuid4()}")
    assert (missing.status_code, missing.json()["code"]) == (404, "table_not_found")


def test_a_csv_repeats_labels_but_not_amounts_and_holds_no_formula(mulu, report):
    data = mulu.http.get(report[2], params={"format": "csv"}).content
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [
        ["Team", "Item", "2024 / Budget", "2024 / Share", "Due"],
        ["销售部", '\'=HYPERLINK("x")', "50,000", "12.5%", "2024年3月5日"],
        ["销售部", "'@home", "", "-5%", "2024-04-01"],
    ]


def test_a_cell_that_has_a_number_for_its_value_is_no_formula_in_a_csv_either(mulu):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for row in (("Item", "Amount"), ("a", 7), ("b", "-1/A1"), ("c", "-$1,200.50"), ("d", "--")):
        workbook.active.append(row)
    workbook.active["B2"].number_format = '"=1+"0'
    workbook.save(file)
    route = f"/documents/{mulu.upload('a.xlsx', file.getvalue(), wait='searchable')['id']}/tables"
    (table,) = mulu.get(route)["items"]
    data = mulu.http.get(f"{route}/{table['id']}", params={"format": "csv"}).content
    _, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    assert [amount for _, amount in rows] == ["'=1+7", "'-1/A1", "-$1,200.50", "--"]


def test_a_workbook_keeps_merges_and_types_and_holds_no_formula(mulu, report):
    data = mulu.http.get(report[2], params={"format": "xlsx"}).content
    sheet = openpyxl.load_workbook(io.BytesIO(data)).active
    assert {"C1:D1", "A1:A2", "C3:C4"} <= set(map(str, sheet.merged_cells.ranges))
    assert [(cell.value, cell.data_type) for cell in sheet[3]] == [
        ("销售部", "s"),
        ('=HYPERLINK("x")', "s"),
        (50000, "n"),
        (0.125, "n"),
        (datetime(2024, 3, 5), "d"),
    ]
    assert sheet["D3"].number_format == "0.0%"


def test_a_table_too_large_for_a_file_is_refused_with_the_way_out(mulu, report, monkeypatch):
    monkeypatch.setattr(table_files, "MAX_SLOTS", 9)
    refused = mulu.http.get(report[2], params={"format": "csv"})
    assert refused.status_code == 413 and "format=json" in refused.json()["detail"]


def test_tables_are_paged_cut_by_range_and_keep_their_ids_through_other_edits(mulu):
    tables = sales(2023, 9400) + sales(2022, 9200)
    document = mulu.upload("sales.md", f"# Sales\n\n{tables}", wait="searchable")["id"]
    route = f"/documents/{document}/tables"
    first = mulu.get(route, limit=1)
    (second,) = mulu.get(route, cursor=first["next_cursor"])["items"]
    assert second["caption"] == "January–June 2022"

    at = mulu.text(document).index("9207")
    cells = mulu.get(f"{route}/{second['id']}", start=at, end=at + 1)["cells"]
    assert [(c["row"], c["value"]) for c in cells[1::2]] == [(0, "Sales"), (8, 9207)]

    edited = f"# Sales\n\nRestated.\n\n{tables.replace('9400', '9401')}"
    mulu.upload("sales.md", edited, to=document, wait="searchable")
    changed, same = mulu.get(route)["items"]
    assert changed["id"] != first["items"][0]["id"] and same["id"] == second["id"]


@pytest.mark.parametrize(("year", "figure"), [(2022, 9233), (2023, 9433)])
def test_a_row_is_answered_from_the_table_of_the_period_asked_for(mulu, year, figure):
    mulu.upload("report-2023.md", f"# Sales\n\n{sales(2023, 9400)}{sales(2022, 9200)}")
    reply = mulu.ask(f"What were the sales of Zone GDX in {year}?")
    assert [c["quote"] for c in reply["citations"]] == [f"| Zone GDX | {figure} |"]
    assert reply["short_answer"] == str(figure)
    assert reply["answer"].endswith(f"Zone GDX · Sales · January–June {year}")


def test_a_row_under_a_merged_amount_is_quoted_with_that_amount(mulu, report):
    (citation,) = mulu.ask("What is the budget of @home?")["citations"]
    assert citation["quote"].count("50,000") == 1 and "@home" in citation["quote"]


def test_the_end_of_a_row_too_long_for_a_chunk_is_quoted_with_its_name_and_in_its_columns(mulu):
    terms = "Some general terms apply here. " * 40 + "Cancellation is free."
    text = f"| Plan | Terms | Price |\n|--|--|--|\n| Gold | {terms} | 99 |\n| Iron | none | 5 |\n"
    mulu.upload("plans.md", text)
    row = mulu.ask("cancellation")["answer"].split("\n")[2]
    assert row.startswith("| Gold | …") and row.endswith("Cancellation is free. | 99 |")


def test_a_grid_has_a_text_and_a_typed_value_for_each_row_of_each_column(mulu):
    text = """<table><tr><th>Region<th>Due<th>Weight<th>Budget
        <tr><td rowspan=2>North<td>5 March 2024<td>980 g<td rowspan=2>1,500
        <tr><td>2023-01-02<td><s>3 kg</s> 2 kg
        <tr><td>South<td><td>1 kg<td>(20)
        <tr><td>Total<td><td><td>1,480</table>"""
    document = mulu.upload("loads.html", text)["id"]
    (table,) = mulu.get(f"/documents/{document}/tables")["items"]
    grid = mulu.get(f"/documents/{document}/tables/{table['id']}/grid")
    region, due, weight, budget = grid["columns"]
    assert (region["texts"], region["values"]) == (["North", "North", "South", "Total"], [])
    assert due["values"] == ["2024-03-05", "2023-01-02", None, None]
    assert (weight["texts"][1], weight["values"][1]) == ("~~3 kg~~ 2 kg", 2)
    assert weight["units"] == ["g", "kg"]
    assert budget["values"] == [1500, None, -20, 1480]
    assert [[*merge.values()] for merge in grid["merges"]] == [[1, 0, 2, 1], [1, 3, 2, 1]]
    assert (next(cell["text"] for cell in grid["header"]), grid["total_rows"]) == ("Region", [4])
