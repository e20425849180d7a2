"""Move, rename, describe and delete documents from the library, one or many at a time."""

import json

from playwright.sync_api import expect

from tests.formats.samples.containers import zipped
from tests.support.browser import PHONE
from tests.support.library import drop, missing, row, stored
from tests.support.server import eventually
from tests.support.team import ADMIN_KEY, member


def bulk(tab, action):
    tab.locator(".tick-bar").get_by_role("button", name=action).click()


def submit(tab):
    tab.dialog().locator("footer button").last.click()


def add_field(tab, key, kind, value):
    tab.button("Add a field").click()
    tab.keyboard.type(key)
    added = tab.locator(".metadata-row").last
    added.get_by_label("Type").select_option(kind)
    added.get_by_label("Value").fill(value)


def test_one_document_is_renamed_described_and_moved_and_bad_values_get_a_sentence(api, visit):
    kept = {"serial": 2**70 + 1, "code": "007", "teams": ["a, b", 1], "notes": "two\nlines"}
    document = api.upload("scan1.md", "Text.", metadata=kept | {"year": 2025, "draft": True})
    path = f"/documents/{document['id']}"
    tab = visit(api)
    tab.tolerate("422")
    tab.tab_to(tab.button("Edit details"))
    tab.press("Enter")
    name = tab.dialog().get_by_label("Name", exact=True)
    expect(name).to_be_focused()
    api.http.patch(path, json={"set_metadata": {"meanwhile": 1}})

    def refused(sentence):
        tab.press("Enter")
        expect(tab.dialog().get_by_role("alert")).to_have_text(sentence)

    name.fill("a/b")
    refused("A name has 1 to 255 characters, and no / or \\.")
    name.fill("劳动法")
    tab.get_by_label("Other names").fill("Labour Law\n\nLL")
    tab.get_by_label("Value: year").fill("soon")
    refused("The value of “year” does not fit the type Number. Correct it, or choose Text.")
    tab.audit()
    tab.get_by_label("Value: year").fill("2026")
    tab.button("Remove: draft").click()
    add_field(tab, "tags", "list", "x" * 16_000)
    refused("A document's metadata must be at most 16000 characters of JSON.")
    tab.get_by_label("Value", exact=True).fill("hr，law")
    tab.press("Enter")
    expect(row(tab, "劳动法")).to_contain_text("Also called Labour Law, LL")
    expect(tab.button("Edit details")).to_be_focused()
    expected = kept | {"year": 2026, "meanwhile": 1, "tags": ["hr", "law"]}
    assert api.get(path)["user_metadata"] == expected

    tab.press("Enter")
    tab.dialog().get_by_role("combobox", name="Collection").select_option(label="New collection…")
    tab.get_by_label("Name of the new collection").fill("法\u3000律")
    tab.press("Enter")
    expect(tab.dialog().get_by_role("alert")).to_contain_text("A collection's name has")
    tab.get_by_label("Name of the new collection").fill(f"{api.collection} law")
    tab.press("Enter")
    expect(tab.get_by_text("No documents yet")).to_be_visible()
    assert api.get(path)["collection"] == f"{api.collection} law"


