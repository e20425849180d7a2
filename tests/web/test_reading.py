"""Printed pages, links to the place in view, and struck text wherever a document's words appear."""

import re

import pytest
from openpyxl.styles import Font
from playwright.sync_api import expect

from tests.formats.samples import word
from tests.formats.samples.pdf import pdf, rule, table, text
from tests.formats.samples.sheets import xlsx
from tests.support.browser import PHONE

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}
NOTATION = re.compile(r"~~|STRUCK OUT|<del>")
# It waits for what is on the screen to be drawn, or it could pass the words by.
_SCROLL_ON_TO = """words => {
  const reader = document.querySelector(".reader");
  if (reader.textContent.includes(words)) return true;
  const boxes = [...reader.querySelectorAll(".blank")].map((each) => each.getBoundingClientRect());
  if (!boxes.some(({ top, bottom }) => top < innerHeight && bottom > 0)) reader.scrollBy(0, 300);
}"""


def long_table(pages):
    """A PDF with one table that runs through all of its pages."""
    rows = (
        [["Part", "Price"], *([f"Bolt {page}-{n}", f"{page}{n}"] for n in range(34))]
        for page in range(1, pages + 1)
    )
    return pdf(*([table(own, y=80)] for own in rows))


def copied(tab, scope=None):
    tab.evaluate("navigator.clipboard.writeText('')")
    (scope or tab).get_by_role("button", name="Copy link").click()
    return tab.wait_for_function("navigator.clipboard.readText()").json_value().partition("#/")[2]


def test_any_printed_page_opens_and_has_a_link_and_a_way_to_its_text(api, visit):
    document = api.upload("prices.pdf", long_table(5))["id"]
    tab = visit(api, f"documents/{document}", **CLIPBOARD)
    pages, number = tab.dialog(), tab.get_by_label("Go to page")

    def shows(page):
        expect(pages.get_by_role("img", name=f"p. {page}")).to_be_visible()
        expect(tab.page).to_have_url(re.compile(f"page={page}"))

    tab.button("More").click()
    tab.button("Printed pages").click()
    shows(1)
    expect(tab.button("Previous page")).to_be_disabled()
    tab.press("ArrowRight")
    shows(2)
    tab.tab_to(number, "Shift+Tab")
    tab.press("5", "Enter")
    shows(5)
    expect(tab.button("Next page")).to_be_disabled()
    tab.button("Previous page").click()
    shows(4)
    tab.audit()
    link = copied(tab, pages)
    assert link == f"documents/{document}?page=4&version=1"
    tab.button("Show its text").click()
    expect(tab.get_by_role("cell", name="Bolt 4-0")).to_be_in_viewport()
    assert "page=" not in tab.page.url

    tab.button("More").click()
    tab.button("Printed pages").click()
    shows(4)
    tab.press("ArrowLeft", "Escape")
    expect(tab.get_by_role("cell", name="Bolt 3-0")).to_be_in_viewport()
    expect(tab.another(copied(tab)).get_by_role("cell", name="Bolt 3-0")).to_be_in_viewport()

    api.upload("prices.pdf", long_table(2), to=document)
    phone = visit(api, link, locale="zh-CN", color_scheme="dark", **PHONE)
    expect(phone.dialog().get_by_role("img", name="第 4 页")).to_be_visible()
    expect(phone.dialog()).to_contain_text("/ 5")
    phone.audit()
    phone.go(f"documents/{document}?page=4")
    expect(phone.dialog()).to_contain_text("没有第 4 页，这份文档共 2 页")
    phone.press("Escape")
    expect(phone.locator(".reader")).to_be_focused()


