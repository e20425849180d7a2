"""The grades of a reply, how an answer came about, and the scope of a reopened conversation."""

import pytest
from playwright.sync_api import expect

from tests.support.endpoint import Calls, Pieces, in_turn

FACT = "Output was 40 t in 2021 and 55 t in 2022."
QUESTION = "What was the output in 2022?"


@pytest.fixture
def mill(api):
    text = f"# Output\n\n{FACT}\n\n# Staff\n\nNine millers work the night shift."
    api.mill = api.upload("mill.md", text, metadata={"year": 2022})["id"]
    api.script["answer"] = "Output was 55 t in 2022 [1]."
    return api


def test_a_refusal_is_no_answer_and_its_nearest_passage_no_citation_also_when_reopened(mill, visit):
    mill.script["answer"] = "Output was 77 t in 2022 [1]."
    tab = visit(mill, "ask")
    tab.ask(QUESTION)
    expect(tab.locator(".refusal.nearest")).to_be_visible()
    tab.ask("Who painted the zebras of Madrid blue?")
    expect(tab.locator(".refusal.nothing")).to_be_visible()
    for _ in ("as answered", "reopened"):
        expect(tab.locator(".refusal h3")).to_have_text(["No answer", "Nothing relevant"])
        expect(tab.locator(".refusal blockquote")).to_have_text(FACT)
        expect(tab.locator(".citation, .marker")).to_have_count(0)
        expect(tab.locator(".turns")).not_to_contain_text("77")
        tab.button("See this passage").click()
        expect(tab.locator("mark")).to_have_text(FACT)
        tab.reload()

    chinese = visit(mill, tab.page.url.partition("#/")[2], locale="zh-CN")
    expect(chinese.locator(".refusal h3")).to_have_text(["没有答案", "没有相关内容"])
    expect(chinese.locator(".note").first).to_contain_text("模型的回答在来源中找不到依据")


def test_steps_show_while_the_model_works_and_stay_with_the_computation(mill, visit):
    search = Calls(("search", {"query": "<b>millers</b>"}))
    mill.script["answer"] = in_turn(search, Pieces([], end="stall"))
    tab = visit(mill, "ask")
    tab.ask(QUESTION)
    expect(tab.locator(".tool-arguments")).to_have_text("<b>millers</b>")
    expect(tab.locator(".tool-arguments")).to_be_visible()
    tab.button("Stop").click()

    calculate = Calls(("calculate", {"expression": "55 - 40"}))
    mill.script["answer"] = in_turn(search, calculate, "Output rose by 15 t [1].")
    tab.ask("By how much did output rise from 2021 to 2022?")
    expect(tab.button("Copy the answer")).to_be_visible()
    tab.reload()
    tab.get_by_text("2 steps").click()
    expect(tab.locator(".tool-steps strong")).to_have_text(["Search", "Calculate"])
    expect(tab.locator(".computation code")).to_have_text("55 - 40 = 15")
    tab.locator(".computation .marker").first.click()
    expect(tab.locator("mark")).to_contain_text("55 t")


def test_reopening_a_conversation_ticks_its_sections_and_they_can_be_widened(mill, visit):
    output = next(node["id"] for node in mill.nodes(mill.mill) if node["title"] == "Output")
    asked = mill.ask(QUESTION, collection=None, node_ids=[output])
    tab = visit(mill, f"ask/{asked['conversation_id']}")
    expect(tab.locator(".chip > span")).to_have_text("Output")
    expect(tab.section("mill.md")).to_have_attribute("aria-checked", "mixed")
    tab.button("Use all documents").click()
    tab.ask("Who works the night shift?")
    expect(tab.button("Copy the answer")).to_have_count(2)
    assert "Nine millers" in mill.prompts("answer")[-1]
    tab.reload()
    expect(tab.locator(".question")).to_have_count(2)
    expect(tab.get_by_label("All documents")).to_be_checked()


def test_a_scope_that_ticks_cannot_show_holds_for_its_conversation_only(mill, visit):
    asked = mill.ask(QUESTION, filter={"year": 2022})
    tab = visit(mill, f"ask/{asked['conversation_id']}")
    expect(tab.locator(".scope-line")).to_contain_text('{"year":2022}')
    tab.ask(QUESTION)
    expect(tab.button("Copy the answer")).to_have_count(2)
    first, second = mill.get(f"/conversations/{asked['conversation_id']}")["turns"]
    assert second["scope"] == first["scope"]
    tab.button("New conversation").click()
    expect(tab.get_by_label("All documents")).to_be_checked()
