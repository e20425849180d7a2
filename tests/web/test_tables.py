"""Tables in a document's text, and the view that sorts, filters and downloads a whole one."""

import csv
from datetime import date

from playwright.sync_api import expect

from tests.formats.samples import pdf
from tests.formats.samples.sheets import xlsx
from tests.formats.samples.word import cell, docx, heading, p, row, table
from tests.formats.samples.word_settings import setting
from tests.support.browser import PHONE
from tests.web.test_structure import link, spans

IN_CHINESE = PHONE | {"locale": "zh-CN", "color_scheme": "dark"}
WEEKS = range(1, 23)
_START, _MORE = setting("vMerge", "restart"), setting("vMerge")
# The left edges of a header's cell and of a cell below it, and whether that header is on top.
_HEADER_OVER = """(cell, label) => {
  const headers = [...cell.closest("table").querySelectorAll("th")];
  const header = headers.find((th) => th.innerText === label);
  const { left, top, width, height } = header.getBoundingClientRect();
  const isSeen = header.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  return isSeen && Math.abs(left - cell.getBoundingClientRect().left) < 1;
}"""

COSTS = """<p>Costs by office:</p><table>
<tr><th rowspan=2>Office<th rowspan=2>Item<th colspan=2>2024<th rowspan=2>Rent
<tr><th>Paid on<th>Amount
<tr><td colspan=5>Domestic:
<tr><td rowspan=2>上海<td>Desks<td>5 March 2024<td>1,200<td rowspan=2>50,000
<tr><td>=HYPERLINK("x")<td>2024-01-09<td>(30)
<tr><td>北京<td>Lamps<td><td>TBD<td>9,000
<tr><td colspan=5>Remote:
<tr><td>广州<td>Chairs <s>and stools</s><td>2024年11月2日<td>85<td>700
<tr><td>安庆<td>Rugs<td>2023-12-31<td><td>60,000
<tr><td>重庆<td>Mats<td>2024-02-29<td>400<td>800
<tr><td>Total<td><td><td>1,655<td>120,500
</table>"""


def weekly_sales(shops):
    """A Word table of 25 columns under two header rows. Shop 7 sold 7021 in week 21."""
    as_header = setting("tblHeader")
    top = (cell("Region", _START), cell("Shop", _START), cell("Week", setting("gridSpan", 22)))
    rows = [
        row(*top, cell("Budget", _START), properties=as_header),
        row(
            *[cell("", _MORE)] * 2, *(f"W{w}" for w in WEEKS), cell("", _MORE), properties=as_header
        ),
    ]
    for n in range(1, shops + 1):
        merge = _START if n == 1 else _MORE if n <= 3 else ""
        region, budget = (("North", "50000"), ("", ""), ("South", "900"))[(n > 1) + (n > 3)]
        sold = (f"{n}{week:03}" for week in WEEKS)
        rows.append(row(cell(region, merge), f"Shop {n}", *sold, cell(budget, merge)))
    return docx(heading("Sales") + table(*rows) + p("Figures are unaudited."))


def open_table(visit, api, document, state="", **options):
    (listed,) = api.get(f"/documents/{document}/tables")["items"]
    return visit(api, f"tables/{document}?table={listed['id']}{state}", **options)


def expect_header_over(tab, body_cell, label):
    tab.wait_for_function(
        f"([cell, label]) => ({_HEADER_OVER})(cell, label)", arg=[body_cell.element_handle(), label]
    )


def swipe_right(tab):
    screen = tab.context.new_cdp_session(tab.page)
    moves = [("touchMove", [{"x": x, "y": 400}]) for x in range(80, 320, 40)]
    for kind, points in (("touchStart", [{"x": 40, "y": 400}]), *moves, ("touchEnd", [])):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def column(tab, number):
    """Counted from 1, after the rows' own numbers."""
    return tab.locator(f"tbody tr:not(.divider) td:nth-of-type({number})")


def saved_lines(tab, button):
    with tab.expect_download() as download:
        tab.button(button).click()
    return [*csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines())]


