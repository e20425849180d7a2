"""Whole journeys with the real embedder, reranker and OCR, and a chat model that takes its time."""

from threading import Event

import pytest
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect

from app.bundle import bundled
from tests.conftest import make_settings
from tests.formats.samples.pdf import pdf, scan
from tests.support.endpoint import Calls, Pieces, in_turn
from tests.support.model import Scripted


@pytest.fixture(scope="module")
def thinking(new_database):
    server = Scripted(
        new_database(),
        embedding_model=None,
        rerank_model=make_settings().rerank_model,
        llm_summaries=False,
        llm_intent=False,
    )
    server.call(server.runtime.models.reranker())
    path = bundled("examples") / "manual.en.md"
    server.upload(path.name, path.read_bytes())
    yield server
    server.stop()


def scanned(*lines):
    """A PDF whose page is one picture. The lines are a tenth of its height apart."""
    paper = Image.new("L", (850, 1200), "white")
    for n, line in enumerate(lines, 1):
        ImageDraw.Draw(paper).text((80, 120 * n), line, "black", ImageFont.load_default(28))
    return pdf([scan(paper)])


def test_a_new_user_finds_and_is_answered_by_meaning_with_no_chat_model(mulu, visit):
    tab = visit(mulu)
    tab.button("Try the example manuals").click()
    expect(tab.get_by_role("listitem").filter(has_text="Ready")).to_have_count(2)

    tab.go("search?q=小孩坐车要戴头盔吗")  # no word of it is in the English manual
    hit = tab.locator(".hit").first
    expect(hit).to_contain_text("Carrying Children")
    expect(hit).to_contain_text("Vector")
    expect(hit).not_to_contain_text("Reranker")
    tab.get_by_label("Rerank", exact=True).check()
    expect(hit).to_contain_text("Reranker")
    expect(hit).to_contain_text("Carrying Children")
    tab.audit()

    tab.go("ask")
    tab.ask("How long does it take to fill the battery?")
    tab.locator(".citation").first.click()
    expect(tab.locator(".source mark").first).to_contain_text("four and a half hours")
    tab.ask("Who won the 1998 World Cup?")
    expect(tab.locator(".turn").last.locator(".refusal")).to_be_visible()
    expect(tab.locator(".turn").last.locator(".citation")).to_have_count(0)
    tab.audit()


def test_a_scan_is_read_and_its_quote_is_lit_on_the_printed_page(mulu, visit):
    lease = scanned(
        "The tenant keeps the garden tidy.",
        "Pets need the written consent of the owner.",
        "The deposit is 4800 dollars.",
        "Keys are returned on the last day.",
    )
    tab = visit(mulu)
    tab.choose_files(tab.button("Add files").first, {"lease.pdf": lease})
    expect(tab.get_by_role("listitem").filter(has_text="Ready")).to_have_count(1)
    tab.go("ask")
    tab.ask("How much is the deposit?")
    expect(tab.locator(".reply")).to_contain_text("4800 dollars")
    tab.locator(".citation").first.click()
    box = tab.locator(".paper .box").first
    expect(box).to_be_in_viewport()
    paper, lit = tab.locator(".paper").bounding_box(), box.bounding_box()
    middle = (lit["y"] + lit["height"] / 2 - paper["y"]) / paper["height"]
    assert middle == pytest.approx(0.31, abs=0.02)
    tab.audit()

    tab.get_by_role("link", name="Open in the document").click()
    expect(tab.locator(".reader mark").first).to_contain_text("4800")
    tab.button("More").click()
    tab.button("Coverage").click()
    expect(tab.dialog()).to_contain_text("pages read by OCR")
    tab.audit()


def test_a_slow_model_shows_its_work_and_goes_on_while_the_user_looks_elsewhere(thinking, visit):
    begin, finish = Event(), Event()
    thinking.script["answer"] = in_turn(
        Calls(("search", {"query": "distance on one charge"})),
        Calls(("calculate", {"expression": "90 - 40"})),
        Pieces([begin, "Eco mode gives about 90 km [1]. It ", finish, "is 50 km more [1]."]),
    )
    tab = visit(thinking, "ask")
    tab.ask("How much further does one charge last in Eco mode than in Boost mode?")
    expect(tab.locator(".tool-steps li")).to_have_count(2)
    expect(tab.locator(".tool-steps li").last).to_be_visible()
    tab.audit()

    begin.set()
    tab.locator(".answer .marker").click()
    expect(tab.locator(".source mark").first).to_contain_text("90 km")
    expect(tab.button("Stop")).to_be_visible()
    tab.get_by_role("link", name="Open in the document").click()
    expect(tab.current_section()).to_have_text("2.2 Range")
    finish.set()
    tab.go_back()
    for _ in ("as answered", "reopened"):
        expect(tab.locator(".answer")).to_contain_text("is 50 km more")
        expect(tab.locator(".citation")).to_contain_text(["2.2 Range"])
        expect(tab.locator(".computation")).to_contain_text("50")
        expect(tab.locator(".unsupported")).to_have_count(0)
        tab.reload()
    assert len(thinking.get("/conversations")["items"]) == 1
