"""A revision records its cause, and never changes once it is published."""

import threading

import asyncpg
import pytest

from tests.support.revising import HANDBOOK, REVISED, correct, found
from tests.support.server import eventually

LIVE = """SELECT r.id, cause FROM revisions r JOIN documents d ON r.id = d.live_revision
          WHERE d.id = $1"""


def live(mulu, document_id):
    (row,) = mulu.sql(LIVE, document_id)
    return row


def test_each_change_records_its_cause(shared_server, mulu):
    document_id = mulu.upload("handbook.md", HANDBOOK)["id"]
    assert live(shared_server, document_id)["cause"] == "upload"
    mulu.ok(correct(mulu, document_id, "promote", "Cleaning"))
    assert live(shared_server, document_id)["cause"] == "correction"
    mulu.post(f"/documents/{document_id}/reindex?force=true&wait=ready")
    assert live(shared_server, document_id)["cause"] == "reindex"
    mulu.upload("handbook.md", REVISED, to=document_id)
    assert live(shared_server, document_id)["cause"] == "upload"


@pytest.mark.parametrize(
    "change",
    [
        "revisions SET text = 'other' WHERE text IS NOT NULL",
        "doc_blocks SET level = 9",
        "doc_trees SET description = 'other'",
        "doc_nodes SET summary = 'other'",
        "document_chunks SET content = 'other'",
    ],
)
def test_the_database_refuses_to_change_what_is_published(shared_server, manuals, change):
    async def attempt():
        async with shared_server.runtime.database.transaction() as connection:
            await connection.execute(f"UPDATE {change}")
            raise AssertionError("it was changed")  # and is rolled back

    with pytest.raises(asyncpg.IntegrityConstraintViolationError, match="never changed"):
        shared_server.call(attempt())


def test_summaries_arrive_as_a_revision_that_keeps_the_ids_and_the_report_of_changes(chat_server):
    api, may_reply = chat_server.afresh(), threading.Event()
    document_id = api.upload("handbook.md", HANDBOOK)["id"]

    def ids():
        tree_id = api.get(f"/documents/{document_id}/tree")["tree_id"]
        chunks = [chunk["chunk_id"] for chunk in api.chunks(document_id)]
        return tree_id, [node["id"] for node in api.nodes(document_id)], chunks

    first_tree = ids()[0]
    api.endpoint.requests.clear()
    api.script["summary"] = lambda prompt: may_reply.wait(60) and {"summary": "On longevity."}
    try:
        update = api.upload("handbook.md", REVISED, to=document_id, wait="searchable")
        eventually(lambda: api.prompts("summary"))
        before, ids_before = live(api, document_id), ids()
    finally:
        may_reply.set()
    ready, after = api.settled(document_id), live(api, document_id)

    assert (before["cause"], after["cause"]) == ("upload", "enrichment")
    assert before["id"] != after["id"]
    assert ids() == ids_before and ids_before[0] != first_tree
    assert (ready["status"], ready["version"], ready["summary"]) == ("ready", 2, "On longevity.")
    assert ready["changes"] == update["changes"] and update["changes"]["changed"]
    assert "The warranty lasts three decades." in found(api, "longevity")
