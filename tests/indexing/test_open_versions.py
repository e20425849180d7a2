"""A version is open for as long as a request reads it, whatever happens to its document."""

import asyncio
from uuid import UUID

import pytest

from app.indexing import history
from app.store.scope import EVERYTHING
from tests.support.team import refusal
from tests.support.versions import (
    LEAVE,
    POLICY,
    RULING,
    SECOND,
    STATUTE,
    close_versions,
    days_on,
    leave,
    policy_history,
)

pytestmark = pytest.mark.usefixtures("readers_in_threads")

READS = {
    "search": lambda mulu: mulu.search(LEAVE)["results"][0]["content"],
    "find": lambda mulu: mulu.post("/find", text="Staff get")["items"][0]["snippet"],
    "ask": lambda mulu: mulu.ask("How many days of annual leave do staff get?")["answer"],
}


def after_opening(mulu, monkeypatch, change):
    """Make a change between the next request's opening of versions and its reading."""
    usual, changes = mulu.runtime.history.open, [change]

    async def open_then_change(*args, **kwargs):
        await usual(*args, **kwargs)
        if changes:
            await asyncio.to_thread(changes.pop())

    monkeypatch.setattr(mulu.runtime.history, "open", open_then_change)


@pytest.mark.parametrize("read", READS)
def test_a_version_that_is_shelved_under_a_request_still_answers(start, monkeypatch, read):
    mulu = start()
    later = {"to": mulu.upload("policy.md", POLICY)["id"], "effective_from": days_on(30)}
    after_opening(mulu, monkeypatch, lambda: mulu.upload("policy.md", SECOND, **later))
    assert "10 days" in READS[read](mulu)


def test_a_version_that_is_closed_under_a_request_is_opened_again(start, monkeypatch):
    mulu = start()
    document_id = policy_history(mulu)
    after_opening(mulu, monkeypatch, lambda: close_versions(mulu))
    assert mulu.http.get(f"/documents/{document_id}/content?version=1").text == POLICY
    after_opening(mulu, monkeypatch, lambda: close_versions(mulu))
    assert leave(mulu, version=1) == (1, "10")


def test_a_version_that_is_forgotten_under_a_search_is_not_found(start, monkeypatch):
    mulu = start()
    route = f"/documents/{policy_history(mulu)}/versions/1"
    after_opening(mulu, monkeypatch, lambda: mulu.http.delete(route))
    response = mulu.http.post("/search", json={"query": LEAVE, "version": 1})
    assert refusal(response) == (404, "version_not_found")


def test_a_version_that_is_being_opened_during_a_rename_gets_the_new_name(start, monkeypatch):
    mulu = start()
    route = f"/documents/{policy_history(mulu)}?wait=ready"
    usual, names = mulu.runtime.history._index, ["rules.md"]

    async def rename_then_index(*args):
        if names:
            await asyncio.to_thread(mulu.http.patch, route, json={"filename": names.pop()})
        return await usual(*args)

    monkeypatch.setattr(mulu.runtime.history, "_index", rename_then_index)
    assert mulu.search(LEAVE, version=1)["results"][0]["filename"] == "rules.md"


def test_a_version_that_is_forgotten_before_its_file_is_loaded_is_not_found(start, monkeypatch):
    mulu = start()
    document_id = policy_history(mulu)
    mulu.sql("UPDATE versions SET facts = NULL")  # as if it had been overtaken
    usual = history.pack_unread

    async def forget_then_read(*args):
        await mulu.runtime.library.forget(UUID(document_id), EVERYTHING, 1)
        return await usual(*args)

    monkeypatch.setattr(history, "pack_unread", forget_then_read)
    response = mulu.http.get(f"/documents/{document_id}/content?version=1")
    assert refusal(response) == (404, "version_not_found")


def test_a_reindex_reaches_the_open_version_in_force(start):
    mulu = start()
    document_id = mulu.upload("policy.md", POLICY)["id"]
    mulu.upload("policy.md", SECOND, to=document_id, effective_from=days_on(30))

    def key_that_is_read():
        assert leave(mulu) == (1, "10")
        return mulu.sql("SELECT doc_key FROM open_versions")

    before = key_that_is_read()
    mulu.post(f"/documents/{document_id}/reindex?force=true&wait=ready")
    assert key_that_is_read() != before


def test_links_that_stay_in_their_document_open_no_other(start, monkeypatch):
    mulu = start()
    other = mulu.upload("policy.md", POLICY)["id"]
    mulu.upload("policy.md", SECOND, to=other, effective_from=days_on(30))
    document_id = mulu.upload("a.md", "# 1 Fees\n\nSee Section 2.\n\n# 2 Terms\n\nPay.")["id"]
    close_versions(mulu)
    monkeypatch.setattr(history, "OPENING_SECONDS", -1)
    assert len(mulu.get(f"/documents/{document_id}/links")["items"]) == 1


def test_a_link_to_another_document_opens_its_version_in_force(start):
    mulu = start()
    statute = mulu.upload("law.txt", STATUTE)["id"]
    mulu.upload("law.txt", STATUTE + "\n第七条 完。", to=statute, effective_from=days_on(30))
    ruling = mulu.upload("ruling.txt", RULING)["id"]
    close_versions(mulu)
    target = mulu.get(f"/documents/{ruling}/links")["items"][0]["target"]
    assert (target["document_id"], target["version"]) == (statute, 1)
