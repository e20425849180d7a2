"""A document's versions: a new one and its report, the history, the redline, and corrections."""

import re

from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.server import eventually
from tests.support.team import member
from tests.support.versions import POLICY, SECOND, THIRD, days_on, policy_history, versions

GUIDE = """# Setup

Unpack the pump.

## Wiring

Connect the brown lead.

Safety first

Switch off at the mains.

# Care

Rinse it weekly.
"""
BROKEN = b"%PDF-1.4 and no more"
CHINESE_PHONE = PHONE | {"locale": "zh-CN", "color_scheme": "dark"}

LEASE = """# Rent

😀 Pay 10 pounds within 10 days, by ~~cheque~~ transfer. Keep the receipt.

See [the rates](https://example.com/2024).

## Fees

| Item | Fee | Due |
| --- | --- | --- |
| Keys | 5 | May |
| Bins | 5 | June |

## Pets

Cats are welcome in the <b>garden</b>.

# Repairs

The landlord mends the roof.

## Boiler

It is serviced every autumn.

## Parking

One space comes with the flat.
"""
NEW_LEASE = """# Rent

😀 Pay 10 pounds within 14 days, by ~~cheque~~ card. Keep the receipt.

See [the rates](https://example.com/2025).

## Fees

| Item | Fee | Due |
| --- | --- | --- |
| Keys | 8 | May |
| Bins | 5 | June |
| Alarm | 40 | July |

## Parking

One space comes with the flat.

# Upkeep

The landlord mends the roof.

## Boiler

It is serviced every autumn.

# Notice

Either side may give two months.
"""


def send_version(tab, name, content, day=None):
    tab.choose_files(tab.button("New version"), {name: content})
    if day:
        tab.get_by_label("Takes effect on").fill(day)
    tab.button("Upload").click()


def entry(tab, name):
    return tab.get_by_role("listitem", name=name, exact=True)


def correct(api, document_id, action, section, **fields):
    node = next(node for node in api.nodes(document_id) if node["title"] == section)
    api.post(f"/documents/{document_id}/outline", action=action, node_id=node["id"], **fields)


def outline_is(tab, api, document_id, *expected):
    shown = """rows => rows.slice(1).map((row) =>
        "#".repeat(row.ariaLevel - 1) + " " + row.querySelector(".entry-title").textContent)"""
    eventually(lambda: tuple(tab.get_by_role("treeitem").evaluate_all(shown)) == expected)
    expect(tab.locator("[aria-busy]")).to_have_count(0)
    stored = api.nodes(document_id)[1:]
    assert tuple(f"{'#' * n['node_level']} {n['title']}" for n in stored) == expected


def test_the_outline_is_corrected_undone_step_by_step_and_reset(api, visit):
    document_id = api.upload("guide.md", GUIDE)["id"]
    tab = visit(api, f"documents/{document_id}")
    view = tab, api, document_id

    tab.button("Correct the outline").click()
    tab.section("Wiring").click()
    expect(tab.button("Demote")).to_be_disabled()
    tab.button("Rename").click()
    tab.get_by_role("textbox", name="Title").fill("接线")
    tab.press("Enter")
    outline_is(*view, "# Setup", "## 接线", "# Care")
    expect(tab.locator(".reader").get_by_role("heading", name="接线")).to_be_visible()
    tab.button("Promote").click()
    outline_is(*view, "# Setup", "# 接线", "# Care")
    tab.section("Care").click()
    tab.button("Demote").click()
    outline_is(*view, "# Setup", "# 接线", "## Care")
    tab.locator(".block", has_text="Safety first").get_by_role("button").click()
    outline_is(*view, "# Setup", "# 接线", "## Safety first", "## Care")
    expect(tab.current_section()).to_have_text("Safety first")
    tab.section("Care").click()
    tab.button("Make body text").click()
    outline_is(*view, "# Setup", "# 接线", "## Safety first")
    expect(tab.locator(".reader p").get_by_text("Care", exact=True)).to_be_visible()

    tab.tab_to(tab.button("Undo"), "Shift+Tab")
    tab.press("Enter")
    outline_is(*view, "# Setup", "# 接线", "## Safety first", "## Care")
    tab.press("Tab", "Enter")
    expect(tab.dialog().get_by_role("listitem")).to_have_count(4)
    tab.audit()
    tab.tab_to(tab.button("Undo: Renamed “Wiring” to “接线”"))
    tab.press("Enter")
    expect(tab.dialog().get_by_role("listitem")).to_have_count(3)
    expect(tab.button("Undo: Promoted “Wiring”")).to_be_focused()
    tab.press("Escape")
    outline_is(*view, "# Setup", "# Wiring", "## Safety first", "## Care")

    tab.button("Reset").click()
    tab.dialog().get_by_role("button", name="Reset").click()
    outline_is(*view, "# Setup", "## Wiring", "# Care")
    expect(tab.button("Reset")).to_be_disabled()
    expect(tab.button("Undo")).to_be_disabled()


