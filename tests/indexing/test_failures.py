import pytest

from app.errors import DatabaseAway, ModelFailed, UnreadableFile
from app.indexing.failures import MAX_BACKOFF, backoff, may_pass, tries_allowed
from app.indexing.pipeline import Pipeline
from app.indexing.readers import ReaderDied
from app.inference.replies import UNUSABLE
from tests.support.endpoint import Refusal
from tests.support.jobs import claim, counts, embedding, let_pass, manual, work_once
from tests.support.server import eventually

pytestmark = pytest.mark.usefixtures("readers_in_threads")


def test_the_pause_doubles_up_to_a_limit():
    assert [backoff(5, failures) for failures in range(4)] == [5, 10, 20, 40]
    assert backoff(5, 100_000) == MAX_BACKOFF


def test_only_what_may_pass_is_tried_again():
    assert tries_allowed(UnreadableFile("damaged"), 3) == 1
    assert tries_allowed(ReaderDied("crashed"), 3) == tries_allowed(ModelFailed("500"), 3) == 3
    assert tries_allowed(DatabaseAway("restarting"), 3) > 3
    assert may_pass(ModelFailed("500")) and not may_pass(ModelFailed("prose", code=UNUSABLE))


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (ReaderDied("The reader crashed."), "The reader crashed."),
        (KeyError("secret"), "Indexing failed unexpectedly; see the log."),
    ],
)
def test_tries_back_off_and_the_last_one_gives_the_reason(
    start, monkeypatch, caplog, fault, reason
):
    tries = []

    async def fail(self, lease, document):
        tries.append(lease.job.failures)
        raise fault

    monkeypatch.setattr(Pipeline, "read", fail)
    mulu = start(worker=False, job_backoff=250)
    document = mulu.upload("a.md", manual("pump"), wait="none")
    for pause, so_far in [(0, 1), (150, 1), (100, 2), (400, 2), (100, 3)]:
        let_pass(mulu, pause)
        found = work_once(mulu, document)
        assert len(tries) == so_far
        assert (found["status"] == "failed") == (so_far == 3)
    assert reason in found["error"] and "secret" not in found["error"]
    assert str(fault) in caplog.text
    assert not mulu.sql("SELECT 1 FROM indexing_jobs")


def test_a_file_whose_reading_kills_its_worker_fails_and_can_be_retried(start):
    mulu = start(worker=False)
    document = mulu.upload("a.md", manual("pump"), wait="none")
    for _ in range(mulu.settings.job_attempts):
        assert claim(mulu, document)
        let_pass(mulu, 60)
    failed = work_once(mulu, document)
    assert failed["status"] == "failed" and "worker died 3 times" in failed["error"]

    mulu.post(f"/documents/{document['id']}/retry")
    assert work_once(mulu, document)["searchable"]


def test_a_failing_endpoint_leaves_keyword_search_and_vectors_come_later(start, endpoint):
    working, endpoint.embeddings = endpoint.embeddings, lambda body: Refusal(503, "overloaded")
    mulu = start(**embedding(endpoint, job_lease=3, job_attempts=2))
    document = mulu.upload("a.md", manual("pump"))
    assert (document["status"], document["searchable"]) == ("partial", True)
    assert "overloaded" in document["error"]
    assert mulu.search("pump")["results"]

    endpoint.embeddings = working
    eventually(lambda: mulu.get(f"/documents/{document['id']}")["status"] == "ready")
    assert mulu.get(f"/documents/{document['id']}")["error"] is None
    assert counts(mulu, document) == (3, 3)
    assert mulu.search("pump")["results"][0]["vector_score"]


def test_a_model_that_cannot_be_had_is_named_and_made_up_for_at_a_later_start(
    start, endpoint, tmp_path
):
    without = start(embedding_model=str(tmp_path), job_backoff=500)
    document = without.upload("a.md", manual("pump"))
    assert document["status"] == "partial" and tmp_path.name in document["error"]
    assert without.search("pump")["results"]
    without.stop()

    mulu = start(database_url=without.settings.database_url, **embedding(endpoint))
    eventually(lambda: mulu.get(f"/documents/{document['id']}")["status"] == "ready")
    assert counts(mulu, document) == (3, 3)
