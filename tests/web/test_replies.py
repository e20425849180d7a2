"""The grades of a reply, how an answer came about, and what it opens."""

import re
from threading import Event

import pytest
from playwright.sync_api import expect

from app.service.tools.registry import LIBRARY_TOOLS
from tests.formats.samples.pdf import WIDTH, pdf, table, text
from tests.formats.samples.sheets import xlsx
from tests.support.browser import PHONE
from tests.support.endpoint import Calls, Pieces, Raw, Refusal, in_turn
from tests.support.processes import ROOT

CHINESE_PHONE = {**PHONE, "locale": "zh-CN", "color_scheme": "dark"}
SALES = [["Region", "2022", "2023"], ["South", "150", "120"], ["North", "120", "150"]]
# Keeps what the page has been sent of a stream, whether or not it has drawn that.
KEEP_TEXT_RECEIVED = """() => {
  window.received = "";
  const { parse } = JSON;
  JSON.parse = (text) => ((window.received += text), parse(text));
}"""
FACT = "Output was 40 t in 2021 and 55 t in 2022."
QUESTION = "What was the output in 2022?"


@pytest.fixture
def mill(api):
    content = f"# Output\n\n{FACT}\n\n# Staff\n\nNine millers work the night shift."
    api.mill = api.upload("mill.md", content, metadata={"year": 2022})["id"]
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
        expect(tab.locator(".turn").first).not_to_contain_text("77")
        tab.button("See this passage").click()
        expect(tab.locator("mark")).to_have_text(FACT)
        tab.reload()

    chinese = visit(mill, tab.page.url.partition("#/")[2], **CHINESE_PHONE)
    expect(chinese.locator(".refusal h3")).to_have_text(["没有答案", "没有相关内容"])
    expect(chinese.locator(".note").first).to_contain_text("模型的回答在来源中找不到依据")
    for each in (tab, chinese):
        expect(each.locator(".refusal")).to_have_count(2)
        each.audit()


def test_a_streaming_answer_keeps_a_press_a_selection_the_focus_and_the_users_fold(mill, visit):
    pressed, selected, finished = Event(), Event(), Event()
    more = "\n\nOutput was 40 t in 2021 [1]."
    said = ["Output was 55 t in 2022 [1]. Output", pressed, " was high.", more * 30, selected, more]
    search = Calls(("search", {"query": "<b>millers</b>"}))
    mill.script["answer"] = in_turn(search, Pieces([*said, finished]))
    tab = visit(mill, "ask")
    tab.ask(QUESTION)
    markers, steps = tab.locator(".answer .marker"), tab.locator(".tool-steps")
    expect(steps.locator("li")).to_have_text("Search “<b>millers</b>” 1 passage")
    expect(steps.locator("li")).to_be_visible()

    tab.evaluate(KEEP_TEXT_RECEIVED)
    markers.first.hover()
    tab.mouse.down()
    pressed.set()
    tab.wait_for_function("() => window.received.includes('in 2021')")
    tab.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    tab.mouse.up()
    expect(tab.locator(".source mark").last).to_contain_text(FACT)

    steps.locator("summary").click()
    tab.locator(".source").press("Escape")
    expect(markers.first).to_be_focused()
    markers.first.evaluate("(marker) => getSelection().selectAllChildren(marker.parentNode)")
    selection = tab.evaluate("getSelection().toString()")
    selected.set()
    expect(markers).to_have_count(32)
    expect(steps.locator("li")).to_be_hidden()
    expect(markers.first).to_be_focused()
    assert tab.evaluate("getSelection().toString()") == selection != ""

    steps.locator("summary").click()
    markers.first.press("Enter")
    finished.set()
    expect(tab.button("Copy the answer")).to_be_visible()
    expect(steps.locator("li")).to_be_visible()
    tab.press("Escape")
    expect(markers.first).to_be_focused()


