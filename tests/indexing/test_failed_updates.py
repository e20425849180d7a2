"""An update that fails leaves all as it would be had it never been sent."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from app.indexing import pipeline
from tests.support.endpoint import Refusal
from tests.support.revising import (
    HANDBOOK,
    REVISED,
    correct,
    holding,
    outline,
    scripted_models,
    summarise,
)
from tests.support.server import eventually

pytestmark = pytest.mark.usefixtures("readers_in_threads")

BLANK = " \n "  # passes the upload's checks, and fails in the reader


@pytest.fixture
def library(start, new_database, endpoint):
    """A Mulu with no worker, so that changes pile up until ``work`` has them all done."""
    settings = {"database_url": new_database(), **scripted_models(endpoint)}
    mulu = start(worker=False, **settings)

    def work():
        worker = start(**settings)
        eventually(lambda: not mulu.sql("SELECT FROM indexing_jobs"))
        worker.stop()

    mulu.work, mulu.start_worker = work, lambda: start(**settings)
    return mulu


@pytest.fixture
def handbook(library):
    document_id = send(library, HANDBOOK, metadata={"edition": 1})["id"]
    library.work()
    return document_id


def send(mulu, text, **fields):
    return mulu.upload("handbook.md", text, wait="none", **fields)


def state(mulu, document_id):
    document = mulu.get(f"/documents/{document_id}")
    return tuple(document[name] for name in ("status", "error_code", "version", "metadata"))


def rename(mulu, document_id):
    mulu.ok(correct(mulu, document_id, "rename", "Warranty", title="Guarantee", wait="none"))


def test_a_pending_correction_is_applied_and_the_metadata_is_not(library, handbook):
    rename(library, handbook)
    send(library, BLANK, to=handbook, metadata={"edition": 2})
    assert state(library, handbook) == ("queued", None, 1, {"edition": 1})
    library.start_worker()
    library.settled(handbook)
    assert state(library, handbook) == ("failed", "empty_file", 1, {"edition": 1})
    assert ("##", "Guarantee") in outline(library, handbook)
    assert library.http.post(f"/documents/{handbook}/retry?wait=ready").status_code == 422
    assert ("##", "Guarantee") in outline(library, handbook)


def test_a_pending_correction_outlives_an_update_that_is_cancelled(library, handbook):
    rename(library, handbook)
    send(library, REVISED, to=handbook, metadata={"edition": 2})
    library.post(f"/documents/{handbook}/cancel")
    library.work()
    assert state(library, handbook) == ("failed", "cancelled", 1, {"edition": 1})
    assert ("##", "Guarantee") in outline(library, handbook)

    library.post(f"/documents/{handbook}/retry")
    library.work()
    assert state(library, handbook) == ("ready", None, 2, {"edition": 2})
    assert ("##", "Guarantee") in outline(library, handbook)


def test_a_pending_version_is_published_with_its_own_metadata_and_summaries(library, handbook):
    send(library, REVISED, to=handbook, metadata={"edition": 2})
    for blank in (BLANK, BLANK * 2):
        send(library, blank, to=handbook, metadata={"edition": 3})
    library.work()
    assert state(library, handbook) == ("failed", "empty_file", 2, {"edition": 2})
    assert library.text(handbook) == REVISED
    assert {node["summary_model"] for node in library.nodes(handbook)} == {"writer"}
    assert len(library.sql("SELECT FROM original_files")) == 3  # two versions, and one to retry


def test_a_first_upload_that_is_still_pending_is_not_lost(library):
    document_id = send(library, HANDBOOK)["id"]
    send(library, BLANK, to=document_id, metadata={"edition": 2})
    library.work()
    assert state(library, document_id) == ("failed", "empty_file", 1, {})
    assert library.text(document_id) == HANDBOOK


def test_a_proposed_outline_is_still_added_and_the_failure_still_shown(library, endpoint):
    text = "The crew goes over the whole boat and writes what it finds in the log. " * 20
    proposal = '{"sections": [{"title": "Rounds", "opening": "The crew goes over the whole"}]}'
    endpoint.chat = lambda body: proposal if "no headings" in str(body) else summarise(body)
    document_id = send(library, text)["id"]
    send(library, BLANK, to=document_id)
    library.work()
    assert outline(library, document_id) == [("#", "Rounds")]
    assert state(library, document_id) == ("failed", "empty_file", 1, {})


def test_summaries_that_were_given_up_are_not_paid_for_again(library, endpoint):
    endpoint.chat = lambda body: "no JSON"
    document_id = send(library, HANDBOOK)["id"]
    library.work()
    endpoint.requests.clear()
    send(library, BLANK, to=document_id)
    library.work()
    assert endpoint.bodies("completions") == []


def test_work_beneath_a_failed_update_can_be_cancelled(library, endpoint):
    endpoint.chat = lambda body: Refusal(503)
    document_id = send(library, HANDBOOK)["id"]
    send(library, BLANK, to=document_id)
    library.start_worker()
    eventually(lambda: endpoint.bodies("completions"))
    assert library.post(f"/documents/{document_id}/cancel")["error_code"] == "empty_file"
    assert library.http.post(f"/documents/{document_id}/cancel").status_code == 409


@pytest.mark.parametrize(
    ("then", "metadata"),
    [
        (lambda mulu, id: send(mulu, REVISED + "More.", to=id), {"edition": 2}),
        (lambda mulu, id: mulu.http.patch(f"/documents/{id}", json={"metadata": {}}), {}),
        (lambda mulu, id: send(mulu, HANDBOOK, to=id), {"edition": 1}),
    ],
    ids=["a later version inherits it", "a later edit wins", "going back drops it"],
)
def test_the_metadata_of_a_pending_version(library, handbook, then, metadata):
    send(library, REVISED, to=handbook, metadata={"edition": 2})
    then(library, handbook)
    library.work()
    assert library.get(f"/documents/{handbook}")["metadata"] == metadata


def test_a_cancelled_file_that_is_sent_again_does_not_bring_its_old_metadata(library, handbook):
    send(library, REVISED, to=handbook, metadata={"edition": 2})
    library.post(f"/documents/{handbook}/cancel")
    send(library, REVISED, to=handbook)
    library.work()
    assert state(library, handbook) == ("ready", None, 2, {"edition": 1})


def test_a_burst_of_bad_versions_leaves_only_the_last_and_loses_no_correction(library, handbook):
    for title in ("Cover", "Guarantee"):
        library.ok(correct(library, handbook, "rename", "Warranty", title=title, wait="none"))
    for n in range(1, 16):
        send(library, BLANK * n, to=handbook)
    library.work()
    assert len(library.sql("SELECT FROM original_files")) == 2
    assert ("##", "Guarantee") in outline(library, handbook)


def test_a_pending_file_is_recognised_behind_a_later_one(library):
    document_id = send(library, HANDBOOK)["id"]
    send(library, BLANK, to=document_id)
    assert send(library, HANDBOOK)["id"] == document_id


def test_a_correction_that_was_applied_is_not_told_of_a_later_files_failure(library, handbook):
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(correct, library, handbook, "promote", "Cleaning")
        eventually(lambda: state(library, handbook)[0] == "queued")
        rename(library, handbook)
        send(library, BLANK, to=handbook)
        library.work()
    assert waiting.result().status_code == 200
    assert ("#", "Cleaning") in outline(library, handbook)


def test_a_fallback_that_is_cancelled_is_what_a_retry_takes_up(library, handbook, endpoint):
    send(library, REVISED, to=handbook)
    send(library, BLANK, to=handbook)
    with holding(endpoint, "decades") as arrival:
        library.start_worker()
        arrival()
        library.post(f"/documents/{handbook}/cancel")
    assert library.post(f"/documents/{handbook}/retry?wait=ready")["version"] == 2


def test_a_fallback_that_meets_a_fault_of_mulus_is_what_a_retry_takes_up(
    library, handbook, monkeypatch
):
    send(library, REVISED, to=handbook)
    send(library, BLANK, to=handbook)
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "publish", None)
        library.work()
    assert state(library, handbook)[:3] == ("failed", "internal_error", 1)
    library.post(f"/documents/{handbook}/retry")
    library.work()
    assert library.text(handbook) == REVISED