def test_a_tab_that_is_out_of_date_is_asked_to_reload_and_changes_nothing(api, visit):
    document_id = api.upload("guide.md", GUIDE)["id"]
    tab = visit(api, f"documents/{document_id}")
    tab.tolerate("409")
    view = tab, api, document_id
    make_heading = tab.locator(".block", has_text="Safety first").get_by_role("button")
    tab.button("Correct the outline").click()
    expect(make_heading).to_be_visible()

    api.upload("guide.md", "Read this through.\n\n" + GUIDE, to=document_id)
    make_heading.click()
    expect(tab.dialog()).to_contain_text("This document has changed")
    tab.audit()
    tab.tab_to(tab.button("Reload"))
    tab.press("Enter")
    expect(tab.locator(".reader")).to_contain_text("Read this through.")
    outline_is(*view, "# Setup", "## Wiring", "# Care")
    make_heading.click()
    outline_is(*view, "# Setup", "## Wiring", "### Safety first", "# Care")

    expect(tab.button("Undo")).to_be_enabled()
    correct(api, document_id, "rename", "Care", title="Upkeep")
    api.settled(document_id)
    tab.button("Undo").click()
    tab.button("Reload").click()
    outline_is(*view, "# Setup", "## Wiring", "### Safety first", "# Upkeep")


def test_a_new_version_reports_all_that_changed_and_a_correction_leaves_the_report(api, visit):
    document_id = api.upload("lease.md", LEASE + "\n# Keys\n\nTwo sets.\n")["id"]
    correct(api, document_id, "rename", "Pets", title="Animals")
    tab = visit(api, f"documents/{document_id}")
    expect(tab.locator(".nameplate")).to_contain_text("Version 1")
    expect(tab.button("Version 1")).to_have_count(0)  # a first version has no report
    send_version(tab, "lease.md", b"# Keys\n\nTwo sets.\n\n" + NEW_LEASE.encode())
    expect(tab.dialog()).to_contain_text("Version 2 is now searchable.")

    def report_is_whole():
        for kind, lines in {
            "added": ["Notice"],
            "changed": ["Rent", "Rent > Fees"],
            "removed": ["Rent > Animals"],
            "renamed": ["Repairs → Upkeep"],
            "moved": ["Repairs > Parking → Rent > Parking", "Keys · in another order"],
        }.items():
            expect(tab.locator(f".changes.{kind} li")).to_have_text(lines)
        expect(tab.dialog().locator(".warning li")).to_have_text(["Renamed “Pets” to “Animals”"])

    report_is_whole()
    tab.audit()
    tab.press("Escape")
    expect(tab.locator(".reader")).to_contain_text("within 14 days")
    tab.button("Correct the outline").click()
    tab.section("Boiler").click()
    tab.button("Promote").click()
    expect(tab.section("Boiler")).to_have_attribute("aria-level", "2")
    tab.button("Version 2").click()
    report_is_whole()
    tab.get_by_role("link", name="See the redline").click()
    expect(tab.locator(".change ins").first).to_have_text("14")

    phone = visit(api, f"documents/{document_id}", **CHINESE_PHONE)
    phone.button("第 2 版").click()
    expect(phone.locator(".changes.renamed h3")).to_have_text("更名 · 1")
    phone.audit()
    phone.press("Escape")
    phone.button("目录").click()
    phone.button("修正目录").click()
    phone.button("修正记录").click()
    expect(phone.dialog()).to_contain_text("已不适用")
    phone.audit()