def test_copy_link_gives_the_place_in_view(api, visit):
    lines = "".join(f"Line {n} of a long section.\n\n" for n in range(300))
    items = "".join(f"- Item {n}\n" for n in range(100))
    document = api.upload("long.md", f"# Long\n\n{lines}{items}")["id"]
    start = api.text(document).index("Line 20 ")
    tab = visit(api, f"documents/{document}?start={start}&end={start + 7}", **CLIPBOARD)
    expect(tab.locator("mark")).to_be_in_viewport()
    link = copied(tab)
    api.upload("long.md", "# Long\n\nNow it is short.", to=document)
    tab = tab.another(link)
    expect(tab.locator("mark", has_text="Line 20")).to_be_in_viewport()

    for words in ("Line 130 of a long section.", "Item 50"):
        place = tab.locator(".reader").get_by_text(words, exact=True)
        tab.wait_for_function(_SCROLL_ON_TO, arg=words)
        place.evaluate("place => place.scrollIntoView()")
        other = tab.another(copied(tab))
        there = other.locator(".reader").get_by_text(words, exact=True)
        expect(there).to_be_in_viewport()
        assert there.bounding_box()["y"] == pytest.approx(place.bounding_box()["y"], abs=20)
        expect(other.locator("mark")).to_have_count(0)
        tab.bring_to_front()


def struck_in_word():
    def struck(words):
        return word.run(words, "<w:strike/>")

    body = word.p(struck("Old") + word.run(" fees"), word.outline_level(0))
    return word.docx(body + word.p(word.run("The fee is ") + struck("forty") + word.run(" ten.")))


def struck_in_sheet():
    def strike(sheet):
        sheet["B2"].font = Font(strike=True)

    return xlsx({"Fees": [["What", "Was", "Now"], ["The fee is", "forty", "ten"]]}, strike)


def test_struck_text_is_struck_through_wherever_it_is_shown(api, visit):
    files = {
        "a.docx": struck_in_word(),
        "b.html": "<h1><del>Old</del> fees</h1><p>The fee is <s>forty</s> ten.</p>",
        "c.md": "# ~~Old~~ fees\n\nThe fee is <del>forty</del> ten.\n\n# Other\n\nNone.",
        "e.xlsx": struck_in_sheet(),
        "d.pdf": pdf(
            [text("The fee is"), text("forty", 120), rule(119, 97, 141, 97), text("ten.", 146)]
        ),
    }
    documents = {name: api.upload(name, content)["id"] for name, content in files.items()}
    tab = visit(api)
    main = tab.locator("main")

    def strikes(place, words):
        expect(tab.locator(f"{place} s").first).to_have_text(words)
        expect(main).not_to_contain_text(NOTATION)
        tips = main.locator("[title]").evaluate_all("all => all.map((each) => each.title)")
        assert not NOTATION.search(" ".join(tips))

    strikes(".file-detail", "Old")
    for name, document in documents.items():
        tab.go(f"documents/{document}?find=fee+is")
        expect(tab.get_by_role("heading", level=1)).to_have_text(name)
        tab.button("All matches").click()
        strikes(".reader :is(p, td)", "forty")
        strikes(".match-words", "forty")
        if name not in ("d.pdf", "e.xlsx"):
            for place in (".entry-title", ".section-card h3", ".reader h2", ".match-place"):
                strikes(place, "Old")

    tab.go("search?q=fee&strategy=bm25")
    strikes(".hit h2", "Old")
    strikes(".hit .prose", "forty")

    api.script["answer"] = "The fee is ten [1][2][3][4][5]."
    tab.go("ask").ask("What is the fee?")
    strikes(".citation-quote", "forty")
    strikes(".citation-place", "Old")


def test_a_passage_cut_out_of_a_long_strike_is_still_struck(api, visit):
    gone = "".join(f"第{n}号阀门每日检查一次。" for n in range(300))
    page = f"<h1>检查</h1><p>原规定：<del>{gone}</del>现已取消。</p>"
    document = api.upload("阀门.html", page)["id"]
    tab = visit(api, f"documents/{document}?find=第150号")
    tab.button("All matches").click()
    expect(tab.locator(".match-words s mark")).to_have_text("第150号")

    tab.tolerate("Failed to load resource")
    # With no blocks to draw from, hits are shown as they were found.
    tab.route("**/blocks?*", lambda route: route.fulfill(status=500))
    tab.go("search?q=299+取消&strategy=bm25")
    hit = tab.locator(".hit .prose", has_text="现已取消")
    expect(hit.locator("s").last).to_contain_text("每日检查一次")
    expect(hit.locator("s", has_text="现已取消")).to_have_count(0)
    expect(tab.locator("main")).not_to_contain_text(NOTATION)
