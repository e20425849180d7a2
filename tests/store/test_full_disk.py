"""A real PostgreSQL on a disk with no byte left."""

import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing, contextmanager, suppress
from uuid import UUID

import pytest

from app import runtime
from app.errors import DatabaseAway, DiskFull
from app.store import room
from app.store.embedded.server import EmbeddedPostgres
from app.store.jobs import Lane, Ticket
from tests.conftest import make_settings
from tests.support import disk as disks
from tests.support.jobs import manual
from tests.support.revising import HANDBOOK, REVISED, correct, found
from tests.support.server import Server, codes, eventually
from tests.support.team import refusal

FULL = (503, "disk_full")
QUICK = {"embedding_model": "none", "job_lease": 1.5, "job_backoff": 0.01}


@pytest.fixture
def disk(tmp_path, monkeypatch):
    if reason := disks.absent():
        pytest.skip(reason)
    monkeypatch.setattr(room, "_REMEMBERED_SECONDS", 0.2)
    with closing(disks.Disk(tmp_path / "disk")) as mounted:
        yield mounted


@contextmanager
def serving(*, worker=True, **values):
    mulu = Server(make_settings(**QUICK | values), worker=worker)
    try:
        yield mulu
    finally:
        mulu.stop()


@contextmanager
def working(mulu):
    stack = AsyncExitStack()
    mulu.call(stack.enter_async_context(runtime._working(runtime.build_worker(mulu.runtime))))
    try:
        yield
    finally:
        mulu.call(stack.aclose())


@pytest.fixture(params=["embedded", "another server"])
def database(request, disk):
    """Settings for a library on the disk. Only of the embedded one does Mulu see the folder."""
    settings = make_settings()
    postgres = EmbeddedPostgres(disk.folder, settings.cache_dir, settings.conda_channel)
    postgres.start()
    # It would free a little of the disk now and then.
    quieten = ["-c", "ALTER SYSTEM SET autovacuum = off", "-c", "SELECT pg_reload_conf()"]
    subprocess.run([postgres.programs / "psql", *quieten], env=postgres.environment, check=True)
    embedded = request.param == "embedded"
    yield {"data_dir": disk.folder} if embedded else {"database_url": postgres.url}
    postgres.stop()


def health(mulu, route=""):
    return mulu.http.get(f"{mulu.url}/health{route}")


def test_reads_go_on_writes_are_told_why_not_and_all_recovers(disk, database, readers_in_threads):
    with serving(**database) as mulu:
        handbook, spare = (mulu.upload(f"{n}.md", t)["id"] for n, t in enumerate([HANDBOOK, "x y"]))
    with serving(worker=False, **database) as mulu:
        mulu.call(mulu.runtime.models.reranker())  # a question waits only a few seconds for it
        waiting = mulu.upload("fans.md", manual("fan"), wait="none")["id"]
        disk.fill()
        with working(mulu):
            assert found(mulu, "warranty", top_k=1) == ["The warranty lasts two years."]
            reply = mulu.ask("How long does the warranty last?")
            assert "two years" in reply["answer"]
            assert (reply["conversation_id"], codes(reply)) == (None, ["not_stored"])
            assert mulu.text(handbook) == HANDBOOK

            assert refusal(health(mulu)) == FULL
            ready = mulu.ok(health(mulu, "/ready"))
            assert (ready["status"], ready["problems"][0]["code"]) == ("degraded", "disk_full")
            for write in (
                mulu.send("new.md", "text"),
                mulu.send("0.md", REVISED, to=handbook),
                correct(mulu, handbook, "promote", "Warranty"),
            ):
                assert refusal(write) == FULL and "Free some space" in write.json()["detail"]
            assert mulu.http.delete(f"/documents/{spare}").status_code == 204
            mulu.call(runtime.build_worker(mulu.runtime).handle(Ticket(UUID(waiting), Lane.READ)))
            assert mulu.sql("SELECT FROM indexing_jobs WHERE failures = 0 AND lease IS NULL")

            disk.free()
            assert mulu.settled(waiting)["status"] == "ready"
            eventually(lambda: health(mulu).is_success)
            assert mulu.upload("0.md", REVISED, to=handbook)["version"] == 2


@pytest.mark.parametrize("database", ["another server"], indirect=True)
def test_searches_go_on_when_no_new_connection_is_let_in(disk, database, readers_in_threads):
    async def refuses_connections():
        for cache in disk.folder.rglob("pg_internal.init"):  # as a change of the catalogue does
            cache.unlink()
        disk.fill()
        try:
            async with mulu.runtime.database.dedicated():
                return False
        except DiskFull:
            return True

    with serving(**database) as mulu, ThreadPoolExecutor(12) as pool:
        mulu.upload("handbook.md", HANDBOOK)
        eventually(lambda: mulu.call(refuses_connections()))
        hits = list(pool.map(lambda _: found(mulu, "warranty", top_k=1), range(36)))
        assert hits == [["The warranty lasts two years."]] * 36
        disk.free()


def test_an_embedded_database_that_a_full_disk_stopped_is_explained_and_comes_back(
    disk, readers_in_threads
):
    with serving(data_dir=disk.folder) as mulu:
        mulu.upload("handbook.md", HANDBOOK)
        disk.fill()
        with suppress(DatabaseAway):
            mulu.sql("SELECT pg_switch_wal()")
            mulu.sql("UPDATE documents SET stage = stage")  # its log finds no room
        assert refusal(mulu.http.post("/search", json={"query": "warranty"})) == FULL
        assert refusal(health(mulu, "/ready")) == FULL

        disk.free()
        eventually(lambda: health(mulu).is_success)
        assert found(mulu, "warranty", top_k=1) == ["The warranty lasts two years."]
        assert mulu.upload("fans.md", manual("fan"))["status"] == "ready"


def test_a_full_disk_for_temporary_files_is_named_and_a_small_export_needs_none(
    disk, start, monkeypatch, readers_in_threads
):
    mulu = start()
    mulu.upload("handbook.md", HANDBOOK)
    monkeypatch.setattr(tempfile, "tempdir", str(disk.folder))
    disk.fill()
    archive = mulu.http.get("/export").raise_for_status().content
    for response in (
        mulu.send("big.txt", "word " * 300_000),
        mulu.http.post("/import", content=archive),
    ):
        assert refusal(response) == FULL and "TMPDIR" in response.json()["detail"]
