"""Files on their way into the library: what arrives, under which path, and what does not."""

import re
from io import BytesIO

from PIL import Image
from playwright.sync_api import expect

from app.formats import ocr
from tests.formats.samples.containers import zipped
from tests.support.browser import PHONE
from tests.support.library import drop, missing, row, stored, write_files
from tests.support.server import eventually

UPLOADS = "**/documents/upload*"


def hold_uploads(tab):
    """Keep each upload on its way until its route, in the list returned, is told to continue."""
    held = []
    tab.route(UPLOADS, lambda route: held.append(route))
    return held


def test_each_bad_file_says_why_and_the_good_ones_go_on(api, visit):
    tab = visit(api)
    tab.tolerate("415")
    files = {
        "tool.exe": b"MZ\0\0",
        "huge.txt": b"x" * (2**20 + 1),
        "broken.pdf": b"%PDF-1.4 and no more",
        "long.csv": b"n,square\n" + b"".join(b"%d,%d\n" % (n, n * n) for n in range(1100)),
    }
    tab.choose_files(tab.button("Add files").first, files)
    expect(missing(tab, "tool.exe")).to_contain_text("cannot read .exe files")
    expect(missing(tab, "huge.txt")).to_contain_text("over the limit of 1 MB")
    expect(row(tab, "broken.pdf").locator(".status")).to_have_text("Failed")
    expect(row(tab, "long.csv").locator(".status")).to_have_text("Ready")
    documents = stored(api)
    expect(row(tab, "broken.pdf")).to_contain_text(documents["broken.pdf"]["error"])
    expect(missing(tab, "broken.pdf")).to_contain_text(documents["broken.pdf"]["error"])
    tab.audit()
    row(tab, "long.csv").locator(".warning").click()
    expect(tab.dialog()).to_contain_text(documents["long.csv"]["warnings"][0]["message"])
    tab.keyboard.press("Escape")

    missing(tab, "tool.exe").get_by_role("button", name="Dismiss").click()
    expect(missing(tab, "tool.exe")).to_have_count(0)
    tab.choose_files(tab.button("Add files"), {"long.csv": files["long.csv"]})
    expect(missing(tab, "long.csv")).to_contain_text("was not added again")
    expect(row(tab, "long.csv")).to_have_count(1)
    tab.get_by_label("Status").select_option("failed")
    expect(tab.locator(".file-name")).to_have_text(["broken.pdf"])
    tab.button("Delete").click()
    tab.dialog().get_by_role("button", name="Delete").click()
    expect(tab.locator(".missing-name")).to_have_text(["huge.txt", "long.csv"])


def test_a_drop_on_another_view_leaves_a_lasting_notice_of_all_that_did_not_arrive(
    start, visit, tmp_path
):
    api = start(ocr=False)
    Image.new("RGB", (200, 200), "white").save(scan := BytesIO(), "PDF")
    tab = visit(api, "search")
    causes = {
        "box/tool.exe": (b"MZ", "does not read files of this type"),
        "box/blank.txt": (b"", "The file is empty"),
        "box/.secret.md": ("Hidden.", "Hidden and temporary files"),
        "box/nothing": (None, "The folder is empty"),
        "box/scan.pdf": (scan.getvalue(), "is a scan"),
        "box/a.zip": (zipped({"ok.md": "Fine.", "bad.pdf": "%PDF-1.4"}), "bad.pdf was not read"),
    }
    drop(tab, tmp_path, {"box/good.md": "Good."} | {p: data for p, (data, _) in causes.items()})
    notice = tab.get_by_role("region", name="Files that were not added")
    expect(notice).to_contain_text("6 files were not added")
    expect(notice).to_contain_text("part of a.zip")
    assert stored(api)["box/good.md"]["searchable"]

    tab.reload()
    tab.tab_to(tab.button("Show"), "Shift+Tab")
    tab.press("Enter")
    for path, (_, cause) in causes.items():
        expect(missing(tab, path)).to_contain_text(cause)
    commands = ['pip install ".[ocr]"'] * (not ocr.available()) + ["MULU_OCR=true mulu serve"]
    expect(missing(tab, "box/scan.pdf").locator("code")).to_have_text(commands)

    other = tab.another("ask")
    expect(other.get_by_text("6 files were not added")).to_be_visible()
    tab.tab_to(tab.button("Dismiss all"))
    tab.press("Enter")
    expect(notice).to_be_hidden()
    expect(other.locator(".missing")).to_be_hidden()
    expect(tab.locator("main :focus")).to_have_count(1)