def test_every_tool_has_a_line_in_both_languages_and_a_failure_says_so(api, visit):
    headings = [
        text(title, size=18, font="bold", y=y) for title, y in (("1 Sales", 60), ("2 Staff", 300))
    ]
    page = [*headings, table(SALES), text("Nine people work here.", y=330)]
    name = {"document_id": api.upload("sales.pdf", pdf(page))["id"]}
    calls = {
        "search": {"query": "North"},
        "find": {"text": "North"},
        "links": name | {"clause": "1 Sales"},
        "diff_versions": name,
        "get_outline": name,
        "read_section": name,
        "read_pages": name | {"page_start": 1},
        "list_tables": name,
        "query_tables": {"sql": "SELECT count(*) FROM t1", "tables": ["sales.pdf"]},
        "calculate": {"expression": "100 / 3"},
    }
    assert calls.keys() == {tool.name for tool in LIBRARY_TOOLS}
    made = [*calls.items(), ("calculate", {"expression": "1 / 0"})]
    api.script["answer"] = in_turn(
        Calls(*made[:6]), Calls(*made[6:]), "North sold 150 in 2023 [1]."
    )
    address = f"ask/{api.ask('What did North sell in 2023?')['conversation_id']}"
    tab = visit(api, address)
    tab.tab_to(tab.get_by_text("The model took 11 steps"), "Shift+Tab")
    tab.press("Enter")
    expect(tab.locator(".tool-steps li")).to_contain_text(
        [
            "Search “North” 1 passage",
            "Find “North” 1 occurrence",
            "Follow references 1 Sales · sales.pdf 0 references",
            "Compare versions sales.pdf 0 differences",
            re.compile(r"Read outline sales.pdf \d sections?"),
            re.compile(r"Read section .+ \d+ characters"),
            "Read pages p. 1 · sales.pdf 1 page",
            "List tables sales.pdf 1 table",
            "Query tables SELECT count(*) FROM t1 1 row",
            "Calculate 100 ÷ 3 ≈ 33.3333",
            "Calculate 1 / 0 Failed:",
        ]
    )
    tab.audit()

    phone = visit(api, address, **CHINESE_PHONE)
    phone.get_by_text("模型用了 11 个步骤").click()
    words = phone.locator(".tool-steps li:not(.failed) :is(strong, .tool-outcome)")
    assert not re.search("[A-Za-z]", "".join(words.all_inner_texts()))
    phone.audit()


def test_an_input_of_a_models_arithmetic_is_boxed_on_its_printed_page(api, visit):
    api.upload("sales.pdf", pdf([text("1 Sales", size=18, font="bold", y=60), table(SALES)]))
    calculate = Calls(("calculate", {"expression": "(150 - 120) / 120 * 100"}))
    api.script["answer"] = in_turn(calculate, "North rose by 25% [1].\n<short>25%</short>")
    tab = visit(api, "ask")
    tab.ask("By what percentage did North rise from 2022 to 2023?")
    expect(tab.locator(".short-answer")).to_have_text("25%")
    assert tab.locator(".reply").inner_text().startswith("25%")
    expect(tab.locator(".formula")).to_have_text("(150 − 120) ÷ 120 × 100 = 25")
    tab.tab_to(tab.button("120 North · 2022"), "Shift+Tab")
    tab.press("Enter")
    expect(tab.locator(".box")).to_be_in_viewport()
    page, box = (tab.locator(each).bounding_box() for each in (".paper img", ".box"))
    points = WIDTH / page["width"]
    found = (box["x"] - page["x"], box["y"] - page["y"], box["width"], box["height"])
    assert [side * points for side in found] == pytest.approx([192, 140, 120, 20], abs=7)
    tab.audit()
    tab.button("Text").click()
    expect(tab.locator(".source tr:has(.lit)")).to_contain_text("North")
    expect(tab.locator(".source .lit")).to_have_text("120")
    tab.press("Escape")
    expect(tab.button("120 North · 2022")).to_be_focused()


