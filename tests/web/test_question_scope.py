"""What a question looks in: shown by name, kept by its conversation, and never widened unasked."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.library import drop

RATES = "Table 1: Night rates\n\n| Grade | Rate |\n| --- | --- |\n| A | 140 |\n| B | 90 |"
OLD = f"# Leave\n\nLeave is 10 days.\n\n# Hotels\n\n{RATES}\n\n# Pay\n\nPay is monthly."
NEW = "# Leave\n\nLeave is 15 days.\n\n# Pay\n\nPay is monthly."
QUESTION = "How many days is leave?"


@pytest.fixture
def rules(api):
    api.rules = api.upload("rules.md", OLD, metadata={"year": 2020})["id"]
    api.notes = api.upload("notes.md", "# Canteen\n\nThe canteen takes leave in August.")["id"]
    api.sections = {node["title"]: node["id"] for node in api.nodes(api.rules)}
    api.table = api.get(f"/documents/{api.rules}/tables")["items"][0]["id"]
    api.script["answer"] = lambda prompt: f"Leave is {15 if '15 days' in prompt else 10} days [1]."
    return api


def revise(api):
    api.upload("rules.md", NEW, to=api.rules, effective_from="2024-01-01")


def asked(api, tab, question=QUESTION):
    """Ask, and return the scope that the server has stored for it."""
    with tab.expect_response("**/chat/ask") as response:
        tab.ask(question)
    assert response.value.ok
    expect(tab.button("Send")).to_be_visible()
    turn = api.get(f"/conversations/{tab.page.url.rsplit('/', 1)[1]}")["turns"][-1]
    return {name: value for name, value in turn["scope"].items() if value not in (None, {})}


def chips(tab):
    return tab.locator(".chip > span")


def test_a_reopened_conversation_shows_any_kind_of_scope_by_name_and_keeps_it(rules, visit):
    own, pay = {"document_ids": [rules.rules]}, {"node_ids": [rules.sections["Pay"]]}
    table, here = {"table_ids": [rules.table]}, {"collections": [rules.collection]}
    tab = visit(rules, "ask")
    for scope, line, added in [
        (pay, "Searching Pay", own),  # with no citation that would lead to its document
        (table, "Searching Table 1: Night rates", own),
        (own | {"version": 1}, "Searching rules.md Version 1", {}),
        (own | here | {"as_of": "2021-03-04"}, f"rules.md “{rules.collection}” Mar 4, 2021", {}),
        ({"collections": ["bikes"]}, "Searching all documents in “bikes”", {}),
        ({"as_of": "2001-01-01"}, "Searching all documents in every collection", {}),
        (here | {"filter": {"year": 2020}}, 'with metadata {"year":2020}', {}),
    ]:
        first = rules.ask("Who paints zebras?", collection=None, **scope)
        tab.go(f"ask/{first['conversation_id']}")
        words = ".*".join(map(re.escape, line.split()))
        expect(tab.locator(".scope-line")).to_contain_text(re.compile(words))
        assert asked(rules, tab) == scope | added
        expect(tab.locator(".turn-scope")).to_have_count(1)
    tab.button("New conversation").click()
    expect(tab.get_by_label("All documents")).to_be_checked()


def test_each_turn_says_its_scope_where_that_changes_and_the_last_is_ticked_again(rules, visit):
    tab = visit(rules, "ask")
    tab.section("rules.md").locator(".twisty").click()
    tab.section("Leave").click()
    asked(rules, tab)
    asked(rules, tab)
    tab.button("Use all documents").click()
    asked(rules, tab)
    tab.section("Pay").click()
    tab.section("notes.md").click()
    mixed = asked(rules, tab)
    captions = [
        "Searched: Leave (rules.md)",
        f"Searched: All documents · in “{rules.collection}”",
        "Searched: Pay (rules.md), notes.md",
    ]
    expect(tab.locator(".turn-scope")).to_have_text(captions)
    tab.audit()

    other = tab.another(tab.page.url.partition("#/")[2])
    expect(other.locator(".turn-scope")).to_have_text(captions)
    expect(chips(other)).to_have_text(["Pay", "notes.md"])
    expect(other.section("rules.md")).to_have_attribute("aria-checked", "mixed")
    assert asked(rules, other) == mixed


def test_a_tick_goes_with_what_it_named_and_the_question_is_not_widened(rules, visit):
    spare, moving = (rules.upload(f"{n}.md", f"Leave for {n}.")["id"] for n in ("spare", "moving"))
    tab = visit(rules, "ask")
    tab.section("rules.md").locator(".twisty").click()
    for title in ("spare.md", "moving.md", "Hotels", "notes.md"):
        tab.section(title).click()
    line = tab.locator(".scope-line")

    rules.http.delete(f"/documents/{spare}")
    rules.http.patch(f"/documents/{moving}", json={"collection": f"{rules.collection}-other"})
    rules.http.patch(f"/documents/{rules.notes}", json={"filename": "canteen.md"})
    revise(rules)
    expect(chips(tab)).to_have_text(["canteen.md"])
    expect(line).to_contain_text("“spare.md” is no longer there")
    expect(line).to_contain_text("“moving.md” has moved to another collection")
    expect(line).to_contain_text("“Hotels” is not in the version that is searched")
    expect(tab.get_by_role("treeitem")).to_have_text(["canteen.md", "rules.md", "Leave", "Pay"])
    tab.audit()
    assert asked(rules, tab) == {"document_ids": [rules.notes]}
    expect(line.locator(".note")).to_have_count(0)

    rules.http.delete(f"/documents/{rules.notes}")
    rules.endpoint.requests.clear()
    for _ in ("before the page knows", "reopened"):
        tab.ask(QUESTION)
        expect(tab.get_by_role("alert")).to_contain_text("Not sent")
        expect(line).to_contain_text("Nothing else is ticked")
        expect(tab.question()).to_have_value(QUESTION)
        tab.reload()
    expect(tab.locator(".turn-scope")).to_contain_text("A document that is no longer there")
    assert not rules.endpoint.requests
    tab.tab_to(tab.button("Use all documents"), "Shift+Tab")
    tab.press("Enter")
    assert asked(rules, tab) == {"collections": [rules.collection]}


def test_a_date_holds_for_questions_sections_and_searches_until_it_is_cleared(rules, visit):
    revise(rules)
    tab = visit(rules, "ask")
    tab.section("rules.md").locator(".twisty").click()
    expect(tab.section("Pay")).to_be_visible()
    tab.tab_to(tab.button("As of…"))
    tab.press("Enter")
    tab.keyboard.type("06302023")
    tab.audit()
    tab.press("Enter")
    expect(tab.button("As of Jun 30, 2023")).to_be_focused()
    expect(tab.section("Hotels")).to_be_visible()
    assert asked(rules, tab)["as_of"] == "2023-06-30"
    expect(tab.locator(".answer")).to_contain_text("Leave is 10 days")
    conversation = tab.page.url.partition("#/")[2]
    tab.audit()

    tab.go("search?q=leave+days")
    expect(tab.locator(".hit").first).to_contain_text("10 days")
    tab.button("Back to the versions in force today").click()
    expect(tab.locator(".hit").first).to_contain_text("15 days")

    phone = visit(rules, conversation, locale="zh-CN", color_scheme="dark", **PHONE)
    expect(phone.locator(".turn-scope")).to_contain_text("2023年6月30日")
    phone.audit()
    phone.button("以2023年6月30日为准").click()
    expect(phone.get_by_label("日期", exact=True)).to_have_value("2023-06-30")
    phone.audit()


def test_a_section_or_a_table_of_an_earlier_version_is_asked_about_in_that_version(rules, visit):
    revise(rules)
    earlier = {"document_ids": [rules.rules], "version": 1}
    tab = visit(rules, f"documents/{rules.rules}?version=1&node={rules.sections['Hotels']}")
    tab.button("Ask about this").click()
    expect(tab.button("Version 1")).to_be_visible()
    assert asked(rules, tab) == earlier | {"node_ids": [rules.sections["Hotels"]]}

    tab.go(f"ask?document={rules.rules}&table={rules.table}&version=1")
    expect(chips(tab)).to_have_text(["Table 1: Night rates"])
    expect(tab.locator(".turn")).to_have_count(0)
    assert asked(rules, tab, "What is the rate of A?") == earlier | {"table_ids": [rules.table]}
    tab.section("notes.md").click()
    assert asked(rules, tab) == {"document_ids": [rules.notes]}

    for table in (rules.table, "mangled"):  # today's version has neither
        address = f"ask?document={rules.rules}&table={table}"
        phone = visit(rules, address, locale="zh-CN", color_scheme="dark", **PHONE)
        expect(phone.locator(".scope-line")).to_contain_text("有一张表格不在所检索的版本中")
    phone.audit()


def test_all_documents_are_searched_where_no_scope_means_plain_chat(rules, visit, monkeypatch):
    monkeypatch.setitem(vars(rules.runtime.settings), "ask_without_scope", "chat")
    rules.collection = None
    assert rules.ask(QUESTION, filter={})["mode"] == "chat"
    tab = visit(rules, "ask")
    tab.ask(QUESTION)
    expect(tab.locator(".reply footer")).to_contain_text("Written by the model from these sources")


def test_a_file_that_is_dropped_here_can_be_ticked(rules, visit, tmp_path):
    tab = visit(rules, "ask")
    expect(tab.section("rules.md")).to_be_visible()
    drop(tab, tmp_path, {"late.md": "Leave ends in May."})
    tab.section("late.md").click()  # which waits until it has been read
    expect(chips(tab)).to_have_text(["late.md"])