def test_many_documents_are_described_renamed_and_moved_and_failures_are_named(api, visit):
    api.upload("a draft.md", "A.", metadata={"team": "hr", "year": 2024, "old": 1, "own": [1]})
    api.upload("b draft.md", "B.", metadata={"team": "it", "year": 2024, "old": "x"})
    api.settled(api.upload("c draft.pdf", "%PDF-1.4 and no more", wait="none")["id"])
    gone = api.upload("d draft.md", "D.")
    api.upload("e.zip", zipped({"inner.md": "Inside."}))
    tab = visit(api)
    tab.tolerate("404")

    tab.tab_to(tab.get_by_label("Select b draft.md"))
    tab.press("Space")
    tab.get_by_label("Select a draft.md").check()
    tab.tab_to(tab.button("Metadata"), "Shift+Tab")
    tab.press("Enter")
    expect(tab.get_by_label("Value: team")).to_have_attribute("placeholder", "Various")
    tab.get_by_label("Value: year").fill("2025")
    tab.button("Remove: old").click()
    add_field(tab, "code", "text", "12")
    tab.audit()
    submit(tab)
    expect(tab.get_by_text("Saved 2 documents.")).to_be_visible()
    assert [stored(api)[f"{letter} draft.md"]["metadata"] for letter in "ab"] == [
        {"team": "hr", "year": 2025, "own": [1], "code": "12"},
        {"team": "it", "year": 2025, "code": "12"},
    ]

    api.http.patch(f"/documents/{stored(api)['a draft.md']['id']}", json={"aliases": ["first"]})
    api.http.delete(f"/documents/{gone['id']}")
    tab.get_by_label("Select a draft.md").check()
    tab.get_by_label("Select d draft.md").click(modifiers=["Shift"])
    bulk(tab, "Rename")
    tab.get_by_label("In each name, find").fill("draft")
    tab.get_by_label("Replace it with").fill("final")
    tab.get_by_label("Other names").fill("2025")
    expect(tab.dialog()).to_contain_text("b draft.md → b final.md")
    tab.audit()
    submit(tab)
    expect(tab.locator(".failures strong")).to_have_text(["c draft.pdf", "d draft.md"])
    expect(tab.dialog()).to_contain_text("Saved 2 documents.")
    expect(tab.locator(".failures li")).to_contain_text(["once its file has been read", "deleted"])
    expect(tab.dialog()).not_to_contain_text(gone["id"])
    tab.audit()
    tab.press("Escape")
    expect(tab.locator(".file-name")).to_have_text(
        ["inner.md", "e.zip", "c draft.pdf", "b final.md", "a final.md"]
    )
    expect(tab.locator(".file-row:has(:checked) .file-name")).to_have_text(["c draft.pdf"])
    assert stored(api)["a final.md"]["aliases"] == ["first", "2025"]

    tab.get_by_label("Select all").check()
    bulk(tab, "Move")
    tab.dialog().get_by_role("combobox").select_option(label="New collection…")
    tab.get_by_label("Name of the new collection").fill(f"{api.collection} 2")
    submit(tab)
    expect(tab.get_by_text("No documents yet")).to_be_visible()
    moved = stored(api, f"{api.collection} 2")
    assert len(moved) == 5
    assert moved["e.zip/inner.md"]["parent_id"] == moved["e.zip"]["id"]


def test_select_all_takes_every_match_and_no_other_and_the_work_can_be_stopped(start, visit):
    server = start()
    server.upload("first.md", "The oldest.")
    server.sql(
        """INSERT INTO documents
               (id, collection_id, filename, live_revision, latest_revision, status, created_at)
           SELECT gen_random_uuid(), collection_id, CASE WHEN n % 2 = 0 THEN 'even' ELSE 'odd' END
                  || n, live_revision, live_revision, status, created_at + n * interval '1 ms'
           FROM documents, generate_series(1, 240) AS n"""
    )
    tab = visit(server, "?name=even")
    expect(tab.locator(".library-count")).to_have_text("100+ of 241 documents")
    tab.get_by_label("Select all").check()
    expect(tab.get_by_text("120 selected")).to_be_visible()
    tab.get_by_label("Select even240").uncheck()
    assert tab.locator(".file-row").count() < 40

    held = []
    tab.route("**/documents/*", lambda route: held.append(route))
    bulk(tab, "Delete")
    submit(tab)
    expect(tab.dialog()).to_contain_text("0 of 119")
    tab.audit()
    tab.button("Stop").click()
    eventually(lambda: tab.dialog().is_visible() and len(held) == 4)
    for route in held[:]:
        route.continue_()
    expect(tab.dialog()).to_contain_text("Stopped with 115 documents left")
    tab.unroute("**/documents/*")
    tab.press("Escape")
    bulk(tab, "Delete")
    submit(tab)
    expect(tab.locator(".file-name")).to_have_text(["even240"])
    expect(tab.locator(".library-count")).to_have_text("1 of 122 documents")