def test_uploads_that_a_lost_connection_or_a_closed_tab_cut_off_are_named(api, visit, tmp_path):
    tab = visit(api)
    tab.tolerate("ERR_FAILED")
    tab.route(UPLOADS, lambda route: route.abort())
    drop(tab, tmp_path, {"one.md": "One.", "moved.md": "Two."})
    expect(tab.locator(".missing-reason")).to_have_text(["Mulu could not be reached."] * 2)
    tab.unroute(UPLOADS)
    (tmp_path / "moved.md").unlink()
    tab.button("Retry all").click()
    expect(row(tab, "one.md").locator(".status")).to_have_text("Ready")
    expect(tab.locator(".missing li")).to_have_text([re.compile("moved.md.*could not open it")])
    tab.button("Dismiss all").click()

    hold_uploads(tab)
    drop(tab, tmp_path, {f"{n}.md": f"Text {n}." for n in range(5)})
    expect(tab.get_by_text("5 uploading")).to_be_visible()
    other = tab.another()
    expect(row(other, "one.md")).to_be_visible()
    expect(other.locator(".missing")).to_be_hidden()  # the first tab is still at work
    tab.page.close()
    other.reload()
    expect(other.locator(".missing-reason")).to_contain_text(["The page was closed"] * 5)
    drop(other, tmp_path, {"3.md": "Text 3."})
    expect(other.get_by_text("4 files were not added")).to_be_visible()


def test_a_changed_file_is_a_new_version_a_second_document_or_skipped_as_the_user_says(api, visit):
    first = api.upload("rules.md", "Ten days.")
    api.http.patch(f"/documents/{first['id']}", json={"filename": "Leave rules"})
    tab = visit(api)

    def add(text):
        tab.choose_files(tab.button("Add files").first, {"rules.md": text.encode()})
        expect(tab.get_by_role("dialog", name="Is this a new version?")).to_be_visible()

    add("Twenty days.")
    tab.audit()
    tab.press("Escape")
    expect(missing(tab, "rules.md")).to_have_count(0)  # which is folded, as nothing went wrong
    tab.button("Show").click()
    missing(tab, "rules.md").get_by_role("button", name="Retry").click()
    expect(tab.get_by_role("radio", name="New version")).to_be_focused()
    tab.press("Enter")
    expect(tab.get_by_text("1 document", exact=True)).to_be_visible()
    eventually(lambda: "Twenty days." in api.text(first["id"]))

    add("Thirty days.")
    tab.press("ArrowDown", "Enter")
    expect(tab.locator("a.file-name")).to_have_text(["rules.md", "Leave rules"])
    assert stored(api)["Leave rules"]["version"] == 2

    add("Forty days.")
    tab.button("Continue").click()  # which of the two is meant has to be said
    tab.dialog().get_by_label("rules.md").select_option(first["id"])
    tab.button("Continue").click()
    eventually(lambda: "Forty days." in api.text(first["id"]))


