"""Real `mulu worker` processes behind an API that runs none."""

import signal

import pytest

from app.config import reveal
from tests.support.jobs import Gate, counts, embedding, let_pass, manual
from tests.support.processes import Process
from tests.support.server import eventually

pytestmark = pytest.mark.usefixtures("readers_in_threads")


@pytest.fixture
def api(start, endpoint):
    return start(worker=False, **embedding(endpoint))


@pytest.fixture
def new_worker(api, endpoint, tmp_path):
    workers = []

    def start_worker(**settings):
        url = reveal(api.settings.database_url)
        values = embedding(endpoint, database_url=url, **settings)
        workers.append(Process(tmp_path, "worker", **values))
        return workers[-1]

    yield start_worker
    for worker in workers:
        worker.kill()


def test_cancel_retry_a_killed_worker_and_a_drain_leave_no_duplicates(api, endpoint, new_worker):
    gate = Gate(endpoint, "has 7 valves")
    worker = new_worker(embedding_batch_size=4)
    a = api.upload("a.md", manual("pump", 10), wait="none")
    gate.reached()
    cancelled = api.post(f"/documents/{a['id']}/cancel")
    assert (cancelled["status"], cancelled["searchable"]) == ("partial", True)
    api.post(f"/documents/{a['id']}/retry")
    b = api.upload("b.md", manual("fan", 10), wait="none")
    gate.reached(3)
    worker.kill()
    assert counts(api, a) == counts(api, b) == (10, 4)

    let_pass(api, 60)
    worker = new_worker()
    gate.reached(5)
    worker.signal(signal.SIGTERM)
    eventually(lambda: "Stopping" in worker.log.read_text())
    late = api.upload("c.md", manual("valve"), wait="none")
    gate.open()
    assert worker.wait() == 0
    statuses = [api.get(f"/documents/{d['id']}")["status"] for d in (a, b, late)]
    assert statuses == ["ready", "ready", "queued"]
    assert counts(api, a) == counts(api, b) == (10, 10)


def test_a_file_that_kills_its_worker_every_time_fails_and_stays_so(
    api, endpoint, new_worker, start
):
    gate = Gate(endpoint, "poison")
    document = api.upload("a.md", manual("poison"), wait="none")
    for deaths in (1, 2):
        worker = new_worker(job_attempts=2)
        gate.reached(deaths)
        worker.kill()
        let_pass(api, 60)

    settings = embedding(endpoint, database_url=api.settings.database_url, job_attempts=2)
    first = start(**settings)
    failed = api.settled(document["id"])
    assert failed["status"] == "failed" and "worker died 2 times" in failed["error"]
    first.stop()
    start(**settings)
    assert api.upload("b.md", manual("pump"))["status"] == "ready"
    assert gate.arrivals == 2 and api.settled(document["id"])["status"] == "failed"

    gate.open()
    api.post(f"/documents/{document['id']}/retry")
    assert api.settled(document["id"])["status"] == "ready"


def test_replicas_without_a_worker_serve_one_library(api, endpoint, start):
    shared = embedding(endpoint, database_url=api.settings.database_url)
    replica = start(worker=False, **shared)
    document = api.upload("a.md", manual("pump"), wait="none")
    assert replica.send("a.md", manual("pump"), wait="none").json()["id"] == document["id"]
    assert replica.get(f"/documents/{document['id']}")["status"] == "queued"

    start(**shared)
    assert replica.settled(document["id"])["status"] == "ready"
    assert api.search("pump")["results"] == replica.search("pump")["results"] != []
    assert replica.http.delete(f"/documents/{document['id']}").status_code == 204
    assert api.search("pump")["results"] == []
