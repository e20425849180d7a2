"""Leases, fairness and limits, with the worker in the test's own process."""

import asyncio
import threading
from functools import partial

import pytest

from app.indexing import pipeline, worker
from app.indexing.lease import Lease, LeaseLost
from app.runtime import build_pipeline
from app.store import jobs
from tests.support.endpoint import word_vector
from tests.support.jobs import Gate, claim, counts, embedding, let_pass, manual, work_once
from tests.support.revising import scripted_models
from tests.support.server import eventually

pytestmark = pytest.mark.usefixtures("readers_in_threads")


def status(mulu, document):
    return mulu.get(f"/documents/{document['id']}")["status"]


class SlowReading:
    """A reading that starts while ``holding`` is true lasts until it is released."""

    def __init__(self, monkeypatch, step="read"):
        self.holding, self.released = True, threading.Event()
        self.started = []
        self._step = getattr(pipeline.Pipeline, step)
        monkeypatch.setattr(pipeline.Pipeline, step, lambda *given: self._read(*given))

    async def _read(self, owner, lease, *more):
        self.started.append(str(lease.job.document_id))
        held = self.holding
        while held:
            await asyncio.sleep(0.02)
            held = not self.released.is_set()
        return await self._step(owner, lease, *more)


@pytest.fixture
def slow(monkeypatch):
    reading = SlowReading(monkeypatch)
    yield reading
    reading.released.set()


def test_a_worker_presumed_dead_cannot_overwrite_newer_work(start):
    mulu = start(worker=False)
    runtime = mulu.runtime
    document = mulu.upload("a.md", manual("pump"), wait="none")
    stale = claim(mulu, document)
    reached, thawed = threading.Event(), asyncio.Event()
    run = runtime.sandbox.run

    async def frozen(call):
        runtime.sandbox.run = run
        result = await run(call)
        reached.set()
        await thawed.wait()
        return result

    async def begin():
        lease = Lease(stale, runtime.database, runtime.queue, 30)
        turn = build_pipeline(runtime).take_turn(lease, pipeline.ReadingTimer(3600))
        return asyncio.create_task(turn)

    async def thaw(task):
        thawed.set()
        await task

    runtime.sandbox.run = frozen
    sleeper = mulu.call(begin())
    assert reached.wait(60)
    let_pass(mulu, 60)
    assert work_once(mulu, document)["searchable"]
    mulu.upload("a.md", manual("fan", 2), wait="none", to=document["id"])
    assert work_once(mulu, document)["searchable"]

    with pytest.raises(LeaseLost):
        mulu.call(thaw(sleeper))
    assert not mulu.call(runtime.database.run(partial(jobs.renew, job=stale, seconds=30)))
    assert "fan" in mulu.text(document["id"]) and counts(mulu, document) == (2, 0)


def test_a_job_keeps_its_lease_for_as_long_as_it_runs(start, slow):
    mulu = start(job_lease=3)
    document = mulu.upload("a.md", manual("pump"), wait="none")
    eventually(lambda: slow.started)
    (first,) = mulu.sql("SELECT lease, lease_until FROM indexing_jobs")
    renewed = "SELECT 1 FROM indexing_jobs WHERE lease = $1 AND lease_until > $2"
    eventually(lambda: mulu.sql(renewed, *first))
    slow.released.set()
    assert mulu.settled(document["id"])["status"] == "ready"


def test_a_job_cancelled_before_it_is_read_can_be_retried(start, slow):
    mulu = start()
    document = mulu.upload("a.md", manual("pump"), wait="none")
    eventually(lambda: slow.started)
    cancelled = mulu.post(f"/documents/{document['id']}/cancel")
    assert (cancelled["status"], cancelled["searchable"]) == ("failed", False)
    assert "cancelled" in cancelled["error"]
    slow.released.set()
    mulu.upload("b.md", manual("fan"))
    assert status(mulu, document) == "failed"

    mulu.post(f"/documents/{document['id']}/retry")
    assert mulu.settled(document["id"])["status"] == "ready"