def test_with_all_collections_in_view_a_file_is_matched_in_any_and_gives_its_path(
    api, visit, tmp_path
):
    changed, same = (f"{word} {api.collection}.md" for word in ("changed", "same"))
    first = api.upload(changed, "Ten days.")
    api.upload(same, "So.")
    tab = visit(api)
    tab.get_by_label("Collection", exact=True).select_option("")
    drop(tab, tmp_path, {f"hr/{changed}": "Twenty days.", same: "So."})
    expect(tab.dialog()).to_contain_text(f"in “{api.collection}”")
    tab.button("Continue").click()
    expect(row(tab, f"hr/{changed}")).to_contain_text("Twenty days.")
    expect(tab.get_by_text("1 file was already here")).to_be_visible()
    assert stored(api)[f"hr/{changed}"]["id"] == first["id"]
    assert len(api.get("/documents", name=f" {api.collection}.md")["items"]) == 2


def test_a_folder_keeps_its_paths_and_its_files_are_matched_by_them(api, visit, tmp_path):
    api.upload("synced.md", "Before.", source_path="synced.md")  # as `mulu sync book` leaves it
    files = {"book/hr/rules.md": "Leave.", "book/it/rules.md": "Passwords.", "book/same.md": "So."}
    write_files(tmp_path, files | {"book/.git/a.md": "A.", "book/.git/b.md": "B."})
    tab = visit(api, locale="zh-CN", color_scheme="dark", **PHONE)
    with tab.expect_file_chooser() as chooser:
        tab.button("添加文件夹").click()
    chooser.value.set_files(tmp_path / "book")
    expect(tab.locator(".status")).to_have_text(["就绪"] * 4)
    expect(row(tab, "book/it/rules.md").locator(".file-origin")).to_have_text("book/it")
    tab.button("展开").click()
    expect(tab.locator(".missing-name")).to_have_text(["book/.git"])
    tab.audit()

    changed = {"book/hr/rules.md": "More.", "book/it/rules.md": "Keys.", "book/synced.md": "After."}
    drop(tab, tmp_path, changed | {"book/law/rules.md": "Courts."})
    expect(tab.dialog().get_by_role("combobox")).to_have_count(3)
    tab.audit()
    tab.dialog().get_by_label("book/it/rules.md").select_option("skip")
    tab.button("继续").click()
    expect(tab.locator(".library-count")).to_have_text("5 份文档")
    versions = {path: api.settled(d["id"])["version"] for path, d in stored(api).items()}
    assert versions == {
        "book/hr/rules.md": 2,
        "book/it/rules.md": 1,
        "book/law/rules.md": 1,
        "book/same.md": 1,
        "synced.md": 2,
    }
    expect(missing(tab, "book/same.md")).to_contain_text("没有重复添加")
    tab.get_by_label("按名称筛选").fill("book/IT")
    expect(tab.locator(".file-origin")).to_have_text(["book/it"])


def test_rows_filter_and_count_agree_while_files_upload_and_are_indexed(start, visit, tmp_path):
    idle = start(worker=False)
    idle.upload("pump old.md", "Old.", wait="none")
    tab = visit(idle, "?name=pump")
    names, count = tab.locator(".file-name"), tab.locator(".library-count")
    held = hold_uploads(tab)
    drop(tab, tmp_path, {"pump new.md": "New.", "valve.md": "Other."})
    expect(count).to_have_text("1 of 1 document · 1 uploading")
    expect(names).to_have_text(["pump new.md", "pump old.md"])
    eventually(lambda: count.is_visible() and len(held) == 2)  # a call lets Playwright hear of them
    for route in held:
        route.continue_()
    expect(count).to_have_text("2 of 3 documents")
    expect(names).to_have_text(["pump new.md", "pump old.md"])

    tab.get_by_label("Status").select_option("queued")
    ready = tab.another("?status=ready")
    expect(ready.locator(".library-count")).to_have_text("0 of 3 documents")
    start(database_url=idle.settings.database_url.get_secret_value())
    expect(ready.locator(".status")).to_have_text(["Ready"] * 3)
    expect(ready.locator(".library-count")).to_have_text("3 of 3 documents")
    expect(tab.get_by_text("No document matches")).to_be_visible()
    expect(count).to_have_text("0 of 3 documents")
