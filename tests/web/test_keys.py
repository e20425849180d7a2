"""Signing in and out, in every tab at once, and the admin's keys."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.server import Api
from tests.support.team import ADMIN_KEY, member, team_server

STORED = "JSON.stringify([localStorage, sessionStorage])"


@pytest.fixture(scope="module")
def server(new_database):
    with team_server(new_database()) as server:
        server.upload("open.md", "# Leave\n\nStaff get twenty days of leave.", collection="staff")
        server.upload("secret.md", "# Pay\n\nIt is private.", collection="board")
        yield server


def enter(tab, key):
    tab.locator("input[type=password]").fill(key)
    tab.keyboard.press("Enter")


def test_the_page_asks_for_a_key_and_shows_only_what_the_key_allows(server, visit):
    reader = member(server, "staff")
    tab = visit(server)
    tab.tolerate("401")
    enter(tab, "not-the-key")
    expect(tab.get_by_role("alert")).to_contain_text("That key is wrong")
    enter(tab, reader.key)
    expect(tab.locator(".file-name")).to_have_text(["open.md"])
    expect(tab.get_by_text("Read only")).to_be_visible()
    expect(tab.button("Add files").or_(tab.button("Delete"))).to_have_count(0)
    assert reader.key not in tab.evaluate("JSON.stringify(localStorage) + location.href")
    tab.get_by_role("link", name="open.md").click()
    expect(tab.locator(".reader")).to_contain_text("twenty days")
    expect(tab.button("Correct the outline").or_(tab.button("New version"))).to_have_count(0)

    tab.get_by_role("link", name="Ask", exact=True).click()
    expect(tab.section("open.md")).to_be_visible()
    server.http.delete(f"/keys/{reader.key_id}")
    tab.ask("How many days of leave?")
    expect(tab.get_by_role("alert")).to_contain_text("Your key has been revoked")
    tab.audit()
    tab.get_by_label("Remember on this device").check()
    enter(tab, ADMIN_KEY)
    expect(tab.question()).to_have_value("How many days of leave?")
    assert ADMIN_KEY in tab.evaluate("JSON.stringify(localStorage)")
    tab.get_by_role("button", name="Sign out").click()
    expect(tab.get_by_label("API key")).to_be_visible()
    assert "admin-key" not in tab.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_signing_out_reaches_every_tab_and_leaves_nothing_for_the_next_key(server, visit):
    tab = visit(server)
    tab.tolerate("401", "415", "422")
    enter(tab, ADMIN_KEY)
    tab.button("Dark theme").click()
    tab.get_by_label("Collection", exact=True).select_option("board")
    tab.choose_files(tab.button("Add files").first, {"merger.pdf": b"not a PDF"})
    expect(tab.get_by_text("merger.pdf").first).to_be_visible()
    other = tab.another("ask")
    enter(other, ADMIN_KEY)
    other.section("secret.md").click()
    other.question().fill("Who is paid most?")
    asleep = tab.another("search?q=private")
    enter(asleep, ADMIN_KEY)
    expect(asleep.locator(".hit")).to_contain_text("It is private")
    asleep.goto(f"{server.url}/static/icon.svg")
    expect(tab.get_by_role("link", name="secret.md")).to_be_visible()  # one key, in three tabs

    tab.route("**/documents/upload?*", lambda route: None)  # a slow line
    with tab.expect_request("**/documents/upload?*"):
        tab.choose_files(tab.button("Add files").first, {"merger.md": b"# Terms"})
    tab.get_by_role("button", name="Sign out").click()
    expect(tab.dialog()).to_contain_text("1 file may not be added")
    tab.dialog().get_by_role("button", name="Sign out").click()
    for each in (tab, other):
        expect(each.get_by_label("API key")).to_be_visible()
        expect(each.get_by_role("alert")).to_have_count(0)
    asleep.go_back()
    expect(asleep.get_by_label("API key")).to_be_visible()
    for each in (tab, other, asleep):
        left = each.evaluate(STORED)
        assert not [w for w in (ADMIN_KEY, "board", "merger", "secret", "paid") if w in left]
        assert "dark" in left

    tab.get_by_label("Remember on this device").check()
    enter(tab, member(server, "staff", "board", access="write").key)
    for each in (tab, other):
        expect(each.get_by_role("link", name="open.md")).to_be_visible()
        expect(each.get_by_text("merger.pdf")).to_have_count(0)


def test_another_key_inherits_nothing_from_one_that_never_signed_out(server, visit):
    tab = visit(server)
    tab.tolerate("401")
    enter(tab, ADMIN_KEY)
    tab.get_by_label("Collection", exact=True).select_option("board")
    other = tab.another()
    enter(other, member(server, "staff", "board").key)
    expect(other.get_by_role("link", name="open.md")).to_be_visible()
    expect(tab.get_by_label("API key")).to_be_visible()
    assert ADMIN_KEY not in tab.evaluate(STORED)


def test_the_admin_issues_and_revokes_a_key_by_keyboard_alone(server, visit):
    tab = visit(server)
    tab.tolerate("401")
    enter(tab, ADMIN_KEY)
    tab.tab_to(tab.get_by_role("link", name="Keys"))
    tab.press("Enter")
    tab.tab_to(tab.button("Issue a key"))
    tab.press("Enter")
    expect(tab.get_by_label("Who or what it is for")).to_be_focused()
    tab.keyboard.type("<b>desk</b>\n")
    expect(tab.get_by_role("alert")).to_have_text("Tick or name at least one collection.")
    tab.audit()
    tab.tab_to(tab.get_by_label("staff"))
    tab.press("Space", "Tab")
    tab.keyboard.type("x" * 101)
    tab.press("Tab", "Enter")
    expect(tab.get_by_role("alert")).to_have_text(re.compile("^A collection's name has 1 to 100"))
    tab.press("Shift+Tab", "ControlOrMeta+a")
    tab.keyboard.type(" 手册 \n\n")
    tab.press("Tab", "ArrowDown", "Enter")
    secret = tab.dialog().get_by_label("API key")
    expect(secret).to_be_focused()
    desk = Api(server.url, key := secret.input_value())
    info = desk.get("/info")
    assert (sorted(info["collections"]), info["can_write"]) == (["staff", "手册"], True)
    desk.post("/chat/ask", question="How many days of leave?", collection="staff")
    tab.audit()
    tab.press("Escape")
    expect(tab.button("Issue a key")).to_be_focused()
    row = tab.get_by_role("listitem").filter(has_text="<b>desk</b>")
    expect(row).to_contain_text("Read and write")
    assert key not in tab.content() + tab.evaluate(STORED)

    for action, verb in (("Revoke", "Revoke"), ("Delete its conversations", "Delete")):
        tab.tab_to(row.get_by_role("button", name=action))
        tab.press("Enter")
        tab.tab_to(tab.dialog().get_by_role("button", name=verb))
        tab.press("Enter")
        expect(row).to_contain_text("Revoked")
        assert desk.http.get("/info").status_code == 401
    expect(row.get_by_role("button")).to_have_count(0)
    expect(row).not_to_contain_text("conversation")
    assert [
        k["conversations"] for k in server.get("/keys")["items"] if k["id"] == info["key_id"]
    ] == [0]
    tab.audit()


def test_keys_fit_a_phone_and_are_the_admins_alone(server, visit):
    reader = member(server, "staff")
    tab = visit(server, "keys", locale="zh-CN", color_scheme="dark", **PHONE)
    tab.tolerate("401")
    expect(tab.get_by_label("API 密钥")).to_be_visible()
    tab.audit()
    enter(tab, ADMIN_KEY)
    expect(tab.button("吊销").first).to_be_visible()
    tab.audit()
    tab.button("签发密钥").tap()
    expect(tab.dialog()).to_be_visible()
    tab.audit()

    tab = visit(server, "keys")
    tab.tolerate("401")
    enter(tab, reader.key)
    expect(tab.get_by_text("Only the admin manages keys")).to_be_visible()
    expect(tab.get_by_role("link", name="Keys")).to_have_count(0)


def test_a_library_with_no_admin_key_says_how_to_set_one(api, visit):
    tab = visit(api, "keys")
    expect(tab.locator("main code")).to_contain_text("MULU_API_KEY=")
    expect(tab.button("Issue a key")).to_have_count(0)