def test_each_banner_closes_and_stays_closed_until_it_has_something_else_to_say(api, visit):
    document_id = api.upload("guide.md", GUIDE)["id"]
    api.upload("guide.md", GUIDE.replace("brown", "red"), to=document_id, effective_from=days_on(9))
    tab = visit(api, f"documents/{document_id}")
    banners, closers = tab.locator(".document-notes .note"), tab.button("Close this notice")
    send_version(tab, "guide.pdf", BROKEN)
    expect(tab.dialog()).to_contain_text("The current version is untouched")
    tab.press("Escape")
    expect(tab.locator(".nameplate")).to_contain_text("Update failed")
    expect(tab.locator(".reader")).to_contain_text("Connect the brown lead.")
    expect(closers).to_have_count(2)
    tab.audit()

    tab.tab_to(closers.first)
    tab.press("Enter")
    tab.tab_to(closers)
    tab.press("Enter")
    expect(banners).to_have_count(0)
    tab.reload()
    expect(tab.locator(".reader")).to_contain_text("Connect the brown lead.")
    expect(banners).to_have_count(0)

    send_version(tab, "guide.pdf", BROKEN + b" at all")
    expect(banners).to_have_class(["note error"])
    tab.press("Escape")
    tab.get_by_role("link", name="History").click()
    failed = tab.locator(".history li").first
    expect(failed).to_contain_text(api.get(f"/documents/{document_id}")["error"])
    expect(failed.get_by_role("button", name="Retry")).to_be_visible()


def test_a_document_opens_at_the_version_asked_for_or_else_the_one_in_force(api, visit):
    document_id = api.upload("guide.md", GUIDE)["id"]
    api.upload("guide.md", GUIDE.replace("brown", "blue"), to=document_id)
    api.upload(
        "guide.md", GUIDE.replace("brown", "red"), to=document_id, effective_from=days_on(30)
    )
    tab = visit(api, f"documents/{document_id}")
    reader, notes = tab.locator(".reader"), tab.locator(".document-notes")
    expect(reader).to_contain_text("Connect the blue lead.")
    expect(notes).to_contain_text("version 2, which is in force")
    expect(tab.button("Correct the outline")).to_be_hidden()

    tab.go(f"documents/{document_id}?version=1")
    expect(reader).to_contain_text("Connect the brown lead.")
    expect(notes).to_contain_text("version 1, which is not in force")
    tab.section("Wiring").click()
    expect(tab.locator(".nameplate")).to_contain_text("Version 1 · Not in force")
    assert tab.evaluate("location.hash").endswith("&version=1")

    notes.get_by_role("link", name="Open the newest").click()
    expect(reader).to_contain_text("Connect the red lead.")
    expect(tab.button("Correct the outline")).to_be_visible()


def test_the_history_dates_restores_downloads_and_forgets_versions(api, visit):
    document_id = policy_history(api, POLICY, SECOND)
    tab = visit(api, f"versions/{document_id}", timezone_id="America/Los_Angeles")
    standings = tab.locator(".history .tag")
    expect(entry(tab, "Version 1")).to_contain_text(
        "Effective from Jan 1, 2022, until replaced on Jan 1, 2023"
    )
    send_version(tab, "policy-next.md", THIRD.encode(), "2999-01-01")
    expect(tab.dialog()).to_contain_text("Version 3 is stored, and takes effect on Jan 1, 2999.")
    tab.press("Escape")
    expect(standings).to_have_text(["Not yet in force", "In force", "Superseded"])
    expect(entry(tab, "Version 3")).to_contain_text("policy-next.md")
    expect(tab.locator(".change ins")).to_have_text(["20"])
    expect(tab.button("Forget")).to_have_count(1)

    tab.tab_to(entry(tab, "Version 3").get_by_role("button", name="Change the date"), "Shift+Tab")
    tab.press("Enter")
    tab.audit()
    tab.get_by_label("Takes effect on").fill("2024-06-01")
    tab.press("Enter")
    expect(standings).to_have_text(["In force", "Superseded", "Superseded"])
    with tab.expect_download() as download:
        entry(tab, "Version 2").get_by_role("button", name="Download").click()
    assert download.value.path().read_text() == SECOND

    entry(tab, "Version 1").get_by_role("button", name="Restore").click()
    tab.dialog().get_by_role("button", name="Restore").click()
    expect(tab.dialog()).to_contain_text("Version 4 is now searchable.")
    expect(standings).to_have_count(4)
    tab.press("Escape")
    expect(tab.get_by_role("complementary", name="History")).to_be_focused()
    assert api.text(document_id).strip() == POLICY.strip()
    expect(tab.get_by_label("New version")).to_have_value("4")
    tab.get_by_label("Old version").select_option("1")
    expect(tab.get_by_role("heading", name="No difference")).to_be_visible()
    tab.audit()

    entry(tab, "Version 3").get_by_role("link", name="Changes").click()
    expect(tab.locator(".change del")).to_have_text(["15"])
    entry(tab, "Version 2").get_by_role("button", name="Forget").click()
    tab.dialog().get_by_role("button", name="Forget").click()
    expect(tab.get_by_text("Version 2 is not kept")).to_have_count(2)  # also in place of a redline
    assert [each["version"] for each in versions(api, document_id)] == [4, 3, 1]

    tab.tolerate("404")
    api.http.delete(f"/documents/{document_id}")
    entry(tab, "Version 3").get_by_role("link", name="Changes").click()
    expect(tab.get_by_text("This document is not in the library")).to_be_visible()