def test_a_word_table_keeps_its_spans_and_its_header_stays_over_its_columns(api, visit):
    document = api.upload("sales.docx", weekly_sales(90))["id"]
    tab = visit(api, f"documents/{document}")
    first, later = tab.locator(".table-frame").first, tab.locator(".table-frame").nth(1)
    expect(first.locator("thead tr").last.locator("th")).to_have_count(22)
    assert spans(first.locator("thead tr").first.locator("th")) == [
        *(["Region", 2, 1], ["Shop", 2, 1], ["Week", 1, 22], ["Budget", 2, 1])
    ]
    assert spans(first.locator("td[rowspan]")) == [["North", 3, 1], ["50000", 3, 1]]
    expect(tab.get_by_text("50000")).to_have_count(1)

    first.get_by_role("cell", name="Shop 4", exact=True).hover()
    tab.mouse.wheel(0, 400)
    expect(first.get_by_role("cell", name="North")).not_to_be_in_viewport()
    tab.mouse.wheel(0, -400)
    expect(first.get_by_role("cell", name="North")).to_be_in_viewport()
    tab.tab_to(first)
    tab.press(*["ArrowRight"] * 60)
    expect(first.get_by_role("cell", name="50000")).to_be_in_viewport()
    far_down = first.get_by_role("cell", name="35021")
    far_down.evaluate("cell => cell.scrollIntoView({ block: 'center' })")
    expect(first.get_by_role("cell", name="50000")).not_to_be_in_viewport()
    expect_header_over(tab, far_down, "W21")
    expect(tab.locator(".table-scrollbar").first).to_be_in_viewport()
    tab.audit()
    later.locator("tbody tr").nth(20).evaluate("row => row.scrollIntoView({ block: 'center' })")
    expect_header_over(tab, later.locator("tbody tr").nth(20).locator("td").nth(22), "W21")


def test_a_range_within_a_cell_lights_that_cell_and_brings_it_into_view(api, visit):
    document = api.upload("sales.docx", weekly_sales(30))["id"]
    tab = visit(api, link(api, document, "11021"), **IN_CHINESE)
    expect(tab.locator(".lit")).to_have_text(["11021"])
    expect(tab.locator(".lit")).to_be_in_viewport(ratio=1)
    expect_header_over(tab, tab.locator(".lit"), "W21")
    tab.audit()
    swipe_right(tab)
    expect(tab.locator(".lit")).not_to_be_in_viewport()
    tab.get_by_role("link", name="就此表提问").scroll_into_view_if_needed()
    tab.audit()

    tab = visit(api, "search?q=25021&strategy=bm25")
    tab.locator(".hit", has_text="25021").get_by_role("button", name="Open the source").click()
    source = tab.locator(".source")
    expect(source.locator("tr.quoted").first).to_be_in_viewport()
    above = source.get_by_role("cell", name="18021")
    above.evaluate("cell => cell.scrollIntoView({ block: 'center', inline: 'center' })")
    expect_header_over(tab, above, "W21")


def test_each_page_of_a_long_pdf_table_is_marked_among_its_rows_and_can_be_opened(api, visit):
    rows = [[f"Part {n}", f"{n * 3}", f"{n * 7}"] for n in range(1, 100)]
    pages = ([pdf.table([["Part", "Stock", "Price"], *rows[n : n + 33]])] for n in (0, 33, 66))
    tab = visit(api, f"documents/{api.upload('parts.pdf', pdf.pdf(*pages))['id']}")
    expect(tab.locator(".page-start")).to_have_text(["p. 2", "p. 3"])
    expect(tab.locator(".page-start + tr td:first-child")).to_have_text(["Part 34", "Part 67"])
    third = tab.locator(".page-start").get_by_role("button", name="p. 3")
    tab.tab_to(third)
    tab.audit()
    tab.press("Enter")
    expect(tab.dialog().get_by_role("img", name="p. 3")).to_be_visible()
    tab.press("Escape")
    expect(third).to_be_focused()


