"""References are links with a preview and a way back, and Find sees the text that is not drawn."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.workbooks import regional_sales
from tests.web.test_page import BOUNDED

FILLER = "".join(f"Article {n} Desk {n} is cleared every evening.\n\n" for n in range(6, 400))
CODE = f"""# Staff Code

Article 1 "Worker" means anyone who is on the payroll.

Article 2 A Worker who is late pays the fine in Article 400.

Article 3 A Worker may appeal:

- under Article 2;
- under Article 999;
- under Section 13 of the Exchange Act.

Article 4 A Worker is bound by Articles 6 to 8.[^1]

| Fault | Rule |
| --- | --- |
| Lateness | See Article 2 |

Article 5 Desks are shared.

```
{"a line of code that is wider than the screen, " * 5}
```

{FILLER}Article 400 The fine is ~~forty~~ ten crowns.

[^1]: Also on holidays.
"""
LAW = """# 示例休假法

第一条 职工每年休假十日。

第二条 有下列情形之一的，不得休假：

（一）处于试用期；

（二）已请长假。

第三条 违反本法第二条第一项的，依照本法第九条处理。

第四条 本法第二条不适用于病假。
"""
RULES = "# 实施细则\n\n第一条 依照《示例休假法》第二条审批。\n\n第二条 编号须符合 [^a-z]。\n"


def top_of(element):
    return element.bounding_box()["y"]


def test_a_reference_is_previewed_followed_and_returned_from_to_the_very_spot(api, visit):
    document = api.upload("code.md", CODE)["id"]
    tab = visit(api, f"documents/{document}")
    text, card = tab.locator(".reader > .prose"), tab.dialog()
    fine = text.get_by_role("link", name="Article 400")
    expect(text.locator(":is(li, td) a")).to_have_text(["Article 2", "Article 2"])
    underlines = "terms => terms.map((term) => getComputedStyle(term).textDecorationLine)"
    terms = text.get_by_role("link", name="Worker")
    assert terms.evaluate_all(underlines) == ["underline", "none", "none"]
    terms.last.hover()
    expect(card).to_contain_text("anyone who is on the payroll")
    text.locator("sup").get_by_role("link", name="1", exact=True).hover()
    expect(card.locator(".prose")).to_have_text("1 Also on holidays.")
    expect(card).not_to_contain_text("^")
    fine.hover()
    expect(card.locator("s")).to_have_text("forty")
    tab.audit()

    tab.locator(".reader").evaluate("reader => { reader.scrollTop = 77 }")
    left_at = top_of(fine)
    for go_back in (tab.button("Back to Article 2").click, tab.go_back):
        fine.click()
        expect(text.locator("mark", has_text="ten crowns")).to_be_in_viewport()
        expect(tab.button("Back to Article 2")).to_be_visible()
        go_back()
        expect(fine).to_be_focused()
        assert top_of(fine) == pytest.approx(left_at, abs=1)
        expect(tab.locator("mark, .way-back button")).to_have_count(0)

    several = text.get_by_role("button", name=re.compile("6 to 8"))
    tab.tab_to(several)
    expect(card.get_by_role("link")).to_have_text(["Article 6", "Article 7", "Article 8"])
    tab.press("Escape")
    expect(card).to_have_count(0)
    tab.press("Enter")
    tab.tab_to(card.get_by_role("link", name="Article 7"))
    tab.press("Enter")
    expect(text.locator("mark")).to_have_text("Article 7 Desk 7 is cleared every evening.")
    tab.go_back()
    expect(several).to_be_focused()


def test_references_that_lead_nowhere_are_marked_and_listed_in_the_version_in_view(api, visit):
    document = api.upload("code.md", CODE)["id"]
    api.upload("code.md", CODE.replace("999", "5").replace("ten crowns", "nothing"), to=document)
    tab = visit(api, f"documents/{document}?version=1")
    text = tab.locator(".reader > .prose")
    expect(text.locator(".broken")).to_have_text(["Article 999"])
    expect(text.get_by_title("This text is not in the library")).to_contain_text("Section 13")
    text.locator(".broken").click()
    expect(tab.dialog()).to_contain_text("leads nowhere")
    text.get_by_role("link", name="Article 400").click()
    expect(text.locator("mark", has_text="ten crowns")).to_be_in_viewport()

    tab.tab_to(tab.button("More"), "Shift+Tab")
    tab.press("Enter")
    expect(tab.get_by_role("link", name="Tables")).to_have_attribute(
        "href", f"#/tables/{document}?version=1"
    )
    tab.audit()
    tab.tab_to(tab.button("Broken references"))
    tab.press("Enter")
    broken = tab.dialog().get_by_role("link")
    expect(broken).to_have_text(["Article 3“Article 999”"])
    tab.audit()
    tab.tab_to(broken)
    tab.press("Enter")
    expect(text.locator(".broken mark")).to_be_in_viewport()

    tab.go(f"documents/{document}")
    expect(text.locator("li a")).to_have_text(["Article 2", "Article 5"])
    tab.button("More").click()
    tab.button("Broken references").click()
    expect(tab.dialog()).to_contain_text("No broken references were found")
    tab.press("Escape")
    expect(tab.button("More")).to_be_focused()


def test_a_finger_follows_what_cites_a_clause_into_another_document_and_back(api, visit):
    law = api.upload("示例休假法.md", LAW)["id"]
    api.upload("实施细则.md", RULES)
    tab = visit(api, f"documents/{law}", locale="zh-CN", color_scheme="dark", **PHONE)
    text, card = tab.locator(".reader > .prose"), tab.dialog()
    expect(text.locator(".cited-by")).to_have_text(["被引 3 处"])
    text.locator(".block", has_text="不得休假").get_by_role("button").tap()
    expect(card.locator("strong")).to_have_text(["第三条", "第四条", "第一条"])
    tab.audit()
    card.get_by_role("link", name="实施细则.md").tap()
    expect(tab.get_by_role("heading", level=1)).to_have_text("实施细则.md")
    expect(tab.button("返回 示例休假法.md")).to_be_visible()
    expect(text).to_contain_text("[^a-z]")  # which marks no note

    text.get_by_role("link").tap()
    expect(card).to_contain_text("处于试用期")
    expect(card).to_contain_text("示例休假法.md")
    tab.audit()
    card.get_by_role("link").tap()
    expect(text.locator("mark", has_text="不得休假")).to_be_in_viewport()
    tab.button("返回 实施细则.md").tap()
    tab.button("返回 示例休假法.md").tap()
    expect(tab.get_by_role("heading", level=1)).to_have_text("示例休假法.md")

    tab.button("更多").tap()
    expect(tab.get_by_role("link", name="表格")).to_have_count(0)
    tab.audit()
    tab.button("失效的引用").tap()
    expect(card.get_by_role("link")).to_have_text(["第三条“本法第九条”"])
    tab.audit()


def test_a_reference_in_the_source_panel_has_its_preview_and_opens_the_document(api, visit):
    api.upload("code.md", CODE)
    tab = visit(api, "search?q=late+pays&strategy=bm25")
    tab.locator(".hit", has_text="is late").get_by_role("button", name="Open the source").click()
    link = tab.locator(".source article").get_by_role("link", name="Article 400")
    tab.tab_to(link)
    expect(tab.dialog()).to_contain_text("ten crowns")
    tab.press("Escape")
    expect(tab.dialog()).to_have_count(0)
    expect(link).to_be_focused()
    tab.press("Enter")
    expect(tab.locator(".document mark", has_text="ten crowns")).to_be_in_viewport()


def test_a_link_keeps_its_version_until_the_reader_uploads_another(api, visit):
    document = api.upload("示例休假法.md", LAW)["id"]
    tab = visit(api, f"documents/{api.upload('实施细则.md', RULES)['id']}")
    link = tab.locator("article").get_by_role("link")
    expect(link).to_be_visible()
    api.upload("示例休假法.md", LAW.replace("十日", "十五日，另加路程所需的时间"), to=document)
    link.click()
    expect(tab.locator("mark").first).to_have_text("第二条 有下列情形之一的，不得休假：")

    tab.go(f"documents/{document}?version=2&start=0&end=7&find=路程")
    expect(tab.locator(".find-count")).to_have_text("1 match")
    tab.choose_files(
        tab.button("New version"), {"示例休假法.md": f"{LAW}\n路程另计，路程自理。".encode()}
    )
    tab.button("Upload").click()
    expect(tab.locator(".find-count")).to_have_text("2 matches")
    assert "version=" not in tab.page.url


def test_find_counts_lights_and_lists_matches_that_are_not_drawn(api, visit):
    parts = (f"# Part {n}\n\n" + f"The 𠮷 valve {n} is shut.\n\n" * 30 for n in range(100))
    old = "".join(parts) + "| Last |\n| --- |\n| VALVE |\n"
    document = api.upload("valves.md", old)["id"]
    api.upload("valves.md", "# Part 0\n\nOne valve.", to=document)
    tab = visit(api, f"documents/{document}?version=1")
    count, current = tab.locator(".find-count"), tab.locator(".reader .current")
    tab.section("Part 2").click()
    expect(tab.get_by_role("heading", name="Part 2", exact=True).last).to_be_in_viewport()
    tab.press("Control+f")
    tab.keyboard.type("valve")
    expect(count).to_have_text("61 of 3,001")
    expect(tab.locator(".reader p:has(.current)")).to_have_text("The 𠮷 valve 2 is shut.")
    expect(current).to_have_text("valve")
    expect(tab.locator(".reader p:not(:has(mark.found))")).to_have_count(0)
    tab.press("Enter", "Enter", "Shift+Enter")
    expect(count).to_have_text("62 of 3,001")
    assert tab.page.url.endswith("&version=1&find=valve")

    tab.go(f"documents/{document}?version=1&find=valve")
    expect(count).to_have_text("1 of 3,001")
    tab.button("Previous match").click()
    expect(tab.locator("td .current")).to_be_in_viewport()
    tab.tab_to(tab.button("All matches"))
    tab.press("Enter")
    rows = tab.get_by_role("list", name="All matches").get_by_role("button")
    expect(rows.last).to_have_text("Part 99VALVE")
    expect(rows.last).to_have_attribute("aria-current", "true")
    rows.nth(-3).click()
    expect(count).to_have_text("2,999 of 3,001")
    expect(current).to_be_in_viewport()
    assert tab.elements() < BOUNDED
    tab.audit()

    tab.get_by_role("searchbox").fill("gasket")
    expect(count).to_have_text("No matches")
    tab.get_by_role("searchbox").fill("shut")
    expect(current).to_have_text("shut")
    tab.press("Escape")
    expect(tab.locator("mark")).to_have_count(0)
    expect(tab.locator(".reader")).to_be_focused()
    assert "find=" not in tab.page.url


def test_find_counts_a_merged_label_once_and_outlasts_a_lost_connection(api, visit):
    document = api.upload("sales.xlsx", regional_sales(3))["id"]
    tab = visit(api, f"documents/{document}?find=north")
    tab.tolerate("Failed to load resource")
    expect(tab.locator("mark.current")).to_have_text("North")
    expect(tab.locator(".find-count")).to_have_text("1 of 1")

    tab.context.set_offline(True)
    tab.get_by_role("searchbox").fill("harbour")
    expect(tab.get_by_role("alert").first).to_contain_text("could not be reached")
    expect(tab.locator("mark")).to_have_count(0)
    expect(tab.get_by_role("cell", name="Harbour")).to_be_visible()
    tab.context.set_offline(False)
    tab.press("Enter")
    expect(tab.locator("mark.current")).to_have_text("Harbour")


def test_find_waits_for_an_input_method_and_fits_a_phone(api, visit):
    law = api.upload("示例休假法.md", LAW)["id"]
    tab = visit(api, f"documents/{law}", locale="zh-CN", color_scheme="dark", **PHONE)
    tab.clock.install()
    asked = []
    tab.on("request", lambda r: r.url.endswith("/find") and asked.append(r.post_data_json["text"]))
    tab.button("查找").tap()
    keyboard = tab.context.new_cdp_session(tab.page)
    keyboard.send(
        "Input.imeSetComposition", {"text": "xiu", "selectionStart": 3, "selectionEnd": 3}
    )
    for key in ("Enter", "Escape"):
        tab.get_by_role("searchbox").dispatch_event("keydown", {"key": key, "isComposing": True})
    tab.clock.run_for(1000)
    keyboard.send("Input.insertText", {"text": "休假"})
    expect(tab.locator(".find-count")).to_have_text("1 / 3")
    assert asked == ["休假"]
    tab.button("全部结果").tap()
    tab.get_by_role("button", name="不得休假").tap()
    expect(tab.locator(".reader p:has(.current)")).to_contain_text("第二条")
    tab.audit()