def test_a_read_only_key_sees_the_history_of_a_released_document_and_can_change_none_of_it(
    released, visit
):
    server, document = released, released.workbook
    reader = member(server, document["collection"])
    tab = visit(reader, f"documents/{document['id']}")
    tab.tolerate("401")
    tab.get_by_label("API key").fill(reader.key)
    tab.press("Enter")
    banner = tab.locator(".document-notes .note", has_text="mulu reindex")
    banner.get_by_role("button", name="Close this notice").click()
    expect(banner).to_have_count(0)
    expect(tab.button("Edit details")).to_have_count(0)

    editor = member(server, document["collection"], access="write")
    editor.upload("manual.md", GUIDE, to=document["id"])
    tab.get_by_role("link", name="History").click()
    expect(entry(tab, "Version 2")).to_contain_text("Sent by member")
    expect(tab.locator(".history button")).to_have_text(["Download"] * 2)
    expect(tab.locator(".change td del").first).to_be_visible()
    expect(tab.button("New version")).to_have_count(0)


def test_a_document_is_renamed_from_its_heading_and_its_file_keeps_its_suffix(api, visit):
    tab = visit(api, f"documents/{api.upload('guide.md', GUIDE)['id']}")
    tab.tab_to(tab.button("Edit details"))
    tab.press("Enter")
    tab.get_by_role("textbox", name="Name", exact=True).fill("Pump guide")
    tab.press("Enter")
    expect(tab.get_by_role("heading", level=1)).to_have_text("Pump guide")
    expect(tab.button("Edit details")).to_be_focused()
    with tab.expect_download() as download:
        tab.button("Download").click()
    assert download.value.suggested_filename == "Pump guide.md"


def test_a_user_who_does_not_wait_for_a_new_version_is_told_what_came_of_it(api, visit):
    document_id = api.upload("guide.md", "Read this.\n\n" + GUIDE)["id"]
    tab = visit(api)

    def send_and_leave(name, content):
        tab.go(f"documents/{document_id}")
        held = []
        tab.route("**/file?*", lambda route: held.append(route), times=1)
        send_version(tab, name, content)
        eventually(lambda: tab.dialog().first.is_visible() and held)
        tab.go("search")
        expect(tab.dialog()).to_have_count(0)
        held[0].continue_()

    send_and_leave("guide.pdf", BROKEN)
    expect(tab.locator(".missing")).to_contain_text("1 file was not added guide.pdf")
    send_and_leave("guide.md", b"Read this twice.\n\n" + GUIDE.encode())
    expect(tab.get_by_text("Version 2 is now searchable.")).to_be_visible()
    tab.go(f"documents/{document_id}")
    tab.button("Version 2").click()
    expect(tab.locator(".changes li")).to_have_text(["Before the first heading"])