def test_rows_sort_by_their_values_and_no_total_or_merged_amount_misleads(api, visit):
    document = api.upload("costs.html", COSTS)["id"]
    tab = visit(api, f"documents/{document}")
    tab.tab_to(tab.get_by_role("link", name="Sort and filter"))
    tab.press("Enter")
    expect(tab.locator(".sheet-tools [role=status]")).to_have_text("6 rows · 1 total")
    assert spans(tab.locator("td[rowspan]")) == [["上海", 2, 1], ["50,000", 2, 1]]
    expect(tab.locator("td s")).to_have_text("and stools")
    tab.audit()

    tab.tab_to(tab.button("Amount"))
    for order, amounts in (
        ("ascending", ["(30)", "85", "400", "1,200"]),
        ("descending", ["1,200", "400", "85", "(30)"]),
    ):
        tab.press("Enter")
        expect(tab.locator(f"[aria-sort={order}]")).to_have_text("Amount")
        expect(column(tab, 5)).to_have_text([*amounts, "TBD", "", "1,655"])
    expect(tab.locator(".divider + .total")).to_have_count(1)
    expect(column(tab, 1)).to_have_text(
        ["Domestic", "Remote", "Remote", "Domestic", "Domestic", "Remote", ""]
    )
    expect(tab.locator("[data-note='(shared by 2 rows)']")).to_have_text(["50,000"] * 2)
    tab.audit()
    tab.press("Enter")
    expect(tab.locator("[aria-sort], .divider")).to_have_count(0)
    expect(tab.locator(".row-group")).to_contain_text(["Domestic", "Remote"])

    for name, offices in (
        ("Office", "安庆 北京 重庆 广州 上海 上海"),
        ("Paid on", "安庆 上海 重庆 上海 广州 北京"),
        ("Rent", "广州 重庆 北京 上海 上海 安庆"),
    ):
        tab.button(name).click()
        expect(column(tab, 2)).to_have_text([*offices.split(), "Total"])


def test_a_filter_is_kept_in_the_address_and_its_rows_are_saved_with_no_formula(api, visit):
    document = api.upload("costs.html", COSTS)["id"]
    tab = open_table(visit, api, document)
    field, count = (
        tab.get_by_role("searchbox", name="Filter rows"),
        tab.locator(".sheet-tools [role=status]"),
    )
    field.fill("上海 DOMESTIC")
    expect(count).to_have_text("2 of 6 rows")
    assert saved_lines(tab, "Download these rows") == [
        ["Group", "Office", "Item", "2024 / Paid on", "2024 / Amount", "Rent"],
        ["Domestic", "上海", "Desks", "5 March 2024", "1,200", "50,000"],
        ["Domestic", "上海", '\'=HYPERLINK("x")', "2024-01-09", "(30)", ""],
    ]
    assert len(saved_lines(tab, "CSV")) == 10
    hint = tab.get_by_text("To compare, choose a column")
    field.fill("'; drop table t; --")
    expect(tab.get_by_role("heading", name="No rows match")).to_be_visible()
    expect(hint).to_be_hidden()
    field.fill("＞ 99")
    expect(hint).to_be_visible()
    tab.audit()
    for label, test, items in (
        ("2024 / Paid on", "<= 2024年2月", ['=HYPERLINK("x")', "Rugs", "Mats"]),
        ("2024 / Amount", "1200", ["Desks"]),
        ("2024 / Amount", "> 99", ["Desks", "Mats", ""]),
    ):
        tab.get_by_label("Column to filter").select_option(label=label)
        field.fill(test)
        expect(column(tab, 3)).to_have_text(items)
    tab.button("Amount").click()
    tab.reload()
    expect(column(tab, 3)).to_have_text(["Mats", "Desks", ""])
    expect(count).to_have_text("2 of 6 rows · 1 total")

    phone = visit(api, tab.page.url.partition("#/")[2], **IN_CHINESE)
    expect(phone.locator(".sheet-tools [role=status]")).to_have_text(
        "6 行中有 2 行符合 · 另有 1 行合计"
    )
    phone.audit()
    phone.button("恢复原样").click()
    expect(phone.locator("tbody tr")).to_have_count(9)
    expect(phone.get_by_role("searchbox")).to_be_empty()