def test_work_on_many_that_the_user_leaves_says_how_far_it_came(api, visit):
    for n in range(5):
        api.upload(f"{n}.md", f"Text {n}.")
    tab = visit(api)
    held = []
    tab.route("**/documents/*", lambda route: held.append(route))
    tab.get_by_label("Select all").check()
    bulk(tab, "Delete")
    submit(tab)
    eventually(lambda: tab.dialog().last.is_visible() and len(held) == 4)
    tab.go("keys")
    expect(tab.dialog()).to_have_count(0)
    for route in held:
        route.continue_()
    told = ["Deleted 4 documents.", "Stopped with 1 document left."]
    expect(tab.dialog().locator(".note")).to_have_text(told)


def test_each_action_on_a_document_deleted_elsewhere_says_so_and_its_row_goes(api, visit):
    for name in ("deleted.md", "opened.md", "saved.md", "stopped.md", "retried.pdf"):
        api.settled(api.upload(name, "%PDF-1.4" if "pdf" in name else name, wait="none")["id"])
    documents = stored(api)
    documents["stopped.md"]["status"] = "queued"
    tab = visit(api, "search")
    tab.tolerate("404")
    # The list is given once, or it would notice by itself what has gone.
    listing = json.dumps({"items": list(documents.values()), "next_cursor": None})
    tab.route("**/documents?*", lambda route: None)
    tab.route("**/documents?*", lambda route: route.fulfill(body=listing), times=1)
    tab.go("")

    def act(name, *buttons, deleted_after=0):
        for n, label in enumerate(buttons):
            if n == deleted_after:
                expect(tab.dialog()).to_have_count(n)
                api.http.delete(f"/documents/{documents[name]['id']}")
            (tab.dialog() if n else row(tab, name)).get_by_role("button", name=label).click()
        expect(tab.get_by_text(f"“{name}” is no longer in the library")).to_be_visible()
        expect(row(tab, name)).to_have_count(0)
        expect(tab.locator("body")).not_to_contain_text(documents[name]["id"])

    act("retried.pdf", "Retry")
    act("stopped.md", "Stop indexing")
    act("deleted.md", "Delete", "Delete")
    act("opened.md", "Edit details")
    act("saved.md", "Edit details", "Save", deleted_after=1)


def test_a_key_is_offered_only_what_it_may_do(start, visit, tmp_path):
    server = start(api_key=ADMIN_KEY)
    server.upload("a.md", "Text.", collection="hr")

    def signed_in(access):
        tab = visit(server)
        tab.tolerate("401")
        tab.get_by_label("API key").fill(member(server, "hr", "law", access=access).key)
        tab.press("Enter")
        expect(row(tab, "a.md")).to_be_visible()
        return tab

    reader = signed_in("read")
    expect(reader.locator(".shelf :is(input, button)")).to_have_count(0)
    drop(reader, tmp_path, {"b.md": "More."})
    expect(missing(reader, "b.md")).to_contain_text("Your key can read, but not add files.")

    writer = signed_in("write")
    writer.button("Edit details").click()
    choices = writer.dialog().get_by_role("combobox", name="Collection").locator("option")
    expect(choices).to_have_text(["hr", "law"])


def test_the_forms_fit_a_phone_in_chinese(api, visit):
    for name in ("甲.md", "乙.md"):
        api.upload(name, name, metadata={"部门": name, "有效": True})
    tab = visit(api, locale="zh-CN", color_scheme="dark", **PHONE)
    tab.get_by_label("全选").check()
    expect(tab.get_by_text("已选 2 份")).to_be_visible()
    tab.audit()
    for action in ("移动", "重命名", "元数据", "编辑信息"):
        tab.button(action).first.click()
        expect(tab.dialog()).to_be_visible()
        tab.audit()
        tab.press("Escape")
