"""A document's tables, lists and marks are drawn from its structure, wherever its text is shown."""

import csv

from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.formats.samples.pdf import pdf, text
from tests.support.workbooks import regional_sales

STEPS = """# Steps

7. Open the 𠮷 valve: ~~48~~ 35 m<sup>2</sup> of H<sub>2</sub>O, **at once**.
   - Slowly
     1) One turn

   Then wait.

   ```
   valve --open
   ```
7. Close it.
"""


def spans(cells):
    return cells.evaluate_all("cells => cells.map((c) => [c.textContent, c.rowSpan, c.colSpan])")


def link(api, document, words, *, within=""):
    """The address that highlights words, where they come in ``within``."""
    start = api.text(document).index(within or words) + (within or words).index(words)
    return f"documents/{document}?start={start}&end={start + len(words)}"


def test_a_table_keeps_its_merged_cells_and_can_be_downloaded(api, visit):
    document = api.upload("sales.xlsx", regional_sales(3))["id"]
    tab = visit(api, link(api, document, "| North | Shop 2 | 102 |"))
    expect(tab.locator("mark")).to_have_text(["North", "Shop 2", "102"])
    expect(tab.locator("tr.quoted .row-number")).to_have_text(["6"])
    assert spans(tab.locator("thead th:not(.row-number)")) == [
        *(["Region", 2, 1], ["Shop", 2, 1], ["2024", 1, 2], ["Budget", 2, 1]),
        *(["H1", 1, 1], ["H2", 1, 1]),
    ]
    assert spans(tab.locator("td[rowspan]")) == [["North", 3, 1], ["50000", 3, 1]]
    expect(tab.locator("td")).to_have_count(2 + 3 * 3 + 5)
    tab.go(link(api, document, "024", within="2024 / H2"))
    expect(tab.locator("th mark")).to_have_text(["024"])

    def saved(button):
        with tab.expect_download() as download:
            tab.button(button).click()
        return download.value

    as_csv, workbook = saved("CSV"), saved("Excel")
    assert as_csv.suggested_filename == "sales - Sales by shop.csv"
    lines = as_csv.path().read_text(encoding="utf-8-sig").splitlines()
    assert [*csv.reader(lines)][-1] == ["South", "Harbour", "7", "8", "900"]
    with workbook.path().open("rb") as file:
        assert [*load_workbook(file).active.values][-1] == ("South", "Harbour", 7, 8, 900)


def test_rows_far_down_a_table_come_with_all_that_gives_them_meaning(api, visit):
    api.upload("sales.xlsx", regional_sales(500))
    tab = visit(api)
    asked = []
    tab.on("request", lambda request: "/blocks" in request.url and asked.append(request))
    tab.go("search?q=Shop+400&strategy=bm25")
    hit = tab.locator(".hit", has_text="Shop 400")
    expect(hit.locator(".table-caption")).to_have_text("Sales by shop · Unit: USD thousand")
    expect(hit.locator("thead tr")).to_have_count(2)
    expect(hit.locator(".continued")).to_have_text(["North", "50000"])
    first, last = map(int, hit.locator("h2").inner_text().split()[-1].split("–"))
    shown = [*map(int, hit.locator("tbody .row-number").all_text_contents())]
    assert shown == [*range(shown[0], shown[-1] + 1)] and first <= shown[0] < shown[-1] <= last
    expect(hit.locator("> p", has_text="Part of a longer passage")).to_be_visible()
    expect(hit.locator(".lit")).to_have_text("Shop 400")
    assert len(asked) == tab.locator(".hit").count()

    hit.get_by_role("button", name="Open the source").click()
    source = tab.locator(".source")
    expect(source.locator("tr.quoted").first).to_be_in_viewport()
    expect(source.locator("tr.quoted", has_text="Shop 400")).to_have_count(1)
    expect(source.locator("table:has(.quoted) thead").first).to_be_in_viewport()
    expect(source.locator("table:has(.quoted) .continued").first).to_have_text("North")
    expect(source.locator(".lit")).to_have_text("Shop 400")
    numbers = [*map(int, source.locator("tbody .row-number").all_text_contents())]
    assert numbers == [*range(numbers[0], numbers[-1] + 1)]  # no row is lost or drawn twice


def test_a_hit_names_the_row_group_that_it_starts_in(api, visit):
    rows = "".join(f"| Asset {n} | {n} | {n} |\n" for n in range(60))
    api.upload("a.md", f"| Item | 2023 | 2024 |\n| - | - | - |\n| Current assets: | | |\n{rows}")
    hit = visit(api, "search?q=Asset+55&strategy=bm25").locator(".hit", has_text="Asset 55")
    expect(hit.locator("tbody tr").first).to_have_text("Current assets")


def test_a_list_is_nested_under_its_own_markers_and_marks_are_shown(api, visit):
    document = api.upload("steps.md", STEPS)["id"]
    tab = visit(api, link(api, document, "valve: ~~48~~ 35"))
    expect(tab.locator("mark")).to_have_text(["valve: ", "48", " 35"])
    for place in (".reader", ".hit"):
        shown = tab.locator(place)
        expect(shown.locator(".item-marker")).to_have_text(["7.", "•", "1)", "7."])
        expect(shown.locator(".items .items .items")).to_have_text("1)One turn")
        first = shown.locator(".items > li > div").first
        expect(first.locator("> p, > pre")).to_have_text(
            ["Open the 𠮷 valve: 48 35 m2 of H2O, at once.", "Then wait.", "valve --open"]
        )
        for tag, words in {"s": "48", "sup": "2", "sub": "2", "strong": "at once"}.items():
            expect(shown.locator(tag)).to_have_text([words])
        tab.go("search?q=valve")


def test_text_that_only_looks_like_structure_stays_text(api, visit):
    page = "<p>| a | b |</p><p>~~x~~</p><ul><li>| c | d |</li></ul>"
    api.upload("a.html", page)
    hit = visit(api, "search?q=a+b+c+d&strategy=bm25").locator(".hit .prose")
    expect(hit.locator("p")).to_have_text(["| a | b |", "~~x~~", "| c | d |"])


def test_marks_lose_the_notation_that_the_text_spells_them_in(api, visit):
    page = [text("H"), text("2", 79.3, 101, size=6), text("O at 10", 82.7)]
    page += [text("6", 115.6, 96, size=6), text("Pa", 122)]
    document = api.upload("steam.pdf", pdf(page))["id"]
    reader = visit(api, link(api, document, "H₂O at 10^6")).locator(".reader")
    expect(reader.locator("p")).to_have_text("H2O at 106 Pa")
    expect(reader.locator("sub mark, sup mark")).to_have_text(["2", "6"])


def test_a_released_document_is_readable_and_says_how_to_get_its_structure(released, visit):
    server, document = released, released.workbook
    row = server.text(document["id"]).strip().split("\n")[-1]
    cells = [cell.strip() for cell in row.strip("|").split("|")]
    tab = visit(server, link(server, document["id"], row))
    tab.tolerate("401")
    tab.get_by_label("API key").fill(server.key)
    tab.keyboard.press("Enter")
    expect(tab.locator("tr.quoted td")).to_have_text(cells)
    expect(tab.locator(".document-notes")).to_contain_text("mulu reindex")
    expect(tab.button("CSV")).to_have_count(0)
    tab.button("Reindex").click()
    expect(tab.button("CSV").first).to_be_visible()
    expect(tab.get_by_text("mulu reindex")).to_have_count(0)
