"""Search: the match in view, why a result ranks where it does, and where the search looked."""

import pytest
from playwright.sync_api import expect

from tests.formats.samples.sheets import xlsx
from tests.support.browser import PHONE

QUESTION = "How long does a full charge take?"


def test_a_code_is_lit_and_in_view_in_a_long_passage_and_its_source_with_its_bonus(api, visit):
    filler = "𠮷水泵的运行状态会显示在面板上，" * 28  # one sentence, which no excerpt can cut
    api.upload("pump.md", f"# Faults\n\nThe pump reports each fault. {filler}e1042 是空转。")
    api.upload("valve.md", "# Valve\n\nA fault in the valve shows as E-1043.")
    for options in ({}, {**PHONE, "locale": "zh-CN", "color_scheme": "dark"}):
        tab = visit(api, "search?q=reports+E-1042+fault", **options)
        first = tab.locator(".hit").first
        expect(first.locator("mark")).to_have_text("e1042")
        expect(first.locator("mark")).to_be_in_viewport(ratio=1)
        reason = "含有所问的代码（+1）" if options else "it has the code asked for (+1)"
        expect(first.locator(".hit-reason")).to_contain_text(reason)
        expect(first.locator(".exact_bonus dd").first).to_have_text("1.000")
        expect(tab.locator(".hit-reason strong")).to_have_count(1)
        tab.audit()
        opener = first.locator("footer button").first
        tab.tab_to(opener)
        tab.press("Enter")
        expect(tab.locator(".source mark")).to_have_text("e1042")
        expect(tab.locator(".source mark")).to_be_in_viewport(ratio=1)
        tab.audit()
        tab.press("Escape")
        expect(opener).to_be_focused()


def test_a_code_far_down_and_far_right_in_a_table_is_in_view_under_its_header(api, visit):
    rows = [["gasket", *range(n, n + 13), f"RX{n}"] for n in range(100, 400)]
    api.upload("parts.xlsx", xlsx({"Parts": [[*"ABCDEFGHIJKLMN", "Code"], *rows]}))
    tab = visit(api, "search?q=RX317+gasket", **PHONE)
    first = tab.locator(".hit").first
    expect(first.locator("mark")).to_have_text("RX317")
    expect(first.locator("mark")).to_be_in_viewport(ratio=1)
    expect(first.get_by_role("columnheader", name="Code")).to_be_in_viewport()
    first.get_by_role("button", name="Open the source").click()
    expect(tab.locator(".source .lit")).to_have_text("RX317")
    expect(tab.locator(".source mark")).to_be_in_viewport(ratio=1)


def test_a_clause_says_that_it_is_the_one_and_what_does_not_exist_is_a_warning(api, visit):
    api.upload("合同.md", "# 合同\n\n第一条 租期一年。\n\n第二条 押金两个月。\n\n第三条 按月付租。")
    tab = visit(api, "search?q=第2条", locale="zh-CN")
    expect(tab.locator(".hit-reason").first).to_contain_text("正是所问的条款或章节")
    expect(tab.locator(".match").first).to_have_text("第二条")
    tab.locator(".hit footer button").first.click()
    query = tab.get_by_role("searchbox")
    for absent, sentence in (("E-9999", "没有所问的代码"), ("第九条", "没有所问的条款")):
        query.fill(absent)
        query.press("Enter")
        expect(tab.locator(".results .note.warning")).to_contain_text(sentence)
        expect(tab.locator(".hit")).to_have_count(0)
        expect(query).to_be_focused()
    tab.audit()


def test_a_result_shows_its_scores_and_the_tree_where_the_search_was_routed(manuals, visit):
    tab = visit(manuals, "search")
    tab.get_by_label("Query").fill(QUESTION)
    with tab.expect_response("**/search") as response:
        tab.keyboard.press("Enter")
    found = response.value.json()
    best, card = found["results"][0], tab.locator(".hit").first
    for signal in ("vector_score", "keyword_score", "node_score"):
        shown = card.locator(f".{signal} dd").first.inner_text().split()[0]
        assert float(shown) == pytest.approx(best[signal], abs=0.001, rel=0.01)
    expect(card.locator(".hit-reason")).to_contain_text("It is close in meaning.")
    routed = {
        visit["node_path"].split(" > ")[-1]
        for visit in found["routed"]
        if visit["document_id"] == manuals.en
    }
    expect(tab.section("2.1 Charging")).to_have_attribute("data-routed", "")
    assert set(tab.locator("[data-routed] .entry-title").all_inner_texts()) == routed
    card.get_by_role("button", name="Open the source").click()
    expect(tab.locator(".source mark")).to_have_text("full charge takes")
    expect(tab.locator(".source mark")).to_be_in_viewport()


def test_a_tree_search_shows_its_path(bikes, visit):
    bikes.script["judge"] = lambda prompt: {"relevance": 0.9 if "charge" in prompt else 0.1}
    tab = visit(bikes, "search?q=full+charge")
    expect(tab.locator(".hit").first).to_be_visible()
    with tab.expect_response("**/search") as response:
        tab.get_by_label("Strategy").select_option("best_first")
    path = [step["node_path"] for step in response.value.json()["path"]]
    assert path
    expect(tab.locator(".path .step-name")).to_have_text(path)
    tab.locator(".path button").last.click()
    expect(tab.current_section()).to_have_text(path[-1].split(" > ")[-1])
    tab.audit()