def test_the_redline_marks_words_cells_and_sections_side_by_side(api, visit):
    document_id = policy_history(api, LEASE, NEW_LEASE, name="lease.md")
    tab = visit(api, f"documents/{document_id}")
    tab.get_by_role("link", name="History").click()
    changes = tab.get_by_role("article")
    kinds = ["Changed"] * 3 + ["Added", "Removed", "Moved", "Renamed", "Added"]
    expect(changes.locator(".tag")).to_have_text(kinds)
    words, address, cell, row, removed, moved, renamed, added = changes.all()

    old, new = words.locator(".prose").all()
    expect(old).to_have_text("😀 Pay 10 pounds within 10 days, by cheque transfer.")
    assert "Pay 10 pounds within <del>10</del> days, by <s>cheque</s>" in old.inner_html()
    expect(new.locator("ins")).to_have_text(["14", "card"])
    expect(old.locator("del").first).to_have_css("text-decoration-line", "line-through")
    expect(new.locator("ins").first).to_have_css("text-decoration-line", "underline")
    left, right = old.bounding_box(), new.bounding_box()
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] < right["x"]
    expect(address.locator("ins")).to_contain_text("2025")
    expect(cell.locator(".new li")).to_have_text(["ItemKeys", "Fee8", "DueMay"])
    expect(cell.locator("del, ins")).to_have_text(["5", "8"])
    expect(row.locator(".old")).to_have_text("Nothing here in Version 1")
    expect(row.locator("ins")).to_have_text(["Alarm", "40", "July"])
    expect(removed.locator("del")).to_have_text(["Pets", "Cats are welcome in the <b>garden</b>."])
    expect(moved.locator("del, ins")).to_have_text(["Repairs", "Rent"])
    expect(renamed.locator("del, ins")).to_have_text(["Repairs", "Upkeep"])
    expect(added.locator("ins")).to_have_text(["Notice", "Either side may give two months."])
    tab.audit()

    tab.tab_to(tab.button("Next change"))
    tab.press("Enter", "n", "n", "p")
    expect(cell).to_be_focused()
    expect(tab.get_by_label("Go to change")).to_have_value("3")
    tab.press("Tab", "Enter")
    expect(tab.locator(".nameplate")).to_contain_text("Version 1")
    expect(tab.locator(".reader mark")).to_have_text(["5"])
    tab.go_back()
    expect(cell).to_have_attribute("aria-current", "true")
    tab.get_by_label("Changes to show").select_option("wording")
    expect(changes).to_have_count(6)
    tab.button("Swap the sides").click()
    expect(words.locator("del")).to_have_text(["14", "card"])

    phone = visit(api, f"versions/{document_id}", **CHINESE_PHONE)
    expect(phone.get_by_text("共 8 处")).to_be_visible()
    above, below = (s.bounding_box() for s in phone.locator(".change-side").all()[:2])
    assert above["y"] + above["height"] <= below["y"]
    phone.audit()
    phone.button("历史版本").click()
    expect(phone.locator(".history .tag")).to_have_text(["现行有效", "已被取代"])
    phone.audit()
    phone.button("恢复").click()
    expect(phone.get_by_label("生效日期", exact=True)).to_be_focused()
    phone.audit()


def test_thousands_of_changes_against_another_document_keep_the_page_small(api, visit):
    def tariff(rise):
        lines = (f"Route {n} costs {n + rise}.50 pounds at all hours.\n\n" for n in range(2000))
        return "# Fares\n\n" + "".join(lines)

    annex = "# Annex\n\n" + "".join(f"Stop {n} has a shelter.\n\n" for n in range(2000))
    api.upload("draft.md", tariff(10_000))
    tab = visit(api, f"versions/{api.upload('signed.md', tariff(20_000) + annex)['id']}")
    expect(tab.get_by_text("There is only one version")).to_be_visible()
    tab.button("Compare with another document").click()
    tab.get_by_label("Find by name").fill("draft")
    expect(tab.dialog().get_by_role("link", name="manual.en.md")).to_have_count(0)
    expect(tab.dialog().get_by_role("link").first).to_have_text("draft.md")
    tab.audit()
    tab.dialog().get_by_role("link").first.click()
    expect(tab.get_by_text("of 2,001")).to_be_visible()

    current, counter = tab.locator(".change[aria-current]"), tab.get_by_label("Go to change")
    counter.fill("1500")
    tab.press("Enter")
    expect(current).to_contain_text("Route 1499 ")
    tab.button("Next change").click()
    expect(current).to_contain_text("Route 1500 ")
    expect(current).to_be_in_viewport()
    assert tab.elements() < 2000
    tab.button("1,500 earlier changes").click()
    expect(current).to_contain_text("Route 1499 ")

    counter.fill("9999")
    tab.press("Enter")
    expect(tab.button("Next change")).to_be_disabled()
    expect(current).to_contain_text("Nothing here in draft.md · Version 1")
    expect(current).not_to_contain_text("Stop 300 ")
    assert tab.elements() < 2000
    tab.button("Show more").click()
    expect(current).to_contain_text("Stop 300 ")
    expect(tab.page).to_have_url(re.compile(r"against=.*&change=2001$"))
