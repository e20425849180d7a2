"""The library's list, and a document's view."""

import base64
import re
from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.formats.samples.containers import zipped
from tests.support.library import drop, row

GUIDE = """# Setup

Unpack the pump.

## Wiring

Connect the brown lead.

Safety first

Switch off at the mains.

# Care

Rinse it weekly.
"""


def test_an_empty_library_adds_the_examples_in_one_click_and_filters_and_deletes(
    api, visit, tmp_path
):
    tab = visit(api)
    tab.button("Try the example manuals").click()
    expect(tab.locator(".status")).to_have_text(["Ready", "Ready"])
    expect(tab.get_by_text("2 documents")).to_be_visible()

    tab.get_by_label("Filter by name").fill("ZH")
    expect(tab.locator(".file-name")).to_have_text(["manual.zh.md"])
    tab.button("Delete").click()
    tab.dialog().get_by_role("button", name="Delete").click()
    expect(tab.get_by_text("No document matches")).to_be_visible()
    left = api.get("/documents", collection=api.collection)["items"]
    assert [document["filename"] for document in left] == ["manual.en.md"]

    tab.get_by_label("Filter by name").fill("")
    tab.button("New collection").click()
    tab.get_by_role("textbox", name="Name").fill("two  spaces")
    tab.keyboard.press("Enter")
    expect(tab.dialog().get_by_role("alert")).to_contain_text("single ordinary spaces")
    tab.get_by_role("textbox", name="Name").fill(f"{api.collection} 二")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("No documents yet")).to_be_visible()
    drop(tab, tmp_path, {"a.md": "# A\n\nOne.", "b.txt": "Two."})
    expect(tab.locator(".status")).to_have_text(["Ready", "Ready"])
    assert len(api.get("/documents", collection=f"{api.collection} 二")["items"]) == 2
    tab.get_by_label("Collection", exact=True).select_option(api.collection)
    expect(tab.locator(".file-name")).to_have_text(["manual.en.md"])
    tab.go(f"?status=nonsense&name={'x' * 300}")
    expect(tab.get_by_text("No document matches")).to_be_visible()


def test_progress_is_followed_and_indexing_can_be_stopped_and_retried(start, visit):
    idle = start(worker=False)
    idle.upload("guide.md", GUIDE, wait="none")
    tab = visit(idle)
    expect(tab.locator(".status")).to_have_text("Queued")
    idle.sql("UPDATE documents SET status = 'indexing', stage = 'embedding', done = 3, total = 4")
    expect(tab.get_by_role("progressbar", name="Embedding")).to_have_attribute(
        "aria-valuenow", "75"
    )
    tab.button("Stop indexing").click()
    expect(tab.locator(".status")).to_have_text("Stopped")
    expect(row(tab, "guide.md").locator(".error")).to_have_count(0)
    tab.button("Retry").click()
    expect(tab.locator(".status")).to_have_text("Queued")

    tab.get_by_role("link", name="Ask", exact=True).click()
    expect(tab.section("guide.md")).to_have_attribute("aria-disabled", "true")
    start(database_url=idle.settings.database_url.get_secret_value())
    tab.section("guide.md").click()  # which waits until the row is enabled
    expect(tab.section("guide.md")).to_be_checked()