def test_files_that_are_slow_to_read_make_way_for_a_quick_one(start, slow, monkeypatch):
    monkeypatch.setattr(worker, "QUICK_READ_SECONDS", 0.1)
    mulu = start(job_lease=3, job_attempts=100)
    scans = [mulu.upload(f"{n}.md", manual("scan"), wait="none") for n in range(4)]
    moved = "SELECT document_id::text FROM indexing_jobs WHERE lane = 'read_large'"
    eventually(lambda: len(mulu.sql(moved)) == 2)  # the first two have taken that lane's slots

    monkeypatch.setattr(worker, "QUICK_READ_SECONDS", 60)
    slow.holding = False
    assert mulu.upload("note.md", manual("note"))["status"] == "ready"
    assert [status(mulu, scan) for scan in scans] == ["queued"] * 4

    slow.released.set()
    assert [mulu.settled(scan["id"])["status"] for scan in scans] == ["ready"] * 4
    assert sorted(slow.started.count(scan["id"]) for scan in scans) == [1, 1, 2, 2]


def test_an_enrichment_that_is_slow_to_publish_makes_way_and_pays_nothing_twice(
    start, endpoint, monkeypatch
):
    slow = SlowReading(monkeypatch, "_publish_additions")
    settings = scripted_models(endpoint) | {"job_lease": 3, "job_attempts": 100}
    mulu = start(worker=False, **settings)
    documents = [mulu.upload(f"{n}.md", manual(f"pump {n}"), wait="none") for n in range(3)]
    for document in documents:
        work_once(mulu, document)

    monkeypatch.setattr(worker, "QUICK_READ_SECONDS", 0.1)
    start(database_url=mulu.settings.database_url, **settings)
    try:  # the first two take the large lane's slots, and the third has to wait there
        eventually(lambda: mulu.sql("SELECT FROM indexing_jobs WHERE lane = 'read_large'"))
    finally:
        slow.released.set()
    assert [mulu.settled(document["id"])["status"] for document in documents] == ["ready"] * 3
    assert len(endpoint.bodies("completions")) == 3 * 4


def test_large_files_are_read_in_a_lane_of_their_own(start, slow, monkeypatch):
    monkeypatch.setattr(worker, "QUICK_READ_SECONDS", 3600)
    mulu = start()
    large = [mulu.upload(f"{n}.txt", "words " * 400_000, wait="none") for n in range(3)]
    eventually(lambda: len(slow.started) == 2)
    slow.holding = False
    assert mulu.upload("note.md", manual("note"))["status"] == "ready"
    for document in large[::-1]:
        mulu.post(f"/documents/{document['id']}/cancel")
    slow.released.set()


def test_huge_documents_take_turns_at_embedding_with_a_small_one(start, endpoint, monkeypatch):
    monkeypatch.setattr(pipeline, "TURN_SECONDS", 0)
    gate = Gate(endpoint, "turbine")
    mulu = start(**embedding(endpoint, embedding_batch_size=4))
    huge = [mulu.upload(f"{n}.md", manual("turbine", 40), wait="searchable") for n in range(2)]
    gate.reached(2)
    small = mulu.upload("note.md", manual("note"), wait="searchable")
    order = []

    def embed(body):
        order.append("note" if "note" in body["input"][0] else "turbine")
        return [word_vector(text, 64) for text in body["input"]]

    endpoint.embeddings = embed
    gate.open()
    assert [mulu.settled(d["id"])["status"] for d in (small, *huge)] == ["ready"] * 3
    assert order.index("note") < len(order) / 2
    assert [counts(mulu, document) for document in huge] == [(40, 40)] * 2


def test_a_job_that_outlasts_the_drain_is_handed_back_unharmed(start, slow, monkeypatch):
    monkeypatch.setattr(worker, "DRAIN_SECONDS", 0.1)
    api = start(worker=False)
    leaving = start(database_url=api.settings.database_url)
    document = api.upload("a.md", manual("pump"), wait="none")
    eventually(lambda: slow.started)
    leaving.stop()
    job = claim(api, document)
    assert (job.crashes, job.failures) == (0, 0)


def test_a_full_queue_refuses_new_work_and_says_when_to_come_back(start):
    mulu = start(worker=False, max_queue_depth=2)
    first, _ = (mulu.upload(f"{n}.md", manual("pump"), wait="none") for n in range(2))
    for refused in (
        mulu.send("c.md", manual("fan"), wait="none"),
        mulu.send("0.md", manual("fan"), wait="none", to=first["id"]),
    ):
        assert (refused.status_code, refused.json()["code"]) == (429, "queue_full")
        assert int(refused.headers["Retry-After"]) > 0
    assert len(mulu.get("/documents")["items"]) == 2
    assert mulu.send("0.md", manual("pump"), wait="none").status_code == 200  # no new work

    claim(mulu, first)
    assert mulu.send("c.md", manual("fan"), wait="none").status_code == 202
