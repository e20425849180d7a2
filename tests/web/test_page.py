"""What holds in every view: hostile text, the keyboard, small screens and large libraries."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.server import eventually

MARKUP = "<img src=x onerror=alert(1)>"
BOUNDED = 4000  # elements; drawing every row or section would take several times as many
RULES = "".join(
    f"# Part {part}\n\n" + "".join(f"## Rule {part}-{n}\n\nSee {n}.\n\n" for n in range(99))
    for part in range(50)
)


def test_document_text_file_names_and_model_output_stay_text(api, visit):
    hostile = (
        f"Gasket {MARKUP} <script>alert(2)</script> [click](javascript:alert(3)) "
        f"[data](data:text/html,x) ![pixel]({api.endpoint.url}/pixel.png) "
        f"[fine]({api.endpoint.url}/page)"
    )
    name = f"{MARKUP}.md"
    api.upload(name, f"# `{MARKUP}`\n\n{hostile}\n\n| a |\n| --- |\n| `{MARKUP}` |\n")
    api.script["answer"] = f"{hostile} [1]"
    tab = visit(api)

    def stays_text(place):
        expect(tab.locator(place).first).to_contain_text("<img src=x")
        expect(tab.locator("main :is(img, script, iframe, [onerror])")).to_have_count(0)
        links = tab.locator("main a").evaluate_all("links => links.map((a) => a.href)")
        assert {a for a in links if not a.startswith(f"{api.url}/#/")} <= {
            f"{api.endpoint.url}/page"
        }

    stays_text(".file-name")
    tab.get_by_role("link", name=name).click()
    stays_text(".reader")
    tab.get_by_role("link", name="Ask", exact=True).click()
    tab.ask(f"Gasket {MARKUP}")
    expect(tab.button("Copy the answer")).to_be_visible()
    stays_text(".answer")
    expect(tab.get_by_role("link", name="fine")).to_have_attribute("rel", "noopener noreferrer")
    tab.button("History").click()
    stays_text(".conversation")
    tab.go("search?q=Gasket")
    stays_text(".hit")


def test_the_policy_refuses_markup_and_outside_pictures_and_the_tests_would_notice(api, visit):
    tab = visit(api)
    expect(tab.get_by_text("No documents yet")).to_be_visible()
    with pytest.raises(Exception, match="TrustedHTML"):
        tab.evaluate("document.body.innerHTML = '<b>markup</b>'")
    with tab.expect_console_message(lambda message: "Policy violation: img-src" in message.text):
        tab.evaluate("src => { new Image().src = src }", f"{api.endpoint.url}/pixel.png")
    with pytest.raises(AssertionError):
        tab.close()
    tab.tolerate("")


def test_a_document_is_opened_read_and_asked_about_by_keyboard_alone(bikes, visit):
    bikes.script["answer"] = "A full charge takes four and a half hours [1]."
    tab = visit(bikes)

    press, tab_to = tab.press, tab.tab_to
    tab_to(tab.get_by_role("link", name="manual.en.md"))
    press("Enter")
    tab_to(tab.get_by_role("tree"))
    press("ArrowDown", "ArrowLeft", "ArrowDown", "ArrowRight", "Enter")
    expect(tab.section("1 Before You Ride")).to_have_attribute("aria-expanded", "false")
    expect(tab.current_section()).to_have_text("2.1 Charging")
    tab_to(tab.button("Ask about this"))
    press("Enter")
    expect(tab.question()).to_be_focused()
    expect(tab.locator(".chip")).to_contain_text("2.1 Charging")
    tab.keyboard.type("Full charge?")
    press("Enter")
    tab_to(tab.locator(".citation"), "Shift+Tab")
    press("Enter")
    expect(tab.locator("mark")).to_be_visible()
    press("Escape")
    expect(tab.locator(".citation")).to_be_focused()


def test_a_phone_in_chinese_fits_every_view_and_keeps_language_and_theme(bikes, visit):
    bikes.script["answer"] = "A full charge takes four and a half hours [1]."
    tab = visit(bikes, locale="zh-CN", color_scheme="dark", **PHONE)

    def fits(awaited):
        expect(awaited).to_be_in_viewport()
        tab.audit()

    fits(tab.get_by_role("link", name="manual.en.md"))
    tab.get_by_role("link", name="manual.en.md").tap()
    tab.button("目录").tap()
    tab.section("2.2 Range").tap()
    expect(tab.get_by_role("tree")).to_be_hidden()
    fits(tab.locator(".reader").get_by_role("heading", name="2.2 Range"))
    tab.get_by_role("link", name="问答").tap()
    tab.get_by_role("textbox", name="问题").fill("Full charge?")
    tab.button("发送").tap()
    fits(tab.locator(".citation"))
    tab.locator(".citation").tap()
    fits(tab.locator("mark"))
    tab.go("search?q=full+charge")
    fits(tab.locator(".hit").first)

    def is_dark():
        colour = tab.evaluate("getComputedStyle(document.documentElement).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    assert is_dark()
    tab.button("浅色主题").tap()
    tab.button("EN").tap()
    tab.reload()
    fits(tab.get_by_role("link", name="Library"))
    expect(tab.locator("html")).to_have_attribute("lang", "en")
    assert not is_dark()


def test_five_thousand_sections_keep_the_page_small(api, visit):
    tab = visit(api, f"documents/{api.upload('rules.md', RULES)['id']}")
    tab.button("Expand all").click()
    tab.get_by_role("tree").press("End")
    tab.keyboard.press("Enter")
    expect(tab.locator(".reader").get_by_role("heading", name="Rule 49-98")).to_be_in_viewport()
    assert tab.elements() < BOUNDED

    tab.locator(".reader").evaluate("reader => { reader.scrollTop = reader.scrollHeight / 2 }")
    expect(tab.current_section()).not_to_have_text("Rule 49-98")
    expect(tab.current_section()).to_be_in_viewport()

    def agrees():
        title = tab.current_section().inner_text()
        return tab.locator(".reader").evaluate(
            """(reader, title) => [...reader.querySelectorAll("h2, h3")].some((heading) =>
                heading.textContent === title &&
                Math.abs(heading.getBoundingClientRect().top - reader.offsetTop) < 200)""",
            title,
        )

    eventually(agrees)
    assert tab.elements() < BOUNDED


def test_text_that_arrives_after_the_scroll_bar_has_moved_on_is_not_kept(api, visit):
    tab = visit(api, f"documents/{api.upload('rules.md', RULES)['id']}")
    reader = tab.locator(".reader")
    expect(reader.get_by_role("heading", name="Rule 0-0")).to_be_in_viewport()
    height, held = reader.evaluate("reader => reader.scrollHeight"), []

    def scroll(share):
        reader.evaluate("(reader, top) => { reader.scrollTop = top }", share * height)

    ended = []
    for event in ("requestfinished", "requestfailed"):
        tab.on(event, lambda request: ended.append(request))
    tab.route("**/blocks?*", lambda route: held.append(route))
    for share in (0.3, 0.45, 0.6, 0.75, 0.9):
        with tab.expect_request("**/blocks?*"):
            scroll(share)
    for route in held:  # it may still grow
        route.continue_()
        # Not response.finished(), which waits for ever if the page gives up halfway through.
        eventually(lambda route=route: tab.evaluate("true") and route.request in ended)
    tab.unroute("**/blocks?*")
    assert tab.elements() < BOUNDED

    scroll(0.3)
    shows_text = """reader => {
        const { x, y, width, height } = reader.getBoundingClientRect();
        return !!document.elementFromPoint(x + width / 2, y + height / 2).closest(".block");
    }"""
    eventually(lambda: reader.evaluate(shows_text))


def test_ten_thousand_documents_keep_the_page_small(start, visit):
    server = start()
    server.upload("first.md", "# First\n\nThe oldest.")
    server.sql(
        """INSERT INTO documents
               (id, collection_id, filename, live_revision, latest_revision, status)
           SELECT gen_random_uuid(), collection_id, n || '.md', live_revision, live_revision, status
           FROM documents, generate_series(1, 9999) AS n"""
    )
    tab = visit(server)
    expect(tab.get_by_text("10,000 documents")).to_be_visible()
    shelf = tab.get_by_role("list", name="Library")

    def reaches_the_end():
        shelf.evaluate("shelf => { shelf.scrollTop = shelf.scrollHeight }")
        return tab.get_by_role("link", name="first.md").count()

    eventually(reaches_the_end, seconds=120)
    assert tab.elements() < BOUNDED
    tab.get_by_role("link", name="Ask", exact=True).click()
    expect(tab.section("9999.md")).to_be_visible()
    assert tab.elements() < BOUNDED
    tab.get_by_label("Filter by name").fill("first")
    expect(tab.get_by_role("treeitem")).to_have_text(["first.md"])