def test_the_tree_and_the_text_scroll_together_and_a_section_has_a_link(bikes, visit):
    tab = visit(bikes, permissions=["clipboard-read", "clipboard-write"])
    tab.get_by_role("link", name="manual.en.md").click()
    text = tab.get_by_role("region", name="Document text")
    nodes = {node["title"]: node for node in bikes.nodes(bikes.manual)}
    expect(tab.section("2.1 Charging")).to_contain_text(nodes["2.1 Charging"]["summary"])

    tab.section("4.3 Error Codes").click()
    expect(text.get_by_role("heading", name="4.3 Error Codes")).to_be_in_viewport()
    expect(text.get_by_role("cell", name="Motor too hot")).to_be_in_viewport()
    expect(text.locator("pre")).to_contain_text("# keep the battery above 30%")
    tab.button("Copy link").click()
    expect(tab.get_by_text("Copied")).to_be_visible()
    link = tab.evaluate("navigator.clipboard.readText()")
    assert link == f"{bikes.url}/#/documents/{bikes.manual}?node={nodes['4.3 Error Codes']['id']}"

    text.get_by_role("heading", name="2.2 Range").evaluate("heading => heading.scrollIntoView()")
    expect(tab.current_section()).to_have_text("2.2 Range")
    tab.button("More").click()
    tab.button("Chunks").click()
    expect(tab.locator("[data-label]").first).to_be_attached()
    tab.button("Correct the outline").click()  # both of which reflow the text
    top = text.get_by_role("heading", name="2.2 Range").bounding_box()["y"]
    assert top == pytest.approx(text.bounding_box()["y"], abs=20)
    tab.button("Collapse all").click()
    expect(tab.get_by_role("treeitem")).to_have_count(6)

    tab.go(f"documents/{bikes.manual}?node={bikes.manual}")
    expect(tab.get_by_text("no longer in this document")).to_be_visible()
    tab.tolerate("404")
    tab.go(f"documents/{nodes['2.2 Range']['id']}")
    expect(tab.get_by_text("This document is not in the library")).to_be_visible()


def test_a_link_from_the_openai_adapter_opens_the_cited_section(bikes, visit):
    bikes.script["answer"] = "A full charge takes four and a half hours [1]."
    messages = [{"role": "user", "content": "How long does a full charge take?"}]
    reply = bikes.http.post(
        f"{bikes.url}/v1/chat/completions", json={"model": "bikes", "messages": messages}
    )
    address = re.search(rf"{bikes.url}/#/(documents/[\w?=-]+)", reply.text)[1]
    tab = visit(bikes, address)
    expect(tab.current_section()).to_have_text("2.1 Charging")
    expect(tab.locator(".reader").get_by_text("A full charge takes")).to_be_in_viewport()


def test_a_document_shows_figures_chunks_and_coverage_and_gives_its_original(api, visit):
    Image.new("RGB", (40, 30), "teal").save(png := BytesIO(), "PNG")
    picture = f"![The pump](data:image/png;base64,{base64.b64encode(png.getvalue()).decode()})"
    source = f"{GUIDE}\n{picture}\n\n![Elsewhere](missing.png)\n".encode()
    document = api.upload("指南.md", source)
    tab = visit(api, f"documents/{document['id']}")
    expect(tab.get_by_role("img", name="The pump")).to_have_js_property("naturalWidth", 40)

    tab.button("More").click()
    tab.button("Chunks").click()
    expect(tab.locator("[data-label]")).to_have_count(document["total_chunks"])
    tab.button("More").click()
    tab.button("Coverage").click()
    expect(tab.dialog()).to_contain_text("The outline comes from the file's own headings.")
    expect(tab.dialog()).to_contain_text("linked image missing.png")
    tab.keyboard.press("Escape")
    with tab.expect_download() as download:
        tab.button("Download").click()
    assert download.value.path().read_bytes() == source
    assert download.value.suggested_filename == "指南.md"


def test_the_files_in_a_zip_come_and_go_with_it(api, visit):
    tab = visit(api)
    data = zipped({"hr/leave.md": "Twenty days.", "pay.md": "Monthly."})
    with tab.expect_file_chooser() as chooser:
        tab.button("Add files").first.click()
    assert ".zip" in chooser.value.element.get_attribute("accept")
    chooser.value.set_files({"name": "a.zip", "mimeType": "application/zip", "buffer": data})
    expect(tab.locator(".status")).to_have_text(["Ready"] * 3)
    expect(row(tab, "a.zip/hr/leave.md").locator(".file-origin")).to_have_text("a.zip/hr")
    expect(row(tab, "a.zip")).to_contain_text("Holds 2 files")
    row(tab, "a.zip").get_by_role("button", name="Delete").click()
    tab.dialog().get_by_role("button", name="Delete").click()
    expect(tab.locator(".file-name")).to_have_count(0)
