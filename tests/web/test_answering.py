"""An answer that is stopped, or left, in the middle."""

import asyncio
import re
import threading

import pytest
from playwright.sync_api import expect

from app.answer.checking import Checker
from tests.support.browser import PHONE
from tests.support.endpoint import Pieces, Refusal
from tests.support.server import codes, eventually

QUESTION = "How long is the notice?"
FACT = "Notice is two years."
FALSE = "The deposit is 900 euros [1]."


@pytest.fixture
def lease(api):
    api.sql("DELETE FROM conversations")
    api.upload("lease.md", f"# Terms\n\n{FACT} Smoking is not permitted. The deposit is 500 euros.")
    return api


def stored(api):
    """The turns of the one conversation that there is."""
    (found,) = api.get("/conversations")["items"]
    return api.get(f"/conversations/{found['id']}")["turns"]


def paced(api):
    go_on = threading.Event()
    api.script["answer"] = Pieces(["Notice is two years [1]. ", go_on, "Smoking is not permitted."])
    return go_on


def test_stop_shows_the_text_so_far_as_it_is_checked_and_stored(lease, visit):
    lease.script["answer"] = Pieces([], end="stall")
    tab = visit(lease, "ask")
    tab.ask(QUESTION)
    expect(tab.page).to_have_url(re.compile("#/ask/."))
    tab.button("Stop").click()
    expect(tab.question()).to_have_value(QUESTION)  # no word had come

    lease.script["answer"] = Pieces([f"{FACT} {FALSE} Smoking is\n"], end="stall")
    tab.press("Enter")
    expect(tab.locator(".turn").nth(1)).to_contain_text("Smoking is")
    tab.tab_to(tab.button("Stop"))
    tab.press("Enter")
    expect(tab.locator(".citation")).to_contain_text(FACT)
    expect(tab.locator(".unsupported").first).to_contain_text("The deposit is 900 euros")
    expect(tab.locator(".turn").last).to_contain_text("The answer was stopped")
    expect(tab.question()).to_be_focused()
    expect(tab.question()).to_have_value("")
    tab.audit()
    assert [codes(turn) for turn in stored(lease)] == [
        ["stopped"],
        ["stopped", "unsupported_sentence"],
    ]
    eventually(lambda: lease.endpoint.disconnects)
    shown = tab.locator(".turns").text_content()
    tab.reload()
    expect(tab.locator(".turns")).to_have_text(shown)
    tab.locator(".language").click()
    expect(tab.locator(".turn .note.info").last).to_have_text("回答已停止。")


def test_an_answer_goes_on_out_of_view_and_stays_in_its_conversation(lease, visit):
    go_on = paced(lease)
    tab = visit(lease, "ask")
    tab.ask(QUESTION)
    expect(tab.locator(".answer")).to_contain_text("Notice is two years")
    tab.get_by_role("link", name="Library").click()
    expect(tab.get_by_role("link", name="lease.md")).to_be_visible()
    tab.get_by_role("link", name="Ask", exact=True).click()
    expect(tab.locator(".answer")).to_contain_text("Notice is two years")
    tab.locator(".language").click()
    expect(tab.button("停止")).to_be_visible()
    tab.locator(".language").click()
    expect(tab.question()).to_have_value("")

    tab.button("New conversation").click()
    tab.button("History").click()
    row = tab.locator(".conversation", has_text=QUESTION)
    expect(row).to_contain_text("Answering…")
    expect(tab.button("Send")).to_be_visible()
    go_on.set()
    news = tab.locator(".answer-news")
    news.get_by_role("link", name=QUESTION).focus()  # which keeps it there
    expect(row).to_contain_text("Answer ready")
    expect(tab.locator(".turn")).to_have_count(0)
    tab.audit()
    tab.press("Enter")
    expect(tab.locator(".answer")).to_contain_text("Smoking is not permitted")
    expect(news).to_have_count(0)
    expect(row).not_to_contain_text("Answer ready")

    tab.ask("And smoking?")
    expect(tab.button("Copy the answer")).to_have_count(2)
    assert not any("stopped" in codes(turn) for turn in stored(lease))
    assert (len(stored(lease)), lease.endpoint.disconnects) == (2, 0)


def test_a_question_that_fails_out_of_view_is_reported_and_kept(lease, visit):
    fail = threading.Event()
    lease.script["chat"] = lambda prompt: fail.wait() and Refusal(400, "out of credit")
    tab = visit(lease, "ask", locale="zh-CN", color_scheme="dark", **PHONE)
    tab.button("来源与历史").click()
    tab.get_by_label("全部文档").uncheck()
    tab.press("Escape")
    box = tab.get_by_role("textbox", name="问题")
    box.fill(QUESTION)
    box.press("Enter")
    expect(tab.page).to_have_url(re.compile("#/ask/."))
    tab.button("新对话").click()
    box.fill("另一个问题")
    tab.go("search")
    fail.set()
    expect(tab.locator(".answer-news")).to_contain_text("未能回答")
    tab.audit()
    tab.get_by_role("link", name=QUESTION).click()
    expect(tab.get_by_role("alert")).to_contain_text("out of credit")
    expect(box).to_have_value(f"{QUESTION}\n另一个问题")
    tab.audit()

    lease.script["chat"] = "Two years."
    box.fill(QUESTION)
    box.press("Enter")
    expect(tab.button("复制回答")).to_be_visible()
    assert len(stored(lease)) == 1


def test_a_reload_is_asked_about_and_then_waits_for_the_checked_text(lease, visit, monkeypatch):
    finish, may_store = Checker.finish, threading.Event()

    async def finish_late(checker, draft):
        await asyncio.to_thread(may_store.wait, 60)
        return await finish(checker, draft)

    monkeypatch.setattr(Checker, "finish", finish_late)
    paced(lease)
    tab = visit(lease, "ask")
    asked = []
    tab.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    tab.question().click()  # a browser asks only once the page has been used
    tab.ask(QUESTION)
    expect(tab.locator(".answer")).to_contain_text("Notice is two years")
    tab.reload()
    expect(tab.locator(".turn")).to_contain_text("Checking…")
    may_store.set()
    expect(tab.locator(".citation")).to_contain_text(FACT)
    tab.reload()
    expect(tab.locator(".turn")).to_contain_text("The answer was stopped")
    assert asked == ["beforeunload"]
    assert len(stored(lease)) == 1


def test_a_follow_up_in_a_conversation_deleted_elsewhere_is_kept_for_a_new_one(lease, visit):
    lease.script["answer"] = "Notice is two years [1]."
    gone = lease.ask("What is the notice?")["conversation_id"]
    tab = visit(lease, f"ask/{gone}")
    tab.tolerate("404")
    expect(tab.locator(".citation")).to_be_visible()
    lease.http.delete(f"/conversations/{gone}")
    tab.ask(QUESTION)
    expect(tab.get_by_role("heading", name="This conversation no longer exists")).to_be_visible()
    expect(tab.get_by_role("alert")).not_to_contain_text(gone)
    tab.button("Send").click()
    expect(tab.locator(".citation")).to_be_visible()
    assert len(stored(lease)) == 1