def test_a_table_answer_and_a_query_light_their_cells_in_a_wide_sheet(api, visit):
    head = ["Region", *map(str, range(2000, 2024))]
    rows = [[f"Depot {n}", *range(10_000 * n + 100, 10_000 * n + 124)] for n in range(1, 40)]
    api.upload("sales.xlsx", xlsx({"Sales": [head, *rows, ["North", *range(7000, 7024)]]}))
    api.script["answer"] = Refusal(404)  # so that the table is worked from by rules
    asked = api.ask("What was the change for North from 2022 to 2023?")
    phone = visit(api, f"ask/{asked['conversation_id']}", **CHINESE_PHONE)
    expect(phone.locator(".formula")).to_have_text("7,023 − 7,022 = 1")
    phone.audit()
    phone.button("7023 North · 2023").click()
    expect(phone.locator(".source .lit")).to_have_text("7023")
    expect(phone.locator(".source .lit")).to_be_in_viewport(ratio=0.9)
    phone.audit()
    phone.get_by_role("link", name="打开完整表格").click()
    expect(phone.locator(".source")).to_have_count(0)
    expect(phone.locator(".lit")).to_have_text("7023")

    cell = api.ask("What were North's sales in 2023?")
    phone.go(f"ask/{cell['conversation_id']}")
    expect(phone.locator(".short-answer")).to_have_text("7023")
    expect(phone.locator(".answer")).to_contain_text("North")
    expect(phone.locator(".answer")).not_to_contain_text("7023")  # which is said once

    sql = "SELECT sum(column_2023) AS sales FROM t1 WHERE Region IN ('Depot 1', 'Depot 3')"
    query = Calls(("query_tables", {"sql": sql, "tables": ["sales.xlsx"]}))
    api.script["answer"] = in_turn(query, "Their sales were 40,246.")
    tab = visit(api, "ask")
    tab.ask("What were the sales of Depot 1 and Depot 3 in 2023?")
    expect(tab.locator(".computation pre")).to_have_text(sql)
    expect(tab.locator(".formula")).to_have_text("= 40,246")
    tab.locator(".input", has_text="2 rows").click()
    expect(tab.locator(".source .lit")).to_have_text(["10123", "30123"])
    tab.audit()


def test_a_list_of_changes_folds_its_sources_and_leads_to_the_redline(api, visit):
    terms = "# Terms\n\n## Notice\n\nNotice is {} days.\n\n## Fee\n\nThe fee is {} euros.\n\n"
    terms += "## Leave\n\nLeave is {} days.\n\n## Law\n\nSwiss law applies."
    document = api.upload("terms.md", terms.format(30, 5, 20))["id"]
    api.upload("terms.md", terms.format(60, 9, 25), to=document)
    api.script["answer"] = Raw("<html><title>Sign in</title></html>")
    tab = visit(api, "ask")
    tab.ask("What changed?")
    expect(tab.locator(".answer li")).to_have_count(3)
    expect(tab.locator(".note.warning")).to_contain_text("it is a web page, “Sign in”")
    expect(tab.locator(".citation").first).to_be_hidden()
    tab.get_by_text("6 sources").click()
    tab.locator(".citation", has_text="Version 1").first.click()
    redline = f"#/versions/{document}?from=1&to=2"
    expect(tab.get_by_role("link", name="See what changed")).to_have_attribute("href", redline)
    tab.audit()

    phone = visit(api, tab.page.url.partition("#/")[2], **CHINESE_PHONE)
    expect(phone.locator(".note.warning")).to_contain_text("模型服务没有正常响应")
    expect(phone.get_by_role("link", name="对比第 1 版与第 2 版")).to_have_attribute(
        "href", redline
    )
    phone.audit()


def test_every_code_of_an_answer_a_search_or_a_model_has_a_chinese_sentence():
    app = ROOT / "app"
    files = (
        path for part in ("answer", "search", "inference") for path in (app / part).rglob("*.py")
    )
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    raised = {*re.findall(r'(?:Notice\(\s*|code ?= ?|(?:REFUSED|UNUSABLE) = )"(\w+)"', source)}
    sentences = (app / "web/words/zh/codes.js").read_text(encoding="utf-8")
    assert len(raised) > 30 and raised - {*re.findall(r"^  (\w+):", sentences, re.M)} == set()
