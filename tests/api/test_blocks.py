"""The blocks route gives each block's structure, and of a table only the rows that are wanted."""

import pytest

from app.store import tables
from tests.formats.samples.sheets import xlsx
from tests.support.workbooks import regional_sales


@pytest.fixture(scope="module")
def sales(chat_server):
    api = chat_server.afresh()
    document = api.upload("sales.xlsx", regional_sales(60))["id"]
    return api, document, api.text(document)


def blocks(api, document, **query):
    return api.get(f"/documents/{document}/blocks", **query)["items"]


def around(text, words):
    return {"start": text.index(words), "end": text.index(words) + len(words)}


def test_items_and_marks_point_into_the_text(chat_server):
    api = chat_server.afresh()
    document = api.upload("a.md", "3. 𠮷 ~~48~~ 35\n   - m<sup>2</sup>\n")["id"]
    text, (block,) = api.text(document), blocks(api, document)
    assert [
        (item["level"], item["marker"], text[item["text_start"] : item["char_end"]])
        for item in block["items"]
    ] == [(1, "3.", "𠮷 ~~48~~ 35"), (2, "-", "m<sup>2</sup>")]
    assert [(m["mark"], text[m["text_start"] : m["text_end"]]) for m in block["marks"]] == [
        ("struck", "48"),
        ("raised", "2"),
    ]


def test_a_table_comes_whole_unless_its_cells_are_asked_for(sales):
    api, document, text = sales
    (block,) = blocks(api, document, **around(text, "Shop 30"))
    assert block["table"] is None
    assert "Shop 1 " in block["text"] and "Shop 60" in block["text"]


def test_a_row_comes_with_the_header_and_the_cells_merged_down_over_it(sales):
    api, document, text = sales
    (block,) = blocks(api, document, cells=True, **around(text, "Shop 30"))
    table = block["table"]
    assert block["text"] == text[block["char_start"] : block["char_end"]]
    assert (block["text"], block["rows"]) == ("| North | Shop 30 | 130 | 230 |  |", [34])
    assert table["id"] == api.get(f"/documents/{document}/tables")["items"][0]["id"]
    assert [row["sheet_row"] for row in table["rows"]] == [3, 4, 34]
    cells = {cell["text"]: cell for cell in table["cells"]}
    assert [*cells] == [
        *("Region", "Shop", "2024", "Budget", "H1", "H2"),
        *("North", "50000", "Shop 30", "130", "230"),
    ]
    assert all(text[c["char_start"] : c["char_end"]] == c["text"] for c in cells.values())
    assert cells["North"]["repeats"] == [block["char_start"] + 2]
    assert (cells["50000"]["row_span"], cells["50000"]["repeats"]) == (60, [])


def test_a_label_alone_is_found_above_a_row_and_an_empty_cell_stays_empty(chat_server):
    api = chat_server.afresh()
    rows = [["Region", "Shop", "Note"], ["North", "Quay", "new"], [None, "Mill"], ["South", "Dock"]]
    workbook = xlsx({"Shops": rows}, lambda sheet: sheet.merge_cells("A2:A3"))
    document = api.upload("shops.xlsx", workbook)["id"]
    for shop, region in {"Mill": "North", "Dock": "South"}.items():
        (block,) = blocks(api, document, cells=True, **around(api.text(document), shop))
        assert [cell["text"] for cell in block["table"]["cells"] if cell["row"]] == [region, shop]


def test_a_header_label_says_where_the_markdown_repeats_it(sales):
    api, document, text = sales
    (block,) = blocks(api, document, cells=True, **around(text, "Region"))
    repeated = {c["text"]: c["repeats"] for c in block["table"]["cells"] if c["repeats"]}
    assert repeated == {"2024": [text.index("2024 / H2")]}


def test_every_range_of_a_table_gives_whole_lines(chat_server):
    api = chat_server.afresh()
    document = api.upload("a.md", "|a|\n|-|\n|1|\n|2|\n")["id"]
    lines = [
        block["text"]
        for at in range(0, 15)
        for block in blocks(api, document, cells=True, start=at, end=at + 1)
    ]
    assert lines == [*["|a|\n|-|"] * 7, "", *["|1|"] * 3, "", *["|2|"] * 3]


def test_a_corrected_document_loads_only_the_rows_in_the_range(chat_server, monkeypatch):
    api = chat_server.afresh()
    rows = "".join(f"| Part {n} | {n} |\n" for n in range(50))
    document = api.upload("a.md", f"Stock\n\n| Part | Count |\n| - | - |\n{rows}")["id"]
    api.post(f"/documents/{document}/outline", action="make_heading", char_start=0)
    api.settled(document)
    loaded, unpack = [], tables.unpack_row
    monkeypatch.setattr(
        tables, "unpack_row", lambda row: loaded.append(row["number"]) or unpack(row)
    )
    assert [block["kind"] for block in blocks(api, document)] == ["heading", "table"]
    blocks(api, document, cells=True, **around(api.text(document), "Part 20"))
    assert loaded == [0, 21]