def test_a_comparison_may_name_the_unit_of_its_column(api, visit):
    document = api.upload("fees.csv", 'Club,Fee\nChess,$90\nGolf,"$1,200"\n')["id"]
    tab = open_table(visit, api, document, "&in=2&filter=>+$100")
    expect(column(tab, 1)).to_have_text(["Golf"])


def test_a_long_sheet_is_sorted_whole_in_a_bounded_page_that_leads_back_to_its_cell(api, visit):
    rows = [[f"SO-{n}", date(2024, 1, 1 + n % 28), f"{n} g"] for n in range(1, 5001)]
    rows[-1][2] = "9 kg"
    workbook = xlsx({"Orders": [["Order", "Day", "Weight"], *rows]})
    document = api.upload("orders.xlsx", workbook)["id"]
    place = link(api, document, "SO-777").partition("?")[2]
    tab = open_table(visit, api, document, f"&{place}")
    expect(tab.locator(".lit")).to_have_text("SO-777")
    expect(tab.locator(".lit")).to_be_in_viewport()
    expect_header_over(tab, tab.locator(".lit"), "Order")
    expect(tab.get_by_text("Page 8 of 50")).to_be_visible()
    tab.button("Weight").click()
    expect(tab.get_by_text("several units (g, kg)")).to_be_visible()
    tab.button("Order").click()
    tab.button("Last page").focus()
    tab.press("Enter")
    expect(column(tab, 1).last).to_have_text("SO-5000")  # which max_rows kept out of the text
    expect(tab.button("Last page")).to_be_focused()
    assert tab.elements() < 1000
    tab.audit()
    tab.get_by_role("link", name="Back to the document").click()
    expect(tab.locator(".reader .lit")).to_have_text("SO-777")

    tab.button("Find").click()
    expect(tab.get_by_role("search")).to_contain_text("only the first rows")
    tab.audit()
    tab.get_by_role("link", name="Filter the whole table").click()
    expect(tab.get_by_role("listitem")).to_contain_text("5,000 rows")


def test_a_documents_tables_are_listed_with_their_doubts_and_keep_to_their_version(api, visit):
    def garden(grams):
        header = row("Seed", "Bed", "Grams", properties=setting("tblHeader"))
        first = table(header, ["Leek", "North", grams], ["Kale", "South", "15"])
        return docx(first + p("") + table(["Beet", "East", "25"], ["Chard", "West", "30"]))

    document = api.upload("garden.docx", garden("40"))["id"]
    api.upload("garden.docx", garden("45"), to=document)
    old = api.get(f"/documents/{document}/tables", version=1)["items"][0]["id"]
    tab = visit(api, f"documents/{document}?version=1")
    expect(tab.locator(".document-table .note")).to_contain_text("more of the table before it")
    tab.get_by_role("link", name="Sort and filter").first.click()
    expect(column(tab, 3)).to_have_text(["40", "15"])
    expect(tab.get_by_role("link", name="Ask about this table")).to_have_attribute(
        "href", f"#/ask?document={document}&table={old}&version=1"
    )
    tab.get_by_role("link", name="All tables").click()
    entries = tab.get_by_role("listitem").get_by_role("link")
    expect(entries).to_contain_text(["Seed · Bed · Grams", "Check"])
    tab.audit()
    tab.tab_to(entries.last)
    tab.press("Enter")
    expect(tab.get_by_text("Check this table against the original")).to_be_visible()
    tab.get_by_role("link", name="Back to the document").click()
    expect(tab.get_by_role("cell", name="Chard")).to_be_in_viewport()
    expect(tab.get_by_role("cell", name="Leek")).not_to_be_in_viewport()

    phone = visit(api, f"tables/{document}?table={old}", **IN_CHINESE)
    phone.tolerate("404")
    expect(phone.get_by_role("heading")).to_have_text("这张表格已有改动，或已不存在")
    phone.audit()
    phone.get_by_role("link", name="全部表格").click()
    expect(phone.get_by_role("listitem")).to_have_count(2)
    phone.audit()
    api.http.delete(f"/documents/{document}")
    phone.get_by_role("listitem").first.click()
    expect(phone.get_by_role("heading")).to_have_text("这份文档已不存在")
